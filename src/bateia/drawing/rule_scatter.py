"""Rules as dots: support against confidence, coloured by lift."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from bateia.drawing.chart import Axis, Plot, round_percent
from bateia.drawing.colours import lift_style
from bateia.facts.baskets.offers import OfferSource
from bateia.runtime.arrays import Floats
from bateia.text import say
from bateia.text.rows import for_rows

# These are display limits.
MOST_DOTS = 3_000
_WIDE_RANGE = 10


def rule_scatter(source: OfferSource, is_table: bool, numbered: int = 0) -> Plot:
    """Draw rules that are evenly spaced through all, and put numbers on so many of the first."""
    places = np.linspace(0, source.count - 1, min(source.count, MOST_DOTS))
    first = np.arange(min(numbered, source.count))
    rules = source.rows(np.union1d(first, places.round().astype(np.int64)))
    supports, confidences = (
        np.array([rule[name] for rule in rules]) for name in ("support", "confidence")
    )
    is_wide = supports.max() > _WIDE_RANGE * supports.min()
    key = "scatter.log_support" if is_wide else "scatter.support"
    title = say(for_rows(key) if is_table else key)
    if is_wide:
        supports = np.log10(supports)
    x = _log_axis(title, supports) if is_wide else _share_axis(title, supports)
    plot = Plot(x, _share_axis(say("scatter.confidence"), confidences))
    styles = np.array([lift_style(rule["lift"]) for rule in rules])
    for style in np.unique(styles).tolist():
        plot.dots(supports[styles == style], confidences[styles == style], style)
    for at in first.tolist():
        plot.pin_if_clear(supports[at], confidences[at], str(at + 1), f"badge {styles[at]}")
    return plot


def _share_axis(title: str, shares: Floats) -> Axis:
    """Make an axis in percent, with no tick past 100%."""
    axis = Axis.over(title, shares, round_percent)
    return replace(axis, ticks=[tick for tick in axis.ticks if tick[0] <= 1])


def _log_axis(title: str, logarithms: Floats) -> Axis:
    """Make an axis for logarithms of shares, with ticks at round percentages."""
    axis = Axis.over(title, logarithms)
    low, high = axis.start, axis.end
    steps = (1, 2, 5) if high - low < 2 else (1, 3) if high - low < 3 else (1,)
    ticks = [step * 10.0**power for power in range(math.floor(low), 1) for step in steps]
    places = [(math.log10(tick), round_percent(tick)) for tick in ticks]
    within = [tick for tick in places if low <= tick[0] <= high]
    return Axis(title, low, high, within, partial(np.power, 10.0))
