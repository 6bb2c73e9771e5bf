"""How the groups hold up when the rows are drawn again (Hennig, 2007)."""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.quality.agreement import agreement
from bateia.explanation.inputs import ExplanationInput
from bateia.runtime import progress
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.text import Message

# Judgements of how long a user will wait: the rows in a resample, and how many are drawn.
RESAMPLED_ROWS = 10_000
_RESAMPLES = 10
# Hennig's own bounds on the mean Jaccard overlap.
STABLE = 0.75
_WORDS = ((0.85, "firm"), (STABLE, "stable"), (0.6, "doubtful"), (0.0, "unstable"))


@dataclass(frozen=True)
class Stability:
    noise: float
    """The mean of 1 - the adjusted Rand index between the groups and a resample's."""
    jaccards: list[float | None]
    """None for a group so small that it was never drawn."""


def resample(inputs: ExplanationInput, workers: Workers) -> Stability:
    """Fit again on bootstrap samples, and compare each fit with the first."""
    rows, random = inputs.table.rows, np.random.default_rng(inputs.seed)
    changes, overlaps = [], []
    with progress.task(Message("progress.stability"), _RESAMPLES) as advance:
        for _ in range(_RESAMPLES):
            drawn = random.integers(len(rows), size=min(len(rows), RESAMPLED_ROWS))
            refit = inputs.fit(frozen_floats(rows[drawn]), (), workers).labels
            once = np.unique(drawn, return_index=True)[1]
            before, after = inputs.labels[drawn[once]], refit[once]
            changes.append(1 - agreement(before, after))
            overlaps.append(best_jaccards(before, after, inputs.k))
            advance()
    seen = [group[~np.isnan(group)] for group in np.transpose(overlaps)]
    return Stability(
        float(np.mean(changes)), [float(group.mean()) if len(group) else None for group in seen]
    )


def best_jaccards(before: Codes, after: Codes, k: int) -> Floats:
    """Give each old group's overlap with the new group most like it, or NaN if it has no rows."""
    grouped = (before >= 0) & (after >= 0)
    pairs, shared = np.unique(np.c_[before, after][grouped], axis=0, return_counts=True)
    old, new = np.bincount(before[before >= 0], minlength=k), np.bincount(after[after >= 0])
    best = np.where(old > 0, 0.0, np.nan)
    np.maximum.at(best, pairs[:, 0], shared / (old[pairs[:, 0]] + new[pairs[:, 1]] - shared))
    return best


def in_a_word(jaccard: float | None) -> Message:
    word = next(word for floor, word in _WORDS if (jaccard or 0) >= floor)
    return Message("stability.too_small" if jaccard is None else f"stability.{word}")
