"""`bateia.explain`: the explanations, for a model that is not Bateia's."""

from typing import Any, Unpack

import numpy as np

from bateia.clustering.metric import Metric
from bateia.clustering.partition import means_as_landmarks
from bateia.explanation.inputs import ExplanationInput
from bateia.explanation.sklearn_adapter import SklearnAdapter, fitted_columns
from bateia.results.explanation import Explanation
from bateia.results.model import Model
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.names import Names
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.reading.frames import is_pandas
from bateia.text import Message
from bateia.workflows.preparing import ColumnOptions, prepare
from bateia.workflows.recording import recorded


@recorded
def explain(
    data: Any,
    model: Any,
    *,
    columns: Names | None = None,
    exclude: Names | None = None,
    categories: Names | None = None,
    seed: int = 0,
    threads: int | None = None,
    limits: Limits | None = None,
    **reading: Unpack[ReadOptions],
) -> Explanation:
    """Explain the groups that a scikit-learn style clusterer or pipeline finds.

    A fitted model keeps its groups and their numbers. Any other is cloned and fitted, on numbers
    that are not scaled, and a `random_state` of None becomes `seed`. The other arguments are those
    of `bateia.cluster`.
    """
    whole_number("seed", seed, at_least=0)
    options, limits = Reading(**reading), limits or Limits()
    if columns is None and exclude is None:
        columns = fitted_columns(model)
    column_options = ColumnOptions(columns, exclude, categories, scale="none")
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
    # A pipeline's own space has lost the user's columns, so deviations stand in for its scaling.
    units = table.rows.std(axis=0) if adapter.transforms else np.ones(table.rows.shape[1])
    landmarks = means_as_landmarks(table.rows[labels >= 0], labels[labels >= 0])
    predictor = adapter if adapter.predicts else None
    return Explanation(
        Model(table.preparation, predictor, landmarks, units, options.dash, limits, threads),
        ExplanationInput(table, adapter.grouping, Metric(), adapter.refit, seed),
        notes,
        is_pandas(data),
    )
