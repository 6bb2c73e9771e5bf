"""The rules for each role in an order export: one function a role.

A heading proposes a column, and the way that it behaves confirms it or rules it out.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from bateia.runtime.arrays import Ints
from bateia.tables.orders.behaviour import (
    NEARLY_ALL,
    LineSample,
    counts_up,
    dependence,
    distinct,
    is_constant,
    paired,
    repeats,
    stands_together,
    steadiness,
)
from bateia.tables.orders.headings import Topic, speaks_of, speaks_only_of, topics

Choice = TypeVar("Choice")

# Judgements. In fewer lines nothing need recur. An item may come twice in an order, but seldom.
_LINES_TO_RECUR = 30
_MOST_REPEATED_ITEMS = 0.6

_PRODUCT = Topic.ITEM, Topic.SKU
_MONEY = Topic.UNIT, Topic.PRICE, Topic.TOTAL, Topic.VALUE
_MEASURES = *_MONEY, Topic.QUANTITY, Topic.TIME


class BasketKey(NamedTuple):
    """The columns that may identify a basket, and each sampled line's basket by them."""

    columns: tuple[str, ...]
    groups: Ints
    is_named: bool = True
    by_day: bool = False


class Product(NamedTuple):
    """The column that may hold the items, and that of their names."""

    item: str
    label: str | None
    is_named: bool


def names_order(name: str) -> bool:
    """Whether the heading is that of an order's number: "Pedido", but not "Order status"."""
    return speaks_of(name, Topic.ORDER) and speaks_only_of(name, Topic.ORDER, Topic.CODE)


def may_name_order(name: str) -> bool:
    """Whether the heading is one such as "Web order", "No." or "Name", as Shopify has it."""
    unrelated = *_PRODUCT, *_MEASURES, Topic.CUSTOMER, Topic.LINE
    is_bare = speaks_only_of(name, Topic.CODE, Topic.NAME)
    return is_bare or (speaks_of(name, Topic.ORDER) and not speaks_of(name, *unrelated))


def names_customer(name: str) -> bool:
    """Whether the heading is that of a customer's code, address or name."""
    allowed = Topic.CUSTOMER, Topic.CODE, Topic.NAME
    return speaks_of(name, Topic.CUSTOMER) and speaks_only_of(name, *allowed)


def names_product(name: str) -> bool:
    """Whether the heading speaks of a product or a description, and not of a measure of it."""
    return not speaks_of(name, *_MEASURES, Topic.CUSTOMER) and (
        speaks_of(name, *_PRODUCT) or speaks_only_of(name, Topic.NAME)
    )


def baskets(lines: LineSample) -> list[BasketKey]:
    """List what may identify a basket. Each kind of key is tried only if the surer ones fail."""
    for kind in (_order_numbers, _other_order_numbers, _visits, _unnamed_numbers):
        if keys := [key for key in kind(lines) if repeats(key.groups)]:
            # A customer and a day are constant within an order.
            keys = [key for key in keys if _has_one_buyer(lines, key.groups)] or keys
            return _different(keys, lambda key: key.groups)
    return []


def _order_numbers(lines: LineSample) -> list[BasketKey]:
    named = [name for name in lines.names if names_order(name)]
    ids = [name for name in named if lines.holds_codes(name) or lines.holds_words(name)]
    return [key for name in _fullest(lines, ids) for key in _in_scope(lines, name)]


def _other_order_numbers(lines: LineSample) -> list[BasketKey]:
    """Codes under a less telling heading, if their lines stand together."""
    named = filter(may_name_order, lines.names)
    return [
        BasketKey((name,), lines.codes(name))
        for name in _fullest(lines, filter(lines.holds_codes, named))
        if stands_together(lines.codes(name)) and _has_one_buyer(lines, lines.codes(name))
    ]


def _in_scope(lines: LineSample, order: str) -> list[BasketKey]:
    """An order's number, with the day or till where numbers start again for each."""
    alone = BasketKey((order,), lines.codes(order))
    if stands_together(alone.groups):
        return [alone]
    tills = [name for name in lines.names if speaks_only_of(name, Topic.TILL, Topic.CODE)]
    scopes = [name for name in tills if speaks_of(name, Topic.TILL)] + _times(lines)[:1]
    columns = alone.columns
    for name in scopes:
        if not is_constant(lines.codes(name), lines.groups(columns)):
            columns = *columns, name
    scoped = BasketKey(columns, lines.groups(columns))
    if columns[-1] in _times(lines):
        scoped = _with_day(lines, columns[:-1], columns[-1])
    return (
        [scoped] if repeats(scoped.groups) and stands_together(scoped.groups) else [alone, scoped]
    )


def _with_day(lines: LineSample, columns: tuple[str, ...], time: str) -> BasketKey:
    groups = paired(lines.groups(columns), lines.days(time))
    has_hours = bool(lines.text(time).str.contains(":").any())
    return BasketKey((*columns, time), groups, by_day=has_hours)


