"""The result of `Rules.trace`."""

from typing import TYPE_CHECKING, Any

import polars as pl

from bateia.facts.baskets.trace import TraceFacts
from bateia.results.notebook.display import Displayed
from bateia.tables.reading.frames import for_user
from bateia.text.screens import first_screen, printable

if TYPE_CHECKING:
    from bateia.report.glances import Glance


class Trace(Displayed):
    """Apriori's steps, as `Rules.trace` returns them. Print it to read them.

    A step judges an antecedent or a rule, keeps or drops it, and says why.

    Examples:
        >>> print(bateia.rules([["tea", "milk"], ["tea", "milk"], ["tea"]], min_count=2).trace())
        Level 1...
          milk -> tea  2/2  kept...
    """

    def __init__(self, facts: TraceFacts, as_pandas: bool) -> None:
        self._facts = facts
        self._as_pandas = as_pandas

    def __repr__(self) -> str:
        return first_screen(str(self))

    def __str__(self) -> str:
        return "\n".join(printable(line) for line, _ in self._facts.lines())

    @property
    def table(self) -> Any:
        """The steps, one a row.

        Returns:
            A frame with `level`, `antecedent`, `consequent`, `count`, `out_of`, `kept` and `why`:
            pandas if the baskets were, else Polars. `consequent` is empty where the step judges
            an antecedent, and `count` is null where a candidate was dropped uncounted.
        """
        steps = pl.DataFrame(self.to_dict()["steps"], infer_schema_length=None)
        return for_user(steps, self._as_pandas)

    def to_dict(self) -> dict[str, Any]:
        """Give what `bateia rules --trace --json` prints under `trace`.

        Returns:
            The rows of `table` as JSON values, under `steps`.

        Examples:
            >>> trace = bateia.rules([["tea", "milk"], ["tea"]], min_count=2).trace()
            >>> [(step["antecedent"], step["kept"]) for step in trace.to_dict()["steps"]]
            [(['milk'], False), (['tea'], True)]
        """
        return self._facts.to_dict()

    def _glance(self) -> "Glance":
        from bateia.report.glances import of_apriori_steps

        return of_apriori_steps(self._facts)
