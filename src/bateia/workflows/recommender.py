"""`bateia.recommender`: read the baskets, and train on them."""

from typing import Any, Unpack

from bateia.analysis.baskets.recommender import train
from bateia.results.baskets.recommender import Recommender
from bateia.results.speaking import takes_lang
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.tables.baskets.loading import BasketReading, OrderOptions, load_baskets
from bateia.workflows.steps.recording import recorded


@takes_lang
@recorded
def recommender(
    baskets: Any,
    *,
    seed: int = 0,
    threads: int | None = None,
    limits: Limits | None = None,
    lang: str | None = None,
    **reading: Unpack[OrderOptions],
) -> Recommender:
    """Learn what to offer for a basket, and measure that against offering best sellers.

    Args:
        baskets: A file, a list of lists, a one-hot table or sparse matrix, or order lines.
        seed: Decides which baskets are kept aside, and which of their items are hidden.
        threads: How many threads to use. By default, one for each core.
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
            - `customer`: For order lines, the column that says who bought.
            - `time`: For order lines, the column of dates.
            - `price`: For order lines, the column of prices for one unit.
            - `amount`: For order lines, the column of each line's total, in place of `price`.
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
        The recommender, fitted on all the baskets, with its `evaluation`.

    Raises:
        InputError: If the baskets cannot be read, or an argument is not valid.
        LimitError: If the file passes `limits`.

    Examples:
        >>> model = bateia.recommender("examples/bakery.csv")
        >>> model.recommend(["cheese"], n=1)[0].item
        'ham'
    """
    seed = whole_number("seed", seed, at_least=0)
    coded = load_baskets(baskets, BasketReading(**reading, with_details=True), limits or Limits())
    return Recommender(train(coded, seed, threads))
