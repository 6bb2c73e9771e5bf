"""What the page about groups shows, in the order and the words that its template wants."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from bateia.drawing.chart import Plot
from bateia.drawing.dendrogram import Dendrogram, dendrogram
from bateia.drawing.maps import AXIS_LETTERS, main_map, small_map
from bateia.drawing.scores import score_plot, silhouette_plot
from bateia.explanation.profiles import Line, ProfileCell, lines_of, lone_driver, telling_cells
from bateia.explanation.trees.tree import Condition, Rule, in_words
from bateia.facts.group_tables import preparation_table, tree_table
from bateia.facts.groups import FitFacts, GroupFacts
from bateia.facts.kmeans_steps import StepFacts
from bateia.facts.outcomes.summary import outcome_sentences
from bateia.facts.pictures import Pictures
from bateia.facts.profiles import Trait, cell_name, chosen_traits, line_texts
from bateia.facts.records import records
from bateia.report.wide_tables import TableParts, table_parts
from bateia.tables.preparing.features import Feature, NumericFeature
from bateia.text import say
from bateia.text.labels import ShortLabels

# Judgements of what a reader can take in.
_TRAITS_A_CARD = 4
_DRAWN_RULES = 24
_LONGEST_NAME = 400


class Branch(NamedTuple):
    """A line of the rule tree. One that ends a rule carries it."""

    depth: int
    condition: str
    rule: Rule | None


class CardLine(NamedTuple):
    """A line of a group's card, with its figure and that of all rows."""

    cell: ProfileCell
    own: str
    overall: str


@dataclass
class GroupsOutline:
    """The little that a notebook's display shows, which takes no costly work."""

    subject = "groups"

    headline: str
    names: list[str]
    sizes: list[int]
    shares: list[float]


