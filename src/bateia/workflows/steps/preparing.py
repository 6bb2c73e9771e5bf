"""From the user's table to the matrix that is clustered."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.clustering.base import FitConfig
from bateia.errors import InputError
from bateia.explanation.blank_rows import place_with_blanks
from bateia.explanation.rows_in_memory import Placer, place_in_memory
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.distributed.scheduler import Scheduler
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.inference.columns import reading_notes
from bateia.tables.inference.loading import Loaded, load
from bateia.tables.inference.outcomes import OutcomeColumns, read_outcomes
from bateia.tables.inference.roles import Role, assign_roles, role_notes, roles_if_used
from bateia.tables.names import Names, resolve_all
from bateia.tables.options import Reading
from bateia.tables.orders.exports import export_notes
from bateia.tables.preparing.blank_rows import blank_rows, blank_rows_note, without_rows
from bateia.tables.preparing.preparation import (
    Prepared,
    fading_notes,
    fit_preparation,
    missing_notes,
    reshaping_notes,
)
from bateia.tables.preparing.row_ids import id_columns
from bateia.tables.surveys.questions import SurveyOptions, survey_notes, survey_roles
from bateia.tables.surveys.row_weights import checked_weights
from bateia.text import Message


@dataclass(frozen=True)
class ColumnOptions:
    columns: Names | None = None
    exclude: Names | None = None
    categories: Names | None = None
    weights: Mapping[Any, float] | None = None
    scale: str = "auto"
    survey: SurveyOptions | None = None
    """None leaves answers as categories, as another library's model takes them."""
    outcome: Names | None = None
    value: str | int | None = None


class _TypedTable(NamedTuple):
    """What is kept of a table once it is read."""

    roles: list[Role]
    set_aside: list[Role]
    row_weights: Floats | None
    blank_rows: Ints | None
    ids: pl.DataFrame
    outcomes: OutcomeColumns | None
    notes: list[Message]


def prepare(
    data: Any,
    reading: Reading,
    column_options: ColumnOptions,
    limits: Limits,
    workers: Workers,
    keeps_blank_rows: bool = True,
) -> Prepared:
    roles, set_aside, row_weights, blank, ids, outcomes, notes = _read(
        data, reading, column_options, limits, keeps_blank_rows
    )
    center_rows = column_options.survey.center_rows if column_options.survey else None
    preparation, values = fit_preparation(
        roles, column_options.scale, column_options.weights, workers, center_rows
    )
    rows, used = preparation.matrix(values, limits, workers), set(values.columns)
    return Prepared(
        preparation,
        values,
        pl.DataFrame(
            {
                role.name: role.values
                for role in roles + set_aside
                if role.role != "ignored" and role.name not in used
            }
        ),
        rows,
        notes
        + fading_notes(roles, preparation)
        + missing_notes(values.null_count(), preparation)
        + reshaping_notes(preparation, rows),
        {role.name: role.answers for role in roles + set_aside if role.answers},
        row_weights,
        blank_rows=blank,
        ids=ids,
        outcomes=outcomes,
    )


def prepare_anywhere(
    data: Any,
    reading: Reading,
    column_options: ColumnOptions,
    config: FitConfig,
    scheduler: Scheduler | None,
    workers: Workers,
) -> tuple[Prepared, int, Placer]:
    """Prepare the rows at hand: all of them, or a sample of those on a cluster.

    Also gives the number of all the rows, and the way to carry groups to them.
    """
    limits = config.limits
    if scheduler is None:
        return _in_memory(prepare(data, reading, column_options, limits, workers, False))
    for name in ("center_rows", "row_weights", "outcome", "value"):
        if getattr(column_options.survey, name, getattr(column_options, name, None)) is not None:
            raise InputError(Message("survey.not_on_dask", name=name, flag=name.replace("_", "-")))
    # These need the extra.
    from bateia.scale_out.dataset import open_dataset
    from bateia.scale_out.distributed_rows import distribute_rows
    from bateia.scale_out.distributed_table import DistributedTable
    from bateia.scale_out.groups import place_on_cluster

    table = DistributedTable.of(open_dataset(data, reading, limits, scheduler), reading)
    sample = table.sample(config.seed)
    is_whole = sample.drawn_from is None
    prepared = prepare(sample, reading, column_options, limits, workers, not is_whole)
    if is_whole:
        return _in_memory(prepared)
    rows, prepared = distribute_rows(
        table, prepared, sample.row_numbers, column_options.scale, limits, workers
    )
    return prepared, len(table), partial(place_on_cluster, rows)


def _in_memory(prepared: Prepared) -> tuple[Prepared, int, Placer]:
    blank = prepared.blank_rows
    placer = place_in_memory if blank is None else partial(place_with_blanks, blank)
    return prepared, len(prepared.rows), placer


def _read(
    data: Any,
    reading: Reading,
    column_options: ColumnOptions,
    limits: Limits,
    keeps_blank_rows: bool,
) -> _TypedTable:
    """Read and type the table. A function of its own, to free the file's text on return."""
    loaded = data if isinstance(data, Loaded) else load(data, reading, limits)
    if (rows := len(loaded.table.cells)) < 2:
        raise InputError(Message("groups.one_row" if rows else "reading.no_rows"))
    outcomes, exclude = _outcomes(loaded, column_options)
    choices = column_options.columns, exclude, column_options.categories
    roles, answered = (
        survey_roles(loaded, limits, *choices, column_options.survey)
        if column_options.survey
        else (assign_roles(loaded, limits, *choices), {})
    )
    reported = [*outcomes.names, outcomes.value] if outcomes else []
    considered = [
        role.column for role in roles if not role.left_out_by_user or role.name in reported
    ]
    notes = [*loaded.table.notes, *reading_notes(considered, reading), *role_notes(roles)]
    notes += survey_notes(roles, column_options.survey or SurveyOptions())
    if outcomes:
        roles, notes = outcomes.kept_out(roles), notes + outcomes.notes
    if column_options.columns is None and (order_lines := export_notes(loaded.table)):
        if all(role.role == "ignored" for role in roles):
            raise InputError(*order_lines)
        notes = order_lines + notes
    row_weights = None
    if weights := next((role for role in roles if role.cause == "row_weights"), None):
        row_weights = checked_weights(weights.column, loaded.table)
    set_aside = roles_if_used(roles, loaded, limits, column_options.categories, answered)
    blank = None if keeps_blank_rows else blank_rows(roles)
    if blank is not None:
        roles, set_aside = without_rows(roles, blank), without_rows(set_aside, blank)
        row_weights = None if row_weights is None else np.delete(row_weights, blank)
        notes.append(blank_rows_note(blank, loaded.table))
    ids = id_columns(roles, loaded.table)
    return _TypedTable(roles, set_aside, row_weights, blank, ids, outcomes, notes)


def _outcomes(loaded: Loaded, options: ColumnOptions) -> tuple[OutcomeColumns | None, Names | None]:
    """Read the columns to report, and give them with all the columns that stay out of the fit."""
    weights = options.survey.row_weights if options.survey else None
    outcomes = read_outcomes(
        loaded, options.outcome, options.value, options.columns, options.categories, weights
    )
    if outcomes is None:
        return None, options.exclude
    names = [column.name for column in loaded.columns]
    return outcomes, resolve_all(options.exclude, names) + outcomes.names
