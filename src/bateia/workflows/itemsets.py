"""`bateia.itemsets`: check the arguments, read the baskets, mine."""

from typing import Any, Unpack

from bateia.analysis.baskets.mining import find_itemsets
from bateia.association.data.thresholds import Frequency, Threshold
from bateia.association.mining.kinds import KINDS
from bateia.results.baskets.itemsets import Itemsets
from bateia.results.speaking import takes_lang
from bateia.runtime.arguments import one_of
from bateia.runtime.keywords import checked_keywords
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.loading import BasketOptions, BasketReading
from bateia.workflows.steps.mining import check_miner, open_baskets, size_cap


@takes_lang
@checked_keywords
def itemsets(
    baskets: Any,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_size: int | None = None,
    kind: str = "all",
    algorithm: str = "auto",
    taxonomy: Any = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    limits: Limits | None = None,
    lang: str | None = None,
    **reading: Unpack[BasketOptions],
) -> Itemsets:
    """Find the sets of items that occur together often.

    Args:
        baskets: A file, a list of lists, a one-hot table or sparse matrix, or order lines.
        min_support: The share of baskets, as 0.01, "1%" or "2/7". Thresholds are inclusive.
        min_count: The same as a number of baskets. With neither, Bateia chooses and says so.
        max_size: The most items in a set. With no threshold and `kind="all"`, 3 by default.
        kind: "all"; "closed", those with no superset of the same count; or "maximal", those with
            no frequent superset.
        algorithm: "auto", "apriori", "dhp", "partition", "dic", "eclat", "maxeclat", "clique",
            "maxclique", "cumulate" or "estmerge". They find the same sets.
        taxonomy: Groups that count as items too: a child-to-parent mapping, or a file or table
            with one column a level, items first.
        seed: For EstMerge's sample, which changes its work but not its answer.
        threads: How many threads to use. By default, one for each core.
        scheduler: "local", a Dask scheduler's address or a client. `baskets` is then a folder or
            glob of Parquet or CSV files, or a Dask DataFrame, of any size.
        limits: The sizes past which the job is refused.
        lang: The language of names, notes, errors and reports: "en" or "pt". By default,
            that of the environment variable `BATEIA_LANG`, or else English.
        **reading: How to read the baskets. What is not given is worked out from the data.

            - `layout`: "rows" (one basket a line), "long" (order lines), "onehot", or "table"
              (each row is a basket of `column=value` items).
            - `basket`: For order lines, the column or columns that identify a basket. Given
              neither this nor `item`, the columns of an order export are worked out.
            - `item`: For order lines, the column of items.
            - `quantity`: For order lines, a column of quantities. Returns and zeros are left out.
            - `label`: For order lines, a column of names to show for the items.
            - `item_separator`: What stands between the items of a basket that is held in one cell,
              or "none" to never split a cell.
            - `exclude_items`: Items to leave out, such as postage.
            - `keep_case`: Whether "Milk" and "milk" in a file are different items.
            - `categories`: Columns whose numbers are codes for categories.
            - `separator`: The character between fields, or "tab" or "space".
            - `decimal`: The decimal mark, "." or ",".
            - `encoding`: The text encoding, such as "latin-1".
            - `sheet`: A workbook's sheet, by name or number.
            - `header_row`: The header's line, from 1, or "none".
            - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

    Returns:
        The itemsets, with their counts in `table`.

    Raises:
        InputError: If the baskets or the taxonomy cannot be read, or an argument is not valid.
        LimitError: If the file or the number of itemsets passes `limits`.

    Examples:
        >>> baskets = [["tea", "milk"], ["tea", "milk", "jam"], ["tea"]]
        >>> bateia.itemsets(baskets, min_support="50%", kind="maximal").table["items"].to_list()
        [['milk', 'tea']]
    """
    frequency = Frequency.of(min_support, min_count)
    check_miner(algorithm, seed)
    one_of("kind", kind, KINDS)
    max_size = size_cap("max_size", max_size)
    limits = limits or Limits()
    with Workers(threads) as workers:
        options = BasketReading(**reading)
        loaded = open_baskets(baskets, options, taxonomy, limits, workers, seed, scheduler)
        count = frequency.among(loaded.mining.total)
        return Itemsets(find_itemsets(loaded, count, max_size, algorithm, kind))
