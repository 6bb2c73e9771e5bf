"""Are there natural groups? Three tests look for them, each run only when it is needed.

Their thresholds were found by experiment. Together they gave 4 false alarms on 840 tables without
structure, and found groups in 37 of the 38 labelled tables on which they were tuned.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from bateia.clustering.quality.agreement import agreement
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.selection.structure import islands, tightness, valley
from bateia.selection.structure.depth import Boundaries, measure_boundaries
from bateia.selection.structure.islands import Islands
from bateia.text import Message

Verdict = Literal["clear", "weak", "none"]

# The size of sample on which the thresholds were tuned.
MOST_ROWS = 3_000
# Judgements: fewer rows are not tested, and more columns give way to principal components.
LEAST_ROWS = 20
MOST_COLUMNS = 100

# A judgement: groups with this adjusted Rand index to the islands are the islands.
_SAME_GROUPS = 0.9
# A judgement: groups that leave out a larger share of the rows do not describe the table.
_MOST_UNGROUPED = 0.25


class Finding(NamedTuple):
    """What the tests show of one way to group the rows."""

    statement: Message
    all_apart: bool = False
    """Whether the rows thin out at every boundary that could be measured."""


def _of_boundaries(boundaries: Boundaries) -> Finding:
    measured, shallow = len(boundaries.pairs), boundaries.shallow
    if not measured:
        return Finding(Message("finding.small_groups"))
    if not shallow:
        return Finding(Message("finding.gaps"), all_apart=True)
    if len(shallow) == measured:
        return Finding(Message("finding.no_gaps"))
    pairs = [
        Message("finding.pair", first=first, second=second)
        for first, second in sorted(map(sorted, shallow))
    ]
    deep = measured - len(shallow)
    return Finding(Message("finding.some_gaps", deep=deep, measured=measured, pairs=pairs))


@dataclass(frozen=True)
class StructureTests:
    """The tests for natural groups, on a sample of the table.

    `sample` holds the numeric columns, unclipped, of the table's rows at `positions`. In a table
    with no numbers it holds the dummies, and `categories` tells whose they are.
    """

    sample: Floats
    positions: Ints
    categories: list[range] | None
    seed: int
    threads: int | None
    notes: list[Message]
    all_rows: int
    """How many rows the user's table has. On a cluster, more than are at hand."""
    order: Ints
    """The positions of all the rows at hand, in their standard order."""
    originals: Ints
    """Those of them that are not copies."""
    of_categories: "StructureTests | None" = None
    """The tests on the categories alone, in a table that has numbers and several of them."""

    @property
    def has_enough_rows(self) -> bool:
        return len(self.sample) >= LEAST_ROWS

    @property
    def has_valley(self) -> bool:
        return self.valley_score > valley.THRESHOLD

    @property
    def finds_groups(self) -> bool:
        return self._passes_anywhere(0.0)

    @property
    def is_borderline(self) -> bool:
        """Whether another seed might well give the other answer."""
        return self._passes_anywhere(valley.SEED_NOISE) != self._passes_anywhere(-valley.SEED_NOISE)

    def finding(self, labels: Codes, has_categories: bool) -> Finding:
        """Say what the tests show of these groups. `labels` label the whole table."""
        if not self.has_enough_rows:
            return Finding(Message("finding.few_rows", least=LEAST_ROWS))
        if labels.max() < 1:
            return Finding(Message("finding.more" if self.finds_groups else "finding.no_more"))
        if not self.finds_groups:
            return Finding(Message("finding.nothing"))
        if self.categories or not self._passes(0.0):
            return Finding(Message("finding.associated"))
        labels = labels[self.positions]
        if np.mean(labels < 0) > _MOST_UNGROUPED:
            return Finding(Message("finding.left_out", share=_MOST_UNGROUPED))
        if self.are_islands(labels):
            return Finding(Message("finding.islands"), all_apart=True)
        found = _of_boundaries(self.boundaries(labels))
        if has_categories and not found.all_apart:
            return Finding(Message("finding.in_numbers", finding=found.statement))
        return found

    def verdict(self, labels: Codes) -> Verdict:
        """Judge how well the groups stand apart. `labels` label the whole table."""
        if not self.finds_groups:
            return "none"
        if self.categories or not self._passes(0.0):
            return "weak"
        labels = labels[self.positions]
        if np.mean(labels < 0) > _MOST_UNGROUPED:
            return "weak"
        return "clear" if self.boundaries(labels).are_deep or self.are_islands(labels) else "weak"

    def boundaries(self, labels: Codes) -> Boundaries:
        """Measure the boundaries between groups. `labels` label the sample, here and below."""
        return measure_boundaries(self._rows, labels, self.seed)

    def are_islands(self, labels: Codes) -> bool:
        """Whether the groups are the islands, stray rows aside."""
        if self.islands.score < islands.USABLE:
            return False
        on_an_island = self.islands.labels >= 0
        return agreement(self.islands.labels[on_an_island], labels[on_an_island]) >= _SAME_GROUPS

    @cached_property
    def valley_score(self) -> float:
        if not self.can_measure:
            return 0.0
        with Workers(self.threads) as workers:
            return valley.valley_score(self._rows, self.seed, workers)

    @cached_property
    def tightness_score(self) -> float:
        if not self.has_enough_rows:
            return 0.0
        with Workers(self.threads) as workers:
            return tightness.tightness_score(self._rows, self.categories, self.seed, workers)

    @cached_property
    def islands(self) -> Islands:
        if not self.can_measure:
            return Islands(0.0, 1, np.zeros(len(self.sample), np.int32))
        with Workers(self.threads) as workers:
            return self.points or islands.find_islands(self._rows, self.seed, workers)

    @cached_property
    def points(self) -> Islands | None:
        """The islands, if the sample is only a few heavily repeated points."""
        return islands.point_islands(self.sample) if self.can_measure else None

    def _passes_anywhere(self, margin: float) -> bool:
        others = self.of_categories
        return self._passes(margin) or bool(others and others.finds_groups)

    def _passes(self, margin: float) -> bool:
        """Whether any test passes on the sample, with `margin` added to the valley's threshold."""
        return (
            self.valley_score > valley.THRESHOLD + margin
            or self.islands.score >= islands.THRESHOLD
            or self.tightness_score > tightness.THRESHOLD
        )

    @property
    def can_measure(self) -> bool:
        return self.has_enough_rows and not self.categories

    @cached_property
    def _rows(self) -> Floats:
        """The sample, centred and scaled as a whole, in at most `MOST_COLUMNS` columns."""
        if self.categories:
            return self.sample
        # No test depends on origin or unit, and near 1 no product overflows.
        rows = self.sample - np.median(self.sample, axis=0)
        rows /= np.abs(rows).max() or 1
        if rows.shape[1] <= MOST_COLUMNS:
            return rows
        rows -= rows.mean(axis=0)
        left, lengths, _ = np.linalg.svd(rows, full_matrices=False)
        return np.asarray((left * lengths)[:, :MOST_COLUMNS])
