"""The boundary with pandas, Arrow and NumPy. Inside, every table is Polars."""

import math
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.forks import require_polars_threads
from bateia.runtime.limits import Limits
from bateia.tables.grid import Origin, Table, require_cells
from bateia.tables.reading.failures import NoRowsError
from bateia.tables.reading.files import reporting_unreadable
from bateia.tables.reading.locate_table import unique_names
from bateia.tables.reading.parquet import index_in
from bateia.tables.spelling import spelled
from bateia.text import Message


def is_pandas(data: Any) -> bool:
    """Whether the data is a pandas table. It does not import pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame)


def is_pandas_column(data: Any) -> bool:
    """Whether the data is a pandas Series."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.Series)


def is_dask(data: Any) -> bool:
    """Whether the data is a Dask table."""
    frames = sys.modules.get("dask.dataframe")
    return frames is not None and isinstance(data, frames.DataFrame)


def is_frame(data: Any) -> bool:
    """Whether the data is a table of pandas, Polars, Dask or Arrow."""
    return (
        is_pandas(data)
        or isinstance(data, pl.DataFrame | pl.LazyFrame)
        or is_dask(data)
        or _is_arrow_table(data)
    )


def _is_arrow_table(data: Any) -> bool:
    """Whether the data is an Arrow table or stream of rows. A single column can stream too."""
    is_column = hasattr(data, "dtype") or hasattr(data, "chunks")
    return hasattr(data, "column_names") or (hasattr(data, "__arrow_c_stream__") and not is_column)


