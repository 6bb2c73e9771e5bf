"""A column's blanks, at no cost where it has none. Calls to Polars add up in a wide table."""

import numpy as np
import polars as pl

from bateia.runtime.arrays import Flags, Floats


def without_blanks(column: pl.Series) -> tuple[pl.Series, Flags]:
    """Give the cells that are not blank, and which rows have one."""
    if not column.has_nulls():
        return column, np.ones(len(column), np.bool_)
    return column.drop_nulls(), column.is_not_null().to_numpy()


def nan_as_blank(column: pl.Series) -> pl.Series:
    """Give a column of any type with a blank for each NaN."""
    return column.fill_nan(None) if column.dtype.is_float() else column


def filled(column: pl.Series, value: float) -> Floats:
    """Give a column of numbers with `value` for each blank."""
    return np.asarray((column.fill_null(value) if column.has_nulls() else column).to_numpy(), float)
