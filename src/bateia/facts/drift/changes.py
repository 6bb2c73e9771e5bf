"""What changed between two tables: each column and the groups' sizes, judged and put in words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bateia.models.drift.reference import ColumnReference, Reference
from bateia.models.drift.shift import LEAST_PSI, psi_terms, shift_between
from bateia.runtime.arrays import Floats, Ints
from bateia.tables.preparing.features import (
    CategoryFeature,
    Feature,
    NumericFeature,
    TickBoxFeature,
)
from bateia.text import Message
from bateia.text.figures import percent

FEWEST_ROWS = 50
"""Fewer rows are taken for particular cases, and not for a sample. A judgement."""


class Census(NamedTuple):
    """The counts of a table's rows."""

    groups: Ints
    """The rows in no group, and then those in each group."""
    columns: Reference | None
    """None for the fitted rows of a model that keeps no reference."""

    @property
    def rows(self) -> int:
        return int(self.groups.sum())


@dataclass(frozen=True)
class _Percentage:
    """A share that is worded, like the message that holds it, in the language of the moment."""

    share: float

    def __str__(self) -> str:
        return percent(self.share)


@dataclass(frozen=True)
class Change:
    """How a column changed, or the groups' sizes did."""

    column: str | None
    psi: float
    is_real: bool
    """Whether the change is beyond chance."""
    rows: Message
    """Which rows' share changed most."""
    before: float
    after: float

    @property
    def drifted(self) -> bool:
        return self.is_real and self.psi >= LEAST_PSI

    @property
    def bears_watching(self) -> bool:
        """Whether the change is real, and at least halfway to a drift."""
        return self.is_real and LEAST_PSI / 2 <= self.psi < LEAST_PSI

    @property
    def reading(self) -> Message:
        if self.bears_watching:
            return Message("drift.watch")
        if self.drifted:
            return Message("drift.drifted")
        return Message("drift.by_chance" if self.psi >= LEAST_PSI else "drift.steady")

    @property
    def in_words(self) -> Message:
        before, after = _Percentage(self.before), _Percentage(self.after)
        return Message("drift.change", rows=self.rows, before=before, after=after)


@dataclass(frozen=True)
class Drift:
    """Every change between two tables."""

    sizes: Change
    columns: list[Change]
    """Those that drifted come first, and then the larger index."""

    @property
    def drifted(self) -> bool:
        return bool(self.causes)

    @property
    def causes(self) -> list[Change]:
        return [change for change in (*self.columns, self.sizes) if change.drifted]

    @property
    def to_watch(self) -> Change | None:
        """A real change that falls short of drift: that of the sizes, or else the largest."""
        return next((one for one in (self.sizes, *self.columns) if one.bears_watching), None)

    @property
    def reason(self) -> Message:
        """The largest drift of a column, and that of the groups' sizes."""
        first, *others = self.causes
        if others and self.sizes.drifted:
            return Message("drift.both", first=first.in_words, second=self.sizes.in_words)
        return first.in_words


def drift_between(
    before: Census, after: Census, features: list[Feature], names: list[Message]
) -> Drift:
    """Judge the sizes, and every column that both censuses have counted."""
    pairs = []
    if before.columns and after.columns:
        pairs = list(zip(features, before.columns, after.columns, strict=True))
    tests = 1 + sum(len(column.counts) for _, column, _ in pairs)
    columns = [_column_change(*pair, tests) for pair in pairs]
    columns.sort(key=lambda change: (not change.drifted, -change.psi))
    return Drift(_size_change(before.groups, after.groups, names, tests), columns)


def _size_change(before: Ints, after: Ints, names: list[Message], tests: int) -> Change:
    shift, counts = shift_between(before, after), np.array([before, after], float)
    at = int(psi_terms(counts).argmax())
    rows = Message("drift.ungrouped")
    if at:
        rows = Message("drift.in_group", group=at - 1, name=names[at - 1])
    return Change(None, shift.psi, shift.is_real(tests), rows, *_shares(counts)[:, at].tolist())


def _column_change(
    feature: Feature, before: ColumnReference, after: ColumnReference, tests: int
) -> Change:
    """Judge a column. Tick boxes are judged option by option, and the largest drift speaks."""
    unknown = feature.width if isinstance(feature, CategoryFeature) else None
    lines = list(zip(before.counts, after.counts, strict=True))
    shifts = [shift_between(*line, unknown) for line in lines]
    at = max(range(len(lines)), key=lambda at: (shifts[at].is_real(tests), shifts[at].psi))
    shares = _shares(np.array(lines[at], float))
    if isinstance(feature, NumericFeature):
        rows, most = _range_that_grew(feature, before.cuts, shares[:, :-1])
    elif isinstance(feature, TickBoxFeature):
        rows = Message("drift.ticked", column=feature.name, option=feature.boxes.options[at])
        most = shares[:, 0]
    else:
        rows, most = _category_that_changed(feature, shares[:, :-1])
    # Blanks take their share from all the rest, so they speak if they are most of the change.
    if np.ptp(shares[:, -1]) > np.ptp(most) / 2:
        rows, most = Message("drift.blank", column=feature.name), shares[:, -1]
    return Change(feature.name, shifts[at].psi, shifts[at].is_real(tests), rows, *most.tolist())


def _range_that_grew(
    feature: NumericFeature, cuts: tuple[float, ...], shares: Floats
) -> tuple[Message, Floats]:
    """Find the cut under which, or from which on, the share of rows grew most."""
    if not cuts:
        return Message("drift.filled", column=feature.name), shares[:, 0]
    under = shares.cumsum(axis=1)[:, :-1]
    over = shares[:, ::-1].cumsum(axis=1)[:, -2::-1]
    ranges = np.hstack([under, over])
    # Of ranges that grew alike, or not at all, take the one that is nearest to half the rows.
    at = int(np.lexsort((np.abs(ranges[0] - 0.5), (ranges[0] - ranges[1]).round(12)))[0])
    cut = cuts[at % len(cuts)]
    value = feature.shown(float(np.ceil(cut)) if feature.is_date else cut)
    if feature.is_date:
        key = "drift.earlier" if at < len(cuts) else "drift.later"
    else:
        key = "drift.under" if at < len(cuts) else "drift.from"
    return Message(key, column=feature.name, value=value), ranges[:, at]


def _category_that_changed(feature: CategoryFeature, shares: Floats) -> tuple[Message, Floats]:
    changes = np.ptp(shares, axis=0)
    if changes[-1] > changes.max() / 2:
        return Message("drift.unknown", column=feature.name), shares[:, -1]
    at = int(changes.argmax())
    rows = Message("drift.category", column=feature.name, value=feature.categories[at])
    return rows, shares[:, at]


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