@dataclass
class GroupsView:
    """The whole page. `fit` is None for another library's groups, `pictures` for a loaded model."""

    subject = "groups"
    texts = staticmethod(line_texts)
    name = staticmethod(cell_name)

    headline: str
    notes: list[str]
    facts: GroupFacts
    fit: FitFacts | None
    pictures: Pictures | None
    are_existing: bool = False
    """Whether the groups are the user's own segments, which cannot be fitted again."""
    steps: StepFacts | None = None
    """The steps of k-means, once they were asked for."""

    @property
    def why_lacking(self) -> str:
        """Why the page has no stability or rule tree. Only a loaded model has no pictures."""
        return say("no_explain.section") if self.pictures else say("report.not_saved")

    @property
    def features(self) -> list[Feature]:
        return self.facts.model.preparation.features

    @property
    def lone_driver(self) -> list[str]:
        return [str(warning) for warning in lone_driver(self.facts.profiles, self.facts.explained)]

    @property
    def treated(self) -> dict[str, list[str]]:
        """The columns' names, by whether they were used and by what was done to them."""
        found: dict[str, list[str]] = defaultdict(list)
        for step in self.facts.model.preparation.steps:
            found["ignored" if step.role == "ignored" else "used"].append(step.column)
            if step.is_filled:
                found["filled"].append(step.column)
        for one in self.features:
            if isinstance(one, NumericFeature) and one.scaling.log_unit and not one.scaling.power:
                found["reshaped"].append(one.name)
        return found

    @cached_property
    def labels(self) -> ShortLabels:
        """Short forms of the columns and categories, and of any name that is too long even so."""
        facts = self.facts
        tables = [facts.profiles, *([facts.outcomes.table] if facts.outcomes else [])]
        texts = [step.column for step in facts.model.preparation.steps]
        texts += [text for table in tables for text in table["category"].drop_nulls()]
        texts += [cell.answer for line in self._lines.values() for cell in line if cell.answer]
        short = ShortLabels(texts)
        names = [name for name in map(str, facts.names) if len(short(name)) > _LONGEST_NAME]
        return ShortLabels(texts + names) if names else short

    @cached_property
    def axis_labels(self) -> ShortLabels:
        return ShortLabels((feature.name for feature in self.features), AXIS_LETTERS)

    @property
    def headline_parts(self) -> list[str]:
        """The sentences on any outcome and value, and then the rest of the headline."""
        facts = self.facts
        names = facts.names if self.are_existing or facts.has_own_names else None
        leads = outcome_sentences(facts.outcomes, facts.shares, names)
        rest = self.headline.removeprefix(" ".join(leads))
        return [self.headline] if rest == self.headline else [*leads, rest.lstrip()]

    def treatments(self, most: int) -> dict[tuple[str, str], list[str]]:
        """Gather the columns that were treated alike, by role and action."""
        found = defaultdict(list)
        for column, role, action in preparation_table(self.facts.model.preparation).rows()[:most]:
            found[role, action].append(column)
        return found

    def heat(self, most: int) -> list[Trait]:
        """Choose the lines of the heat map. Columns that were left out may take a quarter."""
        traits = self.facts.traits
        used = sum(trait.first.used for trait in traits)
        room = min(used, most - min(len(traits) - used, most // 4))
        return chosen_traits(traits, room, most - room)

    def heat_parts(self, traits: list[Trait], groups: range) -> TableParts:
        texts = (text for trait in traits for text in line_texts(trait.cells))
        return table_parts(groups, texts, repeated=1)

    def card(self, group: int) -> list[CardLine]:
        """Give the figures behind a group's name, and then those in which it stands out most."""
        named = self.facts.named[group]
        rest = [cell for cell in self._telling[group] if cell not in named]
        cells = (named + rest)[:_TRAITS_A_CARD]
        written = (line_texts(self._lines[cell.line]) for cell in cells)
        return [
            CardLine(cell, texts[group + 1], texts[0])
            for cell, texts in zip(cells, written, strict=True)
        ]

    @cached_property
    def _lines(self) -> dict[Line, list[ProfileCell]]:
        return lines_of(self.facts.profiles)

    @cached_property
    def _telling(self) -> list[list[ProfileCell]]:
        return telling_cells(self._lines, self.facts.k)

    @property
    def tree_rules(self) -> list[dict[str, Any]]:
        tree = self.facts.rule_set
        return records(tree_table(tree, self.facts.model.preparation)) if tree else []

    @cached_property
    def branches(self) -> list[Branch]:
        """The rules with their shared conditions written once; none if too many to follow."""
        if not self.facts.rule_set or len(rules := self.facts.rule_set.rules) > _DRAWN_RULES:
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
    def map(self) -> Plot:
        assert self.pictures
        return main_map(self.pictures.map, self.axis_labels)

    @property
    def variance_shown(self) -> float:
        return self.pictures.map.variance_shown if self.pictures else 0.0

    @cached_property
    def small_maps(self) -> list[tuple[str, Plot]]:
        """The other maps, each with its title."""
        method = self.fit and self.fit.method
        return [
            (
                say("map.at_k", k=other.k, method=method)
                if other.without is None
                else say("map.without", column=other.without),
                small_map(other.dots, self.map),
            )
            for other in (self.pictures.map.others if self.pictures else [])
        ]

    @cached_property
    def silhouettes(self) -> Plot:
        assert self.pictures
        values, labels = self.pictures.silhouettes, self.pictures.silhouette_labels
        return silhouette_plot(values, labels, self.facts.sizes, self.facts.silhouette)

    @cached_property
    def dendrogram(self) -> Dendrogram | None:
        tree = self.pictures and self.pictures.tree
        return dendrogram(tree, self.facts.k) if tree else None

    @cached_property
    def candidates(self) -> list[dict[str, Any]]:
        return records(self.fit.candidates) if self.fit and self.fit.candidates is not None else []

    def scores(self, score: str, title: str) -> Plot:
        return score_plot(self.candidates, score, title, self.facts.k)
