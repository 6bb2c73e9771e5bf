"""What results share: a report, a display in notebooks, and a saved model.

The templates and the store are imported on first use, since most calls need neither.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bateia.plots import NothingToPlot
from bateia.results.speaking import Speaking
from bateia.tables.reading.files import FilePath
from bateia.tables.writing.destinations import check_extension, replacing
from bateia.text import in_language

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bateia.plots.slide import Painter
    from bateia.report import View


class Reportable(Speaking, ABC):
    """A result that can be shown as a page."""

    _command = ""
    """The call or command line that made the result."""

    def report(self, path: FilePath, lang: str | None = None) -> None:
        """Write the result as one HTML file that works offline.

        Args:
            path: Where to write. A file that is there is replaced once the new one is whole.
            lang: "en" or "pt". By default, the language of the result.

        Raises:
            InputError: If the path cannot be written or has another format's extension, or the
                language is unknown.

        Examples:
            >>> bateia.cluster("examples/customers.csv", k=4).report("grupos.html", lang="pt")
        """
        check_extension(path, "report")
        with in_language(lang), replacing(path) as draft:
            draft.write_text(page_of(self), encoding="utf-8")

    def _repr_html_(self) -> str:
        from bateia.report import compact

        return compact(self._view(in_full=False))

    @abstractmethod
    def _view(self, in_full: bool) -> "View":
        """What the templates show: all of it for a page, or what a notebook's display needs."""


class Savable(Reportable):
    """A result that can also be saved, and loaded again."""

    def save(self, path: FilePath) -> None:
        """Write a model for `bateia.load`, `bateia predict`, `recommend` or `serve`.

        Args:
            path: Where to write. A file that is there is replaced once the new one is whole.

        Raises:
            InputError: If the path cannot be written, or has another format's extension.

        Examples:
            >>> bateia.cluster("examples/customers.csv", k=4).save("groups.bateia")
            >>> bateia.load("groups.bateia").k
            4
        """
        from bateia.store.archive import write_model

        check_extension(path, "model")
        write_model(path, type(self).__name__.lower(), self._state())

    @abstractmethod
    def _state(self) -> dict[str, Any]:
        """What the model file holds."""


class Plottable(ABC):
    """A result that can be drawn with Matplotlib."""

    _kinds_of_plot: tuple[str, ...]

    def _plot(self, kind: str, ax: "Axes | None") -> "Axes":
        paint = self._painter(kind)  # which refuses before any figure is made
        from bateia.plots.slide import drawn

        return drawn(paint, ax)

    @abstractmethod
    def _painter(self, kind: str) -> "Painter":
        """Do the work that a kind of plot needs, and give what paints it."""


def painters_of(result: Plottable) -> Iterator[tuple[str, "Painter"]]:
    """Give each kind of plot that applies to the result, with what paints it."""
    for kind in result._kinds_of_plot:  # noqa: SLF001
        with suppress(NothingToPlot):
            yield kind, result._painter(kind)  # noqa: SLF001


def page_of(result: Reportable) -> str:
    """Give the text of the result's report."""
    from bateia.report import page

    return page(result._view(in_full=True), result._command)  # noqa: SLF001


def set_command(result: Reportable, command: str) -> None:
    """Record the call or command line that made a result, for its report and its saved model."""
    result._command = command  # noqa: SLF001
