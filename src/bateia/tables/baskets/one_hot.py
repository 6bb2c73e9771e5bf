"""One column for each item, holding flags or counts."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Ints
from bateia.tables.baskets.coding import CodedBaskets, Vocabulary, bounds_of, renamed
from bateia.tables.grid import Table, has_text_form
from bateia.tables.names import is_unnamed, sounds_like_basket, sounds_like_id
from bateia.text import Message

_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "sim", "s", "x", "verdadeiro"), "1"),
    **dict.fromkeys(("false", "f", "no", "n", "não", "nao", "falso"), "0"),
    **dict.fromkeys(("", "?", "-", "na", "n/a", "nan", "null", "none"), "0"),
}


def amounts(cells: pl.Series) -> pl.Series:
    """Read flags and counts as numbers. A blank is 0, and anything else is null."""
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        return cells.cast(pl.Float64).fill_nan(0).fill_null(0)
    if not has_text_form(cells.dtype):
        return pl.Series([None] * len(cells), dtype=pl.Float64)
    text = cells.cast(pl.String).fill_null("")
    typed = text.unique()
    numbers = typed.str.strip_chars().str.to_lowercase().replace(_FLAGS).str.replace(",", ".")
    return text.replace_strict(
        typed, numbers.cast(pl.Float64, strict=False), return_dtype=pl.Float64
    )


def item_columns(table: Table) -> list[str]:
    """List the columns that stand for items: all but those that name the rows."""
    names = table.cells.columns
    if table.origin == "array" or len(names) < 2:
        return names
    return [name for at, name in enumerate(names) if not _names_rows(table.cells[name], at == 0)]


def _names_rows(cells: pl.Series, is_first: bool) -> bool:
    named = sounds_like_id(cells.name) or sounds_like_basket(cells.name)
    if not (is_first or named):
        return False
    values = amounts(cells)
    if values.null_count():
        return named or values.null_count() > len(cells) / 2
    counts_up = len(cells) > 3 and values.is_sorted()
    return (
        len(cells) > 2
        and values.n_unique() == len(cells)
        and (named or counts_up or is_unnamed(cells.name))
    )


def from_one_hot(table: Table, names: list[str]) -> CodedBaskets:
    """Make each row a basket of those columns in `names` that it has a flag or count in."""
    holders = []
    for name in names:
        values = amounts(table.cells[name])
        if len(wrong := (values.is_null() | (values < 0)).arg_true()):
            cell = Message(
                "common.cell", value=str(table.cells[name][wrong[0]]), place=table.place(wrong[0])
            )
            raise InputError(Message("baskets.not_flag", column=name, cell=cell))
        holders.append((values > 0).arg_true().to_numpy())
    labels = (
        pl.Series(range(len(names)))
        if table.origin == "array"
        else pl.Series(names, dtype=pl.String)
    )
    coded = from_holders(holders, labels, len(table.cells))
    row_names = [name for name in table.cells.columns if name not in names]
    return replace(
        coded, notes=[Message("baskets.row_names", columns=row_names)] if row_names else []
    )


def from_holders(holders: list[Any], names: pl.Series, baskets: int) -> CodedBaskets:
    """Build the baskets from the rows that hold each item."""
    rows: Ints = np.concatenate([np.empty(0, np.int64), *holders])
    items = np.repeat(np.arange(len(holders), dtype=np.int32), [len(part) for part in holders])
    bounds = bounds_of(np.bincount(rows, minlength=baskets))
    return renamed(
        CodedBaskets(items[np.argsort(rows, kind="stable")], bounds, Vocabulary(names)), names
    )


def from_sparse(matrix: Any, names: list[str] | None = None) -> CodedBaskets:
    """Read a SciPy matrix, whose items are the column numbers unless they have names."""
    if matrix.ndim != 2 or ((rows := matrix.tocsr()).data < 0).any():
        raise InputError(Message("baskets.bad_matrix"))
    held = rows.data > 0
    labels = pl.Series(range(matrix.shape[1]) if names is None else names)
    coded = CodedBaskets(
        rows.indices[held].astype(np.int32), bounds_of(held)[rows.indptr], Vocabulary(labels)
    )
    return renamed(coded, labels)
