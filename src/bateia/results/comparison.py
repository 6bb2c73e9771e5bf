"""The result of `Segmentation.compare`."""

from typing import TYPE_CHECKING, Any

from bateia.facts.drift.comparison import ComparisonFacts
from bateia.results.base import Reportable
from bateia.tables.reading.frames import for_user

if TYPE_CHECKING:
    from bateia.report import View


class Comparison(Reportable):
    """How new rows differ from earlier ones, as `Segmentation.compare` returns it.

    Printing says whether to refit, and why.

    Examples:
        >>> found = bateia.cluster("examples/customers.csv", k=4, method="kmeans")
        >>> found.compare("examples/customers.csv")
        No need to refit: neither the groups' sizes nor any column has drifted.
    """

    def __init__(self, facts: ComparisonFacts, as_pandas: bool) -> None:
        self._facts = facts
        self._as_pandas = as_pandas

    def __repr__(self) -> str:
        return self._facts.headline

    @property
    def drifted(self) -> bool:
        """Whether a column, or the groups' sizes, changed by much and by more than chance."""
        return self._facts.drift.drifted

    @property
    def sizes(self) -> Any:
        """A table of each `cluster`'s share of the rows `before` and `after`, with its `name`."""
        return for_user(self._facts.sizes_table, self._as_pandas)

    @property
    def columns(self) -> Any:
        """A table of each used `column`'s population stability index, `psi`.

        Those that have `drifted` come first. `change` says which rows' share changed most.
        """
        return for_user(self._facts.columns_table, self._as_pandas)

    @property
    def moves(self) -> Any:
        """A table of how many `rows` went `from` each group `to` each, or None without `id`.

        It covers the ids that are in both tables, also those that stayed in their group.
        """
        moves = self._facts.moves
        return None if moves is None else for_user(moves.table, self._as_pandas)

    @property
    def notes(self) -> list[str]:
        """Sentences on new and lost ids, on what could not be compared, and on the reading."""
        return list(map(str, self._facts.notes))

    def to_dict(self) -> dict[str, Any]:
        """Give every figure, as `bateia compare --json` prints them.

        Returns:
            Strict JSON values.

        Examples:
            >>> found = bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2)
            >>> found.compare({"x": [1, 9]}).to_dict()["rows_after"]
            2
        """
        return self._facts.to_dict()

    def _view(self, in_full: bool) -> "View":
        from bateia.report.comparison import ComparisonView

        return ComparisonView(self._facts)


def facts_of_comparison(result: Comparison) -> ComparisonFacts:
    """Give the facts that the command line reads."""
    return result._facts  # noqa: SLF001
