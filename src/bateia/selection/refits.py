"""Fitting the chosen method again, on other rows or fewer columns, for the explanations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bateia.clustering.base import FitConfig, Fitter
from bateia.clustering.kmeans.fitting import ROWS_FOR_STARTS
from bateia.clustering.kmeans.lloyd import lloyd, row_blocks
from bateia.clustering.mixture.predictor import covariance_of
from bateia.clustering.partition import group_means
from bateia.clustering.quality.sampling import stratified_sample
from bateia.clustering.rows import distinct_rows, rows_at
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.selection.choice import COMPARED_ROWS, TRIAL_RESTARTS, SelectedFit
from bateia.text import Message

# A judgement: five times the rows of a resample, so that the sample moves the groups well under
# the noise floor.
_ROWS_FOR_REFIT_STARTS = 50_000


@dataclass(frozen=True)
class Refits:
    """Fits as `choice` was fitted, but with a shorter search for starts if the table is large."""

    choice: SelectedFit
    config: FitConfig
    order: Ints
    """The positions of the fitted rows, in their standard order."""

    @property
    def notes(self) -> list[Message]:
        if self._samples_starts:
            return [Message("refits.starts_sampled", sample=_ROWS_FOR_REFIT_STARTS)]
        if self._has_fewer_starts:
            return [Message("refits.fewer_starts", few=TRIAL_RESTARTS, usual=FitConfig.restarts)]
        return []

    def labels(self, space: Floats, dropped: Sequence[int], workers: Workers) -> Codes:
        """Group rows from which the `dropped` columns are already gone."""
        k = distinct_rows(self.config.metric.embed(space), self.choice.partition.k)
        fit = self._fitter(dropped)
        if self._samples_starts and len(space) == len(self.order):
            some = rows_at(space, self._sample)
            if distinct_rows(some, k) == k:
                start = group_means(some, fit(some, k, workers).labels, k)
                return lloyd(row_blocks(space, workers), start, self.config.max_iter).labels
        return fit(space, k, workers).labels

    def _fitter(self, dropped: Sequence[int]) -> Fitter:
        method, config = self.choice.method, self.config
        if not method.uses_layout and config.centers is None:
            return self.choice.fit
        config = replace(config, covariance=self._covariance or config.covariance)
        if self._has_fewer_starts:
            config = replace(config, restarts=TRIAL_RESTARTS)
        return method.fitter(config.without(dropped))

    @property
    def _covariance(self) -> str | None:
        return covariance_of(self.choice.partition.predictor)

    @property
    def _has_fewer_starts(self) -> bool:
        """Whether it is a large mixture, for which k-means is only one start of several."""
        is_large = len(self.order) > COMPARED_ROWS
        return is_large and self._covariance is not None and not self.config.changed_starts

    @property
    def _samples_starts(self) -> bool:
        is_large = len(self.order) > ROWS_FOR_STARTS
        return is_large and self.choice.method.continues_by_lloyd and self.config.centers is None

    @cached_property
    def _sample(self) -> Ints:
        """Rows from every group, since a plain sample would miss a small, distant one."""
        labels = self.choice.partition.labels[self.order]
        return self.order[stratified_sample(labels, self.config.seed, _ROWS_FOR_REFIT_STARTS).rows]
