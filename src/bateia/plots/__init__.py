"""Facts as Matplotlib plots. Matplotlib, which is an extra, loads only when one is drawn."""

from importlib.util import find_spec

from bateia.errors import InputError
from bateia.text import Message

GROUP_KINDS = ("map", "profiles", "importance", "silhouette", "dendrogram", "elbow", "outcomes")
RULE_KINDS = ("scatter", "graph", "matrix")
PLOT_FORMATS = ("png", "svg")


class NothingToPlot(InputError):
    """A kind of plot does not apply to a result."""


def require_matplotlib() -> None:
    """Refuse to go on without Matplotlib, and name the extra that brings it."""
    if find_spec("matplotlib") is None:
        raise InputError(Message("plot.no_extra"))
