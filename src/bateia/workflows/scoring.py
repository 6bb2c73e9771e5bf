"""`bateia predict`: the groups of rows in files of any size, a batch at a time."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.explanation.radii import ClusterRadii, are_out_of_range
from bateia.results.model import Model, Why, changes_in_words
from bateia.results.segmentation import Segmentation
from bateia.runtime import progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.distributed.scheduler import Scheduler
from bateia.tables.grid import Table
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.parts.batches import batches
from bateia.tables.parts.notes import located, merged
from bateia.tables.parts.snapshot import Snapshot
from bateia.tables.preparing.preparation import missing_notes
from bateia.tables.preparing.transform_new import typed_values
from bateia.tables.reading.folders import files_in, is_many, one_of_many
from bateia.tables.writing.labelled_rows import typed_for, with_answers
from bateia.tables.writing.parquet_parts import replacing_folder, write_part
from bateia.text import Message, in_language, language

ROWS_SHOWN = 10


class _Batch(NamedTuple):
    """What is remembered of a batch. `labels` and `reasons` may be of its first rows only."""

    sizes: Ints
    far: int
    blanks: pl.DataFrame
    notes: list[Message]
    labels: list[int]
    reasons: list[Why]


@dataclass(frozen=True)
class _BatchScorer:
    model: Model
    reach: ClusterRadii
    reading: Reading
    explains: bool
    kept_rows: int | None
    lang: str = field(default_factory=language)

    def score(self, table: Table, suffix: str) -> tuple[pl.DataFrame, _Batch]:
        preparation = self.model.preparation
        cells, values, notes = typed_values(preparation, table, self.reading)
        rows, labels = self.model.place(values)
        far = self.reach.are_beyond(rows, labels) | are_out_of_range(values, preparation)
        answers, reasons = {"cluster": pl.Series(labels, dtype=pl.Int64)}, []
        if self.explains:
            reasons = self._reasons(values, rows, labels.tolist())
            answers |= _as_columns(reasons)
        return with_answers(typed_for(suffix, cells, values.to_dict(), table), answers), _Batch(
            np.bincount(labels, minlength=len(self.reach.radii)),
            int(far.sum()),
            values.null_count().cast(pl.Int64),
            notes,
            labels[: self.kept_rows].tolist(),
            reasons[: self.kept_rows],
        )

    def score_part(self, part: Any, number: int, draft: Path | None) -> _Batch:
        with in_language(self.lang):
            rows, batch = self.score(part.table(), ".parquet")
        if draft:
            write_part(rows, draft, number)
        return batch

    def _reasons(self, values: pl.DataFrame, rows: Floats, labels: list[int]) -> list[Why]:
        reasons = []
        with progress.task(Message("progress.why"), len(labels)) as advance:
            for at, label in enumerate(labels):
                reasons.append(self.model.why(values[at], rows[at], label))
                advance()
        return reasons


class Scoring:
    """Counts as it goes. It remembers every row's answer only if `keeps_all`."""

    def __init__(
        self, found: Segmentation, reading: ReadOptions, why: bool = False, keeps_all: bool = False
    ) -> None:
        options = found._model.reading(reading)
        kept_rows = None if keeps_all else ROWS_SHOWN
        self.found, self._scorer = (
            found,
            _BatchScorer(found._model, found._reach, options, why, kept_rows),
        )
        self.sizes = np.zeros(found.k, np.int64)
        self.labels: list[int] = []
        self.reasons: list[Why] = []
        self._notes: list[Message] = []
        self._blanks: pl.DataFrame | None = None
        self._far = 0

    def run(self, path: Path, suffix: str) -> Iterator[pl.DataFrame]:
        """The input rows as typed, with their groups, for a file with this suffix."""
        snapshot = Snapshot(path)
        many = is_many(path.expanduser())
        paths, self._notes = files_in(path) if many else ([path], [])
        for file in paths:
            with one_of_many(file) if many else nullcontext():
                for table in batches(file, self._scorer.reading, self.found._model.limits):
                    rows, batch = self._scorer.score(table, suffix)
                    self._count(batch, file if many else None)
                    yield rows
        snapshot.require_unchanged()
        self._require_rows()

    def run_on(self, scheduler: Scheduler, path: Path, out: Path | None, since: Snapshot) -> None:
        """The workers read the parts, and each writes its own into the folder `out`.

        Nothing is written if the files have changed `since`.
        """
        from bateia.scale_out.dataset import open_dataset  # this needs the extra

        scorer = replace(self._scorer, model=replace(self._scorer.model, threads=1))
        dataset = open_dataset(path, scorer.reading, scorer.model.limits, scheduler)
        self._notes = dataset.notes
        with replacing_folder(out) if out else nullcontext() as draft:
            scored = dataset.map_numbered(scorer.score_part, draft)
            since.require_unchanged(dataset.paths)
            for batch, file in zip(scored, dataset.paths, strict=True):
                if batch:
                    self._count(batch, file)
            self._require_rows()

    @property
    def notes(self) -> list[str]:
        notes = list(self._notes)
        if self._blanks is not None:
            notes += missing_notes(self._blanks, self.found._model.preparation)
        if self._far:
            notes.append(Message("predict.far", rows=self._far))
        return [str(note) for note in notes]

    def to_dict(self) -> dict[str, Any]:
        facts = {"rows": int(self.sizes.sum()), "sizes": self.sizes.tolist(), "labels": self.labels}
        reasons = {"why": [asdict(why) for why in self.reasons]} if self._scorer.explains else {}
        return facts | reasons

    def _count(self, batch: _Batch, file: Path | None) -> None:
        self.sizes += batch.sizes
        self._far += batch.far
        self._blanks = batch.blanks if self._blanks is None else self._blanks + batch.blanks
        self._notes = merged(self._notes + located(batch.notes, file))
        room = self._scorer.kept_rows and self._scorer.kept_rows - len(self.labels)
        self.labels += batch.labels[:room]
        self.reasons += batch.reasons[:room]

    def _require_rows(self) -> None:
        if not self.sizes.any():
            raise InputError(Message("reading.no_rows"))


def _as_columns(reasons: list[Why]) -> dict[str, pl.Series]:
    return {
        "runner_up": pl.Series([why.runner_up for why in reasons], dtype=pl.Int64),
        "margin": pl.Series([why.margin for why in reasons]),
        "because": pl.Series([next(iter(why.contributions)) for why in reasons]),
        "counterfactual": pl.Series([changes_in_words(why) for why in reasons]),
    }
