"""What the page about groups shows, in the order and the words that its template wants."""

import re
from collections import Counter, defaultdict
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bateia.explanation.importance import Importance
from bateia.explanation.profiles import lone_driver
from bateia.explanation.tree import Condition, Rule, in_words
from bateia.report.dendrogram import Dendrogram, dendrogram
from bateia.report.maps import Maps, SmallMap
from bateia.report.plots import Plot
from bateia.report.rendering import clip
from bateia.report.scores import score_plot, silhouette_plot
from bateia.results.explanation import Explanation
from bateia.results.segmentation import Segmentation
from bateia.runtime.workers import Workers
from bateia.tables.inference.dates import as_date
from bateia.text import number, say
from bateia.text.figures import figure

Record = dict[str, Any]

_TRAITS_A_CARD = 4
_CATEGORIES_A_COLUMN = 3
_DRAWN_RULES = 24
_LETTERS = 48


class Trait(NamedTuple):
    """A column, or one category of it, in all rows and in each group."""

    feature: str
    name: str
    used: bool
    overall: str
    values: list[str]
    effects: list[float]
    place: int = 0
    """Among the categories of its column, from the most telling."""


class Branch(NamedTuple):
    """A line of the rule tree. One that ends a rule carries it."""

    depth: int
    condition: str
    rule: Rule | None


