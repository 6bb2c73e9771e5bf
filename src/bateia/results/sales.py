"""The result of `bateia.sales`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from bateia.errors import InputError
from bateia.facts.sales.plan import PlanFacts
from bateia.results.base import Reportable, set_command
from bateia.results.baskets.recommender import Recommender
from bateia.results.baskets.rules import Rules
from bateia.results.segmentation import Segmentation
from bateia.tables.reading.files import FilePath
from bateia.tables.reading.frames import for_user
from bateia.tables.writing.destinations import refuse_url, reporting_failure
from bateia.text import Message, in_language

if TYPE_CHECKING:
    from bateia.report import View

SEGMENTS_FILE, RECOMMENDER_FILE = "segments.bateia", "recommender.bateia"


class Sales(Reportable):
    """A shop's plan, as `bateia.sales` returns it. Printing gives the headline.

    Examples:
        >>> shop = bateia.sales("examples/orders.csv")
        >>> shop.customers.columns[:4]
        ['customer', 'recency', 'frequency', 'monetary']
    """

    def __init__(
        self,
        facts: PlanFacts,
        segments: Segmentation | None,
        rules: Rules,
        recommender: Recommender | None,
        as_pandas: bool,
    ) -> None:
        self._facts = facts
        self._segments = segments
        self._rules = rules
        self._recommender = recommender
        self._as_pandas = as_pandas

    def __repr__(self) -> str:
        return self._facts.headline

    @property
    def columns(self) -> dict[str, Any]:
        """The column that was used for each of the eight roles, or None where there is none."""
        return self._facts.roles

    @property
    def customers(self) -> Any:
        """A table with a row for each `customer`, or None if the export names none.

        `recency` (days since the last order), `frequency` (orders) and `monetary` (spending, net
        of returns) make the segments. `average_order`, `different_items` and `tenure` (days since
        the first order) only describe them. `cluster` and `name` give the segment. Columns that
        need dates or prices are absent without them.
        """
        table = self._facts.customer_table
        return None if table is None else for_user(table, self._as_pandas)

    @property
    def segments(self) -> Segmentation | None:
        """The segments of the rows of `customers`, or None with too few customers or none."""
        if self._segments:
            set_command(self._segments, f"{self._command}  # segments")
        return self._segments

    @property
    def rules(self) -> Rules:
        """The rules of all the orders, with `bundles`, `cross_sells`, and `by_group` by segment."""
        set_command(self._rules, f"{self._command}  # rules")
        return self._rules

    @property
    def recommender(self) -> Recommender | None:
        """What to offer for a basket, or for a customer's `next_order`. It is None on Dask."""
        if self._recommender:
            set_command(self._recommender, f"{self._command}  # recommender")
        return self._recommender

    @property
    def notes(self) -> list[str]:
        """Whatever is missing, or was assumed or left out, one sentence a note."""
        return list(dict.fromkeys(map(str, self._facts.notes + self._facts.method_notes)))

    def write(self, path: FilePath, lang: str | None = None) -> None:
        """Write the plan as an Excel workbook. It holds the customers' ids.

        Args:
            path: Where to write, ending in .xlsx. A file that is there is replaced.
            lang: "en" or "pt". By default, the language of the result.

        Raises:
            InputError: If the path cannot be written or does not end in .xlsx.

        Examples:
            >>> bateia.sales({"order": [1, 1, 2], "item": ["tea", "jam", "tea"]}).write("plan.xlsx")
        """
        from bateia.report.sales.workbook import sheets_of
        from bateia.tables.writing.sheets import write_sheets

        check_workbook(Path(path))
        with in_language(lang):
            write_sheets(sheets_of(self._facts, self.notes), Path(path))

    def save(self, folder: FilePath) -> list[Path]:
        """Write `segments.bateia`, and `recommender.bateia`, which holds the customers' ids.

        Args:
            folder: Where to write. It is made if it is not there. `like=` takes it later.

        Returns:
            The files that were written. A part that the plan lacks gets none.

        Raises:
            InputError: If the folder cannot be written.

        Examples:
            >>> shop = bateia.sales({"order": [1, 1, 2], "item": ["tea", "jam", "tea"]})
            >>> [path.name for path in shop.save("shop")]
            ['recommender.bateia']
        """
        folder = Path(folder).expanduser()
        check_model_folder(folder)
        with reporting_failure(folder):
            folder.mkdir(exist_ok=True)
        parts = {SEGMENTS_FILE: self.segments, RECOMMENDER_FILE: self.recommender}
        models = {folder / name: part for name, part in parts.items() if part is not None}
        for path, model in models.items():
            model.save(path)
        return list(models)

    def to_dict(self) -> dict[str, Any]:
        """Give the plan as `bateia sales --json` prints it. It holds no customer's id.

        Returns:
            Strict JSON values, with None for an answer that the export cannot give.

        Examples:
            >>> shop = bateia.sales({"order": [1, 1, 2], "item": ["tea", "jam", "tea"]})
            >>> shop.to_dict()["totals"]["orders"]
            2
        """
        return self._facts.to_dict() | {"notes": self.notes}

    def _view(self, in_full: bool) -> "View":
        from bateia.report.sales.page import PlanView

        return PlanView(self._facts)


def facts_of_plan(result: Sales) -> PlanFacts:
    """Give the facts that the command line reads."""
    return result._facts  # noqa: SLF001


def check_workbook(path: Path) -> None:
    """Refuse a name for the plan's workbook that promises another format."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(Message("sales.not_xlsx", path=str(path)))


def check_model_folder(folder: Path) -> None:
    """Refuse a place for the models that is no folder, and cannot become one."""
    refuse_url(folder)
    if not folder.is_dir() and (folder.exists() or not folder.parent.is_dir()):
        raise InputError(Message("sales.not_a_folder", path=str(folder)))
