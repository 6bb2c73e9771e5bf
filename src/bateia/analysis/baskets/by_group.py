"""Compare the groups of baskets, and note what was left out."""

import numpy as np
import polars as pl

from bateia.association.data.baskets import Baskets
from bateia.association.orders.groups import search
from bateia.association.orders.groups.search import Difference, GroupedBaskets, differences_of
from bateia.errors import InputError
from bateia.facts.baskets.by_group import ByGroupFacts
from bateia.runtime.arrays import Ints
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.orders.details import UNKNOWN, Keys
from bateia.text import Message

# Judgements: the most groups, and the fewest customers that a group and the rest must each have.
_MOST_GROUPS = 100
_LEAST_GROUP = 10


def compare_groups(coded: CodedBaskets) -> tuple[ByGroupFacts | None, list[Message]]:
    """Find what sets each group of the baskets apart, if they have groups."""
    if not coded.details or not (keys := coded.details.groups):
        return None, []
    column, known = keys.values.name, coded.details.customers
    grouped = np.flatnonzero(keys.codes != UNKNOWN)
    groups, customers = keys.codes[grouped].astype(np.int64), _customers(known, grouped)
    sizes = _sizes(groups, customers, column)
    judged = sizes.filter("judged")["group"].to_numpy()
    lines = Baskets(coded.items, coded.bounds).take(grouped)
    baskets = GroupedBaskets.of(lines, len(coded.vocabulary), groups, customers, judged)
    found = {group: differences_of(baskets, group) for group in judged.tolist()}
    facts = ByGroupFacts(
        column=column,
        has_customers=known is not None,
        groups=sizes.with_columns(group=keys.values.gather(sizes["group"])),
        findings=_table({group: own for group, (own, _) in found.items()}, keys, coded),
    )
    notes = [Message("by_group.tested", column=column), *_customer_notes(known, grouped)]
    if blank := len(coded) - len(grouped):
        notes.append(Message("by_group.blank", column=column, count=blank))
    if small := facts.groups.filter(~pl.col("judged"))["group"].to_list():
        key = "by_group.few_customers" if known else "by_group.few_baskets"
        notes.append(Message(key, groups=small, least=_LEAST_GROUP))
    if found and len(baskets.testable) > search.MOST_PAIRED:
        notes.append(Message("by_group.most_paired", most=search.MOST_PAIRED))
    if capped := [keys.values[group] for group, (_, is_capped) in found.items() if is_capped]:
        notes.append(Message("by_group.most_tested", groups=capped, most=search.MOST_TESTED))
    return facts, notes


def _customers(known: Keys | None, baskets: Ints) -> Ints:
    """Number the customers from 1. The baskets with none may all be one buyer's, and get 0."""
    if known is None:
        return np.arange(1, len(baskets) + 1)
    return known.codes[baskets].astype(np.int64) - UNKNOWN


def _customer_notes(known: Keys | None, baskets: Ints) -> list[Message]:
    if known is None:
        return [Message("by_group.no_customers")]
    count = int((known.codes[baskets] == UNKNOWN).sum())
    return [Message("by_group.some_unknown", count=count)] if count else []


def _sizes(groups: Ints, customers: Ints, column: str) -> pl.DataFrame:
    """Count each group's baskets and customers, and refuse too few groups or too many."""
    sizes = (
        pl.DataFrame({"group": groups, "customer": customers})
        .group_by("group")
        .agg(baskets=pl.len(), customers=(pl.col("customer").unique() > 0).sum())
        .cast(pl.Int64)
        .sort("baskets", "group", descending=[True, False])
    )
    if len(sizes) < 2:
        raise InputError(Message("by_group.one_group", column=column))
    if len(sizes) > _MOST_GROUPS:
        counts = {"count": len(sizes), "most": _MOST_GROUPS}
        raise InputError(Message("by_group.too_many", column=column, **counts))
    own = pl.col("customers")
    return sizes.with_columns(judged=(own >= _LEAST_GROUP) & (own.sum() - own >= _LEAST_GROUP))


def _table(found: dict[int, list[Difference]], keys: Keys, coded: CodedBaskets) -> pl.DataFrame:
    """Name the findings. In each group, the rules that echo a surer one go last."""
    rows = [
        (group, *one, is_echo)
        for group, own in found.items()
        for one, is_echo in sorted(zip(own, _echoes(own), strict=True), key=lambda pair: pair[1])
    ]
    whole = ["group", "antecedent", "consequent", "count", "baskets", "customers"]
    shares = ["elsewhere", "p_value", "deviate"]
    schema = dict.fromkeys(whole, int) | dict.fromkeys(shares, float) | {"echo": bool}
    table, names = pl.DataFrame(rows, schema, orient="row"), coded.vocabulary.names
    return table.drop("deviate").with_columns(
        group=keys.values.gather(table["group"]),
        antecedent=names.gather(table["antecedent"]),
        consequent=names.gather(table["consequent"]),
        confidence=pl.col("count") / pl.col("baskets"),
    )


def _echoes(found: list[Difference]) -> list[bool]:
    """Mark each rule that shares an item with an earlier one that is not marked."""
    used: set[int] = set()
    marks = []
    for one in found:
        items = set() if one.antecedent is None else {one.antecedent, one.consequent}
        marks.append(bool(items & used))
        if not marks[-1]:
            used |= items
    return marks
