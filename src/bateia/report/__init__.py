"""Facts as HTML: a page to hand over, and a fragment for notebooks."""

from typing import Protocol

from bateia.report.page_budget import MOST_BYTES, PageBudget
from bateia.report.rendering import render


class View(Protocol):
    """What a template reads. Its `subject` names the template."""

    subject: str


def page(view: View, command: str) -> str:
    """Render one file that needs no other, ending with the `command` that reproduces it."""
    room = PageBudget()
    while True:
        html = render(f"{view.subject}/page.html", view=view, room=room, command=command)
        if len(html.encode()) < MOST_BYTES or room == room.halved():
            return html
        room = room.halved()


def compact(view: View) -> str:
    """Render the headline and one small table, with styles that reach nothing else."""
    return render(f"{view.subject}/compact.html", view=view)
