"""The result of `bateia.cluster`."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from bateia.clustering.partition import squared_errors
from bateia.clustering.rows import require_distinct_rows
from bateia.errors import InputError
from bateia.facts.records import records
from bateia.results.base import Savable
from bateia.results.explanation import Explanation
from bateia.results.fitted import Fitted
from bateia.runtime.arguments import not_negative, whole_number
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers
from bateia.selection.choice import ModelSelector
from bateia.selection.verdict import Verdict
from bateia.tables.preparing.centers import center_tallies, group_centers
from bateia.text import Message, say


class Segmentation(Explanation, Savable):
    """Rows sorted into groups. Figures are measured on the prepared matrix, on first use."""

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted.model(), fitted.inputs(), fitted.notes(), fitted.as_pandas)
        self._kept_fit = fitted
        self._method, self._reason = fitted.choice.method, fitted.choice.reason
        medoids, full_stats = fitted.choice.partition.medoids, fitted.full_stats
        self._medoids: Ints | None = (
            full_stats.sampled[medoids] if full_stats and medoids is not None else medoids
        )

    def __repr__(self) -> str:
        return say(
            "headline.whole" if self.k == 1 else f"headline.{self.verdict}",
            k=self.k,
            rows=self._rows,
        )

    @property
    def method(self) -> str:
        return self._method

    @cached_property
    def verdict(self) -> Verdict:
        """Whether natural groups were found ("none" if not), and these are well apart ("clear")
        or not ("weak")."""
        return self._fitted.evidence.verdict(self._inputs.labels)

    @cached_property
    def inertia(self) -> float:
        """The sum of squared distances from the rows to their groups' means, for any method."""
        full_stats = self._inputs.full_stats
        return (
            full_stats.inertia
            if full_stats
            else float(squared_errors(*self._inputs.grouping).sum())
        )

    @property
    def medoids(self) -> Ints | None:
        """`medoids[c]` is the position of the row standing for group c; None for most methods."""
        return None if self._medoids is None else self._medoids.copy()

    @property
    def linkage(self) -> Floats | None:
        """A hierarchy's tree, in the format of `scipy.cluster.hierarchy`."""
        return None if self._linkage is None else self._linkage.copy()

    @property
    def centers(self) -> Any:
        """Row c holds group c's means and commonest categories, in the input's units."""
        return self._table(self._centers)

    @property
    def candidates(self) -> Any:
        """Every method and k tried, with its scores. `smallest` is a group's share of the rows."""
        return self._table(self._candidates)

    def cut(self, k: int | None = None, height: float | None = None) -> "Segmentation":
        """The same hierarchy in `k` groups, or in those that its merges up to `height` make."""
        fitted = self._fitted
        rows, hierarchy = fitted.table.rows, fitted.choice.partition.hierarchy
        if hierarchy is None:
            raise InputError(Message("groups.no_tree", method=self.method))
        if (k is None) == (height is None):
            raise InputError(Message("groups.k_or_height"))
        with Workers(fitted.threads) as workers:
            if height is not None:
                k = hierarchy.groups_at(not_negative("height", height), workers)
            k = whole_number("k", k)
            require_distinct_rows(fitted.config.metric.embed(rows), k)
            if k > (sample := fitted.choice.partition.searched_rows or k):
                raise InputError(Message("groups.past_the_sample", k=k, sample=sample))
            choice = replace(fitted.choice, partition=hierarchy.cut(k, workers), reason=None)
            search = ModelSelector(rows, k, self.method, fitted.config, fitted.evidence)
            fitted = replace(fitted, search=search, choice=choice)
            result = Segmentation(fitted.recount(fitted, workers) if fitted.recount else fitted)
        asked = f"k={k}" if height is None else f"height={height}"
        result._command = f"{self._command}.cut({asked})"
        return result

    def to_dict(self) -> dict[str, Any]:
        """What `bateia cluster --json` prints."""
        finding, borderline = self._evidence
        return {
            "method": self.method,
            "verdict": self.verdict,
            "borderline": borderline,
            "evidence": str(finding),
            "reason": self._reason and str(self._reason),
            **(
                self._alternatives
                if self._knows("_alternatives")
                else {"coarser": None, "finer": None}
            ),
            "inertia": self.inertia,
            "centers": records(self._centers),
            "medoids": None if self._medoids is None else self._medoids.tolist(),
            "medoid_rows": None if self._medoid_rows is None else records(self._medoid_rows),
            "candidates": records(self._candidates) if self._knows("_candidates") else None,
            **super().to_dict(),
        }

    def _state(self) -> dict[str, Any]:
        from bateia.store.groups import state_of

        return state_of(self)

    @property
    def _fitted(self) -> Fitted:
        if not self._has_rows:
            raise InputError(Message("store.needs_rows"))
        return self._kept_fit

    @cached_property
    def _evidence(self) -> tuple[Message, bool]:
        return self._fitted.evidence.finding(), self._fitted.evidence.is_borderline

    @cached_property
    def _linkage(self) -> Floats | None:
        if (hierarchy := self._fitted.choice.partition.hierarchy) is None:
            return None
        with Workers(self._model.threads) as workers:
            return hierarchy.linkage(workers)

    @cached_property
    def _centers(self) -> pl.DataFrame:
        features, inputs = self._model.preparation.features, self._inputs
        if inputs.full_stats:
            return group_centers(features, inputs.full_stats.center_tallies)
        tallies = center_tallies(features, inputs.table.values, inputs.labels, self.k)
        return group_centers(features, tallies)

    @cached_property
    def _medoid_rows(self) -> pl.DataFrame | None:
        if (medoids := self._fitted.choice.partition.medoids) is None:
            return None
        dates = [name for name, kind in self._centers.schema.items() if kind == pl.Date]
        rows = self._inputs.table.values[medoids]
        return rows.with_columns(rows[name].cast(pl.Int32).cast(pl.Date) for name in dates)

    @cached_property
    def _alternatives(self) -> dict[str, Any]:
        with Workers(self._model.threads) as workers:
            found = self._fitted.search.alternatives(self.k, workers)
        return {
            name: tried and {"method": tried.method, "k": tried.k, "silhouette": tried.silhouette}
            for name, tried in zip(("coarser", "finer"), found, strict=True)
        }

    @cached_property
    def _candidates(self) -> pl.DataFrame:
        with Workers(self._model.threads) as workers:
            found = self._fitted.search.candidates(self._fitted.choice, workers)
        rows = [(row.method, row.k, row.silhouette, row.inertia, row.smallest) for row in found]
        return pl.DataFrame(
            rows, ["method", "k", "silhouette", "inertia", "smallest"], orient="row"
        )


def restore_segmentation(state: dict[str, Any], threads: int | None, limits: Any) -> Any:
    from bateia.store import groups

    return groups.restore(state, threads, limits)
