"""The scores of rows whose groups are known."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from bateia.clustering.mixture.predictor import Mixture
from bateia.clustering.predictors import NO_GROUP, Nearest, nearest
from bateia.explanation.radii import is_out_of_range
from bateia.models.groups import GroupModel
from bateia.models.scores.gaussians import GroupGaussians
from bateia.models.scores.oddness import (
    VERY_ODD,
    OddnessRanks,
    Surprise,
    UsualLevels,
    UsualNumbers,
    surprise_of,
)
from bateia.runtime.arrays import Codes, Flags, Floats
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers
from bateia.tables.options import ReadOptions
from bateia.tables.preparing.features import CategoryFeature, NumericFeature
from bateia.tables.preparing.preparation import Preparation
from bateia.text import Message

# A judgement: a row whose group has a lower probability sits between groups.
BETWEEN = 0.7
# A judgement: with a figure for each row and group, a block takes some megabytes.
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class ScoreBasis:
    """What is learnt from the fitted rows in order to score others. It holds none of them."""

    gaussians: GroupGaussians | None
    """None for a mixture, which has its own probabilities, and for a single group."""
    usual: list[UsualNumbers | UsualLevels]
    ranks: OddnessRanks
    notes: list[Message]

    def is_valid(self, preparation: Preparation, k: int) -> bool:
        """Whether a loaded one is whole, for these columns and k groups."""
        features, width = preparation.features, preparation.width
        return (
            (self.gaussians is None or self.gaussians.is_valid(width, k))
            and len(self.usual) == len(features)
            and all(one.is_valid(own, k) for one, own in zip(self.usual, features, strict=True))
            and self.ranks.is_valid()
        )


@dataclass(frozen=True)
class ScoreCounts:
    """How many of some rows sit between groups, and how many are very odd in each column."""

    rows: int
    between: int
    odd_columns: list[str]
    """The columns of the very odd rows, the commonest first."""
    odd_rows: list[int]

    @classmethod
    def of(cls, rows: int, between: int, odd: Counter[str]) -> Self:
        ranked = sorted(odd, key=lambda name: (-odd[name], name))
        return cls(rows, between, ranked, [odd[name] for name in ranked])

    @property
    def odd(self) -> Counter[str]:
        return Counter(dict(zip(self.odd_columns, self.odd_rows, strict=True)))

    def __add__(self, other: Self) -> Self:
        return self.of(self.rows + other.rows, self.between + other.between, self.odd + other.odd)


class Scored(NamedTuple):
    table: pl.DataFrame
    counts: ScoreCounts
    blank_rows: int


@dataclass(frozen=True)
class RowScorer:
    """Gives the table of `scores`. A model of format version 1 has no `basis`."""

    model: GroupModel
    basis: ScoreBasis | None
    names: list[str]
    sizes: list[int]
    inertia: float

    def score_new(self, data: Any, reading: ReadOptions) -> tuple[pl.DataFrame, list[Message]]:
        """Read, place and score new rows. Give their scores, and the notes on them."""
        values, notes = self.model.read(data, reading)
        rows, labels = self.model.place(values)
        placed = self.model.notes_on(values, rows, labels)
        scored = self.score(values, rows, labels)
        return scored.table, notes + placed + self.notes(scored.blank_rows)

    def score(self, values: pl.DataFrame, rows: Floats, labels: Codes) -> Scored:
        """Score rows, given as values and in prepared form, that are in these groups."""
        model, basis = self.model, self.basis
        runners_up = runners_up_of(model.predictor, model.landmarks, rows, labels)
        probabilities = probabilities_of(model.predictor, self._gaussians, rows, labels)
        is_blank = values.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()
        shares = np.append(self.sizes, 0) / sum(self.sizes)
        probabilities[is_blank] = shares[labels[is_blank]]
        if basis:
            groups = np.where(labels == NO_GROUP, runners_up, labels)
            surprise = surprise_of(basis.usual, model.preparation, values, groups)
            ranks = np.where(is_blank, np.nan, basis.ranks.shares_below(surprise.total))
        else:
            surprise, ranks = _beyond_the_fit(model.preparation, values), np.full(len(rows), np.nan)
        columns = [feature.name for feature in model.preparation.features]
        table = {
            "cluster": pl.Series(labels, dtype=pl.Int64),
            "name": _picked(self.names, labels),
            "probability": probabilities,
            "runner_up": pl.Series(runners_up, dtype=pl.Int64).replace(NO_GROUP, None),
            "outlier_score": pl.Series(ranks, nan_to_null=True),
            "odd_column": _picked(columns, surprise.column),
        }
        counts = counts_of(probabilities, (labels != NO_GROUP) & ~is_blank, surprise, columns)
        return Scored(pl.DataFrame(table), counts, int(is_blank.sum()))

    def notes(self, blank_rows: int) -> list[Message]:
        """Say how the scores are got."""
        notes = self.basis.notes if self.basis else [Message("row_scores.old_model")]
        return notes + ([Message("row_scores.blank", rows=blank_rows)] if blank_rows else [])

    @cached_property
    def _gaussians(self) -> GroupGaussians | None:
        if self.basis or len(self.sizes) == 1:
            return self.basis.gaussians if self.basis else None
        means, rows = self.model.radii.means, sum(self.sizes)
        variance = max(self.inertia / (rows * means.shape[1]), 1e-9 * float(means.var(0).sum()))
        return GroupGaussians.round(means, np.divide(self.sizes, rows), variance or 1.0)


def probabilities_of(
    predictor: object, gaussians: GroupGaussians | None, rows: Floats, labels: Codes
) -> Floats:
    """The probability of each row's own group, or 0 for a row in none."""
    found = np.ones(len(rows))
    for span in spans(len(rows), _BLOCK_ROWS):
        if isinstance(predictor, Mixture):
            memberships = predictor.memberships(rows[span], Workers.inline())
            found[span] = memberships[np.arange(len(memberships)), labels[span]]
        elif gaussians:
            found[span] = gaussians.probabilities(rows[span], labels[span])
    return np.where(labels == NO_GROUP, 0.0, found.clip(max=1))


