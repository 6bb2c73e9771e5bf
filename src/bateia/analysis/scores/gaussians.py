"""Fitting normal distributions to groups that another method found.

A method that draws hard borders cuts off each group's tails, so that the groups look further apart
than they are. EM gives the tails back. It starts from the groups, and is stopped before it wanders
off to other ones.
"""

import numpy as np

from bateia.clustering.metric import Metric
from bateia.clustering.partition import group_means
from bateia.models.scores.gaussians import (
    MOST_AXES,
    GroupGaussians,
    axes_between,
    by_group,
    coefficients_of,
    quadratic_terms,
)
from bateia.runtime.arrays import Codes, Floats, Ints

# EM ends after this many steps, when the log-likelihood of a row gains less than this, or when it
# has used this many multiplications.
_MOST_STEPS = 60
_LEAST_GAIN = 2e-5
_MOST_WORK = 2e9
# Judgements: EM has left the groups once it disputes this share of all rows, or of one group's.
_DISPUTED_OF_ALL = 0.15
_DISPUTED_OF_ONE = 0.5
# A judgement: each covariance leans to the pooled one by this many rows an axis, and by this share,
# so that neither a small group nor a pile of equal rows becomes a spike.
_POOLED_ROWS = 5
_POOLED_SHARE = 0.02
# Judgements: a group that may be curved is halved this many times, down to this many rows. The
# pieces are used if they leave this many times less doubt, where there was at least this much.
_HALVINGS = 3
_LEAST_PIECE = 12
_CLEARER = 5
_SOME_DOUBT = 0.02


def fit_gaussians(rows: Floats, labels: Codes, metric: Metric, may_curve: bool) -> GroupGaussians:
    """Model two or more groups, each with one normal distribution or, if curved, with a chain."""
    points, k = metric.embed(rows), int(labels.max()) + 1

    def doubt(gaussians: GroupGaussians) -> float:
        return 1 - float(gaussians.probabilities(rows, labels).mean())

    whole = _fit(points, labels, np.arange(k, dtype=np.int32), metric)
    if not may_curve or doubt(whole) < _SOME_DOUBT:
        return whole
    chained = _fit(points, *_pieces(points, labels), metric)
    return chained if _CLEARER * doubt(chained) < doubt(whole) else whole


def _fit(points: Floats, components: Codes, owners: Codes, metric: Metric) -> GroupGaussians:
    center = points.mean(axis=0)
    means = group_means(points, components, len(owners))
    axes = axes_between(means - center, min(MOST_AXES, max(int(owners[-1]), 3)))
    axes = axes / (float(((points - center) @ axes).std()) or 1.0)
    terms = quadratic_terms((points - center) @ axes)
    labels, width = owners[components], axes.shape[1]
    memberships = (components == np.arange(len(owners))[:, None]).astype(float)
    coefficients = kept = _maximised(memberships @ terms, width)
    before = -np.inf
    for _ in range(min(_MOST_STEPS, int(_MOST_WORK / (terms.size * len(owners))))):
        logs = coefficients.T @ terms.T
        if _has_wandered(by_group(logs.T, owners).argmax(axis=1), labels):
            break
        kept, highest = coefficients, logs.max(axis=0)
        densities = np.exp(np.maximum(logs - highest, -100))
        totals = densities.sum(axis=0)
        likelihood = float((highest + np.log(totals)).mean())
        if abs(likelihood - before) < _LEAST_GAIN:
            break
        coefficients, before = _maximised(densities / totals @ terms, width), likelihood
    return GroupGaussians(metric, center, np.ascontiguousarray(axes), kept, owners)


def _maximised(sums: Floats, width: int) -> Floats:
    """The M step, from each component's weighted sums of the quadratic terms."""
    left, right = np.triu_indices(width + 1)
    moments = np.empty((len(sums), width + 1, width + 1))
    moments[:, left, right] = moments[:, right, left] = sums / sums[:, :1]
    counts, means = sums[:, 0], moments[:, 0, 1:]
    own = moments[:, 1:, 1:] - means[:, :, None] * means[:, None]
    pooled = np.average(own, axis=0, weights=counts) + 1e-6 * np.eye(width)
    lean = np.maximum(_POOLED_SHARE, 1 / (1 + counts / (_POOLED_ROWS * width)))[:, None, None]
    return coefficients_of(counts / counts.sum(), means, (1 - lean) * own + lean * pooled)


def _has_wandered(likeliest: Ints, labels: Codes) -> bool:
    is_disputed = likeliest != labels
    of_each = np.bincount(labels, is_disputed) / np.bincount(labels)
    return bool(is_disputed.mean() > _DISPUTED_OF_ALL or of_each.max() > _DISPUTED_OF_ONE)


def _pieces(points: Floats, labels: Codes) -> tuple[Codes, Codes]:
    """Cut up the groups. Give each point's piece, and each piece's group."""
    pieces = [np.flatnonzero(labels == group) for group in range(labels.max() + 1)]
    for _ in range(_HALVINGS):
        pieces = [half for piece in pieces for half in _halved(points, piece)]
    components = np.empty(len(points), np.int32)
    for number, piece in enumerate(pieces):
        components[piece] = number
    return components, labels[[piece[0] for piece in pieces]]


def _halved(points: Floats, piece: Ints) -> list[Ints]:
    if len(piece) < 2 * _LEAST_PIECE:
        return [piece]
    widest = points[piece].var(axis=0).argmax()
    return np.array_split(piece[np.argsort(points[piece, widest], kind="stable")], 2)
