"""`bateia.explain`: the explanations, for a model that is not Bateia's, or existing segments."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from bateia.analysis.groups import GroupAnalysis
from bateia.clustering.metric import Metric
from bateia.explanation.inputs import ExplanationInput
from bateia.explanation.rows_in_memory import RowsInMemory
from bateia.explanation.sklearn_adapter import SklearnAdapter, fitted_columns
from bateia.results.explanation import Explanation
from bateia.results.speaking import takes_lang
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.inference.segments import are_segments
from bateia.tables.names import Names
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.reading.frames import is_pandas
from bateia.text import Message
from bateia.workflows.existing import explain_existing
from bateia.workflows.steps.preparing import ColumnOptions, prepare
from bateia.workflows.steps.recording import recorded


@takes_lang
@recorded
def explain(
    data: Any,
    model: Any,
    *,
    columns: Names | None = None,
    exclude: Names | None = None,
    categories: Names | None = None,
    outcome: Names | None = None,
    value: str | int | None = None,
    seed: int = 0,
    threads: int | None = None,
    limits: Limits | None = None,
    lang: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Explanation:
    """Explain existing segments, or the groups that a scikit-learn style clusterer finds.

    Args:
        data: The rows, as `bateia.cluster` takes them.
        model: A clusterer or pipeline, a column's name, or a label for each row. A fitted model
            keeps its groups and their numbers. Any other is cloned and fitted, on numbers that are
            not scaled. A column or labels are described under their own names, with blanks in no
            group; importance and stability, which take a refit, are then unknown.
        columns: Use only these. By default, those that a fitted model knows, or all usable ones.
        exclude: Leave these out.
        categories: Columns whose numbers are codes for categories.
        outcome: Columns, such as churn, that are only reported for each group.
        value: A column, such as revenue, that is added up for each group.
        seed: Sets the samples, and replaces a `random_state` of None.
        threads: How many threads to use. By default, one for each core.
        limits: The sizes past which work is refused.
        lang: The language of names, notes, errors and reports: "en" or "pt". By default,
            that of the environment variable `BATEIA_LANG`, or else English.
        **reading: How to read a file. What is not given is worked out from it.

            - `separator`: The character between fields, or "tab" or "space".
            - `decimal`: The decimal mark, "." or ",".
            - `encoding`: Any text encoding that Python knows, such as "latin-1".
            - `sheet`: A workbook's sheet, by name or by position from 1.
            - `header_row`: The header's line in the file, from 1, or "none".
            - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

    Returns:
        The groups, which explain themselves on demand.

    Raises:
        InputError: If the data cannot be read, the model is no clusterer or fails on it, or the
            labels do not match the rows.
        LimitError: If the data passes one of the `limits`.

    Examples:
        >>> from sklearn.cluster import DBSCAN
        >>> bateia.explain({"x": [1, 2, 8, 9, 30]}, DBSCAN(eps=2, min_samples=2)).labels.tolist()
        [0, 0, 1, 1, -1]
        >>> bateia.explain({"x": [1, 2, 3, 8, 9], "tier": list("bbbaa")}, "tier").names
        ['b', 'a']
    """
    whole_number("seed", seed, at_least=0)
    options, limits = Reading(**reading), limits or Limits()
    column_options = ColumnOptions(columns, exclude, categories, outcome=outcome, value=value)
    if are_segments(model):
        return explain_existing(data, model, column_options, options, seed, limits, threads)
    if columns is None and exclude is None:
        columns = fitted_columns(model)
    column_options = replace(column_options, columns=columns, scale="none")
    with Workers(threads) as workers:
        table = prepare(data, options, column_options, limits, workers)
    adapter = SklearnAdapter(model, data, table, seed)
    labels, notes = adapter.grouping.labels, adapter.notes
    notes += table.notes
    if noise := int(np.count_nonzero(labels < 0)):
        notes.append(Message("explain.noise", model=adapter.name, rows=noise))
    if not hasattr(model, "predict"):
        notes.append(Message("explain.no_predict"))
    notes.append(Message("explain.by_means"))
    all_rows = RowsInMemory(table, labels)
    groups = GroupAnalysis(
        inputs=ExplanationInput(table, adapter.grouping, Metric(), adapter.refit, seed, all_rows),
        predictor=adapter if adapter.predicts else None,
        fit_notes=notes,
        dash=options.dash,
        limits=limits,
        threads=threads,
        # A pipeline's space has lost the user's columns, so deviations stand in for its scaling.
        units=table.rows.std(axis=0) if adapter.transforms else None,
    )
    return Explanation(groups, is_pandas(data))
