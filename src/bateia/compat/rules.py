"""Rules from a table of itemsets, with mlxtend's arguments, measures and order."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from bateia.compat.errors import UnknownKeyError, WrongTypeError
from bateia.compat.one_hot import OneHot
from bateia.compat.splits import Itemset, ItemsetTable, Splits
from bateia.errors import InputError
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.arrays import Floats
from bateia.text import Message

METRICS = (
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "representativity",
    "leverage",
    "conviction",
    "zhangs_metric",
    "jaccard",
    "certainty",
    "kulczynski",
)
_SIDES = ("antecedents", "consequents")


def association_rules(
    df: Any,
    num_itemsets: int | None = 1,
    df_orig: Any = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = METRICS,
) -> Any:
    """Split each itemset in two in every way, and keep the rules that reach a threshold.

    Args:
        df: What `apriori`, `fpgrowth` or `hmine` returned.
        num_itemsets: The number of baskets, which matters only with `null_values`.
        df_orig: The one-hot table, needed only with `null_values`.
        null_values: Whether to leave out of a rule's measures the rows with NaN in its items.
        metric: The measure to filter on: "antecedent support", "consequent support", "support",
            "confidence", "lift", "representativity", "leverage", "conviction", "zhangs_metric",
            "jaccard", "certainty" or "kulczynski".
        min_threshold: The least value of `metric` that a rule may have.
        support_only: Whether to filter on support and leave the other measures NaN, so that `df`
            need not hold the subsets of its itemsets.
        return_metrics: The measures to give as columns. By default, all of them.

    Returns:
        A pandas table with a row for each rule, in mlxtend's order: `antecedents` and
        `consequents`, which hold frozensets, and then the measures.

    Raises:
        InputError: If `df` is empty or no table of itemsets, or `metric` is unknown. It is also a
            `KeyError` if `df` lacks a subset or `return_metrics` has an unknown name, and a
            `TypeError` if `null_values` comes without `df_orig` and `num_itemsets`.
        LimitError: If an itemset is so long that it splits in over ten million ways.

    Examples:
        >>> import pandas as pd
        >>> table = pd.DataFrame({"bread": [1, 1, 1, 0], "jam": [1, 1, 0, 0]})
        >>> found = bateia.compat.apriori(table, min_support=0.5, use_colnames=True)
        >>> rules = bateia.compat.association_rules(found, min_threshold=0.8)
        >>> rules[["antecedents", "consequents", "confidence"]].to_numpy().tolist()
        [[frozenset({'jam'}), frozenset({'bread'}), 1.0]]
    """
    if null_values and (df_orig is None or num_itemsets in (None, 1)):
        raise WrongTypeError(Message("compat.needs_original"))
    baskets = 1 if num_itemsets is None else whole_number("num_itemsets", num_itemsets)
    metric = "support" if support_only else one_of("metric", metric, METRICS)
    if unknown := [name for name in return_metrics if name not in METRICS]:
        raise UnknownKeyError(Message("compat.metrics", names=unknown, choices=", ".join(METRICS)))
    shown = list(dict.fromkeys([*return_metrics, *(["support"] if support_only else [])]))
    table = ItemsetTable(_supports(df))
    blanks = _Blanks(df_orig) if null_values else None

    parts = []
    for splits in table.splits():
        both = table.supports[splits.wholes]
        if support_only:
            measures = dict.fromkeys(METRICS, np.full(len(both), np.nan)) | {"support": both}
        else:
            blank_rows = blanks.counts(splits) if blanks else np.zeros((5, 1))
            measures = _measures(both, *splits.side_supports(), baskets, blank_rows)
        if len(kept := np.flatnonzero(measures[metric] >= min_threshold)):
            values = (measures[name][kept] for name in shown)
            parts.append([splits.wholes[kept], *splits.sides(kept), *values])
    if not parts:
        return pd.DataFrame(columns=[*_SIDES, *return_metrics])
    wholes, *columns = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(wholes, kind="stable")
    named = zip([*_SIDES, *shown], columns, strict=True)
    return pd.DataFrame({name: column[order] for name, column in named})


def _supports(df: Any) -> dict[Itemset, float]:
    """Check a table of itemsets, and map each itemset to its support."""
    if not isinstance(df, pd.DataFrame) or not {"support", "itemsets"} <= set(df.columns):
        raise InputError(Message("compat.not_itemsets"))
    if df.empty:
        raise InputError(Message("compat.no_itemsets"))
    itemsets = df["itemsets"].tolist()
    if any(issubclass(kind, np.generic) for kind in set(map(type, chain(*itemsets)))):
        itemsets = [map(_plain, itemset) for itemset in itemsets]
    # Built afresh item by item, a set lists its items, and so its rules, in mlxtend's order.
    rebuilt = map(frozenset, map(iter, itemsets))
    return dict(zip(rebuilt, df["support"].tolist(), strict=True))


def _plain(item: Any) -> Any:
    return item.item() if isinstance(item, np.generic) else item


class _Blanks:
    """Counts the rows of the one-hot table that are blank in the items of a rule."""

    def __init__(self, df: Any) -> None:
        self._table = OneHot.of(df, null_values=True)
        # Itemsets hold names or positions. Where a number could be either, it is a name.
        self._columns: dict[Any, int] = {column: column for column in range(df.shape[1])}
        self._columns |= {name: column for column, name in enumerate(df.columns)}

    def counts(self, splits: Splits) -> Floats:
        """Count by rule the rows with a blank on either side, on the left and on the right.

        Then come those that hold the left and have a blank on the right, and the reverse.
        """
        counts = []
        for sides in zip(*splits.sides(np.arange(len(splits.wholes))), strict=True):
            left, right = ([self._columns[item] for item in side] for side in sides)
            on_left, on_right = self._table.blank_in(left), self._table.blank_in(right)
            halves = self._table.holding(left) & on_right, self._table.holding(right) & on_left
            counts.append([x.bit_count() for x in (on_left | on_right, on_left, on_right, *halves)])
        return np.array(counts, float).reshape(-1, 5).T


def _measures(
    both: Floats, left: Floats, right: Floats, baskets: int, blank_rows: Floats
) -> dict[str, Floats]:
    """Work out every measure, from supports, so that a rule on a threshold falls as in mlxtend."""
    on_either, on_left, on_right, left_only, right_only = blank_rows
    with np.errstate(divide="ignore", invalid="ignore"):
        count = both * (baskets - on_either)
        confidence = count / (left * (baskets - on_left) - left_only)
        reverse = count / (right * (baskets - on_right) - right_only)
        leverage = both - left * right
        widest = np.maximum(both * (1 - left), left * (right - both))
        return {
            "antecedent support": left,
            "consequent support": right,
            "support": both,
            "confidence": confidence,
            "lift": confidence / right,
            "representativity": np.broadcast_to((baskets - on_either) / baskets, both.shape),
            "leverage": leverage,
            "conviction": np.where(confidence < 1, (1 - right) / (1 - confidence), np.inf),
            "zhangs_metric": np.where(widest == 0, 0, leverage / widest),
            "jaccard": both / (left + right - both),
            "certainty": np.where(right == 1, 0, (confidence - right) / (1 - right)),
            "kulczynski": (confidence + reverse) / 2,
        }