def _visits(lines: LineSample) -> list[BasketKey]:
    """With no order number: a customer's day, or failing that a customer or a moment."""
    customers, times = _customers(lines), _times(lines)
    if customers and times:
        return [_with_day(lines, (customers[0],), times[0])]
    if _unnamed_numbers(lines):
        return []
    days = (_with_day(lines, (name,), time) for time in times[:1] for name in _unnamed_codes(lines))
    if visits := [key for key in days if repeats(key.groups) and stands_together(key.groups)]:
        return [key._replace(is_named=False) for key in visits]
    moments = [
        name for name in times if lines.text(name).str.contains(r"[1-9]\d?:|:\d?[1-9]").any()
    ]
    return [BasketKey((name,), lines.codes(name), False) for name in (customers + moments)[:1]]


def _unnamed_numbers(lines: LineSample) -> list[BasketKey]:
    """Under a heading that says nothing, the finest codes whose lines stand together."""
    keys = [
        BasketKey((name,), lines.codes(name), is_named=False)
        for name in _unnamed_codes(lines)
        if repeats(lines.codes(name)) and stands_together(lines.codes(name))
    ]
    return sorted(keys, key=lambda key: -distinct(key.groups))[:1]


def _unnamed_codes(lines: LineSample) -> list[str]:
    unnamed = (name for name in lines.names if topics(name) <= {Topic.OTHER, Topic.CODE})
    return list(filter(lines.holds_codes, unnamed))


def _has_one_buyer(lines: LineSample, groups: Ints) -> bool:
    days = [is_constant(lines.days(name), groups) for name in _times(lines)]
    buyers = [is_constant(lines.codes(name), groups) for name in _customers(lines)]
    return any(days or [True]) and any(buyers or [True])


def products(lines: LineSample, key: BasketKey) -> list[Product]:
    """List what may be the item: a code with its name where there are both, or else either."""
    others = [name for name in lines.names if name not in key.columns]
    named = [name for name in others if names_product(name) or speaks_only_of(name, Topic.CODE)]
    plain = [name for name in named if not speaks_of(name, Topic.OTHER)]
    plain = [name for name in plain if _behaves_as_item(lines, name, key.groups)]
    codes = _surest([name for name in plain if _is_product_code(lines, name)])
    words = _surest([name for name in plain if not _is_product_code(lines, name)])
    if codes and words:
        return _coded_products(
            lines, codes, max(words, key=lambda name: distinct(lines.codes(name)))
        )
    items = _fullest(lines, codes or words) or _unnamed_products(lines, others, key.groups)
    return [
        Product(name, _twin_in_words(lines, name, others), is_named=name in named)
        for name in _different(items, lines.codes)
    ]


def _unnamed_products(lines: LineSample, others: list[str], groups: Ints) -> list[str]:
    """Under headings such as "pizza_id" or "Prato", the finest of what behaves as an item."""
    telling = *_PRODUCT, Topic.CODE, Topic.NAME
    found = [
        name
        for name in others
        if topics(name) <= {Topic.OTHER, *telling}
        and (speaks_of(name, *telling) or lines.holds_words(name))
        and _behaves_as_item(lines, name, groups)
    ]
    kinds = {name: distinct(lines.codes(name)) for name in found}
    # A category or a size has far fewer values than the products that it describes.
    finest = [name for name in found if kinds[name] > max(kinds.values()) / 2]
    return sorted(finest, key=lambda name: not _is_product_code(lines, name))


def _behaves_as_item(lines: LineSample, name: str, groups: Ints) -> bool:
    """An item changes within an order, recurs across orders, and is no line number."""
    values = lines.codes(name)
    is_measure = lines.holds_numbers(name) and not lines.holds_codes(name)
    if lines.filled(name) < 0.5 or is_measure or lines.holds_times(name):
        return False
    recurs = distinct(values) < distinct(paired(groups, values)) or len(lines) < _LINES_TO_RECUR
    return (
        recurs
        and steadiness(values, groups) <= _MOST_REPEATED_ITEMS
        and not (lines.holds_numbers(name) and counts_up(lines.numbers(name), groups))
    )


def _is_product_code(lines: LineSample, name: str) -> bool:
    if speaks_of(name, Topic.NAME):
        return False
    return speaks_of(name, Topic.CODE, Topic.SKU) or (
        lines.holds_codes(name) and not lines.text(name).str.contains(" ").any()
    )


def _surest(names: list[str]) -> list[str]:
    """Keep "Product name" before a bare "Name", and "Product code" before a bare "Code"."""
    return [name for name in names if speaks_of(name, *_PRODUCT)] or names


