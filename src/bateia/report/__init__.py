"""Facts as HTML: a page to hand over, and a fragment for notebooks."""

from typing import Protocol

from bateia.report.page_budget import MOST_BYTES, USUAL_BYTES, PageBudget
from bateia.report.rendering import render


class View(Protocol):
    """What a template reads. Its `subject` names the template."""

    subject: str


def page(view: View, command: str) -> str:
    """Render one file that needs no other, ending with the `command` that reproduces it."""
    room, most = PageBudget(), MOST_BYTES.get(view.subject, USUAL_BYTES)
    while True:
        html = render(f"{view.subject}/page.html", view=view, room=room, command=command)
        if len(html.encode()) < most or room == room.halved():
            return html
        room = room.halved()


def compact(view: View) -> str:
    """Render the headline and one small table, with styles that reach nothing else."""
    return render(f"{view.subject}/compact.html", view=view)
