"""What the page about rules, or about a recommender and its pairs, shows."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from bateia.facts.records import records
from bateia.report.basket import Box, box_of_model, box_of_rules
from bateia.report.graph import Graph, graph
from bateia.report.page_budget import PageBudget
from bateia.report.plots import Axis, Plot
from bateia.results.recommender import Recommender
from bateia.results.rules import HIGHLIGHTS, Rules, Summary
from bateia.runtime.arrays import Floats, Ints
from bateia.text import number, say

Record = dict[str, Any]

_DOTS = 3_000
_FIRST_NOTES = 5
_WIDE_RANGE = 10
_LIFT_BANDS = (1, 2, 5)


class RulesView:
    subject = "rules"

    def __init__(self, result: Rules | Recommender, trace: bool) -> None:
        self.result = result
        self.rules = result if isinstance(result, Rules) else None
        self.trace = (
            self.rules.trace().to_dict()["steps"] if self.rules is not None and trace else []
        )
        self.lift_bands = _LIFT_BANDS

    @cached_property
    def recommender(self) -> Recommender | None:
        if isinstance(self.result, Recommender):
            return self.result
        return self.result._recommender

    @property
    def first_notes(self) -> list[str]:
        return self.result.notes[:_FIRST_NOTES]

    @property
    def notes(self) -> list[str]:
        """Those that the first screen has no room for, and the recommender's own."""
        more = self.recommender.notes if self.recommender else []
        return list(dict.fromkeys(self.result.notes + more))[len(self.first_notes) :]

    @cached_property
    def summary(self) -> Summary | None:
        return None if self.rules is None else self.rules._summary()

    @property
    def is_table(self) -> bool:
        return self.rules is not None and self.rules._search.is_table

    @property
    def baskets(self) -> int:
        result = self.result
        return result._mined.baskets if isinstance(result, Rules) else result._trained.baskets

    @property
    def count(self) -> int:
        return len(self._pairs if self.rules is None else self.rules)

    @cached_property
    def listed(self) -> list[Record]:
        return self._records(np.arange(min(self.count, PageBudget().rules)))

    @property
    def highlights(self) -> list[Record]:
        return self.summary["highlights"] if self.summary else self.listed[:HIGHLIGHTS]

    @property
    def ranking(self) -> str:
        assert self.recommender
        return say(f"recommender_scorer.{self.recommender.evaluation['scorer']}")

    @cached_property
    def graph(self) -> Graph:
        return graph(self.listed)

    @property
    def dots(self) -> int:
        return min(self.count, _DOTS)

    @cached_property
    def scatter(self) -> Plot:
        """Support against confidence, for rules evenly spaced through all."""
        rules = self._records(np.linspace(0, self.count - 1, self.dots).round().astype(np.int64))
        supports, confidences, lifts = (
            np.array([rule[name] for rule in rules]) for name in ("support", "confidence", "lift")
        )
        if supports.max() > _WIDE_RANGE * supports.min():
            supports = np.log10(supports)
            x = _log_axis(say("scatter.log_support"), supports)
        else:
            x = _share_axis(say("scatter.support"), supports)
        plot = Plot(x, _share_axis(say("scatter.confidence"), confidences))
        bands = np.searchsorted(_LIFT_BANDS, lifts, side="right")
        for band in range(len(_LIFT_BANDS) + 1):
            own = bands == band
            plot.dots(supports[own], confidences[own], f"lift{band}")
        return plot

    def lift_style(self, lift: float) -> str:
        return f"lift{sum(lift >= band for band in _LIFT_BANDS)}"

    def box(self, room: PageBudget) -> Box:
        if self.recommender is None:
            return box_of_rules(self._offering(room.rules), self.count <= room.rules)
        return box_of_model(self.recommender._trained.model, self.recommender._names, room)

    def levels(self, most: int) -> list[tuple[int, bool, list[Record]]]:
        """The trace's steps by level, and by whether they judge rules or antecedents."""
        runs = groupby(self.trace[:most], lambda step: (step["level"], bool(step["consequent"])))
        return [(level, of_rules, list(steps)) for (level, of_rules), steps in runs]

    def _offering(self, most: int) -> list[Record]:
        """The first rules of the table, and their other directions that passed."""
        assert self.rules is not None
        shown, turned = self.rules._found[:most], self.rules._turned
        turned = turned[np.isin(turned.rules.families, shown.rules.families)]
        return self.listed[:most] + records(self.rules._frame(turned))

    def _records(self, positions: Ints) -> list[Record]:
        result = self.result
        if isinstance(result, Rules):
            return records(result._frame(result._found[positions]))
        return [result._rule(source, link) for source, link in self._pairs[positions].tolist()]

    @cached_property
    def _pairs(self) -> Ints:
        """The source and number of each link that speaks for an offer, the furthest above its
        expected count first. A pair is listed once, in its surer direction."""
        assert self.recommender
        model = self.recommender._trained.model
        sources = np.repeat(np.arange(len(model.codes)), np.diff(model.bounds))
        links = np.flatnonzero((model.weights + model.confidences > 0) & (model.pair_counts > 0))
        seen, held = model.pair_counts[links], model.item_counts[sources[links]]
        expected = held / model.baskets * model.item_counts[model.targets[links]]
        surprise = np.sign(seen - expected) * (seen * np.log(seen / expected) - (seen - expected))
        links = links[np.lexsort((held, -surprise.round(6)))]
        ends = np.sort([sources[links], model.targets[links]], axis=0)
        links = links[
            np.sort(np.unique(ends[0] * len(model.codes) + ends[1], return_index=True)[1])
        ]
        return np.column_stack([sources[links], links])


def _round_percent(share: float) -> str:
    return number(100 * share, "g") + "%"


def _share_axis(title: str, shares: Floats) -> Axis:
    axis = Axis.over(title, shares, _round_percent)
    return replace(axis, ticks=[tick for tick in axis.ticks if tick[0] <= 1])


def _log_axis(title: str, logarithms: Floats) -> Axis:
    axis = Axis.over(title, logarithms)
    low, high = axis.start, axis.end
    steps = (1, 2, 5) if high - low < 2 else (1, 3) if high - low < 3 else (1,)
    ticks = [step * 10.0**power for power in range(math.floor(low), 1) for step in steps]
    places = [(math.log10(tick), _round_percent(tick)) for tick in ticks]
    return Axis(title, low, high, [tick for tick in places if low <= tick[0] <= high])