def runners_up_of(predictor: object, landmarks: Nearest, rows: Floats, labels: Codes) -> Codes:
    """The nearest group but each row's own, as `why` gives it, or -1 if there is no other."""
    found = np.full(len(rows), NO_GROUP, np.int32)
    for span in spans(len(rows), _BLOCK_ROWS):
        if isinstance(predictor, Mixture):
            costs = -predictor.log_weights(rows[span])
        else:
            costs = _distances_to_groups(landmarks, rows[span])
        costs[labels[span, None] == np.arange(costs.shape[1])] = np.inf
        found[span] = costs.argmin(axis=1)
    found[found == labels] = NO_GROUP
    return found


def counts_of(
    probabilities: Floats, is_placed: Flags, surprise: Surprise, columns: list[str]
) -> ScoreCounts:
    """Count the placed rows that are between groups, and any rows that are very odd."""
    odd = Counter(columns[at] for at in surprise.column[surprise.worst >= VERY_ODD])
    return ScoreCounts.of(len(is_placed), int((probabilities[is_placed] < BETWEEN).sum()), odd)


def _distances_to_groups(landmarks: Nearest, rows: Floats) -> Floats:
    metric, workers = landmarks.metric, Workers.inline()
    rows, points = metric.embed(rows), metric.embed(landmarks.points)
    own = (points[landmarks.labels == group] for group in range(landmarks.labels.max() + 1))
    return np.column_stack([nearest(rows, part, metric.ranking_form, workers)[1] for part in own])


def _beyond_the_fit(preparation: Preparation, values: pl.DataFrame) -> Surprise:
    """Find each row's first unseen category, or number far outside the fitted range."""
    column = np.full(len(values), -1)
    for at, feature in reversed(list(enumerate(preparation.features))):
        cells = values[feature.name]
        if isinstance(feature, NumericFeature):
            column[is_out_of_range(cells, feature)] = at
        elif isinstance(feature, CategoryFeature):
            column[(feature.positions(cells) < 0) & cells.is_not_null().to_numpy()] = at
    worst = np.where(column < 0, 0.0, VERY_ODD)
    return Surprise(worst, worst, column)


def _picked(words: list[str], positions: np.ndarray) -> pl.Series:
    """The word at each position, and a blank for -1."""
    return pl.Series([*words, None], dtype=pl.String).gather(positions % (len(words) + 1))