class GroupsView:
    subject = "groups"

    def __init__(self, result: Explanation) -> None:
        self.result = result
        self.features = result._model.preparation.features
        self.has_rows = result._has_rows
        self.is_segmentation = isinstance(result, Segmentation)

    @property
    def notes(self) -> list[str]:
        return self.result.notes

    @cached_property
    def facts(self) -> Record:
        return self.result.to_dict()

    @cached_property
    def ranked(self) -> list[Record]:
        """The features, the most important first."""
        rows = [row | {"matters": _matters(row)} for row in self.facts["importance"] or []]
        return sorted(rows, key=lambda row: (-(row["importance"] or 0), -(row["impact"] or 0)))

    @property
    def weighs_features(self) -> bool:
        return self.result.k > 1 and len(self.features) > 1 and bool(self.ranked)

    @property
    def lone_driver(self) -> list[str]:
        explained = {row["feature"]: row["explained"] for row in self.ranked}
        return [str(warning) for warning in lone_driver(explained)]

    @property
    def explained(self) -> float:
        """The mean share of a column's variance that lies between the groups."""
        return float(sum(row["explained"] for row in self.ranked) / len(self.features))

    @property
    def correlated(self) -> list[tuple[list[str], float]]:
        """Each set of columns that cover for each other, and its importance."""
        sets = defaultdict(list)
        for row in self.ranked:
            sets[row["group"], row["group_importance"]].append(clip(row["feature"], _LETTERS))
        return [
            (names, together)
            for (_, together), names in sets.items()
            if len(names) > 1 and together is not None
        ]

    @property
    def treated(self) -> dict[str, list[str]]:
        """The columns' names, by role and by what was done to them."""
        found: dict[str, list[str]] = defaultdict(list)
        for step in self.result._model.preparation.steps:
            keys, name = {action.key for action in step.actions}, clip(step.column, 40)
            found[step.role].append(name)
            if "action.log" in keys:
                found["reshaped"].append(name)
            if "action.median" in keys or "action.shares" in keys:
                found["filled"].append(name)
        return found

    def shortened(self, sentence: str) -> str:
        """With any long column name in it cut short."""
        for feature in self.features:
            if len(feature.name) > _LETTERS and feature.name in sentence:
                whole = rf"{re.escape(feature.name)}(?!\w)"
                sentence = clip(feature.name, _LETTERS).join(re.split(whole, sentence))
        return sentence

    def treatments(self, most: int) -> dict[tuple[str, str], list[str]]:
        """The columns that were treated alike, by role and action."""
        found = defaultdict(list)
        for step in self.facts["preparation"][:most]:
            found[step["role"], step["action"]].append(clip(step["column"]))
        return found

    @cached_property
    def traits(self) -> list[Trait]:
        """The most telling first. Of two categories, the rarer stands for both."""
        cells = defaultdict(list)
        for cell in sorted(self.facts["profiles"] or [], key=lambda cell: cell["overall"] or 0):
            cells[cell["feature"], cell["category"]].append(cell)
        sizes, categories = self.result.sizes, Counter(feature for feature, _ in cells)

        def tells(trait: Trait) -> float:
            return round(float(np.dot(sizes, np.square(trait.effects))), 6)

        kept, taken, seen = [], Counter[str](), set()
        for trait in sorted(map(_trait, cells.values()), key=tells, reverse=True):
            count, figures = categories[trait.feature], tuple(np.round(trait.effects, 9))
            is_repeat = count > 2 and figures in seen
            if taken[trait.feature] < (_CATEGORIES_A_COLUMN if count > 2 else 1) and not is_repeat:
                kept.append(trait._replace(place=taken[trait.feature]))
                taken[trait.feature] += 1
                seen.add(figures)
        return kept

    def heat(self, most: int) -> list[Trait]:
        """Each column gets a line before any gets two. Columns that were left out, which may be
        outcomes, come last and are sure of a quarter of the room."""
        traits = sorted(self.traits, key=lambda trait: trait.place)
        unused = [trait for trait in traits if not trait.used]
        used = [trait for trait in traits if trait.used][: most - min(len(unused), most // 4)]
        shown = (used + unused)[:most]
        features = [trait.feature for trait in shown]
        return sorted(shown, key=lambda trait: features.index(trait.feature))

    def card(self, group: int) -> list[Trait]:
        """The columns in which the group stands out most."""
        best: dict[str, Trait] = {}
        for trait in sorted(self.traits, key=lambda trait: -abs(trait.effects[group])):
            if trait.used:
                best.setdefault(trait.feature, trait)
        return list(best.values())[:_TRAITS_A_CARD]

    @cached_property
    def branches(self) -> list[Branch]:
        """The rules with their shared conditions written once; none if too many to follow."""
        if not self.facts["tree"] or len(rules := self.result._rule_set.rules) > _DRAWN_RULES:
            return []
        branches = []
        above: list[Condition] = []
        for rule in sorted(rules, key=lambda rule: [test.holds for test in rule.conditions]):
            for depth, test in enumerate(rule.conditions):
                if rule.conditions[: depth + 1] != above[: depth + 1]:
                    words = str(in_words(replace(rule, conditions=[test]), self.features))
                    is_last = depth + 1 == len(rule.conditions)
                    branches.append(Branch(depth, words, rule if is_last else None))
            above = rule.conditions
        return branches

    @cached_property
    def maps(self) -> Maps:
        return Maps(self.result._inputs)

    @cached_property
    def small_maps(self) -> list[SmallMap]:
        result, found = self.result, []
        with Workers(result._model.threads) as workers:
            if isinstance(result, Segmentation):
                offered = [self.facts[view] for view in ("coarser", "finer")]
                near = [result.k + steps * max(1, result.k // 4) for steps in (-1, 1, 2, 3)]
                ks = dict.fromkeys([other["k"] for other in offered if other] + near)
                wanted = sorted([k for k in ks if k > 1][:3])
                found += self.maps.at_other_k(result._fitted, wanted, workers)
            if self.weighs_features:
                found.append(self.maps.without(self.ranked[0]["feature"], workers))
        return found

    @cached_property
    def silhouettes(self) -> Plot:
        result = self.result
        labels = result._inputs.labels[result._sample.rows]
        return silhouette_plot(result._silhouettes, labels, result.sizes, result.silhouette)

    @cached_property
    def dendrogram(self) -> Dendrogram | None:
        if not isinstance(self.result, Segmentation):
            return None
        with Workers(self.result._model.threads) as workers:
            return dendrogram(self.result._fitted, workers)

    def scores(self, score: str, title: str) -> Plot:
        return score_plot(self.facts["candidates"], score, title, self.result.k)


def _matters(row: Record) -> bool:
    figures: Record = {field.name: row.get(field.name) for field in fields(Importance)}
    return Importance(**figures).matters


def _trait(cells: list[Record]) -> Trait:
    first = cells[0]

    def shown(value: float | None) -> str:
        if value is None:
            return "–"
        if first["is_date"]:
            return str(as_date(value))
        return figure(value) if first["category"] is None else number(value, ".0%")

    name = clip(first["feature"], _LETTERS)
    if first["category"] is not None:
        name = say("condition.equal", column=name, value=clip(first["category"], _LETTERS))
    values = [shown(cell["value"]) for cell in cells]
    effects = [cell["effect"] or 0.0 for cell in cells]
    return Trait(first["feature"], name, first["used"], shown(first["overall"]), values, effects)
