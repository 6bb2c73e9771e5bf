"""The input rows as they were typed, with their groups beside them, ready to be written."""

from collections.abc import Container
from itertools import chain, count

import numpy as np
import polars as pl

from bateia.tables.grid import Table
from bateia.tables.inference.loading import with_types
from bateia.tables.options import Reading

_FLOAT_DIGITS = 15  # a float keeps any decimal number of this many digits


def rows_with_groups(
    table: Table, answers: dict[str, pl.Series], suffix: str, reading: Reading
) -> pl.DataFrame:
    """The rows of the table that was fitted, as typed, plus `cluster` and any other answers."""
    loaded = with_types(table, reading)
    numbers = {one.name: one.values for one in loaded.columns if one.kind == "number"}
    cells = typed_for(suffix, loaded.table.cells, numbers, table)
    return with_answers(cells, answers)


def group_columns(labels: np.ndarray, names: list[str]) -> dict[str, pl.Series]:
    """The column `cluster`, and beside it `name` if any `names` are given."""
    columns = {"cluster": pl.Series(labels, dtype=pl.Int64)}
    # The label -1, of a row in no group, picks the blank at the end.
    return columns | {"name": pl.Series([*names, None]).gather(labels)} if names else columns


def typed_for(
    suffix: str, cells: pl.DataFrame, numbers: dict[str, pl.Series], source: Table
) -> pl.DataFrame:
    """Rows of `source`, with the types that a file with this suffix can hold.

    Outside CSV, a column that plainly spells its `numbers` becomes them. In a workbook, so does
    each cell that came as a number in a column of text.
    """
    if suffix.lower() == ".csv":
        return cells
    table = cells.to_dict()
    for name, column in cells.to_dict().items():
        if name in numbers and _spells(column, numbers[name]):
            table[name] = numbers[name]
        elif name in source.numbers and suffix.lower() == ".xlsx":
            pairs = zip(source.cells[name], source.numbers[name], strict=True)
            stored = {text: number for text, number in pairs if number is not None}
            table[name] = pl.Series([stored.get(cell, cell) for cell in column], dtype=pl.Object)
    return pl.DataFrame(table)


def with_answers(cells: pl.DataFrame, answers: dict[str, pl.Series]) -> pl.DataFrame:
    """The cells with the answers beside them. No column is overwritten."""
    table = cells.to_dict()
    for name, column in answers.items():
        table[free_name(name, table)] = column
    return pl.DataFrame(table)


def free_name(name: str, taken: Container[str]) -> str:
    """The name itself, or else the first of `name_2`, `name_3` and so on that is not taken."""
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(free for free in names if free not in taken)


def _spells(cells: pl.Series, numbers: pl.Series) -> bool:
    """Whether the cells are text that these numbers can replace with nothing lost."""
    if cells.dtype != pl.String or not numbers.dtype.is_numeric():
        return False
    plain = cells.cast(numbers.dtype, strict=False)
    return (
        plain.null_count() == cells.null_count()
        and plain.equals(numbers)
        and not cells.str.contains(r"^(\+|0[0-9])").any()
        and (plain.dtype.is_integer() or _keeps_every_digit(cells, plain))
    )


def _keeps_every_digit(cells: pl.Series, floats: pl.Series) -> bool:
    """Whether the floats give back the digits that were typed. A long id's do not."""
    if cells.str.contains(rf"^-?[0-9]{{{_FLOAT_DIGITS + 1}}}").any():
        return False
    doubtful = (cells.str.len_bytes() > _FLOAT_DIGITS) & (cells != floats.cast(pl.String))
    return all(
        "e" in cell.lower() or f"{number:.{len(cell.partition('.')[2])}f}" == cell
        for cell, number in zip(cells.filter(doubtful), floats.filter(doubtful), strict=True)
    )
