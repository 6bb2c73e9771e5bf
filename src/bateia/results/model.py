"""All that it takes to place and explain new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl

from bateia.clustering.predictors import Nearest
from bateia.errors import InputError
from bateia.explanation.counterfactual import counterfactual
from bateia.explanation.margins import margin
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.preparing.plain_rows import PlainRows
from bateia.tables.preparing.preparation import Preparation, missing_notes
from bateia.tables.preparing.transform_new import typed_values
from bateia.tables.reading.sources import open_table
from bateia.text import Message, say


class Assigner(Protocol):
    def assign(self, rows: Floats, workers: Workers) -> Codes: ...


# A server's single rows take less time than setting up a pool.
_INLINE = Workers.inline()


@dataclass(frozen=True)
class Why:
    """Why a row is in `cluster` and not in `runner_up`.

    `contributions` add up to `margin`; a positive one holds the row in its group. `counterfactual`
    gives new values that move the row to the runner-up, or is None if none were found.
    """

    cluster: int
    runner_up: int | None
    margin: float
    contributions: dict[str, float]
    counterfactual: dict[str, Any] | None


def changes_in_words(why: Why) -> str:
    pairs = (why.counterfactual or {}).items()
    return "; ".join(say("condition.equal", column=name, value=value) for name, value in pairs)


@dataclass(frozen=True)
class Model:
    preparation: Preparation
    predictor: Assigner | None
    landmarks: Nearest
    """The points that margins are measured from: the predictor's own, or the groups' means."""
    units: Floats
    dash: str
    limits: Limits
    threads: int | None

    @cached_property
    def plain_rows(self) -> PlainRows:
        return PlainRows(self.preparation)

    def reading(self, given: ReadOptions) -> Reading:
        """How new rows are read: as the fitted ones were, but for the options given."""
        columns = tuple(feature.name for feature in self.preparation.features)
        return replace(Reading(dash=self.dash, known_columns=columns), **given)

    def read(self, data: Any, reading: ReadOptions) -> tuple[pl.DataFrame, list[Message]]:
        options = self.reading(reading)
        table = open_table([data] if _is_one_row(data) else data, options, self.limits)
        _, values, notes = typed_values(self.preparation, table, options)
        return values, notes + missing_notes(values.null_count(), self.preparation)

    def place(self, values: pl.DataFrame) -> tuple[Floats, Codes]:
        """The rows in prepared form, and their groups."""
        with Workers(self.threads) as workers:
            rows = self.preparation.matrix(values, self.limits, workers)
        return rows, self.assign(rows)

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
        if not self.landmarks.labels.any():
            return Why(cluster, None, 0.0, dict.fromkeys(features, 0.0), None)
        found = margin(row, cluster, self.landmarks, self.units, features)

        def place(tried: pl.DataFrame) -> tuple[Floats, Codes]:
            rows, labels = self.place(tried)
            return rows / self.units, labels

        change = self.predictor and counterfactual(values, found, self.preparation, place)
        shares = dict(sorted(found.contributions.items(), key=lambda share: -share[1]))
        return Why(cluster, found.runner_up, sum(shares.values()), shares, change or None)


def _is_one_row(data: Any) -> bool:
    return isinstance(data, Mapping) and all(np.ndim(cell) == 0 for cell in data.values())
