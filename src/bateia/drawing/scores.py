"""The silhouettes of the rows, and the scores of the other fits that were tried."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bateia.drawing.chart import Axis, Plot
from bateia.drawing.colours import tint
from bateia.runtime.arrays import Codes, Floats
from bateia.text import say
from bateia.text.figures import figure

_STEPS = 60
_LOG_TICKS = (2, 3, 4, 6, 10, 20, 40, 60, 100, 300, 1000)
_MOST_GROUPS = 60
_PIXELS, _LEAST_PIXELS, _GAP = 300, 14, 4


def silhouette_plot(values: Floats, labels: Codes, sizes: list[int], mean: float) -> Plot:
    """A band for each group, as thick as its share of the rows, from its best row to its worst."""
    bands, top = [], float(_GAP)
    for group, size in enumerate(sizes[:_MOST_GROUPS]):
        own = values[labels == group]
        steps = min(len(own), _STEPS)
        profile = np.quantile(own, np.linspace(1, 0, steps), method="nearest")
        thickness = max(_LEAST_PIXELS, _PIXELS * size / sum(sizes))
        bands.append((profile, np.linspace(top, top + thickness, steps + 1)))
        top += thickness + _GAP
    x = Axis.over(say("heading.silhouette"), [min(0, np.nanmin(values)), 1])
    ticks = [(float(edges.mean()), figure(group)) for group, (_, edges) in enumerate(bands)]
    plot = Plot(x, Axis(say("heading.group"), top, 0, ticks), round(top))
    for group, (profile, edges) in enumerate(bands):
        plot.area(np.r_[0, profile.repeat(2), 0], edges.repeat(2), tint(group))
    plot.upright(mean, "guide")
    return plot


def method_style(place: int) -> str:
    """The style of a method's line. The chosen one is first, and dashes help where colour fails."""
    return f"rival {tint(place - 1)} dash{(place - 1) % 3}" if place else "lead"


def score_plot(candidates: list[dict[str, Any]], score: str, title: str, k: int) -> Plot:
    """A line for each method. The first method is the chosen one, and `k` is ringed on it."""
    ks = [tried["k"] for tried in candidates]
    # The choice is mostly among the first few values, which a long even axis would squeeze.
    squeezes = max(ks) > 10 * min(ks)
    placed: Callable[[Any], Any] = np.log if squeezes else np.asarray
    x = Axis.over(say("scores.k"), placed(ks), step=0 if squeezes else 1)
    if squeezes:
        ticks = [(np.log(tick), figure(tick)) for tick in _LOG_TICKS if min(ks) <= tick <= max(ks)]
        x = replace(x, title=say("scores.log_k"), ticks=ticks, decode=np.exp)
    plot = Plot(x, Axis.over(title, [tried[score] for tried in candidates]))
    methods = dict.fromkeys(tried["method"] for tried in candidates)
    for place, method in reversed(list(enumerate(methods))):
        own = {tried["k"]: tried[score] for tried in candidates if tried["method"] == method}
        plot.line(placed(list(own)), list(own.values()), method_style(place))
        plot.dots(placed(list(own)), list(own.values()), method_style(place))
        if place == 0 and k in own:
            plot.pin(placed(k), own[k], "", "ring")
    return plot
