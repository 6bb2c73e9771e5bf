"""All that it takes to place and explain new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl

from bateia.clustering.graph.hdbscan import NearestInReach
from bateia.clustering.mixture.predictor import Mixture, covariance_of
from bateia.clustering.predictors import NO_GROUP, Nearest
from bateia.errors import InputError
from bateia.explanation.counterfactual import counterfactual
from bateia.explanation.margins import margin, mixture_margin
from bateia.explanation.radii import ClusterRadii, are_out_of_range
from bateia.runtime.arrays import Codes, Flags, Floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.preparing.plain_rows import PlainRows
from bateia.tables.preparing.preparation import Preparation, missing_notes
from bateia.tables.preparing.transform_new import typed_values
from bateia.tables.reading.sources import open_table
from bateia.text import Message


class Assigner(Protocol):
    """The part of a predictor that a model needs. A scikit-learn clusterer is adapted to it."""

    @property
    def landmarks(self) -> Nearest | None: ...

    def assign(self, rows: Floats, workers: Workers) -> Codes: ...


# A server's single rows take less time than setting up a pool.
_INLINE = Workers.inline()


@dataclass(frozen=True)
class Why:
    """Why a row is in its group and not in the next, as `why` returns it.

    Attributes:
        cluster: The row's group.
        runner_up: The next nearest group, or None if there is only one.
        margin: How much nearer the row is to its own group than to the runner-up. In a mixture it
            is the log of how many times likelier its own group is.
        contributions: Each column's part of the margin. A positive one holds the row in its group.
        counterfactual: New values that move the row to the runner-up, or None if none were found.
    """

    cluster: int
    runner_up: int | None
    margin: float
    contributions: dict[str, float]
    counterfactual: dict[str, Any] | None


@dataclass(frozen=True, kw_only=True)
class GroupModel:
    """Reads new rows, gives them their groups, and says why."""

    preparation: Preparation
    predictor: Assigner | None
    landmarks: Nearest
    """The points that margins are measured from: the predictor's own, or the groups' means."""
    units: Floats
    radii: ClusterRadii
    dash: str
    limits: Limits
    threads: int | None

    @cached_property
    def plain_rows(self) -> PlainRows:
        return PlainRows(self.preparation)

    def reading(self, given: ReadOptions) -> Reading:
        """Say how new rows are read: as the fitted ones were, but for the options given."""
        columns = tuple(feature.name for feature in self.preparation.features)
        return replace(Reading(dash=self.dash, known_columns=columns), **given)

    def read(self, data: Any, reading: ReadOptions) -> tuple[pl.DataFrame, list[Message]]:
        options = self.reading(reading)
        table = open_table([data] if _is_one_row(data) else data, options, self.limits)
        _, values, notes = typed_values(self.preparation, table, options)
        return values, notes + missing_notes(values.null_count(), self.preparation)

    def predict(self, data: Any, reading: ReadOptions) -> tuple[Codes, list[Message]]:
        """Give the groups of new rows, and the notes on them."""
        if not reading and (rows := self.plain_rows.matrix(data)) is not None:
            labels = self.assign(rows)
            far = int(self.radii.are_beyond(rows, labels).sum())
            return labels, placing_notes(far, int(np.count_nonzero(labels == NO_GROUP)))
        values, notes = self.read(data, reading)
        labels, placed = self.predict_values(values)
        return labels, notes + placed

    def predict_values(self, values: pl.DataFrame) -> tuple[Codes, list[Message]]:
        """The same, for rows that were already read."""
        rows, labels = self.place(values)
        return labels, self.notes_on(values, rows, labels)

    def notes_on(self, values: pl.DataFrame, rows: Floats, labels: Codes) -> list[Message]:
        """Give the notes on rows that were placed in these groups."""
        far = self.count_far(values, rows, labels)
        return placing_notes(far, int(np.count_nonzero(labels == NO_GROUP)))

    def count_far(self, values: pl.DataFrame, rows: Floats, labels: Codes) -> int:
        """Count the rows that were given a group, though they are unlike any fitted one."""
        return int((self.are_far(values, rows, labels) & (labels != NO_GROUP)).sum())

    def are_far(self, values: pl.DataFrame, rows: Floats, labels: Codes) -> Flags:
        return self.radii.are_beyond(rows, labels) | are_out_of_range(values, self.preparation)

    def place(self, values: pl.DataFrame) -> tuple[Floats, Codes]:
        """Give the rows in prepared form, and their groups."""
        with Workers(self.threads) as workers:
            rows = self.preparation.matrix(values, self.limits, workers)
        labels = self.assign(rows)
        if isinstance(self.predictor, NearestInReach):
            # Clipping may have brought such a row within a group's reach.
            labels[are_out_of_range(values, self.preparation)] = NO_GROUP
        return rows, labels

    def assign(self, rows: Floats) -> Codes:
        if self.predictor is None:
            raise InputError(Message("explain.cannot_place"))
        if len(rows) == 1:
            return self.predictor.assign(rows, _INLINE)
        with Workers(self.threads) as workers:
            return self.predictor.assign(rows, workers)

    def why(self, values: pl.DataFrame, row: Floats, cluster: int) -> Why:
        features = self.preparation.matrix_columns()
        if cluster < 0:
            raise InputError(Message("explain.noise_row"))
        if self.landmarks.labels.max() == 0:
            return Why(cluster, None, 0.0, dict.fromkeys(features, 0.0), None)
        if isinstance(self.predictor, Mixture):
            found = mixture_margin(row, cluster, self.predictor, self.landmarks, features)
        else:
            found = margin(row, cluster, self.landmarks, self.units, features)

        def place(tried: pl.DataFrame) -> tuple[Floats, Codes]:
            rows, labels = self.place(tried)
            return rows / self.units, labels

        change = self.predictor and counterfactual(values, found, self.preparation, place)
        shares = dict(sorted(found.contributions.items(), key=lambda share: -share[1]))
        return Why(cluster, found.runner_up, sum(shares.values()), shares, change or None)


def spread_notes(model: GroupModel) -> list[Message]:
    """Name a mixture's groups that are so wide that their own typical row falls in another."""
    if covariance_of(model.predictor) not in ("diag", "full"):
        return []
    labels = model.place(model.preparation.decode(model.landmarks.points))[1]
    groups = np.flatnonzero(labels != model.landmarks.labels).tolist()
    return [Message("mixture.by_spread", groups=groups)] if groups else []


def placing_notes(far: int, ungrouped: int) -> list[Message]:
    """Tell how many new rows are far from their groups, and how many are in none."""
    counts = {"predict.far": far, "predict.ungrouped": ungrouped}
    return [Message(key, rows=rows) for key, rows in counts.items() if rows]


def _is_one_row(data: Any) -> bool:
    return isinstance(data, Mapping) and all(np.ndim(cell) == 0 for cell in data.values())
