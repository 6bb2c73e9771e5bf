"""New rows read the way the fitted table was."""

from typing import cast

import polars as pl

from bateia.errors import InputError
from bateia.runtime.magnitudes import require_measurable
from bateia.tables.grid import Table, has_text_form
from bateia.tables.inference import dates
from bateia.tables.inference.columns import Column, quoted, reading_notes, stored_numbers
from bateia.tables.inference.gaps import PLACEHOLDERS
from bateia.tables.inference.numbers import OTHER_MARK, WrittenNumbers
from bateia.tables.inference.roles import require_finite
from bateia.tables.inference.totals import LABEL_COLUMNS, without_totals
from bateia.tables.options import Reading
from bateia.tables.part_notes import MismatchNote, ReorderedNote
from bateia.tables.preparing.features import CategoryFeature, NumericFeature, TickBoxFeature
from bateia.tables.preparing.new_numbers import TELLING_CELLS, check_percentages, read_numbers
from bateia.tables.preparing.preparation import Preparation
from bateia.tables.spelling import are_gaps, folded, is_number, spelled, unify
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.tick_boxes import TickBoxes
from bateia.text import Message


def typed_values(
    preparation: Preparation, table: Table, reading: Reading
) -> tuple[pl.DataFrame, pl.DataFrame, list[Message]]:
    """The table's cells without Total rows, the columns that the preparation needs typed as it
    expects, and what had to be assumed."""
    sources = _match_columns(preparation, table)
    numeric = {
        sources[feature.name]: feature
        for feature in preparation.features
        if isinstance(feature, NumericFeature) and not (feature.is_date or feature.answers)
    }
    numbers = read_numbers(numeric, table, reading, preparation.decimal)
    if (
        table.is_file
        and (trimmed := without_totals(table, _for_totals(table, numbers))) is not table
    ):
        table = trimmed
        numbers = read_numbers(numeric, table, reading, preparation.decimal)
    notes = [*table.notes, *reading_notes(list(numbers.values()), reading)]
    fitted = {step.column for step in preparation.steps}
    if extra := [
        name for name in table.cells.columns if name not in fitted and name not in sources.values()
    ]:
        notes.append(MismatchNote("predict.extra", columns=extra))
    if list(sources.values()) != [name for name in table.cells.columns if name in sources.values()]:
        notes.append(ReorderedNote("predict.reordered"))
    values = {}
    for feature in preparation.features:
        cells = table.cells[sources[feature.name]]
        if isinstance(feature, CategoryFeature):
            values[feature.name] = _categories(
                feature, cells, table, reading, preparation.decimal, notes
            )
        elif isinstance(feature, TickBoxFeature):
            values[feature.name] = _ticked(feature.boxes, cells, notes)
        elif feature.answers:
            values[feature.name] = _steps(feature.answers, cells, table, notes)
        elif feature.is_date:
            values[feature.name] = _days(feature, cells)
        else:
            values[feature.name] = _measurable(numbers[cells.name], table)
            notes += check_percentages(numbers[cells.name], feature, table)
    return table.cells, pl.DataFrame(values), notes


def _for_totals(table: Table, numbers: dict[str, Column]) -> list[Column]:
    """The first columns, whose labels mark Total rows, and the numbers that those add up."""
    first = [
        numbers.get(cells.name, Column(cells.name, "text", cells))
        for cells in table.cells.get_columns()[:LABEL_COLUMNS]
    ]
    return list(({column.name: column for column in first} | numbers).values())


def _match_columns(preparation: Preparation, table: Table) -> dict[str, str]:
    """The table's column for each feature: by name, or in an array by position."""
    given, wanted = table.cells.columns, [feature.name for feature in preparation.features]
    if table.origin == "array":
        for names in ([step.column for step in preparation.steps], wanted):
            if len(names) == len(given):
                return {name: given[names.index(name)] for name in wanted}
        raise InputError(Message("predict.width", found=len(given), columns=wanted))
    # In a CSV that Bateia wrote, a name that looks like a formula has an apostrophe before it.
    by_spelling = {folded(name.removeprefix("'")): name for name in given}
    by_spelling |= {folded(name): name for name in given}
    sources = {name: name if name in given else by_spelling.get(folded(name)) for name in wanted}
    if missing := [name for name, source in sources.items() if source is None]:
        raise InputError(Message("predict.missing", columns=missing))
    return cast(dict[str, str], sources)


def _measurable(column: Column, table: Table) -> pl.Series:
    values = column.values.cast(pl.Float64)
    require_finite(column.name, values, table)
    largest = cast(float, values.abs().max() or 0)
    require_measurable(column.name, largest, largest)
    return values


def _days(feature: NumericFeature, cells: pl.Series) -> pl.Series:
    is_date = cells.dtype in (pl.Date, pl.Datetime)
    return dates.as_days(cells if is_date else _text(cells), feature.day_first)[0]


def _text(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Duration or cells.dtype.is_numeric():
        return spelled(stored_numbers(cells, must_be_number=True).values)
    if not has_text_form(cells.dtype):
        raise InputError(Message("predict.wrong_kind", column=cells.name))
    return cells.cast(pl.String)


def _steps(order: AnswerOrder, cells: pl.Series, table: Table, notes: list[Message]) -> pl.Series:
    """Each answer's step. One outside the order is missing, unless the user gave that order."""
    values, outside = order.numbers(text := _text(cells))
    if outside and table.origin != "records":
        if order.scale == "given":
            cell = quoted(text, outside[0], table)
            raise InputError(Message("survey.outside", column=cells.name, cell=cell))
        if not values.count() and text.count() >= TELLING_CELLS:
            raise InputError(Message("predict.wrong_kind", column=cells.name))
    if outside:
        notes.append(Message("survey.unseen_answers", column=cells.name, answers=outside))
    return values


def _ticked(boxes: TickBoxes, cells: pl.Series, notes: list[Message]) -> pl.Series:
    is_list = cells.dtype == pl.List(pl.String)
    values, others = boxes.answered(cells.list.join(boxes.separator) if is_list else _text(cells))
    if others:
        notes.append(Message("survey.unseen_options", column=cells.name, answers=others))
    return values


def _categories(
    feature: CategoryFeature,
    cells: pl.Series,
    table: Table,
    reading: Reading,
    mark: str | None,
    notes: list[Message],
) -> pl.Series:
    """Each cell as typed or, if that is no fitted category, as the number that it spells."""
    values = unify(_text(cells), form="NFC")[0]
    if (unknown := pl.Series(feature.positions(values) < 0) & values.is_not_null()).any():
        written = WrittenNumbers(values.set(~unknown, None), table.numbers.get(cells.name))
        usual, other = (
            written.values(one, reading.dash == "zero").cast(pl.Float64)
            for one in (mark or ".", OTHER_MARK[mark or "."])
        )
        numbers = spelled(usual.fill_null(other))
        values = numbers.zip_with(unknown & pl.Series(feature.positions(numbers) >= 0), values)
        values = values.set(unknown & values.is_in(PLACEHOLDERS).fill_null(False), None)
        if all(map(is_number, feature.categories)):
            values = values.set(are_gaps(values), None)
    unseen = values.filter(feature.positions(values) < 0).drop_nulls().unique().sort()
    if len(unseen):
        notes.append(MismatchNote("predict.unseen", column=cells.name, values=unseen.to_list()))
    return values
