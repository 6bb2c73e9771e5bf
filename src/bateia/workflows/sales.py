"""`bateia.sales`: read an order export once, and hand it to each part of the plan."""

from collections.abc import Iterable
from typing import Any, Literal, Unpack

from bateia.analysis.baskets.rule_search import find_rules
from bateia.analysis.baskets.rules import RuleAnalysis
from bateia.association.rules.query import RuleQuery
from bateia.facts.sales.offers import PlannedOffers
from bateia.facts.sales.plan import PlanFacts, ShopTotals
from bateia.models.offers import never_codes
from bateia.results.baskets.recommender import Recommender
from bateia.results.baskets.rules import Rules
from bateia.results.sales import Sales
from bateia.results.segmentation import Segmentation
from bateia.results.speaking import takes_lang
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import Item
from bateia.tables.baskets.ledger import Ledger
from bateia.tables.baskets.loading import BasketReading, OrderOptions
from bateia.tables.reading.files import FilePath
from bateia.text import Message
from bateia.workflows.groups import checked_k
from bateia.workflows.steps.orders import open_orders, with_segments
from bateia.workflows.steps.recording import recorded
from bateia.workflows.steps.segmenting import Segmented, earlier_segments, segment


@takes_lang
@recorded
def sales(
    orders: Any,
    *,
    k: int | range | Literal["auto"] = "auto",
    like: Sales | Segmentation | FilePath | None = None,
    never: Iterable[Item] | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    limits: Limits | None = None,
    lang: str | None = None,
    **reading: Unpack[OrderOptions],
) -> Sales:
    """Turn an order export into a plan: segments, what sets them apart, bundles and offers.

    Without prices, customers or dates it does what it can, and the notes say what is missing.

    Args:
        orders: A file or table with a line for each item of each order.
        k: The number of segments, or a range to choose from. "auto" chooses from 4 to 6.
        like: An earlier plan, its segments, or the folder or file that they were saved in.
            Segments that match its own keep their names and numbers.
        never: Items, by code or label, that the plan offers to no customer.
        seed: The same orders and seed give the same plan.
        threads: How many threads to use. By default, one for each core.
        scheduler: "local", a Dask scheduler's address or a client. The plan then has only the
            customer table, the segments and the rules.
        limits: The sizes past which the job is refused.
        lang: The language of names, notes, errors and reports: "en" or "pt". By default,
            that of the environment variable `BATEIA_LANG`, or else English.
        **reading: How to read the export. What is not given is worked out from it.

            - `basket`: The column or columns that identify an order.
            - `item`: The column of items.
            - `label`: A column of names to show for the items.
            - `quantity`: A column of quantities. A negative one is a return.
            - `customer`: The column that says who bought.
            - `time`: The column of dates.
            - `price`: The column of prices for one unit.
            - `amount`: The column of each line's total, in place of `price`.
            - `exclude_items`: Items to leave out of everything, revenue included.
            - `item_separator`: What stands between the items of an order that is held in one cell.
            - `keep_case`: Whether "Milk" and "milk" in a file are different items.
            - `layout`: Only "long", which is what an export has.
            - `categories`: It has no effect on order lines.
            - `separator`: The character between fields, or "tab" or "space".
            - `decimal`: The decimal mark, "." or ",".
            - `encoding`: The text encoding, such as "latin-1".
            - `sheet`: A workbook's sheet, by name or number.
            - `header_row`: The header's line, from 1, or "none".
            - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

    Returns:
        The plan, whose `report` is a page and whose `write` is a workbook.

    Raises:
        InputError: If the data is no order export or cannot be read, or an argument is not valid.
        LimitError: If the export passes `limits`.

    Examples:
        >>> shop = bateia.sales({"order": [1, 1, 2], "item": ["tea", "jam", "tea"]})
        >>> shop.columns["basket"], shop.columns["customer"]
        ('order', None)
    """
    wanted, seed = checked_k(k), whole_number("seed", seed, at_least=0)
    limits = limits or Limits()
    earlier = earlier_segments(like, threads, limits)
    options = BasketReading(**reading, with_details=True)
    with Workers(threads) as workers:
        ledger, loaded = open_orders(orders, options, limits, workers, seed, scheduler)
        as_pandas, is_on_dask = loaded.coded.from_pandas, scheduler is not None
        banned, on_never = never_codes(loaded.coded.vocabulary, never)
        customers, on_customers = ledger.customer_table()
        found = segment(
            customers, wanted, earlier, as_pandas, seed=seed, threads=threads, limits=limits
        )
        names = [str(one.name) for one in found.segments]
        analysis = find_rules(with_segments(loaded, found.customers, names), RuleQuery.by_default())
    together = None if is_on_dask else analysis.bundles
    offers = None if is_on_dask else _offers(analysis, found, banned)

    totals = ShopTotals.of(ledger)
    notes = _missing(ledger, is_on_dask) + loaded.coded.notes + on_customers + found.notes
    notes += [Message("sales.returns", amount=round(totals.returned))] if totals.returned else []
    notes += (offers.facts.notes if offers else []) + on_never
    facts = PlanFacts(
        columns=ledger.columns,
        totals=totals,
        customers=found.customers,
        segments=found.segments,
        differences=analysis.facts.by_group,
        group_names=names,
        together=together,
        offers=offers,
        is_on_dask=is_on_dask,
        notes=notes,
        method_notes=analysis.group_notes + (together.notes if together else []),
    )
    recommender = None if is_on_dask else Recommender(analysis.recommender)
    return Sales(facts, found.model, Rules(analysis.facts, analysis), recommender, as_pandas)


def _offers(analysis: RuleAnalysis, found: Segmented, never: set[int]) -> PlannedOffers | None:
    if found.customers is None or not analysis.recommender.has_customers:
        return None
    customers = found.customers.select("customer", "frequency", "cluster")
    return PlannedOffers(analysis.recommender.next_orders, frozenset(never), customers)


def _missing(ledger: Ledger, is_on_dask: bool) -> list[Message]:
    """Note each thing that the plan had to do without."""
    lacking = {
        "sales.no_customer": ledger.customers is None,
        "sales.no_money": not ledger.has_money,
        "sales.no_time": ledger.period is None,
        "sales.on_dask": is_on_dask,
    }
    return [Message(key) for key, is_lacking in lacking.items() if is_lacking]
