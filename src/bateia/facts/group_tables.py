"""The tables about groups that Python returns and JSON prints."""

from collections import Counter
from typing import Any

import polars as pl

from bateia.explanation.importance import Importance
from bateia.explanation.stability import Stability, in_a_word
from bateia.explanation.trees.tree import ThresholdRules, in_words
from bateia.tables.preparing.preparation import Preparation
from bateia.text import Message

_IMPORTANCE = {
    "feature": pl.String,
    **dict.fromkeys(("impact", "importance", "noise", "impact_full", "explained"), pl.Float64),
    "group": pl.Int64,
    "group_importance": pl.Float64,
    "reading": pl.String,
    "impact_margin": pl.Float64,
}


def importance_readings(rows: list[Importance]) -> dict[str, Message]:
    """Say in words what each feature does for the groups."""
    together = Counter(row.group for row in rows)
    return {row.feature: row.reading(together[row.group] > 1) for row in rows}


def importance_table(rows: list[Importance], is_sampled: bool) -> pl.DataFrame:
    readings = importance_readings(rows)
    cells = [vars(row) | {"reading": str(readings[row.feature])} for row in rows]
    table = pl.DataFrame(cells, _IMPORTANCE)
    if is_sampled:
        impact, margin = pl.col("impact"), pl.col("impact_margin")
        table = table.with_columns(impact_low=impact - margin, impact_high=impact + margin)
    if any(estimated := [row.estimated for row in rows]):
        table = table.with_columns(estimated=pl.Series(estimated))
    return table.drop("impact_margin")


def explained_table(explained: dict[str, float]) -> pl.DataFrame:
    """The table of importance, with only the column that takes no refit."""
    reading = str(Message("existing.needs_refit"))
    cells = [
        {"feature": name, "explained": share, "reading": reading}
        for name, share in explained.items()
    ]
    return pl.DataFrame(cells, _IMPORTANCE).drop("impact_margin")


def stability_table(stability: Stability) -> pl.DataFrame:
    jaccards = pl.Series(stability.jaccards, dtype=pl.Float64)
    words = [str(in_a_word(jaccard)) for jaccard in jaccards]
    return pl.DataFrame({"cluster": range(len(words)), "jaccard": jaccards, "reading": words})


def preparation_table(preparation: Preparation) -> pl.DataFrame:
    rows = [(one.column, one.role, "; ".join(map(str, one.actions))) for one in preparation.steps]
    return pl.DataFrame(rows, ["column", "role", "action"], orient="row")


def tree_table(tree: ThresholdRules, preparation: Preparation) -> pl.DataFrame:
    features = preparation.features
    rows = [
        (rule.cluster, str(in_words(rule, features)), rule.rows, rule.coverage, rule.precision)
        for rule in tree.rules
    ]
    return pl.DataFrame(rows, ["cluster", "rule", "rows", "coverage", "precision"], orient="row")


def tree_as_json(tree: ThresholdRules, preparation: Preparation) -> dict[str, Any]:
    rules = tree_table(tree, preparation).to_dicts()
    return {"agreement": tree.agreement, "grown_by": tree.grown_by, "rules": rules}
