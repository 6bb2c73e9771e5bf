"""The sizes past which Bateia refuses a job rather than exhaust the machine."""

from dataclasses import dataclass, fields

from bateia.errors import LimitError
from bateia.runtime.arguments import whole_number
from bateia.text import Message


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Pass as `limits=Limits(itemsets=50_000_000)`, or as `--limit itemsets=50000000`."""

    file_bytes: int = 4_000_000_000
    """Size of a file once decompressed."""
    columns: int = 10_000
    """Columns of a table to cluster or inspect."""
    categories: int = 1_000
    """Distinct values in a column that is used as a category."""
    cells: int = 1_000_000_000
    """Rows times columns of the prepared matrix, at 8 bytes each."""
    linkage_rows: int = 100_000
    """Rows that Ward's and single linkage take whole. Past it they build on a sample."""
    pairwise_rows: int = 20_000
    """The same for k-medoids and DIANA, which measure every pair of rows many times."""
    matrix_rows: int = 10_000
    """The same for average and complete linkage, which hold 8 bytes times its square."""
    itemsets: int = 10_000_000
    """Frequent itemsets, and the candidates that a miner holds at once."""
    rules: int = 10_000_000
    """Rules that meet the thresholds."""
    model_bytes: int = 1_000_000_000
    """Size of a saved model once decompressed."""
    request_bytes: int = 10_000_000
    """Size of a request to `bateia serve`."""
    request_rows: int = 10_000
    """Rows, items or offers in one request."""
    trace_steps: int = 500
    """Antecedents and rules in a trace."""

    def __post_init__(self) -> None:
        for field in fields(self):
            whole_number(field.name, getattr(self, field.name))


def limit_error(limits: Limits, name: str, **details: object) -> LimitError:
    """The error for passing the limit called `name`."""
    cause = Message(f"limit.{name}", limit=getattr(limits, name), **details)
    return LimitError(Message("limit.passed", cause=cause, name=name))
