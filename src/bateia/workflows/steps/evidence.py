"""The part of a table that the verdict looks at."""

from dataclasses import replace

import numpy as np
import polars as pl

from bateia.clustering.rows import standard_order
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.selection.structure.copies import without_copies
from bateia.selection.structure.verdict import LEAST_ROWS, MOST_COLUMNS, MOST_ROWS, StructureTests
from bateia.tables.preparing.features import Feature, NumericFeature
from bateia.tables.preparing.preparation import Prepared
from bateia.text import Message

# Fits of fewer cells are so short that threads mostly wait for one another's turn in Python.
_CELLS_FOR_THREADS = 20_000


def gather_evidence(
    prepared: Prepared, all_rows: int, seed: int, limits: Limits, workers: Workers
) -> StructureTests:
    """Draw the rows to test. Copies, and clipped or filled-in values, would pass for groups."""
    preparation, total = prepared.preparation, len(prepared.rows)
    numbers: list[Feature] = [
        replace(feature, scaling=replace(feature.scaling, clip=None))
        for feature in preparation.features
        if isinstance(feature, NumericFeature)
    ]
    judged = replace(preparation, features=numbers or preparation.features)
    # Every draw is made in this order, so that the file's own order changes nothing.
    order = standard_order(prepared.rows)
    values = prepared.values[[feature.name for feature in judged.features]][order]
    originals = without_copies(values, seed)
    is_complete = values.select(pl.all_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    positions = originals[is_complete[originals]]
    if len(positions) < max(LEAST_ROWS, len(originals) / 2):
        positions = originals
    if len(positions) > MOST_ROWS:
        positions = np.sort(np.random.default_rng(seed).choice(positions, MOST_ROWS, replace=False))
    sample = judged.matrix(values[positions], limits, workers)
    categories = None if numbers else [span for span in judged.matrix_columns().values() if span]

    notes = []
    if copies := total - len(originals):
        key = "verdict.copied_numbers" if numbers else "verdict.copies"
        notes.append(Message(key, copies=copies, kept=len(originals)))
    if len(positions) < len(originals):
        key = "verdict.sampled" if len(positions) == MOST_ROWS else "verdict.complete_rows"
        notes.append(Message(key, sample=len(positions), rows=all_rows))
    if 0 < len(numbers) < len(preparation.features):
        notes.append(Message("verdict.numbers_only"))
    if len(numbers) > MOST_COLUMNS:
        notes.append(Message("verdict.components", most=MOST_COLUMNS))
    threads = workers.threads if sample.size > _CELLS_FOR_THREADS else 1
    tests = StructureTests(
        sample,
        order[positions],
        categories,
        seed,
        threads,
        notes,
        all_rows,
        order,
        order[originals],
    )
    return replace(tests, of_categories=_of_categories(prepared, tests) if numbers else None)


def _of_categories(prepared: Prepared, tests: StructureTests) -> StructureTests | None:
    """Make the same tests on the categories and two-valued numbers, if there are several."""
    columns = prepared.preparation.matrix_columns()
    spans = [
        columns[feature.name]
        for feature in prepared.preparation.features
        if not isinstance(feature, NumericFeature) or feature.scaling.two_valued
    ]
    if len(spans) < 2:
        return None
    ends = np.cumsum([0, *map(len, spans)]).tolist()
    sample = prepared.rows[np.ix_(tests.positions, np.concatenate(spans))]
    return replace(tests, sample=sample, categories=list(map(range, ends, ends[1:])))
