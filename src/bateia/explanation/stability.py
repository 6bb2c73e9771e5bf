"""How the groups hold up when the rows are drawn again (Hennig, 2007)."""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.quality.agreement import agreement
from bateia.clustering.rows import rows_at
from bateia.explanation.inputs import ExplanationInput
from bateia.runtime.arrays import Codes, Floats, Ints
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
    size = min(len(rows), RESAMPLED_ROWS)

    def compare(drawn: Ints) -> tuple[float, Floats]:
        refit = inputs.fit(rows_at(rows, drawn), (), workers).labels
        once = np.unique(drawn, return_index=True)[1]
        before, after = inputs.labels[drawn[once]], refit[once]
        return 1 - agreement(before, after), best_jaccards(before, after, inputs.k)

    draws = [random.integers(len(rows), size=size) for _ in range(_RESAMPLES)]
    sharing = workers if inputs.refits_side_by_side else Workers.inline()
    compared = sharing.map(compare, draws, Message("progress.stability"))
    changes, overlaps = zip(*compared, strict=True)
    seen = [group[~np.isnan(group)] for group in np.transpose(overlaps)]
    return Stability(
        float(np.mean(changes)), [float(group.mean()) if len(group) else None for group in seen]
    )


def best_jaccards(before: Codes, after: Codes, k: int) -> Floats:
    """Give each old group's overlap with the new group most like it, or NaN if it has no rows."""
    grouped = (before >= 0) & (after >= 0)
    old, new = np.bincount(before[before >= 0], minlength=k), np.bincount(after[after >= 0])
    cells, shared = np.unique_counts(before[grouped] * np.int64(len(new)) + after[grouped])
    was, now = np.divmod(cells, len(new))
    best = np.where(old > 0, 0.0, np.nan)
    np.maximum.at(best, was, shared / (old[was] + new[now] - shared))
    return best


def in_a_word(jaccard: float | None) -> Message:
    word = next(word for floor, word in _WORDS if (jaccard or 0) >= floor)
    return Message("stability.too_small" if jaccard is None else f"stability.{word}")
