"""Silhouettes of large tables, from a sample that holds every group."""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.metric import Metric
from bateia.clustering.quality.silhouette import silhouettes
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers

# A judgement of how long a user will wait, since the time grows as the square of the rows.
EXACT_ROWS = 20_000
# A judgement: the fewest rows of a group that give a steady mean.
_ROWS_PER_GROUP = 50
_Z_95 = 1.96


@dataclass(frozen=True)
class Sample:
    """Rows drawn within each group. `weights` is how many rows of the table each stands for."""

    rows: Ints
    strata: Codes
    weights: Floats

    @property
    def is_whole(self) -> bool:
        return bool((self.weights == 1).all())

    def standing_for(self, counts: Ints) -> "Sample":
        """Weigh the rows anew, for a table that has these counts of rows in the strata."""
        weights = counts[counts > 0] / np.bincount(self.strata)
        return Sample(self.rows, self.strata, weights[self.strata])

    def mean(self, values: Floats) -> float:
        """The weighted mean of the values. NaN, the silhouette of noise, is left out."""
        known = ~np.isnan(values)
        return float(np.average(values[known], weights=self.weights[known])) if known.any() else 0.0

    def interval(self, values: Floats) -> tuple[float, float] | None:
        """A 95% interval for the mean over the whole table; None if nothing was left out."""
        margin = self.margin(values)
        return None if margin is None else (self.mean(values) - margin, self.mean(values) + margin)

    def margin(self, values: Floats) -> float | None:
        """Half of the interval's width.

        A silhouette is a mean over pairs, and the sample supplies both rows of each pair. That
        can double the standard error of a plain stratified mean, so it is doubled.
        """
        if self.is_whole:
            return None
        values = np.nan_to_num(values, nan=self.mean(values))
        drawn = np.bincount(self.strata)
        totals = np.bincount(self.strata, self.weights)
        gaps = values - (np.bincount(self.strata, values) / drawn)[self.strata]
        variances = np.bincount(self.strata, gaps**2) / np.maximum(drawn - 1, 1)
        variance = np.sum((totals / totals.sum()) ** 2 * (1 - drawn / totals) * variances / drawn)
        return 2 * _Z_95 * float(np.sqrt(max(variance, 0)))


def silhouettes_in(metric: Metric, rows: Floats, labels: Codes, workers: Workers) -> Floats:
    """Compute each row's silhouette in a metric. Noise gets NaN, and a single group scores 0.

    Labels may skip numbers, as a sample's do.
    """
    if (noise := labels < 0).any():
        values = np.full(len(rows), np.nan)
        values[~noise] = silhouettes_in(metric, rows[~noise], labels[~noise], workers)
        return values
    groups, codes = np.unique(labels, return_inverse=True)
    if len(groups) < 2:
        return np.zeros(len(rows))
    return silhouettes(metric.embed(rows), codes.astype(np.int32), workers, metric.form_name)


def stratified_sample(labels: Codes, seed: int, size: int = EXACT_ROWS) -> Sample:
    """Draw about `size` rows within the groups, keeping small groups whole, or take all."""
    labels = labels - labels.min()  # noise is a stratum too
    if len(labels) <= size:
        return Sample(np.arange(len(labels)), labels, np.ones(len(labels)))
    sizes = np.bincount(labels)
    floor = max(2, min(_ROWS_PER_GROUP, size // len(sizes)))
    drawn = np.minimum(sizes, np.maximum(sizes * size // len(labels), floor))
    random = np.random.default_rng(seed)
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1])
    rows = np.concatenate(
        [
            random.choice(group, count, replace=False)
            for group, count in zip(groups, drawn, strict=True)
        ]
    )
    return Sample(rows, labels[rows], (sizes / np.maximum(drawn, 1))[labels[rows]])
