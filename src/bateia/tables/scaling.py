"""How one numeric column is put on a common scale."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bateia.runtime.arrays import Floats

SCALES = ("auto", "standard", "minmax", "robust", "none")
CLIP = 4.0
# Dummies are this high: at full height, any two-valued column would dictate the groups.
DUMMY_HEIGHT = 0.5

_FEW_VALUES = 10
_SKEWED = 2.0
_OUTLIER_SHARE = 0.01


@dataclass(frozen=True)
class Scaling:
    """x becomes log1p(x / log_unit) if that is set, then (x - center) / spread, within ±clip."""

    center: float = 0.0
    spread: float = 1.0
    log_unit: float | None = None
    clip: float | None = None
    two_valued: bool = False

    def apply(self, values: Floats) -> Floats:
        if self.log_unit is not None:
            values = np.log1p(np.maximum(values, 0) / self.log_unit)
        scaled = values - self.center
        scaled /= self.spread
        return scaled if self.clip is None else np.clip(scaled, -self.clip, self.clip, out=scaled)

    def undo(self, scaled: Floats) -> Floats:
        values = scaled * self.spread + self.center
        return values if self.log_unit is None else np.expm1(values) * self.log_unit


def fit_scaling(values: Floats, scale: str) -> Scaling:
    """`values` are finite and not all equal."""
    match scale:
        case "auto":
            return _automatic(values)
        case "standard":
            return Scaling(*_mean_and_deviation(values))
        case "minmax":
            return Scaling(float(values.min()), float(np.ptp(values)))
        case "robust":
            low, middle, high = np.percentile(values, (25, 50, 75)).tolist()
            flat = high - low <= 1e-15 * abs(middle)
            return Scaling(middle, float(values.std()) if flat else high - low)
    return Scaling()


def _automatic(values: Floats) -> Scaling:
    distinct = _count_few(values)
    if distinct == 2:
        # As far apart as two categories.
        return Scaling(
            float(values.min()),
            float(np.ptp(values)) / (DUMMY_HEIGHT * math.sqrt(2)),
            two_valued=True,
        )
    scaling = _standard_without_outliers(values)
    if distinct > _FEW_VALUES and values.min() >= 0 and _skew(values) > _SKEWED:
        unit = float(np.median(values[values > 0]))
        return replace(_standard_without_outliers(np.log1p(values / unit)), log_unit=unit)
    return scaling


def _standard_without_outliers(values: Floats) -> Scaling:
    """A few wild values would set the deviation, and flatten every other row. They get no say."""
    center, spread = _mean_and_deviation(values)
    allowed = max(1, int(_OUTLIER_SHARE * len(values)))
    while max(values.max() - center, center - values.min()) > CLIP * spread:
        inliers = values[np.abs(values - center) <= CLIP * spread]
        allowed -= len(values) - len(inliers)
        inner_center, inner_spread = _mean_and_deviation(inliers)
        if allowed < 0 or not 1e-15 * abs(inner_center) < inner_spread < spread / 2:
            break
        values, center, spread = inliers, inner_center, inner_spread
    return Scaling(center, spread, clip=CLIP)


def _mean_and_deviation(values: Floats) -> tuple[float, float]:
    mean = float(values.mean())
    gaps = values - mean
    return mean, math.sqrt(np.einsum("i,i->", gaps, gaps) / len(values))


def _skew(values: Floats) -> float:
    scores = Scaling(*_mean_and_deviation(values)).apply(values)
    return float(np.einsum("i,i,i->", scores, scores, scores)) / len(values)


def _count_few(values: Floats) -> int:
    """The number of distinct values, exact up to `_FEW_VALUES`."""
    early = len(np.unique(values[:1000]))
    return early if early > _FEW_VALUES else len(np.unique(values))
