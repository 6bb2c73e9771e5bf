"""Sorts a matrix's columns into Gaussian numbers and the levels of multinomial variables."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bateia.clustering.layout import MatrixLayout
from bateia.clustering.mixture.encoding import MixtureEncoding
from bateia.runtime.arrays import Floats, Ints

# Rounding's allowance: a dummy this near its full height is set, and a value this near the middle
# of two values is a blank that was given their median.
_SLACK = 1e-9


class _LevelCut(NamedTuple):
    column: int
    sign: float
    cut: float
    variable: int
    weight: float


@dataclass(frozen=True)
class MixtureVariables:
    """The encoding of some rows, and what EM must know of its features.

    Weights are relative to the heaviest variable's. A column with only one value is left out.
    """

    encoding: MixtureEncoding
    steps: Floats
    """The median step between the distinct values of each standardised number."""
    number_weights: Floats
    level_variables: Ints
    """The variable of each level. They are numbered from 0, and their levels are consecutive."""
    level_weights: Floats


def find_variables(rows: Floats, layout: MatrixLayout) -> MixtureVariables:
    """Read the variables from the rows. Any column with just two values is multinomial."""
    placed = list(layout.placed(rows.shape[1]))
    heaviest = max(variable.weight for variable, _ in placed)
    columns, centers, spreads, steps, weights = [], [], [], [], []
    levels: list[_LevelCut] = []
    for variable, own in placed:
        weight = variable.weight / heaviest
        number = levels[-1].variable + 1 if levels else 0
        if variable.kind == "category":
            # A blank has the categories' shares in its dummies, so none is at full height.
            highest = rows[:, own.start : own.stop].max(axis=0)
            cut = float(highest.max()) * (1 - _SLACK)
            seen = own.start + np.flatnonzero(highest > cut)
            levels += [_LevelCut(column, 1, cut, number, weight) for column in seen.tolist()]
            continue
        values = np.ascontiguousarray(rows[:, own.start])
        distinct = np.unique(values)
        if len(distinct) == 1:
            continue
        low, extent = distinct[0], distinct[-1] - distinct[0]
        if len(distinct) == 2 or variable.kind == "two-valued":
            levels.append(_LevelCut(own.start, -1, -low - extent * (0.5 - _SLACK), number, weight))
            levels.append(_LevelCut(own.start, 1, low + extent * (0.5 + _SLACK), number, weight))
            continue
        within_unit = (values - low) / extent
        columns.append(own.start)
        centers.append(low + extent * within_unit.mean())
        spreads.append(extent * within_unit.std())
        steps.append(np.median(np.diff(distinct)) / spreads[-1])
        weights.append(weight)
    encoding = MixtureEncoding(
        width=rows.shape[1],
        number_columns=np.array(columns, np.int64),
        centers=np.array(centers, np.float64),
        spreads=np.array(spreads, np.float64),
        level_columns=np.array([level.column for level in levels], np.int64),
        signs=np.array([level.sign for level in levels], np.float64),
        cuts=np.array([level.cut for level in levels], np.float64),
    )
    return MixtureVariables(
        encoding,
        steps=np.array(steps, np.float64),
        number_weights=np.array(weights, np.float64),
        level_variables=np.array([level.variable for level in levels], np.int64),
        level_weights=np.array([level.weight for level in levels], np.float64),
    )
