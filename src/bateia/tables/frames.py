"""The boundary with pandas, Arrow and NumPy. Inside, every table is Polars."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.forks import require_polars_threads
from bateia.tables.finding import unique_names
from bateia.tables.grid import Table
from bateia.text import Message


def is_pandas(data: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame)


def is_pandas_column(data: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.Series)


def is_dask(data: Any) -> bool:
    frames = sys.modules.get("dask.dataframe")
    return frames is not None and isinstance(data, frames.DataFrame)


def is_frame(data: Any) -> bool:
    return (
        is_pandas(data)
        or isinstance(data, pl.DataFrame | pl.LazyFrame)
        or is_dask(data)
        or hasattr(data, "column_names")
    )


def from_memory(data: Any) -> Table:
    require_polars_threads()
    if is_dask(data):
        raise InputError(Message("parts.frame_needs_scheduler"))
    if is_pandas(data):
        # Column by column, because Polars' own converter needs PyArrow.
        names = unique_names(data.columns)
        columns = {name: _from_pandas(data.iloc[:, at]) for at, name in enumerate(names)}
        return Table(pl.DataFrame(columns), "frame")
    if isinstance(data, pl.LazyFrame):
        return Table(data.collect(), "frame")
    if is_frame(data):
        unique_names(getattr(data, "column_names", ()))
        return Table(pl.DataFrame(data), "frame")
    try:
        if isinstance(data, Mapping):
            return Table(
                pl.DataFrame({str(name): data[name] for name in data}, strict=False), "frame"
            )
        if isinstance(data, list) and data and isinstance(data[0], Mapping):
            return Table(_from_records(data), "frame")
        array = (
            np.ma.filled(data.astype(float), np.nan)
            if np.ma.isMaskedArray(data)
            else np.asarray(data)
        )
    except (ValueError, TypeError, AttributeError, OverflowError, pl.exceptions.PolarsError):
        raise InputError(Message("reading.uneven")) from None
    if array.ndim != 2:
        raise InputError(
            Message("reading.not_table", kind=type(data).__name__, dimensions=array.ndim)
        )
    return Table(
        pl.DataFrame({f"x{at}": _from_numpy(column) for at, column in enumerate(array.T)}), "array"
    )


def _from_records(rows: list[Mapping[Any, Any]]) -> pl.DataFrame:
    """Keys and cells are taken as a pandas table's would be, since that is where many come from."""
    blank = getattr(sys.modules.get("pandas"), "NA", None)
    # A counterfactual's "1" takes the place of the row's own 1.
    named = [{str(key): cell for key, cell in row.items()} for row in rows]
    columns = {}
    for name in dict.fromkeys(name for row in named for name in row):
        cells = (None if (cell := row.get(name)) is blank else cell for row in named)
        columns[name] = _from_numpy(np.fromiter(cells, object))
    return pl.DataFrame(columns)


def _from_pandas(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return _from_numpy(column.to_numpy())
    values = _from_numpy(column.astype(object).where(column.notna(), None).to_numpy())
    if column.dtype != "category":
        return values
    text = values.cast(pl.String)
    # Spelled as a number in a new row will be.
    return (text.str.strip_suffix(".0") if values.dtype.is_float() else text).cast(pl.Categorical)


def _from_numpy(values: np.ndarray) -> pl.Series:
    kind = values.dtype.kind
    if kind in "biuf":
        return pl.Series(values.astype(np.float64, copy=False) if kind == "f" else values)
    if kind in "Mm":
        return pl.Series(values.astype(f"{kind}8[us]"))
    cells = [
        cell if cell == cell else None for cell in map(_plain, values.tolist())
    ]  # NaN is unequal to itself
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        series = pl.Series(cells, strict=False)
        if series.dtype != pl.Object and series.null_count() == cells.count(None):
            return series
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.ndarray | np.generic):
        return cell.tolist()
    return list(cell) if isinstance(cell, set | frozenset | tuple) else cell


def for_user(table: pl.DataFrame, as_pandas: bool) -> Any:
    """A result table in the library that the input came in."""
    if not as_pandas:
        return table
    import pandas as pd

    return pd.DataFrame(
        {
            column.name: pd.Series(column.to_list(), dtype=object)
            if column.dtype.is_nested()
            else column.to_numpy(writable=True)
            for column in table
        }
    )
