"""The result of `bateia.inspect`."""

from typing import TYPE_CHECKING, Any

from bateia.facts.inspection import InspectionFacts
from bateia.results.notebook.display import Displayed

if TYPE_CHECKING:
    from bateia.report.glances import Glance


class Inspection(Displayed):
    """How a file is read and what it holds, as `bateia.inspect` returns it.

    Printing gives each column's role, or the best sellers of baskets.

    Examples:
        >>> bateia.inspect("examples/customers.csv")
        400 rows...
    """

    def __init__(self, facts: InspectionFacts) -> None:
        self._facts = facts

    def __repr__(self) -> str:
        return self._glance().text()

    @property
    def notes(self) -> list[str]:
        """Whatever was assumed or looks wrong, one sentence a note."""
        return list(map(str, self._facts.notes))

    def to_dict(self) -> dict[str, Any]:
        """Give the findings as `bateia inspect --json` prints them.

        Returns:
            JSON values under `rows`, `read_as`, `columns` and `notes`, and the figures of baskets.

        Examples:
            >>> bateia.inspect("examples/store.csv").to_dict()["baskets"]
            7
        """
        return self._facts.to_dict()

    def _glance(self) -> "Glance":
        from bateia.report.glances import of_inspection

        return of_inspection(self._facts)
