"""`bateia.rules`: check the arguments, read the baskets, search for rules."""

from fractions import Fraction
from math import inf
from typing import Any, Unpack

import numpy as np

from bateia.analysis.baskets.rule_search import find_rules
from bateia.association.data.thresholds import Frequency, Threshold, exact
from bateia.association.rules.query import RuleQuery, Wanted
from bateia.errors import InputError
from bateia.results.baskets.rules import Rules
from bateia.results.speaking import takes_lang
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.loading import BasketReading, OrderOptions
from bateia.tables.names import Names
from bateia.text import Message
from bateia.workflows.steps.mining import check_miner, open_baskets, size_cap
from bateia.workflows.steps.recording import recorded


@takes_lang
@recorded
def rules(
    baskets: Any,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_antecedent_support: Threshold | None = None,
    min_confidence: Threshold | None = None,
    min_lift: Threshold | None = None,
    max_size: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = 1,
    antecedent: Wanted = None,
    consequent: Wanted = None,
    top: int | None = None,
    significant: bool | None = None,
    algorithm: str = "auto",
    taxonomy: Any = None,
    min_interest: Threshold | None = None,
    by: str | None = None,
    columns: Names | None = None,
    exclude: Names | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    limits: Limits | None = None,
    lang: str | None = None,
    **reading: Unpack[OrderOptions],
) -> Rules:
    """Find rules "baskets with these items also hold those".

    Given a support, antecedent support or count, that is every rule that meets the thresholds.
    Given none, it is the rules that are stronger than chance and basket size explain. In a table a
    blank is unknown, so a rule is judged among the rows that have a value in each of its columns.

    Args:
        baskets: A file, a list of lists, a one-hot table or sparse matrix, or order lines.
        min_support: The share of baskets that hold the whole rule, as 0.01, "1%" or "2/7".
            Thresholds are inclusive.
        min_count: The same as a number of baskets.
        min_antecedent_support: The share of baskets that hold the "if" side alone.
        min_confidence: The share of those baskets that also hold the "then" side.
        min_lift: Confidence divided by the "then" side's share of all baskets.
        max_size: The most items in a whole rule. With no support or count, 3 by default.
        max_antecedent: The most items on the "if" side.
        max_consequent: The most items on the "then" side, or None for any number.
        antecedent: Items that the "if" side must all hold. With a prefix such as "viewed:*",
            it holds only items that start so.
        consequent: The same for the "then" side.
        top: Keep only the first so many rules.
        significant: Whether to keep only rules that pass the test, whatever else is given.
        algorithm: "auto", "apriori", "dhp", "partition", "dic", "eclat", "maxeclat", "clique",
            "maxclique", "cumulate" or "estmerge". They find the same rules.
        taxonomy: Groups that count as items too: a child-to-parent mapping, or a file or table
            with one column a level, items first.
        min_interest: With a taxonomy, keep a rule only if its count or confidence is at least
            this many times what the nearest more general rules predict.
        by: A column of the order lines, such as the country, whose groups `by_group` compares.
        columns: With `layout="table"`, the only columns to use.
        exclude: With `layout="table"`, columns to leave out.
        seed: For EstMerge's sample, which changes its work but not its answer. It also picks
            the baskets kept aside to judge the recommender that a report shows.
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
        The rules, with their measures in `table`.

    Raises:
        InputError: If the baskets or the taxonomy cannot be read, an argument is not valid, or a
            side names an item that is not in the baskets.
        LimitError: If the file, or the number of itemsets or rules, passes `limits`.

    Examples:
        >>> bateia.rules("examples/bakery.csv")
        11 associations are stronger than chance and basket size explain.
        >>> baskets = [["tea", "milk"], ["tea", "milk"], ["tea"]]
        >>> found = bateia.rules(baskets, min_count=2, min_confidence="90%")
        >>> found.table.select("antecedent", "consequent", "confidence").rows()
        [(['milk'], ['tea'], 1.0)]
    """
    query = RuleQuery(
        frequency=Frequency.of(min_support, min_count),
        min_antecedent_support=exact("min_antecedent_support", min_antecedent_support),
        min_confidence=exact("min_confidence", min_confidence) or Fraction(0),
        min_lift=exact("min_lift", min_lift, at_most=inf) or Fraction(0),
        min_interest=exact("min_interest", min_interest, at_most=inf),
        max_size=size_cap("max_size", max_size, at_least=2),
        max_antecedent=size_cap("max_antecedent", max_antecedent),
        max_consequent=size_cap("max_consequent", max_consequent),
        antecedent=antecedent,
        consequent=consequent,
        top=None if top is None else whole_number("top", top),
        significant=significant,
        algorithm=algorithm,
    )
    if min_interest is not None and taxonomy is None:
        raise InputError(Message("taxonomy.needed"))
    if by is not None and scheduler is not None:
        raise InputError(Message("by_group.on_dask"))
    check_miner(algorithm, seed)
    if not isinstance(significant, bool | np.bool_ | None):
        raise InputError(Message("rules.not_a_switch", value=significant))
    limits = limits or Limits()
    with Workers(threads) as workers:
        options = BasketReading(
            **reading, by=by, columns=columns, exclude=exclude, with_details=True
        )
        loaded = open_baskets(baskets, options, taxonomy, limits, workers, seed, scheduler)
        analysis = find_rules(loaded, query)
    return Rules(analysis.facts, analysis)
