"""A small change, in few columns, that moves a row to its runner-up group.

Each column moves towards the runner-up's middle, and stops there. A value beyond it may also push
the row out of its own group, but by making it unlike both.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from bateia.explanation.margins import Margin
from bateia.runtime.arrays import Codes, Floats
from bateia.tables.preparing.features import Feature, NumericFeature
from bateia.tables.preparing.preparation import Preparation

# Finer near the row, where the best answers lie.
_STEPS = np.linspace(0, 1, 49)[1:] ** 2
_COLUMNS_TRIED_ALONE = 10
_PRICE_OF_A_COLUMN = 0.5

Change = dict[str, Any]


def counterfactual(
    row: pl.DataFrame,
    margin: Margin,
    preparation: Preparation,
    place: Callable[[pl.DataFrame], tuple[Floats, Codes]],
) -> Change | None:
    """`place` gives rows' positions and groups. Every change is tried exactly as it is returned."""
    given = row.row(0, named=True)
    target = preparation.decode(margin.target[None], row).row(0, named=True)
    features = sorted(preparation.features, key=lambda one: -margin.contributions[one.name])
    paths = {f.name: _towards(f, given[f.name], target[f.name]) for f in features}
    changes = [
        {name: value}
        for name in list(paths)[:_COLUMNS_TRIED_ALONE]
        for value in dict.fromkeys(paths[name])
    ]
    for count in _counts(len(features)):
        names = list(paths)[:count]
        changes += [{name: paths[name][step] for name in names} for step in range(len(_STEPS))]
    changes = [{n: value for n, value in change.items() if value != given[n]} for change in changes]

    tried = pl.DataFrame([given | change for change in [{}, *changes]], row.schema)
    positions, labels = place(tried)
    sizes = np.linalg.norm(positions[1:] - positions[0], axis=1)
    costs = sizes * [1 + _PRICE_OF_A_COLUMN * (len(change) - 1) for change in changes]
    moving = [at for at in np.flatnonzero(labels[1:] == margin.runner_up) if changes[at]]
    if not moving:
        return None
    best = changes[min(moving, key=costs.__getitem__)]
    return {f.name: f.shown(best[f.name]) for f in features if f.name in best}


def _counts(features: int) -> list[int]:
    """How many columns to change together: 2, 3, 4, then in widening steps up to all."""
    return sorted({min(round(1.45**power), features) for power in range(2, 26)} - {1})


def _towards(feature: Feature, value: Any, target: Any) -> list[Any]:
    """The column's value at each step to `target`. Where rounding brings it no nearer, it stays."""
    if not isinstance(feature, NumericFeature):
        return [target] * len(_STEPS)
    start = feature.median if value is None else value
    path = (feature.rounded(start + step * (target - start)) for step in _STEPS.tolist())
    return [new if abs(new - target) < abs(start - target) else value for new in path]
