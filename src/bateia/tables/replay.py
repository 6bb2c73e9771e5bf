"""New rows read the way the fitted table was."""

from dataclasses import replace
from typing import cast

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.magnitudes import require_measurable
from bateia.tables import dates
from bateia.tables.columns import Column, as_text, reading_notes
from bateia.tables.features import CategoryFeature, Feature, NumericFeature
from bateia.tables.grid import Table
from bateia.tables.loading import with_types
from bateia.tables.names import is_pattern
from bateia.tables.options import Reading
from bateia.tables.preparation import Preparation
from bateia.tables.spelling import folded
from bateia.text import Message


def typed_values(
    preparation: Preparation, table: Table, reading: Reading
) -> tuple[pl.DataFrame, pl.DataFrame, list[Message]]:
    """The table's cells without Total rows, the columns that the preparation needs typed as it
    expects, and what had to be assumed."""
    sources = _match_columns(preparation, table)
    numbers = tuple(
        sources[feature.name]
        for feature in preparation.features
        if isinstance(feature, NumericFeature) and not feature.is_date
    )
    # Labels in the first columns mark total rows; no other unused column is read at all.
    labels = [
        name
        for name in table.cells.columns[:3]
        if table.cells[name].dtype == pl.String and table.is_file and not is_pattern(name)
    ]
    needed = dict.fromkeys([*labels, *sources.values()])
    narrowed = replace(table, cells=pl.DataFrame([table.cells[name] for name in needed]))
    loaded = with_types(narrowed, reading, numbers, preparation.decimal)
    typed = {column.name: column for column in loaded.columns}
    used = [typed[name] for name in sources.values()]

    notes = [*loaded.table.notes, *reading_notes(used, reading)]
    fitted = {step.column for step in preparation.steps}
    if extra := [
        name for name in table.cells.columns if name not in fitted and name not in sources.values()
    ]:
        notes.append(Message("predict.extra", columns=extra))
    if list(sources.values()) != [name for name in table.cells.columns if name in sources.values()]:
        notes.append(Message("predict.reordered"))
    values = pl.DataFrame(
        {
            feature.name: _values(feature, column, loaded.table, notes)
            for feature, column in zip(preparation.features, used, strict=True)
        }
    )
    return table.cells.filter(np.isin(table.row_numbers, loaded.table.row_numbers)), values, notes


def _match_columns(preparation: Preparation, table: Table) -> dict[str, str]:
    """The table's column for each feature: by name, or in an array by position."""
    given, wanted = table.cells.columns, [feature.name for feature in preparation.features]
    if table.origin == "array":
        for names in ([step.column for step in preparation.steps], wanted):
            if len(names) == len(given):
                return {name: given[names.index(name)] for name in wanted}
        raise InputError(Message("predict.width", found=len(given), columns=wanted))
    by_spelling = {folded(name): name for name in given}
    sources = {name: name if name in given else by_spelling.get(folded(name)) for name in wanted}
    if missing := [name for name, source in sources.items() if source is None]:
        raise InputError(Message("predict.missing", columns=missing))
    return cast(dict[str, str], sources)


def _values(feature: Feature, column: Column, table: Table, notes: list[Message]) -> pl.Series:
    if column.kind == "other":
        raise InputError(Message("predict.wrong_kind", column=column.name))
    if isinstance(feature, CategoryFeature):
        return _categories(feature, column, table.cells[column.name], notes)
    if feature.is_date:
        return dates.as_days(column.values, feature.day_first)[0]
    if column.kind != "number" or (column.has_words and not column.values.count()):
        raise InputError(Message("predict.wrong_kind", column=column.name))
    values = column.values.cast(pl.Float64)
    if len(infinite := values.is_infinite().arg_true()):
        raise InputError(
            Message("columns.infinite", column=column.name, place=table.place(infinite[0]))
        )
    largest = cast(float, values.abs().max() or 0)
    require_measurable(column.name, largest, largest)
    return values


def _categories(
    feature: CategoryFeature, column: Column, cells: pl.Series, notes: list[Message]
) -> pl.Series:
    """A few new rows can look like numbers or gaps where the fitted column was text, and the
    other way round, so each cell is tried both as typed and as read."""
    values = as_text(column)[0]
    if cells.dtype == pl.String and column.kind == "number":
        typed = as_text(Column(column.name, "text", cells))[0]
        values = typed.zip_with(pl.Series(feature.positions(typed) >= 0), values)
    unseen = values.filter(feature.positions(values) < 0).drop_nulls().unique().sort()
    if len(unseen):
        notes.append(Message("predict.unseen", column=column.name, values=unseen.to_list()))
    return values
