"""The starting centres that `init` gives in the input's units."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from bateia.clustering.base import Method
from bateia.clustering.kmeans.fitting import KMEANS
from bateia.clustering.kmeans.starts import STARTS
from bateia.errors import InputError
from bateia.runtime.arrays import Floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.grid import Table
from bateia.tables.options import Reading
from bateia.tables.preparing.features import CategoryFeature
from bateia.tables.preparing.preparation import Preparation
from bateia.tables.preparing.transform_new import typed_values
from bateia.tables.reading.sources import open_table
from bateia.text import Message


def gives_centers(init: object) -> bool:
    """Whether `init` is to be read as centres, and not as the name of a way to draw them."""
    if not isinstance(init, str):
        return True
    if init not in STARTS and not os.path.exists(os.path.expanduser(init)):
        raise InputError(Message("given_centers.unknown", value=init))
    return init not in STARTS


def method_for_centers(asked: list[Method], metric: str, **others: object) -> Method:
    """Give k-means, and refuse another method or any of the `others` that is set."""
    if names := [method.name for method in asked if method is not KMEANS]:
        raise InputError(Message("given_centers.other_method", method=names))
    for name, value in others.items():
        if value is not None:
            raise InputError(Message("given_centers.not_with", name=name))
    KMEANS.require_metric(metric)
    return KMEANS


def prepared_centers(
    init: Any, k: int | range | None, preparation: Preparation, limits: Limits
) -> Floats:
    """Read the centres, and put them on the scale of the prepared rows."""
    try:
        values = _values(init, preparation, limits)
    except InputError as error:
        raise InputError(Message("given_centers.unusable", cause=error.args[0])) from None
    if k is not None and k != len(values):
        raise InputError(Message("given_centers.other_k", k=k, count=len(values)))
    centers = preparation.matrix(values, limits, Workers.inline())
    if len(np.unique(centers, axis=0)) < len(centers):
        raise InputError(Message("given_centers.equal"))
    return centers


def _values(init: Any, preparation: Preparation, limits: Limits) -> pl.DataFrame:
    """Type the centres' cells as the table's own, and refuse any that has no usable value."""
    names = [feature.name for feature in preparation.features]
    reading = Reading(known_columns=tuple(names))
    table = _table(init, reading, limits)
    widths = len(names), len(preparation.steps)
    if table.origin == "array" and table.cells.width not in widths:
        raise InputError(Message("given_centers.width", found=table.cells.width, columns=names))
    _, values, _ = typed_values(preparation, table, reading)
    for feature in preparation.features:
        cells = values[feature.name]
        is_unseen = isinstance(feature, CategoryFeature) and (feature.positions(cells) < 0).any()
        if is_unseen or cells.has_nulls():
            raise InputError(Message("given_centers.no_value", column=feature.name))
    return values


def _table(init: Any, reading: Reading, limits: Limits) -> Table:
    """Open the centres. Columns with no names of their own are matched by position."""
    if isinstance(init, list | tuple | np.ndarray) and np.ndim(np.asarray(init, object)) == 1:
        init = [[cell] if np.isscalar(cell) else cell for cell in init]
    table = open_table(init, reading, limits)
    unnamed = [f"column_{number + 1}" for number in range(table.cells.width)]
    return replace(table, origin="array") if table.cells.columns == unnamed else table
