"""The result of `bateia.cluster`."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import polars as pl

from bateia.clustering.partition import squared_errors
from bateia.clustering.rows import require_distinct_rows
from bateia.clustering.sampling import silhouettes_in, stratified_sample
from bateia.errors import InputError
from bateia.explanation.importance import Clustering, leave_one_out
from bateia.results.fitted import Fitted
from bateia.results.records import records
from bateia.runtime.arguments import not_negative, whole_number
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers
from bateia.selection.choice import Search
from bateia.selection.verdict import Verdict
from bateia.tables.centers import group_centers
from bateia.tables.frames import for_user
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.replay import values_for
from bateia.tables.sources import open_table
from bateia.text import Message, say


class Segmentation:
    """Rows sorted into groups. Figures are measured on the prepared matrix, on first use."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._partition = fitted.choice.partition
        self._prediction_notes: list[Message] = []

    def __repr__(self) -> str:
        return say(f"headline.{self.verdict}", k=self.k, rows=sum(self.sizes))

    @property
    def method(self) -> str:
        return self._fitted.choice.method

    @property
    def k(self) -> int:
        return self._partition.k

    @property
    def labels(self) -> Ints:
        """Each input row's group, in input order. Group 0 is the largest."""
        return self._partition.labels.astype(np.int64)

    @property
    def sizes(self) -> list[int]:
        return [int(size) for size in np.bincount(self._partition.labels)]

    @cached_property
    def verdict(self) -> Verdict:
        """ "none" if no natural groups were found; else "clear" if these groups are well apart,
        and "weak" if they are not."""
        return self._fitted.evidence.verdict(self._partition.labels)

    @cached_property
    def inertia(self) -> float:
        """The sum of squared distances from the rows to their groups' means, for any method."""
        return float(squared_errors(self._fitted.rows, self._partition.labels).sum())

    @property
    def silhouette(self) -> float:
        """From -1 to 1: how much nearer rows are to their own group than to the next."""
        return self._clustering.sample.mean(self._clustering.silhouettes)

    @property
    def silhouette_interval(self) -> tuple[float, float] | None:
        """A 95% interval if the silhouette was sampled, and None if it is exact."""
        return self._clustering.sample.interval(self._clustering.silhouettes)

    @property
    def medoids(self) -> Ints | None:
        """`medoids[c]` is the position of the row standing for group c; None for most methods."""
        return None if self._partition.medoids is None else self._partition.medoids.copy()

    @property
    def linkage(self) -> Floats | None:
        """A hierarchy's tree, in the format of `scipy.cluster.hierarchy`."""
        if self._partition.hierarchy is None:
            return None
        with Workers(self._fitted.threads) as workers:
            return self._partition.hierarchy.linkage(workers).copy()

    @property
    def centers(self) -> Any:
        """Row c holds group c's means and commonest categories, in the input's units."""
        return self._table(self._centers)

    @property
    def candidates(self) -> Any:
        """Every method and k tried, with its scores. `smallest` is a group's share of the rows."""
        return self._table(self._candidates)

    @property
    def preparation(self) -> Any:
        """For every input column: its `role`, and the `action` taken."""
        return self._table(self._preparation())

    @property
    def notes(self) -> list[str]:
        """Whatever was skipped, filled in, merged or sampled, in the fit and the last `predict`."""
        of_prediction = [Message("predict.note", note=note) for note in self._prediction_notes]
        return [str(note) for note in self._fitted.notes() + of_prediction]

    def importance(self) -> Any:
        """Drop each feature and fit again. Computed on first use.

        `impact` is the silhouette with the feature minus the silhouette without it, and
        `importance` is 1 minus the adjusted Rand index between the two groupings. Where
        silhouettes are sampled, `impact_low` and `impact_high` bound a 95% interval.
        """
        return self._table(self._importance)

    def cut(self, k: int | None = None, height: float | None = None) -> "Segmentation":
        """The same hierarchy in `k` groups, or in those that its merges up to `height` make."""
        fitted, hierarchy = self._fitted, self._partition.hierarchy
        if hierarchy is None:
            raise InputError(Message("groups.no_tree", method=self.method))
        if (k is None) == (height is None):
            raise InputError(Message("groups.k_or_height"))
        with Workers(fitted.threads) as workers:
            if height is not None:
                k = hierarchy.groups_at(not_negative("height", height), workers)
            k = whole_number("k", k)
            require_distinct_rows(fitted.tools.metric.embed(fitted.rows), k)
            choice = replace(fitted.choice, partition=hierarchy.cut(k, workers), reason=None)
        search = Search(fitted.rows, k, self.method, fitted.tools, fitted.evidence)
        return Segmentation(replace(fitted, search=search, choice=choice))

    def predict(self, data: Any, **reading: Unpack[ReadOptions]) -> Ints:
        """The groups of new rows. Columns are matched by name, or by position in an array."""
        fitted = self._fitted
        reading.setdefault("dash", fitted.dash)
        options = Reading(**reading)
        values, notes = values_for(
            fitted.preparation, open_table(data, options, fitted.tools.limits), options
        )
        with Workers(fitted.threads) as workers:
            labels = self._partition.predictor.assign(
                fitted.preparation.matrix(values, fitted.tools.limits, workers), workers
            )
        self._prediction_notes = notes
        return labels.astype(np.int64)

    def to_dict(self) -> dict[str, Any]:
        """What `bateia cluster --json` prints."""
        fitted, interval = self._fitted, self.silhouette_interval
        return {
            "rows": sum(self.sizes),
            "k": self.k,
            "method": self.method,
            "sizes": self.sizes,
            "silhouette": self.silhouette,
            "silhouette_interval": interval and list(interval),
            "inertia": self.inertia,
            "verdict": self.verdict,
            "borderline": fitted.evidence.is_borderline,
            "evidence": str(fitted.evidence.finding()),
            "reason": fitted.choice.reason and str(fitted.choice.reason),
            **self._alternatives,
            "centers": records(self._centers.cast({pl.Date: pl.String})),
            "medoids": None if self.medoids is None else self.medoids.tolist(),
            "medoid_rows": self._medoid_rows(),
            "importance": records(self._importance),
            "candidates": records(self._candidates),
            "preparation": records(self._preparation()),
            "notes": self.notes,
        }

    @cached_property
    def _clustering(self) -> Clustering:
        fitted, labels = self._fitted, self._partition.labels
        metric, sample = fitted.tools.metric, stratified_sample(labels, fitted.tools.settings.seed)
        with Workers(fitted.threads) as workers:
            values = silhouettes_in(metric, fitted.rows[sample.rows], sample.strata, workers)
        return Clustering(fitted.rows, labels, metric, sample, values)

    @cached_property
    def _centers(self) -> pl.DataFrame:
        fitted = self._fitted
        return group_centers(fitted.preparation.features, fitted.values, self._partition.labels)

    def _medoid_rows(self) -> list[dict[str, Any]] | None:
        if self.medoids is None:
            return None
        rows = self._fitted.values[self.medoids]
        dates = [name for name, kind in self._centers.schema.items() if kind == pl.Date]
        days = (rows[name].cast(pl.Int32).cast(pl.Date).cast(pl.String) for name in dates)
        return records(rows.with_columns(days))

    @cached_property
    def _alternatives(self) -> dict[str, Any]:
        with Workers(self._fitted.threads) as workers:
            found = self._fitted.search.alternatives(self.k, workers)
        return {
            name: tried and {"method": tried.method, "k": tried.k, "silhouette": tried.silhouette}
            for name, tried in zip(("coarser", "finer"), found, strict=True)
        }

    @cached_property
    def _importance(self) -> pl.DataFrame:
        fitted = self._fitted
        with Workers(fitted.threads) as workers:
            found = leave_one_out(
                self._clustering, fitted.preparation.matrix_columns(), fitted.refit, workers
            )
        rows = [
            (row.feature, row.impact, row.importance, *(row.impact_interval or (None, None)))
            for row in found
        ]
        numbers = dict.fromkeys(("impact", "importance", "impact_low", "impact_high"), pl.Float64)
        table = pl.DataFrame(rows, {"feature": pl.String, **numbers}, orient="row")
        return (
            table.drop("impact_low", "impact_high") if self._clustering.sample.is_whole else table
        )

    @cached_property
    def _candidates(self) -> pl.DataFrame:
        with Workers(self._fitted.threads) as workers:
            found = self._fitted.search.candidates(self._fitted.choice, workers)
        rows = [(row.method, row.k, row.silhouette, row.inertia, row.smallest) for row in found]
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
