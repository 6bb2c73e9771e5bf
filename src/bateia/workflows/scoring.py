"""`bateia predict`: the groups of a file's rows, a batch at a time."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from bateia.explanation.reach import are_out_of_range
from bateia.results.model import Why, changes_in_words
from bateia.results.segmentation import Segmentation
from bateia.runtime import progress
from bateia.runtime.arrays import Codes, Floats
from bateia.tables.batches import batches
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.preparation import missing_notes
from bateia.tables.replay import typed_values
from bateia.text import Message
from bateia.workflows.reading import with_answers

ROWS_SHOWN = 10


class Scoring:
    """Counts as it goes. It remembers every row's answer only if `keeps_all`."""

    def __init__(self, found: Segmentation, why: bool, keeps_all: bool) -> None:
        self.found, self._explains, self._keeps_all = found, why, keeps_all
        self.sizes = np.zeros(found.k, np.int64)
        self.labels: list[int] = []
        self.reasons: list[Why] = []
        self._notes: dict[str, Message] = {}
        self._blanks: pl.DataFrame | None = None
        self._far = 0

    def run(self, path: Path, reading: ReadOptions, as_text: bool) -> Iterator[pl.DataFrame]:
        """The input rows as typed, with their groups."""
        model = self.found._model
        options = replace(Reading(dash=model.dash), **reading)
        for table in batches(path, options, model.limits):
            cells, values, notes = typed_values(model.preparation, table, options)
            rows, labels = model.place(values)
            far = self.found._reach.are_beyond(rows, labels) | are_out_of_range(
                values, model.preparation
            )
            self._count(values, labels, int(far.sum()), notes)
            numbers = {} if as_text else values.to_dict()
            yield with_answers(cells, numbers, self._answers(values, rows, labels))

    @property
    def notes(self) -> list[str]:
        notes = list(self._notes.values())
        if self._blanks is not None:
            notes += missing_notes(self._blanks, self.found._model.preparation)
        if self._far:
            notes.append(Message("predict.far", rows=self._far))
        return [str(note) for note in notes]

    def to_dict(self) -> dict[str, Any]:
        facts = {"rows": int(self.sizes.sum()), "sizes": self.sizes.tolist(), "labels": self.labels}
        return facts | ({"why": [asdict(why) for why in self.reasons]} if self._explains else {})

    def _count(self, values: pl.DataFrame, labels: Codes, far: int, notes: list[Message]) -> None:
        self.sizes += np.bincount(labels, minlength=len(self.sizes))
        self._far += far
        blanks = values.null_count()
        self._blanks = blanks if self._blanks is None else self._blanks + blanks
        self._notes |= {str(note): note for note in notes}
        self.labels += labels[: None if self._keeps_all else ROWS_SHOWN - len(self.labels)].tolist()

    def _answers(self, values: pl.DataFrame, rows: Floats, labels: Codes) -> dict[str, pl.Series]:
        answers = {"cluster": pl.Series(labels, dtype=pl.Int64)}
        if self._explains:
            reasons = []
            with progress.task(Message("progress.why"), len(labels)) as advance:
                for at, label in enumerate(labels.tolist()):
                    reasons.append(self.found._model.why(values[at], rows[at], label))
                    advance()
            self.reasons += reasons[: None if self._keeps_all else ROWS_SHOWN - len(self.reasons)]
            answers |= {
                "runner_up": pl.Series([why.runner_up for why in reasons], dtype=pl.Int64),
                "margin": pl.Series([why.margin for why in reasons]),
                "because": pl.Series([next(iter(why.contributions)) for why in reasons]),
                "counterfactual": pl.Series([changes_in_words(why) for why in reasons]),
            }
        return answers
