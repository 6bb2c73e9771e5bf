"""The result of `Segmentation.trace`."""

from typing import TYPE_CHECKING, Any

from bateia.facts.kmeans_steps import StepFacts
from bateia.plots import require_matplotlib
from bateia.results.notebook.display import Displayed
from bateia.tables.reading.frames import for_user
from bateia.text.screens import first_screen, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bateia.report.glances import Glance


class KMeansTrace(Displayed):
    """The steps of k-means, as `Segmentation.trace` returns them. Print it to read them.

    Each iteration assigns the rows to the nearest centres, which then move to the means of their
    rows. Groups have the numbers that they have in the result.

    Examples:
        >>> print(bateia.cluster({"x": [1, 2, 3, 8, 9]}, init=[[1], [3]], scale="none").trace())
        K-means settles in 3 iterations, with an inertia of 2.5...
    """

    def __init__(self, facts: StepFacts, as_pandas: bool) -> None:
        self._facts = facts
        self._as_pandas = as_pandas

    def __repr__(self) -> str:
        return first_screen(str(self))

    def __str__(self) -> str:
        return "\n".join(printable(line) for line, _ in self._facts.lines())

    @property
    def table(self) -> Any:
        """A table of each `iteration`, from 1, with its `inertia` and how many rows `moved`.

        The inertia is the sum of the squared distances from the rows to that iteration's centres.
        """
        return for_user(self._facts.table, self._as_pandas)

    @property
    def centers(self) -> Any:
        """A table of each `iteration` and `cluster`, with the centre in the input's units.

        These are the centres that the rows were assigned to, so the first are the start.
        """
        return for_user(self._facts.centers, self._as_pandas)

    @property
    def labels(self) -> Any:
        """A table of each `iteration` and `row`, from 0, with the `cluster` that the row got."""
        return for_user(self._facts.labels, self._as_pandas)

    @property
    def notes(self) -> list[str]:
        """Sentences on the start, and on why a calculation by hand might differ."""
        return list(map(str, self._facts.notes))

    def plot(self, ax: Any = None) -> "list[Axes]":
        """Draw a row of small maps with Matplotlib: the first iterations, and the last.

        Args:
            ax: A list or array of axes, one for each map. By default, up to four on a new figure.

        Returns:
            The axes that were drawn on, in order.

        Raises:
            InputError: If the extra `plot` is not installed, or `ax` holds something else.

        Examples:
            >>> trace = bateia.cluster({"x": [1, 2, 3, 8, 9]}, init=[[1], [3]]).trace()
            >>> [ax.get_xlabel() for ax in trace.plot()]
            ['x', 'x', 'x']
        """
        require_matplotlib()
        from bateia.plots.kmeans_steps import drawn_steps

        return drawn_steps(self._facts, ax)

    def to_dict(self) -> dict[str, Any]:
        """Give what `bateia cluster --trace --json` prints under `trace`.

        Returns:
            JSON values under `iterations`, `rows` (the position of each label's row) and `notes`.

        Examples:
            >>> trace = bateia.cluster({"x": [1, 2, 3, 8, 9]}, init=[[1], [3]]).trace()
            >>> [step["labels"] for step in trace.to_dict()["iterations"]][-1]
            [0, 0, 0, 1, 1]
        """
        return self._facts.to_dict()

    def _glance(self) -> "Glance":
        from bateia.report.glances import of_kmeans_steps

        return of_kmeans_steps(self._facts)


def facts_of_steps(trace: KMeansTrace) -> StepFacts:
    """Give the facts that the command line reads."""
    return trace._facts  # noqa: SLF001
