"""Segments that the user already has: a column of the table, or a label for each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Codes
from bateia.runtime.limits import Limits, limit_error
from bateia.tables.blanks import nan_as_blank
from bateia.tables.inference.loading import Loaded
from bateia.tables.inference.outcomes import is_id_like
from bateia.tables.names import resolve
from bateia.tables.spelling import spelled, unify
from bateia.text import Message


@dataclass(frozen=True)
class Segments:
    """Each row's group, or -1 for none, and what the user calls each group."""

    labels: Codes
    names: list[str]
    column: str | None
    """The table's column that holds them, if one does."""
    notes: list[Message]


def are_segments(model: object) -> bool:
    """Whether this is a column's name or an array of labels, and not a model."""
    return isinstance(model, str | list | tuple) or hasattr(model, "__array__")


def read_segments(given: Any, loaded: Loaded, limits: Limits) -> Segments:
    """Number the segments: numbers from the lowest, and words from the largest segment."""
    columns = {column.name: column for column in loaded.columns}
    if isinstance(given, str):
        column = columns[resolve(given, list(columns))]
        if column.kind == "other":
            raise InputError(Message("existing.not_labels"))
        is_numeric = column.kind == "number" and not column.has_words
        cells = column.values if is_numeric else loaded.table.cells[column.name]
        return _numbered(cells, column.name, limits)
    cells = _as_series(given)
    if len(cells) != (rows := len(loaded.table.cells)):
        raise InputError(Message("existing.wrong_length", labels=len(cells), rows=rows))
    # A column that was taken from the table would otherwise be found to explain itself.
    name = str(getattr(given, "name", None))
    is_own = name in columns and spelled(cells).equals(spelled(columns[name].values))
    return _numbered(cells, name if is_own else None, limits)


def _as_series(labels: Any) -> pl.Series:
    if isinstance(labels, pl.Series) and not labels.dtype.is_nested():
        return labels
    if isinstance(labels, np.ndarray) and labels.ndim == 1 and labels.dtype.kind in "iuf":
        return pl.Series(labels)
    cells = np.asarray(labels, dtype=object)
    if cells.ndim != 1:
        raise InputError(Message("existing.not_labels"))
    if hasattr(labels, "isna"):  # pandas has blanks of its own
        cells = np.where(labels.isna(), np.array(None), cells)
    plain = (cell.item() if isinstance(cell, np.generic) else cell for cell in cells)
    known = [None if isinstance(cell, float) and np.isnan(cell) else cell for cell in plain]
    if not all(cell is None or isinstance(cell, str | int | float) for cell in known):
        raise InputError(Message("existing.not_labels"))
    return pl.Series(known, strict=False)


def _numbered(cells: pl.Series, column: str | None, limits: Limits) -> Segments:
    notes, cells = [], cells.rename("cell")
    if cells.dtype.is_numeric():
        cells = nan_as_blank(cells)
        if (cells < 0).any() and (cells.filter(cells < 0) == -1).all():
            cells = cells.replace(-1, None)
        text, names = spelled(cells), spelled(cells.drop_nulls().unique().sort())
    else:
        text, merged = unify(cells.cast(pl.String))
        counts = text.drop_nulls().value_counts()
        names = counts.sort("count", "cell", descending=[True, False])["cell"]
        notes += [Message("existing.merged", names=merged)] if merged else []
    if len(names) < 2:
        raise InputError(Message("existing.too_few", count=len(names)))
    if is_id_like(len(names), text.count()):
        raise InputError(Message("existing.id_like", count=len(names), rows=text.count()))
    if len(names) > limits.categories:
        raise limit_error(limits, "categories", column=column or "model", found=len(names))
    if text.has_nulls():
        notes.append(Message("existing.blanks", rows=text.null_count()))
    labels = text.cast(pl.Enum(names)).to_physical().cast(pl.Int32).fill_null(-1)
    return Segments(labels.to_numpy(writable=True), names.to_list(), column, notes)
