"""The mixture method: a few starts, then EM with the form of covariance that fits best."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.graph.spectral import spectral
from bateia.clustering.kmeans.fitting import kmeans, rough_kmeans
from bateia.clustering.metric import EUCLIDEAN_ONLY
from bateia.clustering.mixture.em import MixtureFit, MixtureRows
from bateia.clustering.mixture.forms import COVARIANCE_FORMS
from bateia.clustering.mixture.predictor import Mixture
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import NO_GROUP
from bateia.clustering.rows import sample_positions
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.limits import limit_error
from bateia.runtime.workers import Workers
from bateia.text import Message

# A judgement: past this many numbers, a full covariance costs 50 times a diagonal one, and few
# tables have the rows to estimate it.
_NUMBERS_FOR_FULL = 100
# Judgements: starts are compared after this many iterations, or once one gains this little a row.
_SHORT_ITERATIONS, _SHORT_TOLERANCE = 30, 1e-3
# Judgements: the starts besides k-means look at this many rows, and are too slow for more groups
# than this. In more columns, whitening raises the noise over the groups.
_START_ROWS, _MOST_GROUPS = 1_000, 12
_WHITENED_COLUMNS, _WHITENING_FLOOR, _WHITENED_STARTS = 20, 0.01, 3


def mixture(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Fit a mixture of k groups to the rows, or to a sample if they pass the limit."""
    if len(rows) <= config.limits.mixture_rows:
        return _fit(config, rows, k, workers).by_size()
    sample = frozen_floats(rows[sample_positions(rows, config.limits.mixture_rows, config.seed, k)])
    fitted = _fit(config, sample, k, workers)
    labels = fitted.predictor.assign(rows, workers)
    return replace(fitted, labels=labels, searched_rows=len(sample)).by_size()


MIXTURE = Method(
    "mixture",
    mixture,
    predictor=Mixture,
    metrics=EUCLIDEAN_ONLY,
    row_limit="mixture_rows",
    uses_starts=True,
    uses_layout=True,
    has_formula=True,
)


def covariances_to_try(config: FitConfig, numbers: int) -> list[str]:
    """The forms that `config.covariance` allows for this many Gaussian numbers, plainest first."""
    too_wide = numbers > config.limits.covariance_columns
    if config.covariance != "auto":
        if too_wide and COVARIANCE_FORMS[config.covariance].correlated:
            raise limit_error(config.limits, "covariance_columns", found=numbers)
        return [config.covariance]
    if too_wide or not numbers:
        return ["diag"]
    return ["tied", "diag", "full"] if 1 < numbers <= _NUMBERS_FOR_FULL else ["tied", "diag"]


def short_fit(
    ready: MixtureRows, starts: Sequence[Codes], form: str, workers: Workers
) -> MixtureFit:
    """Run a few iterations from each start, and keep the likeliest fit that loses no group."""
    fits = (ready.fit(one, form, _SHORT_ITERATIONS, _SHORT_TOLERANCE, workers) for one in starts)
    return max(fits, key=lambda fit: (fit.k, fit.log_likelihood))


def _fit(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Take the start and the form with the best AIC, of those that keep k groups, and run it on.

    Against known classes, the AIC chose as well as the BIC and the ICL on real tables, and better
    on synthetic ones.
    """
    ready = MixtureRows(rows, config.layout)
    forms = covariances_to_try(config, ready.numbers)
    # A mixture that is carried on needs k-means only if it loses a group.
    by_kmeans = cache(partial(kmeans, config, rows, k, workers))

    def has_all_groups(fit: MixtureFit) -> bool:
        return fit.k == k or fit.k == by_kmeans().k

    starts = [config.start.assign(rows, workers) if config.start else by_kmeans().labels]
    if 1 < k <= _MOST_GROUPS and not config.start:
        starts += _other_starts(config, rows, k, workers)
    fits = [short_fit(ready, starts, form, workers) for form in forms]
    begun = max(fits, key=lambda fit: (fit.k, fit.aic))
    labels = begun.labels if has_all_groups(begun) else by_kmeans().labels
    best = ready.fit(labels, begun.predictor.covariance, config.max_iter, workers=workers)
    if has_all_groups(best):
        return Partition(best.labels, best.predictor, best.converged)
    if earlier := _before_a_group_is_lost(ready, labels, best, workers):
        note = Message("mixture.stopped_early", k=k)
        return Partition(earlier.labels, earlier.predictor, notes=(note,))
    return replace(by_kmeans(), notes=(Message("mixture.kept_start", k=k),))


def whitened_start(rows: Floats, k: int, seed: int, workers: Workers) -> list[Codes]:
    """The labels of k-means on the rows with their correlations taken out, if that can help."""
    if not 1 < rows.shape[1] <= _WHITENED_COLUMNS:
        return []
    variances, axes = np.linalg.eigh(np.cov(rows.T))
    whitened = frozen_floats(rows @ axes / np.sqrt(variances + _WHITENING_FLOOR * variances.mean()))
    return [
        rough_kmeans(whitened, k, _WHITENED_STARTS, np.random.default_rng(seed), workers).labels
    ]


def _other_starts(config: FitConfig, rows: Floats, k: int, workers: Workers) -> list[Codes]:
    """Label a sample in two ways that find long groups, which k-means cuts across."""
    drawn = sample_positions(rows, _START_ROWS, config.seed, k)
    sample = frozen_floats(rows[drawn])
    found = [spectral(config, sample, k, workers).labels]
    found += whitened_start(sample, k, config.seed, workers)
    starts = np.full((len(found), len(rows)), NO_GROUP, np.int32)
    starts[:, drawn] = found
    return list(starts)


def _before_a_group_is_lost(
    ready: MixtureRows, start: Codes, fit: MixtureFit, workers: Workers
) -> MixtureFit | None:
    """Fit again with half the iterations, and so on, until every group of the start wins a row."""
    while fit.iterations > 1:
        fit = ready.fit(start, fit.predictor.covariance, fit.iterations // 2, workers=workers)
        if fit.k > start.max():
            return fit
    return None
