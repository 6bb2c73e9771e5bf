"""Result tables to CSV, Parquet or xlsx: whole or not at all, and with text kept as text."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from bateia.errors import InputError
from bateia.tables import spelling
from bateia.tables.files import FilePath
from bateia.text import Message

Batches = Iterable[pl.DataFrame]

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
_EXCEL_DIGITS = 15
_ITEM_SEPARATOR = " | "


def check_destination(out: Path, *sources: Path) -> None:
    """Called before the work starts, so that a slip costs nothing."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(Message("writing.no_folder", path=str(out)))
    for source in sources:
        if out.resolve() == source.resolve() or (
            out.exists() and source.exists() and out.samefile(source)
        ):
            raise InputError(Message("writing.is_input", path=str(out)))


def check_format(out: Path) -> None:
    if out.suffix.lower() not in _WRITERS:
        raise InputError(Message("writing.format", path=str(out)))


def is_csv(out: Path) -> bool:
    return out.suffix.lower() == ".csv"


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` only once it is whole."""
    out = Path(path).expanduser()
    check_destination(out)
    draft = out.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with reporting_failure(out):
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if out.exists():
                draft.chmod(out.stat().st_mode)
            os.replace(draft, out)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def reporting_failure(out: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(Message("writing.failed", path=str(out), cause=cause)) from None


def write_batches(batches: Batches, out: Path) -> list[Message]:
    """One table from its parts, of which there is at least one."""
    with replacing(out) as draft:
        return _WRITERS[out.suffix.lower()](batches, draft)


def _write_parquet(batches: Batches, path: Path) -> list[Message]:
    # A column can be numbers in one batch and text in the next, so the types are settled last.
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        parts = []
        for number, batch in enumerate(batches):
            batch.write_parquet(part := Path(folder, str(number)))
            parts.append(pl.scan_parquet(part, glob=False))
        pl.concat(parts, how="diagonal_relaxed", parallel=False).sink_parquet(path)
    return []


def _write_csv(batches: Batches, path: Path) -> list[Message]:
    changed = 0
    with path.open("wb") as file:
        for number, batch in enumerate(batches):
            columns, counts = zip(*(_defused(_flat(column)) for column in batch), strict=True)
            names, in_header = _defused(pl.Series(batch.columns))
            changed += sum(counts) + (0 if number else in_header)
            safe = pl.DataFrame(dict(zip(names, columns, strict=True)))
            safe.write_csv(file, include_header=not number)
    return [Message("writing.formulas", cells=changed)] if changed else []


def _defused(cells: pl.Series) -> tuple[pl.Series, int]:
    if cells.dtype != pl.String or not len(formulas := _formulas(cells)):
        return cells, 0
    return cells.clone().scatter(formulas, "'" + cells.gather(formulas)), len(formulas)


def _formulas(cells: pl.Series) -> pl.Series:
    """Rows that a spreadsheet would run. A number with a sign is not one, nor is a lone dash."""
    rows = cells.str.contains(r"^\s*[-+=@]").arg_true()
    text = cells.gather(rows).str.strip_chars()
    return rows.filter(~(text.str.contains(spelling.NUMBER) | (text == "-")))


def _write_workbook(batches: Batches, path: Path) -> list[Message]:
    from xlsxwriter import Workbook

    parts: list[pl.DataFrame] = []
    for batch in batches:
        parts.append(batch)
        if sum(map(len, parts)) > _EXCEL_ROWS:
            break
    table = pl.concat(parts, how="diagonal_relaxed")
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
        flat = pl.DataFrame(dict(zip(table.columns, columns, strict=True)))
        for row, cells in enumerate([tuple(table.columns), *flat.iter_rows()]):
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
    column = column.alias("")  # Polars would take some names for patterns
    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(_ITEM_SEPARATOR)
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(cells, dtype=pl.String)
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column


_WRITERS: dict[str, Callable[[Batches, Path], list[Message]]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
