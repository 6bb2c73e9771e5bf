"""Results as HTML: a page to hand over, and a fragment for notebooks."""

from bateia.report.groups import GroupsView
from bateia.report.page_budget import MOST_BYTES, PageBudget
from bateia.report.rendering import render
from bateia.report.rules import RulesView
from bateia.results.explanation import Explanation
from bateia.results.recommender import Recommender
from bateia.results.rules import Rules

Result = Explanation | Rules | Recommender


def page(result: Result, command: str, trace: bool = False) -> str:
    """One file that needs no other, ending with the `command` that reproduces it."""
    view, room = _view(result, trace), PageBudget()
    while True:
        html = render(f"{view.subject}.html", view=view, room=room, command=command)
        if len(html.encode()) < MOST_BYTES or room == room.halved():
            return html
        room = room.halved()


def compact(result: Result) -> str:
    """The headline and one small table. Its styles are attributes, so they reach nothing else."""
    view = _view(result, trace=False)
    return render(f"compact_{view.subject}.html", view=view)


def _view(result: Result, trace: bool) -> GroupsView | RulesView:
    return GroupsView(result) if isinstance(result, Explanation) else RulesView(result, trace)
