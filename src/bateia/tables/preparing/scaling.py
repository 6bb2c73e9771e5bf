"""How one numeric column is put on a common scale.

Under "auto" each treatment fades in by degrees, and is decided by figures that one row cannot move
far. So one more row never regroups the others by flipping the way that a column is scaled.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from bateia.runtime.arrays import Floats

SCALES = ("auto", "standard", "minmax", "robust", "none")
# A judgement: about 1 normal value in 16,000 lies beyond it.
CLIP = 4.0
# Dummies are this high: at full height, any two-valued column would dictate the groups.
DUMMY_HEIGHT = 0.5

# Each pair is where a treatment starts and where it is complete. A log helped on business tables
# from a skew of about 2, and did not suit scales of up to about 10 steps.
_SKEW = (1.4, 2.0)
_DISTINCT_VALUES = (8, 14)
# A column stops being two-valued as other values reach this share of the rows, or of the rows with
# the rarer of the two values. The latter count as at least 40, so that one row is a small step.
_OTHERS_OF_ROWS = 0.1
_OTHERS_OF_RARER = 0.25
_LEAST_RARER_ROWS = 40
# Normal data has no value this many deviations out, even in a billion rows.
_WILD = 6.5
# The deviation of a sample of 20,000 rows or more is well within this factor of the table's.
_SAMPLING_ERROR = 1.1


@dataclass(frozen=True)
class Scaling:
    """Puts one column on the common scale.

    x is reshaped if `log_unit` is set, then becomes (x - center) / spread, within ±clip.
    """

    center: float = 0.0
    spread: float = 1.0
    log_unit: float | None = None
    clip: float | None = None
    two_valued: bool = False
    power: float = 0.0
    """From 0, for log(1 + x / log_unit), towards 1, for no change: the Box-Cox family."""
    signed: bool = False
    """Whether negative values are reshaped as the mirror image. If not, they count as 0."""
    nearly_two_valued: bool = False

    def reshape(self, values: Floats) -> Floats:
        """The values with their long tail drawn in."""
        if self.log_unit is None:
            return values
        values = values if self.signed else np.maximum(values, 0)
        logs = np.log1p(np.abs(values) / self.log_unit)
        return np.copysign(np.expm1(self.power * logs) / self.power if self.power else logs, values)

    def apply(self, values: Floats) -> Floats:
        """Put the values on the common scale."""
        return standardize(self.reshape(values), self.center, self.spread, self.clip)

    def undo(self, scaled: Floats) -> Floats:
        """Turn scaled values back into the column's own units."""
        values = scaled * self.spread + self.center
        if self.log_unit is None:
            return values
        sizes = np.abs(values)
        logs = np.log1p(self.power * sizes) / self.power if self.power else sizes
        return np.copysign(np.expm1(logs) * self.log_unit, values)


def standardize(
    values: Floats, center: Floats | float, spread: Floats | float, clip: Floats | float | None
) -> Floats:
    """Centre, divide and clip one column, or several with a figure of each kind for each."""
    scaled = values - center
    scaled /= spread
    return scaled if clip is None else scaled.clip(-clip, clip, out=scaled)


def fit_scaling(values: Floats, scale: str) -> Scaling:
    """Fit the scaling called `scale` to values that are finite and not all equal."""
    match scale:
        case "auto":
            return _automatic(values)
        case "standard" | "minmax":
            ends = float(values.min()), float(values.max())
            return refit_scaling(Scaling(), scale, _mean_and_deviation(values), ends)
        case "robust":
            low, middle, high = np.percentile(values, (25, 50, 75)).tolist()
            flat = high - low <= 1e-15 * abs(middle)
            return Scaling(middle, float(values.std()) if flat else high - low)
    return Scaling()


def refit_scaling(
    sampled: Scaling,
    scale: str,
    moments: tuple[float, float],
    ends: tuple[float, float],
    is_two_valued: bool = False,
) -> Scaling:
    """Correct the scaling of a sample by the figures of all the rows, which is all that some need.

    `moments` are the mean and deviation after reshaping, and `ends` the least and greatest value.
    """
    mean, deviation = moments
    low, high = ends
    if scale == "minmax":
        return Scaling(low, high - low)
    if scale == "standard":
        return Scaling(mean, deviation)
    if scale != "auto" or is_two_valued:
        return sampled
    if sampled.two_valued:
        return replace(sampled, clip=CLIP, two_valued=False, nearly_two_valued=True)
    # A few wild values get no say, as on one machine, whether or not the sample met them.
    is_swayed = sampled.nearly_two_valued or deviation > _SAMPLING_ERROR * sampled.spread
    return sampled if is_swayed else replace(sampled, center=mean, spread=deviation)


