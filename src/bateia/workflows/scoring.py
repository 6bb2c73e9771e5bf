"""`bateia predict`: the groups of rows in files of any size, a batch at a time."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.analysis.drift.watch import drift_notes
from bateia.clustering.partition import label_counts
from bateia.clustering.predictors import NO_GROUP
from bateia.errors import InputError
from bateia.facts.drift.changes import Census
from bateia.facts.reasons import changes_in_words
from bateia.facts.scores.counts import counts_as_json
from bateia.models.drift.reference import Reference, added, recounted
from bateia.models.groups import GroupModel, Why, placing_notes
from bateia.models.scores.scorer import RowScorer, ScoreCounts, Scored
from bateia.results.segmentation import Segmentation, facts_of, scorer_of
from bateia.runtime import progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.distributed.scheduler import Scheduler
from bateia.tables.grid import Table
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.part_notes import located, merged
from bateia.tables.parts.batches import batches
from bateia.tables.parts.snapshot import Snapshot
from bateia.tables.preparing.preparation import missing_notes
from bateia.tables.preparing.transform_new import typed_values
from bateia.tables.reading.folders import files_in, is_many, one_of_many
from bateia.tables.writing.labelled_rows import group_columns, typed_for, with_answers
from bateia.tables.writing.parquet_parts import replacing_folder, write_part
from bateia.text import Message, in_language, language

ROWS_SHOWN = 10


class _Batch(NamedTuple):
    """What is remembered of a batch. Answers for each row may be of its first rows only."""

    counts: Ints
    far: int
    columns: Reference | None
    blanks: pl.DataFrame
    notes: list[Message]
    labels: list[int]
    reasons: list[Why]
    scored: Scored | None


@dataclass(frozen=True)
class _BatchScorer:
    model: GroupModel
    reading: Reading
    explains: bool
    kept_rows: int | None
    reference: Reference | None
    row_scorer: RowScorer | None
    own_names: list[str]
    lang: str = field(default_factory=language)

    def score(self, table: Table, suffix: str) -> tuple[pl.DataFrame, _Batch]:
        preparation = self.model.preparation
        cells, values, notes = typed_values(preparation, table, self.reading)
        rows, labels = self.model.place(values)
        answers, reasons = group_columns(labels, self.own_names), []
        scored = self.row_scorer.score(values, rows, labels) if self.row_scorer else None
        if scored:
            answers = scored.table.to_dict()
            scored = scored._replace(table=scored.table[: self.kept_rows])
        if self.explains:
            reasons = self._reasons(values, rows, labels.tolist())
            answers |= _as_columns(reasons) | answers
        return with_answers(typed_for(suffix, cells, values.to_dict(), table), answers), _Batch(
            label_counts(labels, len(self.model.radii.radii)),
            self.model.count_far(values, rows, labels),
            self.reference and recounted(self.reference, preparation.features, values),
            values.null_count().cast(pl.Int64),
            notes,
            labels[: self.kept_rows].tolist(),
            reasons[: self.kept_rows],
            scored,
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
                if label == NO_GROUP:
                    reasons.append(Why(label, None, 0.0, {}, None))
                else:
                    reasons.append(self.model.why(values[at], rows[at], label))
                advance()
        return reasons


class Scoring:
    """Scores rows and counts them. It remembers every row's answer only if `keeps_all`."""

    def __init__(
        self,
        found: Segmentation,
        reading: ReadOptions,
        why: bool = False,
        keeps_all: bool = False,
        scores: bool = False,
    ) -> None:
        self.facts, _ = facts_of(found, in_full=False)
        model = self.facts.model
        kept_rows = None if keeps_all else ROWS_SHOWN
        row_scorer = scorer_of(found) if scores else None
        self._scorer = _BatchScorer(
            model,
            model.reading(reading),
            why,
            kept_rows,
            self.facts.reference,
            row_scorer,
            self.facts.own_names,
        )
        self.counts = np.zeros(found.k + 1, np.int64)  # first, the rows in no group
        self.labels: list[int] = []
        self.reasons: list[Why] = []
        self.scores = pl.DataFrame()
        self.score_counts: ScoreCounts | None = None
        self._blank_rows = 0
        self._notes: list[Message] = []
        self._blanks: pl.DataFrame | None = None
        self._far = 0
        self._columns: Reference | None = None

    def run(
        self, path: Path, suffix: str, see: Callable[[Table], None] = lambda _: None
    ) -> Iterator[pl.DataFrame]:
        """Yield the input rows as typed, with their groups, for a file with this suffix.

        `see` is shown each batch as it was read.
        """
        snapshot = Snapshot(path)
        many = is_many(path.expanduser())
        paths, self._notes = files_in(path) if many else ([path], [])
        for file in paths:
            with one_of_many(file) if many else nullcontext():
                for table in batches(file, self._scorer.reading, self.facts.model.limits):
                    see(table)
                    rows, batch = self._scorer.score(table, suffix)
                    self._count(batch, file if many else None)
                    yield rows
        snapshot.require_unchanged()
        self._require_rows()

    def run_on(self, scheduler: Scheduler, path: Path, out: Path | None, since: Snapshot) -> None:
        """Score on a cluster, whose workers each write their parts into the folder `out`.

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
            notes += missing_notes(self._blanks, self.facts.model.preparation)
        notes += placing_notes(self._far, int(self.counts[0]))
        notes += drift_notes(self.facts, Census(self.counts, self._columns))
        return list(map(str, notes + self.score_notes))

    @property
    def score_notes(self) -> list[Message]:
        """How the scores were got, if any were asked for."""
        row_scorer = self._scorer.row_scorer
        return row_scorer.notes(self._blank_rows) if row_scorer else []

    def to_dict(self) -> dict[str, Any]:
        facts: dict[str, Any] = {
            "rows": int(self.counts.sum()),
            "sizes": self.counts[1:].tolist(),
            "labels": self.labels,
        }
        if self.score_counts:
            facts["scores"] = self.scores.to_dicts()
            facts["score_counts"] = counts_as_json(self.score_counts)
        reasons = {"why": [asdict(why) for why in self.reasons]} if self._scorer.explains else {}
        return facts | reasons

    def _count(self, batch: _Batch, file: Path | None) -> None:
        self.counts += batch.counts
        self._far += batch.far
        self._columns = batch.columns and added(self._columns, batch.columns)
        self._blanks = batch.blanks if self._blanks is None else self._blanks + batch.blanks
        self._notes = merged(self._notes + located(batch.notes, file))
        room = self._scorer.kept_rows and self._scorer.kept_rows - len(self.labels)
        self.labels += batch.labels[:room]
        self.reasons += batch.reasons[:room]
        if batch.scored:
            table, counts, blank_rows = batch.scored
            if room != 0:
                self.scores = pl.concat([self.scores, table[:room]], how="diagonal")
            self.score_counts = self.score_counts + counts if self.score_counts else counts
            self._blank_rows += blank_rows

    def _require_rows(self) -> None:
        if not self.counts.any():
            raise InputError(Message("reading.no_rows"))


def _as_columns(reasons: list[Why]) -> dict[str, pl.Series]:
    return {
        "runner_up": pl.Series([why.runner_up for why in reasons], dtype=pl.Int64),
        "margin": pl.Series([why.margin for why in reasons]),
        "because": pl.Series(
            [next(iter(why.contributions), None) for why in reasons], dtype=pl.String
        ),
        "counterfactual": pl.Series([changes_in_words(why) for why in reasons]),
    }
