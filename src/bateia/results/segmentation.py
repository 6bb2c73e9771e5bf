"""The result of `bateia.cluster`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import polars as pl

from bateia.clustering.partition import Partition, squared_errors
from bateia.explanation.importance import Clustering, Refit, leave_one_out
from bateia.results.records import records
from bateia.runtime.arrays import Ints
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.selection.choice_of_k import Candidate
from bateia.tables.frames import for_user
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.preparation import Preparation
from bateia.tables.replay import values_for
from bateia.tables.sources import open_table
from bateia.text import Message, say


@dataclass(frozen=True)
class Fitted:
    method: str
    partition: Partition
    clustering: Clustering
    refit: Refit
    preparation: Preparation
    centers: pl.DataFrame
    candidates: list[Candidate]
    notes: list[Message]
    as_pandas: bool
    dash: str
    limits: Limits
    threads: int | None


class Segmentation:
    """Rows sorted into groups. Figures are measured on the prepared matrix."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._prediction_notes: list[Message] = []

    def __repr__(self) -> str:
        return say("cluster.headline", k=self.k, rows=sum(self.sizes), silhouette=self.silhouette)

    @property
    def method(self) -> str:
        return self._fitted.method

    @property
    def k(self) -> int:
        return len(self._fitted.centers)

    @property
    def labels(self) -> Ints:
        """Each input row's group, in input order. Group 0 is the largest."""
        return self._fitted.partition.labels.astype(np.int64)

    @property
    def sizes(self) -> list[int]:
        return [int(size) for size in np.bincount(self._fitted.partition.labels)]

    @property
    def inertia(self) -> float:
        """The sum of squared distances from the rows to their groups' centres."""
        return float(
            squared_errors(self._fitted.clustering.rows, self._fitted.partition.labels).sum()
        )

    @property
    def silhouette(self) -> float:
        """From -1 to 1: how much nearer rows are to their own group than to the next."""
        clustering = self._fitted.clustering
        return clustering.sample.mean(clustering.silhouettes)

    @property
    def silhouette_interval(self) -> tuple[float, float] | None:
        """A 95% interval if the silhouette was sampled, and None if it is exact."""
        clustering = self._fitted.clustering
        return clustering.sample.interval(clustering.silhouettes)

    @property
    def centers(self) -> Any:
        """Row c holds group c's means and commonest categories, in the input's units."""
        return self._table(self._fitted.centers)

    @property
    def candidates(self) -> Any:
        """Every k tried, with its scores. `smallest` is a group's share of the rows."""
        return self._table(self._candidates())

    @property
    def preparation(self) -> Any:
        """For every input column: its `role`, and the `action` taken."""
        return self._table(self._preparation())

    @property
    def notes(self) -> list[str]:
        """Whatever was skipped, filled in, merged or sampled, in the fit and the last `predict`."""
        of_prediction = [Message("predict.note", note=note) for note in self._prediction_notes]
        return [str(note) for note in self._fitted.notes + of_prediction]

    def importance(self) -> Any:
        """Drop each feature and fit again. Computed on first use.

        `impact` is the silhouette with the feature minus the silhouette without it, and
        `importance` is 1 minus the adjusted Rand index between the two groupings. Where
        silhouettes are sampled, `impact_low` and `impact_high` bound a 95% interval.
        """
        return self._table(self._importance)

    def predict(self, data: Any, **reading: Unpack[ReadOptions]) -> Ints:
        """The groups of new rows. Columns are matched by name, or by position in an array."""
        fitted = self._fitted
        reading.setdefault("dash", fitted.dash)
        options = Reading(**reading)
        values, notes = values_for(
            fitted.preparation, open_table(data, options, fitted.limits), options
        )
        with Workers(fitted.threads) as workers:
            labels = fitted.partition.predictor.assign(
                fitted.preparation.matrix(values, fitted.limits, workers), workers
            )
        self._prediction_notes = notes
        return labels.astype(np.int64)

    def to_dict(self) -> dict[str, Any]:
        """What `bateia cluster --json` prints."""
        interval = self.silhouette_interval
        return {
            "rows": sum(self.sizes),
            "k": self.k,
            "method": self.method,
            "sizes": self.sizes,
            "silhouette": self.silhouette,
            "silhouette_interval": interval and list(interval),
            "inertia": self.inertia,
            "verdict": None,
            "centers": records(self._fitted.centers.cast({pl.Date: pl.String})),
            "importance": records(self._importance),
            "candidates": records(self._candidates()),
            "preparation": records(self._preparation()),
            "notes": self.notes,
        }

    @cached_property
    def _importance(self) -> pl.DataFrame:
        fitted = self._fitted
        with Workers(fitted.threads) as workers:
            found = leave_one_out(
                fitted.clustering, fitted.preparation.matrix_columns(), fitted.refit, workers
            )
        rows = [
            (row.feature, row.impact, row.importance, *(row.impact_interval or (None, None)))
            for row in found
        ]
        numbers = dict.fromkeys(("impact", "importance", "impact_low", "impact_high"), pl.Float64)
        table = pl.DataFrame(rows, {"feature": pl.String, **numbers}, orient="row")
        return (
            table.drop("impact_low", "impact_high") if fitted.clustering.sample.is_whole else table
        )

    def _candidates(self) -> pl.DataFrame:
        rows = [
            (self.method, tried.k, tried.silhouette, tried.inertia, tried.smallest)
            for tried in self._fitted.candidates
        ]
        return pl.DataFrame(
            rows, ["method", "k", "silhouette", "inertia", "smallest"], orient="row"
        )

    def _preparation(self) -> pl.DataFrame:
        rows = [
            (step.column, step.role, "; ".join(map(str, step.actions)))
            for step in self._fitted.preparation.steps
        ]
        return pl.DataFrame(rows, ["column", "role", "action"], orient="row")

    def _table(self, table: pl.DataFrame) -> Any:
        return for_user(table.clone(), self._fitted.as_pandas)
