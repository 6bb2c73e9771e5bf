"""Result tables to CSV, Parquet or xlsx: whole or not at all, and with text kept as text."""

import os
import uuid
from collections.abc import Callable
from pathlib import Path

import polars as pl

from bateia.errors import InputError
from bateia.tables import spelling
from bateia.text import Message

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
_EXCEL_DIGITS = 15
_ITEM_SEPARATOR = " | "


def check_destination(out: Path, source: Path) -> None:
    """Called before the work starts, so that a slip costs nothing."""
    if out.suffix.lower() not in _WRITERS:
        raise InputError(Message("writing.format", path=str(out)))
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(Message("writing.no_folder", path=str(out)))
    if out.exists() and source.exists() and out.samefile(source):
        raise InputError(Message("writing.is_input", path=str(out)))


def is_csv(out: Path) -> bool:
    return out.suffix.lower() == ".csv"


def write_table(table: pl.DataFrame, out: Path) -> list[Message]:
    draft = out.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        notes = _WRITERS[out.suffix.lower()](table, draft)
        if out.exists():
            draft.chmod(out.stat().st_mode)
        os.replace(draft, out)
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(Message("writing.failed", path=str(out), cause=cause)) from None
    finally:
        draft.unlink(missing_ok=True)
    return notes


def _write_parquet(table: pl.DataFrame, path: Path) -> list[Message]:
    table.write_parquet(path)
    return []


def _write_csv(table: pl.DataFrame, path: Path) -> list[Message]:
    columns = [_flat(column) for column in table]
    changed = 0
    names = pl.Series(table.columns)
    for position, column in enumerate([*columns, names]):
        if column.dtype == pl.String and len(formulas := _formulas(column)):
            changed += len(formulas)
            safe = column.clone().scatter(formulas, "'" + column.gather(formulas))
            if position < len(columns):
                columns[position] = safe
            else:
                names = safe
    pl.DataFrame(dict(zip(names, columns, strict=True))).write_csv(path)
    return [Message("writing.formulas", cells=changed)] if changed else []


def _formulas(cells: pl.Series) -> pl.Series:
    """Rows that a spreadsheet would run. A number with a sign is not one, nor is a lone dash."""
    rows = cells.str.contains(r"^\s*[-+=@]").arg_true()
    text = cells.gather(rows).str.strip_chars()
    return rows.filter(~(text.str.contains(spelling.NUMBER) | (text == "-")))


def _write_workbook(table: pl.DataFrame, path: Path) -> list[Message]:
    from xlsxwriter import Workbook

    columns = [_for_excel(_flat(column)) for column in table]
    longest = (
        column.str.len_chars() > _EXCEL_CHARACTERS
        for column in columns
        if column.dtype == pl.String
    )
    if (
        len(table) > _EXCEL_ROWS
        or table.width > _EXCEL_COLUMNS
        or any(cells.any() for cells in longest)
    ):
        raise InputError(
            Message("writing.too_large_for_excel", rows=_EXCEL_ROWS, characters=_EXCEL_CHARACTERS)
        )
    options = {
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
        "remove_timezone": True,
    }
    with path.open("wb") as file, Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate([tuple(table.columns), *pl.DataFrame(columns).iter_rows()]):
            for position, cell in enumerate(cells):
                if isinstance(cell, str) or cell in (float("inf"), float("-inf")):
                    sheet.write_string(row, position, str(cell))
                elif cell is not None:
                    sheet.write(row, position, cell)
    return []


def _for_excel(column: pl.Series) -> pl.Series:
    if column.dtype.is_integer() and (column.cast(pl.Float64).abs() >= 10**_EXCEL_DIGITS).any():
        return column.cast(pl.String)
    return column.fill_nan(None) if column.dtype.is_float() else column


def _flat(column: pl.Series) -> pl.Series:
    """Lists and the like as text, for the formats that have only flat cells."""
    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(_ITEM_SEPARATOR)
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(
            column.name,
            [None if cell is None else str(cell) for cell in column.to_list()],
            pl.String,
        )
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], list[Message]]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
