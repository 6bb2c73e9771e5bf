"""Whether a pattern is steady, rising, fading or a burst.

If it is steady, each basket that holds it is as likely to fall in a period as any other basket of
its size. Two departures are tested: a slope, and a run of periods that holds too many. Both count
for less as far as the same customers are behind them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from bateia.association.data.baskets import Baskets
from bateia.association.data.strata import size_bins
from bateia.association.orders.holders import buyers_of
from bateia.association.orders.reductions import highest, sum_of
from bateia.association.rules.measures import TRENDS
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.tables.orders.details import OrderDetails

STEADY, RISING, FADING, BURST = range(len(TRENDS))
LEAST_PERIODS = 4
_ERROR_RATE = 0.01  # of the trends that are named, the share that may be chance
# Judgements of what is worth a name, since enough baskets make any wobble significant. A slope
# moves the pattern's mean place in time by this share of the whole: about 1.5 times the rate at
# one end as at the other.
_LEAST_SHIFT = 1 / 30
# A run has this many times the rate of the rest, and its excess is this share of the baskets.
_LEAST_RATIO = 3.0
_LEAST_EXCESS = 0.15


@dataclass(frozen=True)
class Timeline:
    """Each basket's period (or -1), number of different items, and buyer."""

    periods: Codes
    sizes: Ints
    buyers: Codes

    @classmethod
    def of(cls, sizes: Ints, details: OrderDetails) -> Self | None:
        """Cut the time into periods, or give None if there is no time or too little of it.

        `sizes` has each basket's number of different items.
        """
        if details.times is None or not np.isfinite(details.times).any():
            return None
        steps, most = details.times, 12
        if details.is_dated:
            # Whole weeks, so that a weekend's favourite is no burst; and about a month a period.
            steps = (np.floor(steps) - np.floor(np.nanmin(steps))) // 7
            most = int(np.clip(len(np.unique(steps)) / 4.4, 12, 36))
        periods = cut_periods(steps, most)
        if periods.max() + 1 < LEAST_PERIODS:
            return None
        customers = details.customers.codes if details.customers else None
        return cls(periods, sizes, buyers_of(customers, len(sizes)))

    def trends(self, holders: Baskets) -> list[str]:
        """Name the trend of each pattern, from its baskets. Give all the patterns at once."""
        return [TRENDS[trend] for trend in confirmed(*self.departures(holders))]

    def departures(self, holders: Baskets, lengths: Ints | int = 2) -> tuple[Ints, Floats]:
        """Give the trend that fits each pattern best, and its p-value, for `confirmed`.

        `lengths` has each pattern's number of items, which are no part of its baskets' size.
        """
        bins, volume = self._volume
        overall = volume.sum(axis=0) / volume.sum()
        shares = (volume + overall) / (volume.sum(axis=1, keepdims=True) + 1)  # none is 0
        held = holders.items[holders.bounds[0] : holders.bounds[-1]]
        own = np.broadcast_to(lengths, len(holders)).repeat(holders.sizes)
        others = bins[np.maximum(self.sizes[held] - own, 0)]
        bounds = holders.bounds - holders.bounds[0]
        places = overall.cumsum() - overall / 2
        kinds, squares = _departures(
            bounds, self.periods[held], others, self.buyers[held], shares, places
        )
        # Half of the error rate is the slope's, on two sides. The runs share the other half.
        slope, run = special.ndtr(-np.sqrt(squares)) * [[4], [2 * len(places) * (len(places) - 1)]]
        is_run = squares[1] > squares[0]
        return np.where(is_run, kinds[1], kinds[0]), np.minimum(np.minimum(slope, run), 1)

    @cached_property
    def _volume(self) -> tuple[Codes, Floats]:
        """The bin of each size, and the count of baskets in each bin and period."""
        dated = self.periods >= 0
        bins = size_bins(np.bincount(self.sizes)).astype(np.int32)
        bins = np.maximum(bins, bins[self.sizes[dated].min()])
        volume = np.zeros((bins.max() + 1, self.periods.max() + 1))
        np.add.at(volume, (bins[self.sizes[dated]], self.periods[dated]), 1)
        return bins, volume


def confirmed(trends: Ints, p_values: Floats) -> Ints:
    """Call steady what fails, allowing for the number of patterns (Benjamini and Hochberg)."""
    rising = np.sort(p_values)
    bounds = _ERROR_RATE * np.arange(1, len(rising) + 1) / max(len(rising), 1)
    return np.where(p_values <= rising[rising <= bounds].max(initial=-1), trends, STEADY)


