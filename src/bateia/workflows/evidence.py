"""The part of a table that the verdict looks at."""

from dataclasses import replace

import numpy as np

from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.selection.verdict import LEAST_ROWS, MOST_COLUMNS, MOST_ROWS, Evidence
from bateia.tables.features import Feature, NumericFeature
from bateia.tables.preparation import Prepared
from bateia.text import Message

# Fits of fewer cells are so short that threads mostly wait for one another's turn in Python.
_CELLS_FOR_THREADS = 20_000


def gather_evidence(prepared: Prepared, seed: int, limits: Limits, workers: Workers) -> Evidence:
    """Clipped and filled-in values pile up, and would pass for groups. Both are avoided."""
    preparation, total = prepared.preparation, len(prepared.rows)
    numbers: list[Feature] = [
        replace(feature, scaling=replace(feature.scaling, clip=None))
        for feature in preparation.features
        if isinstance(feature, NumericFeature)
    ]
    judged = replace(preparation, features=numbers or preparation.features)
    values = prepared.values[[feature.name for feature in judged.features]]
    positions = values.with_row_index("\0").drop_nulls()["\0"].to_numpy().astype(np.int64)
    if len(positions) < max(LEAST_ROWS, total / 2):
        positions = np.arange(total)
    if len(positions) > MOST_ROWS:
        positions = np.sort(np.random.default_rng(seed).choice(positions, MOST_ROWS, replace=False))
    sample = judged.matrix(values[positions], limits, workers)
    categories = None if numbers else [span for span in judged.matrix_columns().values() if span]

    notes = []
    if len(positions) < total:
        key = "verdict.sampled" if len(positions) == MOST_ROWS else "verdict.complete_rows"
        notes.append(Message(key, sample=len(positions), rows=total))
    if 0 < len(numbers) < len(preparation.features):
        notes.append(Message("verdict.numbers_only"))
    if len(numbers) > MOST_COLUMNS:
        notes.append(Message("verdict.components", most=MOST_COLUMNS))
    threads = workers.threads if sample.size > _CELLS_FOR_THREADS else 1
    return Evidence(sample, positions, categories, seed, threads, notes)
