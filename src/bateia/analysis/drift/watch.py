"""The note that `predict` gives when the rows, taken together, have drifted."""

from typing import Any

import numpy as np

from bateia.analysis.groups import GroupAnalysis
from bateia.clustering.partition import label_counts
from bateia.facts.drift.changes import FEWEST_ROWS, Census, drift_between
from bateia.facts.groups import GroupFacts
from bateia.models.drift.reference import recounted
from bateia.runtime.arrays import Codes
from bateia.tables.options import ReadOptions
from bateia.text import Message


def fitted_census(groups: GroupAnalysis | GroupFacts) -> Census:
    """Give the counts of the rows that a model was fitted on."""
    return Census(np.array([groups.rows - sum(groups.sizes), *groups.sizes]), groups.reference)


def drift_notes(groups: GroupAnalysis | GroupFacts, new: Census) -> list[Message]:
    """Say what has drifted since the fit, if anything has and the rows are more than a few."""
    if new.rows < FEWEST_ROWS:
        return []
    features = groups.model.preparation.features
    drift = drift_between(fitted_census(groups), new, features, groups.names)
    return [Message("drift.note", reason=drift.reason)] if drift.drifted else []


def predict_and_watch(
    groups: GroupAnalysis | GroupFacts, data: Any, reading: ReadOptions
) -> tuple[Codes, list[Message]]:
    """Give the groups of new rows, and the notes on them, with any on their drift."""
    model = groups.model
    if isinstance(data, list) and len(data) < FEWEST_ROWS:
        return model.predict(data, reading)
    values, notes = model.read(data, reading)
    labels, placed = model.predict_values(values)
    if len(labels) >= FEWEST_ROWS:
        columns = groups.reference and recounted(
            groups.reference, model.preparation.features, values
        )
        placed += drift_notes(groups, Census(label_counts(labels, len(groups.sizes)), columns))
    return labels, notes + placed