def cut_periods(steps: Floats, most: int) -> Codes:
    """Number up to `most` periods of about as many baskets each. Equal steps stay together."""
    periods = np.full(len(steps), -1, np.int32)
    known = np.isfinite(steps)
    _, step, counts = np.unique(steps[known], return_inverse=True, return_counts=True)
    middles = (counts.cumsum() - counts / 2) / counts.sum()
    periods[known] = np.unique((middles * most).astype(np.int64), return_inverse=True)[1][step]
    return periods


@kernel
def _departures(
    bounds: Ints,
    periods: Codes,
    sizes: Codes,
    buyers: Codes,
    shares: Floats,
    places: Floats,
) -> tuple[Ints, Floats]:
    """Give each pattern's trend and chi-square by its slope (row 0) and by its best run (row 1).

    The patterns' baskets are end to end in `periods`, `sizes` and `buyers`.
    """
    kinds, squares = np.zeros((2, len(bounds) - 1), np.int64), np.zeros((2, len(bounds) - 1))
    sums, count = np.zeros(highest(buyers) + 1), len(places)
    dated = np.empty(len(periods), np.int64)
    for pattern in range(len(bounds) - 1):
        size = 0
        for basket in range(bounds[pattern], bounds[pattern + 1]):
            dated[size] = basket
            size += int(periods[basket] >= 0)
        own = dated[:size]
        seen, expected = np.zeros(count), np.zeros(count)
        for basket in own:
            seen[periods[basket]] += 1
            for period in range(count):
                expected[period] += shares[sizes[basket], period]
        shift = middle = spread = 0.0
        for period in range(count):
            shift += (seen[period] - expected[period]) * places[period]
            middle += expected[period] * places[period]
        if abs(shift) > _LEAST_SHIFT * len(own):
            for period in range(count):
                gap = places[period] - middle / len(own)
                spread += expected[period] * (gap * gap)
            repeats = _repetition(own, periods, sizes, buyers, shares, places, sums)
            kinds[0, pattern] = RISING if shift > 0 else FADING
            squares[0, pattern] = shift * shift / spread / repeats
        deviance, first, width = _best_run(seen, expected)
        if width:
            inside = np.zeros(count)
            for period in range(first, first + width):
                inside[period % count] = 1
            repeats = _repetition(own, periods, sizes, buyers, shares, inside, sums)
            kinds[1, pattern] = _kind_of_run(first, width, count)
            squares[1, pattern] = deviance / repeats
    return kinds, squares


@kernel_part
def _best_run(seen: Floats, expected: Floats) -> tuple[float, int, int]:
    """Find the run of periods with the most surprising excess: its deviance, start and width.

    A run may go round from the end to the start, as one season does in a year of data.
    """
    count, total = len(seen), sum_of(seen)
    best = 0.0, 0, 0
    for first in range(count):
        inside = due = 0.0
        for width in range(1, count):
            inside += seen[(first + width - 1) % count]
            due += expected[(first + width - 1) % count]
            outside = total - inside
            if (
                inside - due <= _LEAST_EXCESS * total
                or inside * (total - due) < _LEAST_RATIO * outside * due
                or _kind_of_run(first, width, count) == STEADY
            ):
                continue
            deviance = 2 * inside * np.log(inside / due)
            deviance += 2 * outside * np.log(outside / (total - due)) if outside else 0.0
            if deviance > best[0]:
                best = deviance, first, width
    return best


@kernel_part
def _kind_of_run(first: int, width: int, count: int) -> int:
    """Name a run. A long one at either end is a step, and a mere gap is not a trend."""
    if 4 * width > count and first == 0:
        return FADING
    if 4 * width > count and first + width == count:
        return RISING
    return BURST if 2 * width <= count else STEADY


@kernel_part
def _repetition(
    own: Ints,
    periods: Codes,
    sizes: Codes,
    buyers: Codes,
    shares: Floats,
    scores: Floats,
    sums: Floats,
) -> float:
    """Give how many times repeat buyers inflate the variance of a sum of the periods' scores.

    `sums` is zeros, before and after.
    """
    apart = together = 0.0
    for basket in own:
        residual = scores[periods[basket]]
        for period in range(len(scores)):
            residual -= shares[sizes[basket], period] * scores[period]
        sums[buyers[basket]] += residual
        apart += residual * residual
    for basket in own:
        together += sums[buyers[basket]] * sums[buyers[basket]]
        sums[buyers[basket]] = 0
    return max(together / apart, 1.0) if apart else 1.0
