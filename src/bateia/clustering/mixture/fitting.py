"""The mixture method: k-means for a start, then EM with the form of covariance that fits best."""

from dataclasses import replace

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.kmeans.fitting import kmeans
from bateia.clustering.metric import EUCLIDEAN_ONLY
from bateia.clustering.mixture.em import MixtureFit, MixtureRows
from bateia.clustering.mixture.forms import COVARIANCE_FORMS
from bateia.clustering.mixture.predictor import Mixture
from bateia.clustering.partition import Partition
from bateia.clustering.rows import sample_positions
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.limits import limit_error
from bateia.runtime.workers import Workers
from bateia.text import Message

# A judgement: past this many numbers, a full covariance costs 50 times a diagonal one, and few
# tables have the rows to estimate it.
_NUMBERS_FOR_FULL = 100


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


def _fit(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Take the form with the best AIC, of those that keep k groups.

    Against known classes, the AIC chose as well as the BIC and the ICL on real tables, and better
    on synthetic ones.
    """
    ready = MixtureRows(rows, config.layout)
    forms = covariances_to_try(config, ready.numbers)
    start = kmeans(config, rows, k, workers)
    fits = [ready.fit(start.labels, form, config.max_iter, workers=workers) for form in forms]
    best = max(fits, key=lambda fit: (fit.k == start.k, fit.aic))
    if best.k == start.k:
        return Partition(best.labels, best.predictor, best.converged)
    if earlier := _before_a_group_is_lost(ready, start.labels, best, workers):
        note = Message("mixture.stopped_early", k=k)
        return Partition(earlier.labels, earlier.predictor, notes=(note,))
    return replace(start, notes=(Message("mixture.kept_start", k=k),))


def _before_a_group_is_lost(
    ready: MixtureRows, start: Codes, fit: MixtureFit, workers: Workers
) -> MixtureFit | None:
    """Fit again with half the iterations, and so on, until every group of the start wins a row."""
    while fit.iterations > 1:
        fit = ready.fit(start, fit.predictor.covariance, fit.iterations // 2, workers=workers)
        if fit.k > start.max():
            return fit
    return None