def _automatic(values: Floats) -> Scaling:
    ordered = np.sort(values)
    firsts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    distinct, counts = ordered[firsts], np.diff(firsts, append=len(ordered))
    if len(distinct) == 2:
        return Scaling(float(distinct[0]), _two_valued_spread(distinct), two_valued=True)
    shape = _shape(ordered, len(distinct))
    center, spread = _without_wild_values(shape.reshape(ordered))
    two = np.argsort(counts, kind="stable")[-2:] if counts.max() > len(values) / 3 else None
    if two is not None and (share := _two_valued_share(counts[two], len(values))):
        spread *= (_two_valued_spread(shape.reshape(distinct[two])) / spread) ** share
        shape = replace(shape, nearly_two_valued=True)
    return replace(shape, center=center, spread=spread, clip=CLIP)


def _two_valued_spread(two: Floats) -> float:
    """The spread that sets two values as far apart as two categories."""
    return float(np.ptp(two)) / (DUMMY_HEIGHT * math.sqrt(2))


def _two_valued_share(counts: np.ndarray, rows: int) -> float:
    """From 0 to 1, how nearly the column has only the two values that these rows hold."""
    room = min(_OTHERS_OF_ROWS * rows, _OTHERS_OF_RARER * max(counts.min(), _LEAST_RARER_ROWS))
    return 1 - _ramp(rows - counts.sum(), 0, room)


def _shape(ordered: Floats, distinct: int) -> Scaling:
    """The reshaping that the column's skew calls for."""
    # By size, since a few large refunds would cancel the skew of the purchases. The largest sizes
    # count as the next one, or a single row could make any skew.
    sizes = np.sort(np.abs(ordered)) if ordered[0] < 0 else ordered
    tail = math.ceil(_tail_rows(len(sizes)) / 2)
    inner = np.clip(sizes, sizes[tail], sizes[-1 - tail])
    skew = _skew(inner) if inner[0] < inner[-1] else math.inf
    strength = _ramp(skew, *_SKEW) * _ramp(distinct, *_DISTINCT_VALUES)
    if not strength:
        return Scaling()
    unit = float(np.median(sizes[sizes > 0]))
    return Scaling(log_unit=unit, power=1 - strength, signed=True)


def _without_wild_values(ordered: Floats) -> tuple[float, float]:
    """The mean and deviation, in which a few wild values count the less the wilder they are.

    In full they would set the deviation, and flatten every other row.
    """
    tail = _tail_rows(len(ordered))
    center, spread = _mean_and_deviation(ordered[tail : len(ordered) - tail])
    if not tail or spread <= 1e-15 * abs(center):
        return _mean_and_deviation(ordered)
    ends = np.r_[:tail, -tail:0]
    weights = np.ones(len(ordered))
    weights[ends] = (_WILD / np.maximum(np.abs(ordered[ends] - center) / spread, _WILD)) ** 4
    center = float(np.average(ordered, weights=weights))
    return center, math.sqrt(np.average((ordered - center) ** 2, weights=weights))


def _tail_rows(rows: int) -> int:
    """How many rows at each end may be wild: 1%, or up to 4 in a small table."""
    return max(rows // 100, min(4, rows // 15))


def _ramp(value: float, start: float, end: float) -> float:
    """0 up to `start`, 1 from `end` on, and a straight line between."""
    return float(np.clip((value - start) / (end - start), 0, 1))


def _mean_and_deviation(values: Floats) -> tuple[float, float]:
    mean = float(values.mean())
    gaps = values - mean
    return mean, math.sqrt(np.einsum("i,i->", gaps, gaps) / len(values))


def _skew(values: Floats) -> float:
    scores = Scaling(*_mean_and_deviation(values)).apply(values)
    return float(np.einsum("i,i,i->", scores, scores, scores)) / len(values)
