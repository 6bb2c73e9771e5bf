"""The sizes past which Bateia refuses a job rather than exhaust the machine."""

from dataclasses import dataclass, fields

from bateia.errors import LimitError
from bateia.runtime.arguments import whole_number
from bateia.text import Message


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The sizes past which a job is refused with a `LimitError`, or works on a sample.

    Pass it as `limits=Limits(itemsets=50_000_000)`. On the command line that is
    `--limit itemsets=50000000`. Each argument is also an attribute, which cannot be changed.

    Args:
        file_bytes: Size of a file once decompressed.
        columns: Columns of a table to cluster or inspect.
        categories: Distinct values in a column that is used as a category.
        cells: Rows times columns of the prepared matrix, at 8 bytes each.
        linkage_rows: Rows that Ward's and single linkage, Genie and HDBSCAN take whole. Past it
            they build on a sample.
        pairwise_rows: The same for k-medoids and DIANA, which measure every pair of rows many
            times.
        matrix_rows: The same for average and complete linkage, which hold 8 bytes times its square.
        spectral_rows: The same for spectral clustering.
        mixture_rows: Rows that a mixture takes whole. Past it, it is fitted to a sample.
        covariance_columns: Numeric columns of a mixture with tied or full covariance.
        itemsets: Frequent itemsets, and the candidates that a miner holds at once.
        rules: Rules that meet the thresholds.
        model_bytes: Size of a saved model once decompressed.
        request_bytes: Size of a request to `bateia serve`.
        request_rows: Rows, items or offers in one request.
        trace_steps: Antecedents and rules in a trace.
        trace_rows: Rows in a trace of k-means.

    Raises:
        InputError: If a limit is not a whole number of 1 or more.

    Examples:
        >>> limits = bateia.Limits(itemsets=50_000_000)
        >>> limits.itemsets, limits.rules
        (50000000, 10000000)
    """

    # Each default is a judgement of what a laptop does in reasonable time and memory.
    file_bytes: int = 4_000_000_000
    columns: int = 10_000
    categories: int = 1_000
    cells: int = 1_000_000_000
    linkage_rows: int = 100_000
    pairwise_rows: int = 20_000
    matrix_rows: int = 10_000
    spectral_rows: int = 20_000
    mixture_rows: int = 200_000
    covariance_columns: int = 1_000
    itemsets: int = 10_000_000
    rules: int = 10_000_000
    model_bytes: int = 1_000_000_000
    request_bytes: int = 10_000_000
    request_rows: int = 10_000
    trace_steps: int = 500
    trace_rows: int = 2_000

    def __post_init__(self) -> None:
        for field in fields(self):
            whole_number(field.name, getattr(self, field.name))


def limit_error(limits: Limits, name: str, **details: object) -> LimitError:
    """Make the error for passing the limit called `name`."""
    cause = Message(f"limit.{name}", limit=getattr(limits, name), **details)
    return LimitError(Message("limit.passed", cause=cause, name=name))
