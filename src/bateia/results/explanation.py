"""The result of `bateia.explain`, and the half of a segmentation that knows no method."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from numbers import Integral
from typing import Any, Unpack

import numpy as np
import polars as pl

from bateia.clustering.quality.sampling import EXACT_ROWS, Sample, silhouettes_in, stratified_sample
from bateia.errors import InputError
from bateia.explanation.importance import Importance, leave_one_out
from bateia.explanation.inputs import ExplanationInput
from bateia.explanation.naming import name_groups
from bateia.explanation.profiles import lone_driver, profile
from bateia.explanation.radii import ClusterRadii, are_out_of_range, radii_of
from bateia.explanation.stability import RESAMPLED_ROWS, Stability, in_a_word, resample
from bateia.explanation.tree import GROWN_ON_ROWS, ThresholdRules, grow_rules
from bateia.facts.records import records
from bateia.results.base import Reportable
from bateia.results.latest_notes import latest_notes
from bateia.results.model import Model, Why
from bateia.results.rule_tree import RuleTree
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.keywords import checked_keywords
from bateia.runtime.workers import Workers
from bateia.tables.options import ReadOptions
from bateia.tables.reading.frames import for_user, is_pandas_column
from bateia.text import Message, say

_FIGURES = ("impact", "importance", "noise", "impact_full", "explained")


class Explanation(Reportable):
    """Groups, and what there is to say about them. Each figure is computed on first use."""

    _kept_inputs: ExplanationInput | None = None

    def __init__(
        self, model: Model, inputs: ExplanationInput, notes: list[Message], as_pandas: bool
    ) -> None:
        self._model, self._kept_inputs, self._as_pandas = model, inputs, as_pandas
        self._fit_notes = notes

    def __repr__(self) -> str:
        return say("explain.headline", k=self.k, rows=self._rows)

    @property
    def k(self) -> int:
        return len(self._sizes)

    @property
    def labels(self) -> Ints:
        """Each input row's group, in input order. Noise is -1. Group 0 is the largest, unless the
        numbers are those of a model that was already fitted."""
        full_stats = self._inputs.full_stats
        return (full_stats.rows.labels() if full_stats else self._inputs.labels).astype(np.int64)

    @property
    def sizes(self) -> list[int]:
        return list(self._sizes)

    @cached_property
    def silhouette(self) -> float:
        """From -1 to 1: how much nearer rows are to their own group than to the next."""
        return self._sample.mean(self._silhouettes)

    @cached_property
    def silhouette_interval(self) -> tuple[float, float] | None:
        """A 95% interval if the silhouette was sampled, and None if it is exact."""
        return self._sample.interval(self._silhouettes)

    @property
    def names(self) -> list[str]:
        """A short description of each group. No two are equal."""
        return [str(name) for name in self._names]

    @property
    def preparation(self) -> Any:
        """For every input column: its `role`, and the `action` taken."""
        return self._table(self._preparation_table())

    @property
    def notes(self) -> list[str]:
        """Whatever was skipped, filled in, merged or sampled, in the fit and in this thread's last
        `predict`, or `why` of a new row."""
        of_prediction = [Message("predict.note", note=note) for note in latest_notes[self]]
        return [str(note) for note in self._fit_notes + self._own_notes + of_prediction]

    def importance(self) -> Any:
        """Drop each feature and fit again.

        `importance` is 1 minus the adjusted Rand index between the two groupings, to be read
        against `noise`, the same for mere resampling. `impact` is the silhouette with the feature
        minus the silhouette without it; `impact_full` measures both with every feature.
        `explained` is the share of the prepared column's variance that lies between groups. Columns
        that correlate share a `group`, and `group_importance` drops them together. `reading` says
        it in words. Where silhouettes are sampled, `impact_low` and `impact_high` bound a 95%
        interval.
        """
        return self._table(self._importance_table())

    def profiles(self) -> Any:
        """Each group's median, or share of a `category`, as `value`, against `overall`.

        `effect` is the difference of means in standard deviations, on the scale that the fit used.
        Columns that were left out of the fit are described too, as they are, with `used` false.
        Where `is_date`, values are days since 1970.
        """
        return self._table(self._profiles[0])

    def tree(self) -> RuleTree:
        """Threshold rules that reproduce the groups, with at most two rules a group on average."""
        return RuleTree(self._rule_set, self._model, self._as_pandas)

    def stability(self) -> Any:
        """Each group's mean Jaccard overlap with its likeness in refits on bootstrap samples."""
        return self._table(self._stability_table())

    def why(self, row: int | Mapping[Any, Any]) -> Why:
        """For an input row, by its position from 0, or for a new row, as a dictionary or Series."""
        if isinstance(row, Mapping) or is_pandas_column(row):
            values, latest_notes[self] = self._model.read([dict(row)], {})  # type: ignore[arg-type]
            rows, labels = self._model.place(values)
            return self._model.why(values, rows[0], int(labels[0]))
        if not isinstance(row, Integral) or not -self._rows <= int(row) < self._rows:
            raise InputError(Message("explain.no_such_row", row=row, last=self._rows - 1))
        table, at = self._inputs.table, int(row) % self._rows
        if full_stats := self._inputs.full_stats:
            rows, labels = self._model.place(values := full_stats.rows.values(at))
            return self._model.why(values, rows[0], int(labels[0]))
        return self._model.why(table.values[at], table.rows[at], int(self._inputs.labels[at]))

    @checked_keywords
    def predict(self, data: Any, **reading: Unpack[ReadOptions]) -> Ints:
        """The groups of new rows. Columns are matched by name, or by position in an array."""
        labels, latest_notes[self] = self._predict(data, reading)
        return labels.astype(np.int64)

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON values. None for one that a saved model lacks."""
        interval = self.silhouette_interval
        return {
            "rows": self._rows,
            "k": self.k,
            "sizes": self.sizes,
            "names": self.names,
            "silhouette": self.silhouette,
            "silhouette_interval": interval and list(interval),
            "importance": records(self._importance_table()) if self._knows("_importance") else None,
            "profiles": records(self._profiles[0]),
            "tree": self.tree().to_dict() if self._knows("_rule_set") else None,
            "stability": records(self._stability_table()) if self._knows("_stability") else None,
            "preparation": records(self._preparation_table()),
            "notes": self.notes,
        }

    @property
    def _has_rows(self) -> bool:
        return self._kept_inputs is not None

    @property
    def _inputs(self) -> ExplanationInput:
        if self._kept_inputs is None:
            raise InputError(Message("store.needs_rows"))
        return self._kept_inputs

    def _view(self, in_full: bool) -> Any:
        from bateia.report.groups import GroupsView

        return GroupsView(self)

    def _knows(self, figure: str) -> bool:
        return self._has_rows or figure in vars(self)

    def _predict(self, data: Any, reading: ReadOptions) -> tuple[Codes, list[Message]]:
        model, notes = self._model, list[Message]()
        if not reading and (rows := model.plain_rows.matrix(data)) is not None:
            far = self._reach.are_beyond(rows, labels := model.assign(rows))
        else:
            values, notes = model.read(data, reading)
            rows, labels = model.place(values)
            far = self._reach.are_beyond(rows, labels) | are_out_of_range(values, model.preparation)
        return labels, notes + ([Message("predict.far", rows=int(far.sum()))] if far.any() else [])

    @cached_property
    def _reach(self) -> ClusterRadii:
        return radii_of(self._inputs)

    @cached_property
    def _rows(self) -> int:
        return sum(self._sizes) if self._inputs.full_stats else len(self._inputs.labels)

    @cached_property
    def _sizes(self) -> list[int]:
        full_stats, labels = self._inputs.full_stats, self._inputs.labels
        return [
            int(size) for size in (full_stats.sizes if full_stats else np.bincount(labels + 1)[1:])
        ]

    @cached_property
    def _sample(self) -> Sample:
        sample, full_stats = (
            stratified_sample(self._inputs.labels, self._inputs.seed),
            self._inputs.full_stats,
        )
        return sample.standing_for(full_stats.sizes) if full_stats else sample

    @cached_property
    def _silhouettes(self) -> Floats:
        (space, labels), drawn = self._inputs.grouping, self._sample.rows
        with Workers(self._model.threads) as workers:
            return silhouettes_in(self._inputs.metric, space[drawn], labels[drawn], workers)

    @cached_property
    def _profiles(self) -> tuple[pl.DataFrame, dict[str, float]]:
        return profile(self._inputs)

    @cached_property
    def _names(self) -> list[Message]:
        return name_groups(self._profiles[0], self._model.preparation, self.k)

    @cached_property
    def _stability(self) -> Stability:
        with Workers(self._model.threads) as workers:
            return resample(self._inputs, workers)

    @cached_property
    def _importance(self) -> list[Importance]:
        known = self._sample, self._silhouettes, self._stability.noise, self._profiles[1]
        with Workers(self._model.threads) as workers:
            return leave_one_out(self._inputs, *known, workers)

    @cached_property
    def _rule_set(self) -> ThresholdRules:
        with Workers(self._model.threads) as workers:
            return grow_rules(self._inputs, workers)

    @cached_property
    def _own_notes(self) -> list[Message]:
        notes, rows = lone_driver(self._profiles[1]), self._rows
        if self.k == 1:
            notes.append(Message("groups.one_group"))
        if len(self._model.preparation.features) == 1:
            notes.append(Message("groups.one_feature"))
        if rows > EXACT_ROWS:
            notes.append(Message("groups.silhouette_sampled", sample=EXACT_ROWS, rows=rows))
        if rows > RESAMPLED_ROWS:
            notes.append(Message("explain.resampled", sample=RESAMPLED_ROWS))
        if rows > GROWN_ON_ROWS:
            key = "spread.tree" if self._inputs.full_stats else "explain.tree_sampled"
            notes.append(Message(key, sample=GROWN_ON_ROWS))
        return notes

    def _importance_table(self) -> pl.DataFrame:
        together = Counter(row.group for row in self._importance)
        rows = [
            asdict(row) | {"reading": str(row.reading(together[row.group] > 1))}
            for row in self._importance
        ]
        schema = {"feature": pl.String, **dict.fromkeys(_FIGURES, pl.Float64), "group": pl.Int64}
        schema |= {
            "group_importance": pl.Float64,
            "reading": pl.String,
            "impact_margin": pl.Float64,
        }
        table, impact, margin = (
            pl.DataFrame(rows, schema),
            pl.col("impact"),
            pl.col("impact_margin"),
        )
        if self.silhouette_interval:
            table = table.with_columns(impact_low=impact - margin, impact_high=impact + margin)
        return table.drop("impact_margin")

    def _stability_table(self) -> pl.DataFrame:
        jaccards = pl.Series(self._stability.jaccards, dtype=pl.Float64)
        words = [str(in_a_word(jaccard)) for jaccard in jaccards]
        return pl.DataFrame({"cluster": range(self.k), "jaccard": jaccards, "reading": words})

    def _preparation_table(self) -> pl.DataFrame:
        rows = [
            (step.column, step.role, "; ".join(map(str, step.actions)))
            for step in self._model.preparation.steps
        ]
        return pl.DataFrame(rows, ["column", "role", "action"], orient="row")

    def _table(self, table: pl.DataFrame) -> Any:
        return for_user(table.clone(), self._as_pandas)