def _coded_products(lines: LineSample, codes: list[str], label: str) -> list[Product]:
    """Take the code that goes with the name, unless some lines have the name alone."""
    names = lines.codes(label)
    # Shops leave the codes of some products blank, and those lines would be lost.
    whole = [code for code in codes if not (names[lines.codes(code) < 0] >= 0).any()]
    if fitting := [code for code in whole if _determines(lines.codes(code), names)]:
        return [Product(min(fitting, key=lambda code: distinct(lines.codes(code))), label, True)]
    unrelated = [code for code in whole if not _determines(names, lines.codes(code))]
    rivals = [code for code in unrelated if speaks_of(code, *_PRODUCT)]
    return [Product(name, None, True) for name in (label, *rivals)]


def _determines(first: Ints, second: Ints) -> bool:
    return dependence(second, first) >= NEARLY_ALL


def _twin_in_words(lines: LineSample, code: str, others: list[str]) -> str | None:
    """Find, under any heading, a column with one name for each code."""
    if len(lines) < _LINES_TO_RECUR or not _is_product_code(lines, code):
        return None
    worded = (name for name in others if lines.holds_words(name) and not lines.holds_codes(name))
    twins = (name for name in worded if _are_twins(lines.codes(code), lines.codes(name)))
    return next((name for name in twins if name != code and lines.filled(name) > 0.5), None)


def quantity(lines: LineSample, groups: Ints) -> str | None:
    """Find the units sold. Most are above zero, which rules out the units returned."""
    named = [
        name
        for name in lines.names
        if speaks_of(name, Topic.QUANTITY) and not speaks_of(name, *_MONEY[1:])
    ]
    sold = [
        name
        for name in named
        if lines.holds_numbers(name)
        and np.mean(lines.numbers(name) > 0)
        >= (NEARLY_ALL if speaks_of(name, Topic.OTHER) else 0.5)
    ]
    # An order's own count of items is the same on each of its lines.
    sold.sort(
        key=lambda name: (speaks_of(name, Topic.OTHER), is_constant(lines.codes(name), groups))
    )
    return next(iter(sold), None)


def money(
    lines: LineSample, groups: Ints, item: str, units: str | None
) -> tuple[str | None, str | None]:
    """Find a unit's price and a line's amount. An order's total, the same on each, is neither."""
    allowed = *_MONEY, Topic.ITEM, Topic.LINE, Topic.ORDER
    found: dict[bool, str] = {}
    for name in lines.names:
        if (
            speaks_of(name, *_MONEY)
            and speaks_only_of(name, *allowed)
            and lines.holds_numbers(name)
            and not is_constant(lines.codes(name), groups)
        ):
            found.setdefault(_is_unit_price(lines, name, item, units), name)
    return found.get(True), found.get(False)


def _is_unit_price(lines: LineSample, name: str, item: str, units: str | None) -> bool:
    """Where the heading leaves it open, a price is the steadier for an item of the two readings."""
    if speaks_of(name, Topic.UNIT, Topic.TOTAL):
        return not speaks_of(name, Topic.TOTAL)
    if units:
        with np.errstate(all="ignore"):
            each = np.unique(
                (lines.numbers(name) / lines.numbers(units)).round(2), return_inverse=True
            )[1]
        as_is, divided = (dependence(one, lines.codes(item)) for one in (lines.codes(name), each))
        if as_is != divided:
            return as_is > divided
    return speaks_of(name, Topic.PRICE)


def customer(lines: LineSample, groups: Ints) -> str | None:
    """Find who bought, which is constant within an order."""
    return next(
        (name for name in _customers(lines) if is_constant(lines.codes(name), groups)), None
    )


def _customers(lines: LineSample) -> list[str]:
    """List the columns named for a customer. A name comes last, since two people may share one."""
    named = [name for name in lines.names if names_customer(name)]
    named = [name for name in named if lines.filled(name)]
    return sorted(named, key=lambda name: (speaks_of(name, Topic.NAME), -lines.filled(name)))


def time(lines: LineSample, groups: Ints) -> str | None:
    """Find when an order was placed. Its day is constant within the order."""
    return next((name for name in _times(lines) if is_constant(lines.days(name), groups)), None)


def _times(lines: LineSample) -> list[str]:
    """List the columns of dates, with "Created at" or "Order date" before "Paid at"."""
    return sorted(
        filter(lines.holds_times, lines.names),
        key=lambda name: (not speaks_only_of(name, Topic.TIME, Topic.ORDER), -lines.filled(name)),
    )


def _fullest(lines: LineSample, names: Iterable[str]) -> list[str]:
    """Keep the columns that are nearly as full as the fullest."""
    shares = {name: lines.filled(name) for name in names}
    return [name for name in shares if shares[name] >= NEARLY_ALL * max(shares.values())]


def _are_twins(first: Ints, second: Ints) -> bool:
    return _determines(first, second) and _determines(second, first)


def _different(choices: list[Choice], codes: Callable[[Choice], Ints]) -> list[Choice]:
    """Of the choices that part the lines alike, keep the first."""
    kept: list[Choice] = []
    for choice in choices:
        if not any(_are_twins(codes(choice), codes(other)) for other in kept):
            kept.append(choice)
    return kept
