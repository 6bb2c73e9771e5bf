"""Survey weights, which weigh the figures that are shown and not the fit."""

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Floats
from bateia.tables.grid import Table
from bateia.tables.inference.columns import Column
from bateia.text import Message


def checked_weights(column: Column, table: Table) -> Floats:
    """Give the weights as shares of the largest, or refuse them and say where the fault is."""
    if column.kind != "number":
        raise InputError(Message("survey.weights_not_numbers", column=column.name))
    weights = column.values.cast(pl.Float64).to_numpy()
    faults = {
        "survey.weight_missing": np.isnan(weights),
        "survey.weight_negative": weights < 0,
        "columns.infinite": np.isinf(weights),
    }
    for key, rows in faults.items():
        if rows.any():
            place = table.place(int(rows.argmax()))
            raise InputError(Message(key, column=column.name, place=place))
    if not weights.any():
        raise InputError(Message("survey.weights_zero", column=column.name))
    return np.asarray(weights / weights.max())


def weighted_median(values: Floats, weights: Floats) -> float:
    """Give the median that rows repeated by their weights would have, or NaN for no weight."""
    values, weights = values[weights > 0], weights[weights > 0]
    if not len(values):
        return np.nan
    order = np.argsort(values)
    shares = np.cumsum(weights[order]) / weights.sum()
    # Where exactly half lies below a gap, the median is in its middle.
    low, high = values[order[np.searchsorted(shares, [0.5 - 1e-12, 0.5 + 1e-12])]]
    return float(low / 2 + high / 2)
