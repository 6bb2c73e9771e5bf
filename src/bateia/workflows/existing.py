"""`bateia.explain` for segments that already exist."""

from dataclasses import replace
from typing import Any

from bateia.analysis.groups import GroupAnalysis
from bateia.clustering.metric import Metric
from bateia.errors import InputError
from bateia.explanation.inputs import ExplanationInput, Grouping
from bateia.explanation.rows_in_memory import RowsInMemory
from bateia.results.existing import ExistingSegments
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.inference.loading import load
from bateia.tables.inference.segments import read_segments
from bateia.tables.names import resolve_all
from bateia.tables.options import Reading
from bateia.tables.reading.frames import is_pandas
from bateia.tables.surveys.questions import SurveyOptions
from bateia.text import Message
from bateia.workflows.steps.preparing import ColumnOptions, prepare


def explain_existing(
    data: Any,
    given: Any,
    column_options: ColumnOptions,
    reading: Reading,
    seed: int,
    limits: Limits,
    threads: int | None,
) -> ExistingSegments:
    """Describe the segments `given`, on the other columns as `cluster` would prepare them."""
    loaded = load(data, reading, limits)
    segments = read_segments(given, loaded, limits)
    names = [column.name for column in loaded.columns]
    own = [] if segments.column is None else [segments.column]
    for asked in (column_options.columns, column_options.outcome):
        if segments.column in resolve_all(asked, names):
            raise InputError(Message("existing.explains_itself", column=segments.column))
    excluded = resolve_all(column_options.exclude, names) + own
    column_options = replace(column_options, exclude=excluded, survey=SurveyOptions())
    with Workers(threads) as workers:
        table = prepare(loaded, reading, column_options, limits, workers)
    steps = [
        replace(step, actions=[Message("existing.role")]) if step.column in own else step
        for step in table.preparation.steps
    ]
    table = replace(
        table,
        preparation=replace(table.preparation, steps=steps),
        left_out=table.left_out.drop(own, strict=False),
    )
    grouping, all_rows = Grouping(table.rows, segments.labels), RowsInMemory(table, segments.labels)
    groups = GroupAnalysis(
        inputs=ExplanationInput(table, grouping, Metric(), None, seed, all_rows),
        predictor=None,
        given_names={
            group: Message("rename.given", text=name) for group, name in enumerate(segments.names)
        },
        has_own_names=True,
        fit_notes=[Message("existing.no_refit"), *segments.notes, *table.notes],
        dash=reading.dash,
        limits=limits,
        threads=threads,
    )
    return ExistingSegments(groups, is_pandas(data))
