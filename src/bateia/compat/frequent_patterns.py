"""Frequent itemsets from a one-hot pandas table, with mlxtend's arguments and columns."""

import math
from numbers import Real
from typing import Any

import pandas as pd

from bateia.compat.one_hot import OneHot
from bateia.compat.rules import association_rules
from bateia.errors import InputError
from bateia.text import Message
from bateia.workflows.itemsets import itemsets

__all__ = ["apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]

# Column positions in rising order, with their support.
Found = list[tuple[list[int], float]]


def apriori(
    df: Any,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> Any:
    """The `support` and `itemsets` of every frequent set, by size and then by column.

    Bateia's Apriori finds them. `verbose`, `low_memory` and `n_jobs` have no effect.
    """
    table = OneHot.of(df, null_values=False)
    found = _frequent(table, min_support, max_size=max_len or None, algorithm="apriori")
    return _frame(_by_size(found), df, use_colnames).astype({"itemsets": object})


def fpgrowth(
    df: Any,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """The same rows as `apriori`, from Bateia's default miner. No FP-tree is built.

    With `null_values`, a set's support is out of the rows that have no NaN in its columns.
    """
    found = _frequent(OneHot.of(df, null_values), min_support, max_size=max_len or None)
    return _frame(_by_size(found), df, use_colnames)


def fpmax(
    df: Any,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """The frequent sets that no other contains, from Bateia's default miner. No FP-tree is built.

    Those over `max_len` are then left out.
    """
    table = OneHot.of(df, null_values)
    if table.blank is None:
        found = _frequent(table, min_support, kind="maximal")
    else:
        found = _maximal(_frequent(table, min_support))
    short = [row for row in found if max_len is None or len(row[0]) <= max_len]
    return _frame(_by_size(short), df, use_colnames)


def hmine(
    df: Any,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """The same sets as `apriori`, from Bateia's default miner. The H-Mine algorithm is not run.

    The rows are in mlxtend's order: by column, with each set before those that extend it.
    """
    found = _frequent(OneHot.of(df, null_values=False), min_support, max_size=max_len or None)
    return _frame(sorted(found), df, use_colnames).astype({"itemsets": object})


def _frequent(table: OneHot, min_support: float, **options: Any) -> Found:
    if not isinstance(min_support, Real) or not 0 < min_support <= 1:
        raise InputError(Message("compat.support", value=min_support))
    rows = table.held.shape[0]
    if not table.held.count_nonzero():
        return []
    complete = rows if table.blank is None else int((~table.blank.any(axis=1)).sum())
    mined = itemsets(table.held, min_count=_least_count(min_support, complete), **options).table
    counted = zip(mined["items"].to_list(), mined["count"].to_list(), strict=True)
    if table.blank is None:
        return [(items, count / rows) for items, count in counted]
    found = [(items, count / (rows - table.unsure(items).bit_count())) for items, count in counted]
    found = [row for row in found if row[1] >= min_support]
    # Blanks can give a set more support than one of its items has. mlxtend drops the item first.
    frequent = {items[0] for items, _ in found if len(items) == 1}
    return [row for row in found if frequent.issuperset(row[0])]


def _least_count(min_support: float, rows: int) -> int:
    """By the same floating-point division that gives the `support` column."""
    count = max(1, math.floor(min_support * rows))
    return count + 1 if rows and count / rows < min_support else count


def _maximal(found: Found) -> Found:
    """By comparison, since with blanks a subset of a frequent set need not be frequent."""
    kept: dict[frozenset[int], tuple[list[int], float]] = {}
    for row in sorted(found, key=lambda row: -len(row[0])):
        if not any(map(frozenset(row[0]).issubset, kept)):
            kept[frozenset(row[0])] = row
    return list(kept.values())


def _by_size(found: Found) -> Found:
    return sorted(sorted(found), key=lambda row: len(row[0]))


def _frame(found: Found, df: Any, use_colnames: bool) -> Any:
    sets = [frozenset(items) for items, _ in found]
    if use_colnames:
        names = list(df.columns)
        sets = [frozenset(map(names.__getitem__, items)) for items in sets]
    return pd.DataFrame({"support": [support for _, support in found], "itemsets": sets})
