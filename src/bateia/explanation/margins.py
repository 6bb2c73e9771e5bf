"""Why a row is in its group and not in the next: each column's share of the margin."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bateia.clustering.mixture.predictor import Mixture
from bateia.clustering.predictors import NO_GROUP, Nearest
from bateia.runtime.arrays import Floats


class Margin(NamedTuple):
    runner_up: int
    target: Floats
    """The middle of the runner-up: its centre or medoid, or the mean of its rows."""
    contributions: dict[str, float]


def margin(
    row: Floats, cluster: int, landmarks: Nearest, units: Floats, features: Mapping[str, range]
) -> Margin:
    """Compare the row's distance to the nearest landmark of another group and of its own."""
    terms = landmarks.distances(row, units)
    costs, is_own = terms.sum(axis=1), landmarks.labels == cluster
    is_other = ~is_own & (landmarks.labels != NO_GROUP)
    own, other = (np.flatnonzero(side)[costs[side].argmin()] for side in (is_own, is_other))
    shares = terms[other] - terms[own]
    contributions = {name: float(shares[span].sum()) for name, span in features.items()}
    runner_up = int(landmarks.labels[other])
    target = landmarks.points[landmarks.labels == runner_up].mean(axis=0)
    return Margin(runner_up, target, contributions)


def mixture_margin(
    row: Floats, cluster: int, mixture: Mixture, means: Nearest, features: Mapping[str, range]
) -> Margin:
    """Split the log of the odds for the row's own group against the next likeliest.

    A larger group is likelier before any column is seen. The columns share that equally.
    """
    terms = mixture.log_densities(row)
    priors = np.log(mixture.shares[np.argsort(mixture.labels)])
    scores = terms.sum(axis=1) + priors
    scores[cluster] = -np.inf
    runner_up = int(scores.argmax())
    shares = terms[cluster] - terms[runner_up]
    lead = (priors[cluster] - priors[runner_up]) / len(features)
    contributions = {name: float(shares[span].sum() + lead) for name, span in features.items()}
    return Margin(runner_up, means.points[runner_up], contributions)
