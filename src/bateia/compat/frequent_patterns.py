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
    """Find every frequent set of columns, with Bateia's Apriori.

    Args:
        df: A one-hot pandas table, dense or sparse, with a row for each basket and a column for
            each item. Its cells are True, False, 1 or 0.
        min_support: The least share of the rows that must hold a set, over 0 and at most 1.
        use_colnames: Whether the sets hold the columns' names, rather than their positions.
        max_len: The most items in a set. By default there is no limit.
        verbose: Has no effect.
        low_memory: Has no effect.
        n_jobs: Has no effect.

    Returns:
        A pandas table with the columns `support` and `itemsets`, which holds frozensets.
        Its rows are in order of size, and then of column.

    Raises:
        InputError: If `df` is no one-hot table, or `min_support` or `max_len` is out of range.
        LimitError: If there are over ten million frequent sets.

    Examples:
        >>> import pandas as pd
        >>> table = pd.DataFrame({"bread": [1, 1, 1, 0], "milk": [1, 1, 0, 1]})
        >>> found = bateia.compat.apriori(table, min_support=0.5, use_colnames=True)
        >>> [(sorted(items), support) for support, items in found.to_numpy()]
        [(['bread'], 0.75), (['milk'], 0.75), (['bread', 'milk'], 0.5)]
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
    """Find the same sets as `apriori`, with Bateia's default miner. No FP-tree is built.

    Args:
        df: A one-hot pandas table, dense or sparse, with a row for each basket and a column for
            each item. Its cells are True, False, 1 or 0.
        min_support: The least share of the rows that must hold a set, over 0 and at most 1.
        null_values: Whether to allow NaN. A set's support is then out of the rows that have no NaN
            in its columns.
        use_colnames: Whether the sets hold the columns' names, rather than their positions.
        max_len: The most items in a set. By default there is no limit.
        verbose: Has no effect.

    Returns:
        A pandas table with the columns `support` and `itemsets`, which holds frozensets.
        Its rows are in order of size, and then of column.

    Raises:
        InputError: If `df` is no one-hot table, or `min_support` or `max_len` is out of range.
        LimitError: If there are over ten million frequent sets.

    Examples:
        >>> import pandas as pd
        >>> table = pd.DataFrame({"bread": [1, 1, 1, 0], "milk": [1, 1, 0, 1]})
        >>> found = bateia.compat.fpgrowth(table, min_support=0.5, use_colnames=True)
        >>> [(sorted(items), support) for support, items in found.to_numpy()]
        [(['bread'], 0.75), (['milk'], 0.75), (['bread', 'milk'], 0.5)]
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
    """Find the frequent sets that no other contains, with Bateia's default miner.

    No FP-tree is built.

    Args:
        df: A one-hot pandas table, dense or sparse, with a row for each basket and a column for
            each item. Its cells are True, False, 1 or 0.
        min_support: The least share of the rows that must hold a set, over 0 and at most 1.
        null_values: Whether to allow NaN. A set's support is then out of the rows that have no NaN
            in its columns.
        use_colnames: Whether the sets hold the columns' names, rather than their positions.
        max_len: The most items in a set. Longer maximal sets are left out, and not shortened.
        verbose: Has no effect.

    Returns:
        A pandas table with the columns `support` and `itemsets`, which holds frozensets.
        Its rows are in order of size, and then of column.

    Raises:
        InputError: If `df` is no one-hot table, or `min_support` is out of range.
        LimitError: If there are over ten million sets to go through.

    Examples:
        >>> import pandas as pd
        >>> table = pd.DataFrame({"bread": [1, 1, 1, 0], "milk": [1, 1, 0, 1]})
        >>> found = bateia.compat.fpmax(table, min_support=0.5, use_colnames=True)
        >>> [(sorted(items), support) for support, items in found.to_numpy()]
        [(['bread', 'milk'], 0.5)]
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
    """Find the same sets as `apriori`, with Bateia's default miner. H-Mine is not run.

    Args:
        df: A one-hot pandas table, dense or sparse, with a row for each basket and a column for
            each item. Its cells are True, False, 1 or 0.
        min_support: The least share of the rows that must hold a set, over 0 and at most 1.
        use_colnames: Whether the sets hold the columns' names, rather than their positions.
        max_len: The most items in a set. By default there is no limit.
        verbose: Has no effect.

    Returns:
        A pandas table with the columns `support` and `itemsets`, which holds frozensets.
        Its rows are in mlxtend's order: by column, with each set before those that extend it.

    Raises:
        InputError: If `df` is no one-hot table, or `min_support` or `max_len` is out of range.
        LimitError: If there are over ten million frequent sets.

    Examples:
        >>> import pandas as pd
        >>> table = pd.DataFrame({"bread": [1, 1, 1, 0], "milk": [1, 1, 0, 1]})
        >>> found = bateia.compat.hmine(table, min_support=0.5, use_colnames=True)
        >>> [(sorted(items), support) for support, items in found.to_numpy()]
        [(['bread'], 0.75), (['bread', 'milk'], 0.5), (['milk'], 0.75)]
    """
    found = _frequent(OneHot.of(df, null_values=False), min_support, max_size=max_len or None)
    return _frame(sorted(found), df, use_colnames).astype({"itemsets": object})


def _frequent(table: OneHot, min_support: float, **options: Any) -> Found:
    """Mine the table, and give each frequent set of columns with its support."""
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
    found = [
        (items, count / (rows - table.blank_in(items).bit_count())) for items, count in counted
    ]
    found = [row for row in found if row[1] >= min_support]
    # Blanks can give a set more support than one of its items has. mlxtend drops the item first.
    frequent = {items[0] for items, _ in found if len(items) == 1}
    return [row for row in found if frequent.issuperset(row[0])]


def _least_count(min_support: float, rows: int) -> int:
    """Find the least count that reaches `min_support`, by the division that gives `support`."""
    count = max(1, math.floor(min_support * rows))
    return count + 1 if rows and count / rows < min_support else count


def _maximal(found: Found) -> Found:
    """Keep the sets that no other contains. With blanks, a subset of one need not be frequent."""
    kept: dict[frozenset[int], tuple[list[int], float]] = {}
    for row in sorted(found, key=lambda row: -len(row[0])):
        if not any(map(frozenset(row[0]).issubset, kept)):
            kept[frozenset(row[0])] = row
    return list(kept.values())


def _by_size(found: Found) -> Found:
    return sorted(sorted(found), key=lambda row: len(row[0]))


def _frame(found: Found, df: Any, use_colnames: bool) -> Any:
    """Lay the sets out in mlxtend's two columns."""
    sets = [frozenset(items) for items, _ in found]
    if use_colnames:
        names = list(df.columns)
        sets = [frozenset(map(names.__getitem__, items)) for items in sets]
    return pd.DataFrame({"support": [support for _, support in found], "itemsets": sets})
