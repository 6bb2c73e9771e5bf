"""A refit that starts from earlier groups, so that chance alone does not move their borders."""

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.kmeans.lloyd import lloyd, row_blocks
from bateia.clustering.mixture.em import MixtureRows
from bateia.clustering.mixture.predictor import Mixture
from bateia.clustering.partition import Partition, group_means, group_sizes, squared_errors
from bateia.clustering.predictors import Nearest
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.workers import Workers

# Judgements: a fit that is within this share of the inertia, or this log-likelihood a row, is as
# good as a fresh one. Fits from different seeds differ by about as much on tables with no gaps.
_INERTIA_SLACK = 0.02
_LIKELIHOOD_SLACK = 0.05


def carried_on(
    fresh: Partition,
    method: Method,
    config: FitConfig,
    rows: Floats,
    start: Codes,
    workers: Workers,
) -> Partition | None:
    """Fit from the labels `start`, if the method can, and that does about as well as `fresh`."""
    sizes = group_sizes(start)
    if len(sizes) != fresh.k or not sizes.all():
        return None
    found = None
    if method.continues_by_lloyd:
        found = _by_lloyd(fresh, config, rows, start, workers)
    elif isinstance(fresh.predictor, Mixture) and fresh.searched_rows is None:
        found = _by_em(fresh, fresh.predictor.covariance, config, rows, start, workers)
    return found if found and group_sizes(found.labels, fresh.k).all() else None


def _by_lloyd(
    fresh: Partition, config: FitConfig, rows: Floats, start: Codes, workers: Workers
) -> Partition | None:
    fit = lloyd(row_blocks(rows, workers), group_means(rows, start, fresh.k), config.max_iter)
    if fit.inertia > (1 + _INERTIA_SLACK) * np.sum(squared_errors(rows, fresh.labels)):
        return None
    return Partition(fit.labels, Nearest(fit.centers), fit.converged)


def _by_em(
    fresh: Partition, form: str, config: FitConfig, rows: Floats, start: Codes, workers: Workers
) -> Partition | None:
    ready = MixtureRows(rows, config.layout)
    fit, rival = (
        ready.fit(labels, form, config.max_iter, workers=workers)
        for labels in (start, fresh.labels)
    )
    if fit.log_likelihood < rival.log_likelihood - _LIKELIHOOD_SLACK * len(rows):
        return None
    return Partition(fit.labels, fit.predictor, fit.converged)