def from_memory(data: Any, limits: Limits | None = None) -> Table:
    """A table from a frame, a database cursor, records, a dictionary of columns or a matrix."""
    require_polars_threads()
    if is_dask(data):
        raise InputError(Message("parts.frame_needs_scheduler"))
    if is_pandas(data):
        # Column by column, because Polars' own converter needs PyArrow.
        names = unique_names(data.columns)
        columns = {name: _from_pandas(data.iloc[:, at]) for at, name in enumerate(names)}
        return _table(columns, "frame")
    if isinstance(data, pl.LazyFrame):
        return Table(data.collect(), "frame")
    if is_frame(data):
        return _from_arrow(data)
    if hasattr(data, "fetchall"):
        return _from_cursor(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    try:
        if isinstance(data, Mapping):
            return _table({str(name): _from_sequence(data[name]) for name in data}, "frame")
        if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
            return _from_records(data)
        array = _as_array(data, limits or Limits())
    except (ValueError, TypeError, AttributeError, OverflowError, pl.exceptions.PolarsError):
        raise InputError(Message("reading.uneven")) from None
    if array.ndim == 1 and array.size and array.dtype.kind in "iuf":
        raise InputError(Message("reading.one_dimension", kind=type(data).__name__))
    if array.ndim != 2:
        key = "reading.not_two_dimensions" if array.ndim else "reading.not_table"
        raise InputError(Message(key, kind=type(data).__name__, dimensions=array.ndim))
    return _table({f"x{at}": _from_numpy(column) for at, column in enumerate(array.T)}, "array")


class _Cells(NamedTuple):
    """A column and, if it had to become text, the cells in it that are numbers."""

    values: pl.Series
    numbers: pl.Series | None = None


def _table(columns: dict[str, _Cells], origin: Origin) -> Table:
    cells = pl.DataFrame({name: column.values for name, column in columns.items()})
    numbers = {name: one.numbers for name, one in columns.items() if one.numbers is not None}
    return Table(cells, origin, numbers=numbers)


def _from_arrow(data: Any) -> Table:
    schema = getattr(data, "schema", None)
    unique_names(getattr(data, "column_names", ()))
    index = index_in((getattr(schema, "metadata", None) or {}).get(b"pandas"))
    with reporting_unreadable(type(data).__name__):
        return Table(pl.DataFrame(data), "frame", index=index)


def _from_cursor(cursor: Any) -> Table:
    """The rows that a DB-API cursor, or an SQLAlchemy result, has yet to give."""
    described = getattr(getattr(cursor, "cursor", cursor), "description", None)
    names = unique_names(column[0] for column in described or ())
    if not names or not (rows := cursor.fetchall()):
        raise NoRowsError(Message("reading.no_rows"))
    if isinstance(rows[0], Mapping):
        return _from_records(rows)
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return _table({name: _from_sequence(cells) for name, cells in columns}, "frame")


def _as_array(data: Any, limits: Limits) -> np.ndarray:
    if hasattr(data, "toarray"):
        require_cells(data.shape[0], math.prod(data.shape[1:]), limits)
        return np.asarray(data.toarray())
    if np.ma.isMaskedArray(data):
        return np.ma.filled(data.astype(float), np.nan)
    array = np.asarray(data)
    # Beside one string, NumPy would turn every number into text.
    return np.asarray(data, object) if array.dtype.kind == "U" else array


def _from_records(rows: Iterable[Mapping[Any, Any]]) -> Table:
    """A table from dictionaries. Keys and cells are taken as a pandas table's would be."""
    # A counterfactual's "1" takes the place of the row's own 1.
    named = [{str(key): cell for key, cell in row.items()} for row in rows]
    names = dict.fromkeys(name for row in named for name in row)
    columns = {name: _from_objects([row.get(name) for row in named]) for name in names}
    return _table(columns, "records")


def _from_sequence(cells: Any) -> _Cells:
    if isinstance(cells, list | tuple):
        return _from_objects(cells)
    if is_pandas_column(cells):
        return _from_pandas(cells)
    if isinstance(cells, np.ndarray) and cells.ndim == 1:
        return _from_numpy(cells)
    return _Cells(pl.DataFrame({"": cells}, strict=False).to_series())


def _from_pandas(column: Any) -> _Cells:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return _from_numpy(column.to_numpy())
    values, numbers = _from_numpy(column.astype(object).where(column.notna(), None).to_numpy())
    if column.dtype != "category":
        return _Cells(values, numbers)
    if values.dtype.is_numeric():
        numbers = values.cast(pl.Float64)
    if column.cat.ordered and values.count():
        names = spelled(_from_objects(column.cat.categories.tolist()).values)
        codes = pl.Series(column.cat.codes.to_numpy()).replace(-1, None)
        return _Cells(names.cast(pl.Enum(names.unique(maintain_order=True))).gather(codes), numbers)
    return _Cells(spelled(values).cast(pl.Categorical), numbers)


def _from_numpy(values: np.ndarray) -> _Cells:
    kind = values.dtype.kind
    if kind in "biuf":
        return _Cells(pl.Series(values.astype(np.float64, copy=False) if kind == "f" else values))
    if kind in "Mm":
        return _Cells(pl.Series(values.astype(f"{kind}8[us]")))
    return _from_objects(values.tolist())


def _from_objects(objects: Iterable[Any]) -> _Cells:
    """A column of the cells' common type. If they have none it is text, with its numbers kept."""
    blank = getattr(sys.modules.get("pandas"), "NA", None)
    # NaN is the value that differs from itself.
    cells = [None if cell is blank or cell != cell else cell for cell in map(_plain, objects)]
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) > 1 and str in kinds:
        cells = [None if isinstance(cell, str) and not cell.strip() else cell for cell in cells]
        kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        series = pl.Series(cells, strict=False)
        if series.dtype != pl.Object and series.null_count() == cells.count(None):
            return _Cells(series)
    text = pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    numbers = pl.Series(list(map(_as_number, cells)), dtype=pl.Float64)
    return _Cells(text, numbers if numbers.count() else None)


def _as_number(cell: Any) -> float | None:
    if isinstance(cell, bool) or not isinstance(cell, Real | Decimal):
        return None
    try:
        return float(cell)
    except OverflowError:
        return math.inf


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
