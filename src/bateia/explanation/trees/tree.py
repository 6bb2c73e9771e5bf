"""A few threshold rules, in the user's units, that reproduce the groups."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, takewhile

import numpy as np
import polars as pl

from bateia.clustering.partition import group_means
from bateia.clustering.quality.sampling import stratified_sample
from bateia.explanation.inputs import ExplanationInput
from bateia.explanation.trees.threshold_trees import Cut, Leaf, cart, exkmc
from bateia.runtime import progress
from bateia.runtime.arrays import Codes, Flags
from bateia.runtime.forks import require_polars_threads
from bateia.runtime.workers import Workers
from bateia.tables.blanks import filled
from bateia.tables.preparing.features import (
    CategoryFeature,
    Feature,
    NumericFeature,
    TickBoxFeature,
)
from bateia.tables.surveys.order import AnswerOrder
from bateia.text import Message

# Judgements: enough rows to place thresholds, and as many rules as a person will read.
GROWN_ON_ROWS = 5_000
_LEAVES_A_GROUP = 2
_MOST_LEAVES = 200
# A further rule must set right 1% of the rows, or a tenth of a group if that is less.
_PRICE_OF_A_RULE = 0.01
_PRICE_IN_GROUPS = 0.1


@dataclass(frozen=True)
class Condition:
    """A number lies above `threshold`, or `category` is chosen; or, unless `holds`, not."""

    column: str
    category: str | None
    threshold: float
    holds: bool


@dataclass(frozen=True)
class Rule:
    conditions: list[Condition]
    cluster: int
    rows: int
    coverage: float
    """The share of the group's rows that meet the rule."""
    precision: float
    """The share of the rows that meet the rule that are in the group."""


@dataclass(frozen=True)
class ThresholdRules:
    """Holds the rules of a tree. Every row meets exactly one."""

    rules: list[Rule]
    agreement: float
    grown_by: str
    has_ungrouped: bool = False
    """Whether some fitted rows are in no group. They do not count in `agreement`."""

    @property
    def summary(self) -> Message:
        key = "explain.tree_of_grouped" if self.has_ungrouped else "explain.tree"
        return Message(key, rules=len(self.rules), agreement=self.agreement)

    def assign(self, values: pl.DataFrame, features: list[Feature]) -> Codes:
        labels = np.zeros(len(values), np.int32)
        for rule in self.rules:
            labels[meets(rule.conditions, values, features)] = rule.cluster
        return labels


def grow_rules(inputs: ExplanationInput, workers: Workers) -> ThresholdRules:
    """Grow both kinds of tree to two leaves a group, and keep the best at any size."""
    require_polars_threads()
    features, grouped = inputs.table.preparation.features, np.flatnonzero(inputs.labels >= 0)
    drawn = grouped[stratified_sample(inputs.labels[grouped], inputs.seed, GROWN_ON_ROWS).rows]
    values = inputs.table.values[drawn]
    labels = inputs.labels[drawn]
    space = inputs.grouping.space[drawn]
    tests = [
        Condition(feature.name, category, 0.0, True)
        for feature in features
        for category in _choices(feature)
    ]
    table = np.vstack([_measured(values, feature) for feature in features], dtype=float).T
    costs = np.column_stack(
        [np.square(space - mean).sum(axis=1) for mean in group_means(space, labels, inputs.k)]
    )
    most = min(_LEAVES_A_GROUP * inputs.k, max(inputs.k, _MOST_LEAVES))

    trees = []
    with progress.task(Message("progress.rule_tree"), 2 * most - inputs.k) as advance:
        for name, grown in (("CART", cart(table, labels)), ("ExKMC", exkmc(table, labels, costs))):
            for leaves in takewhile(lambda leaves: len(leaves) <= most, grown):
                workers.raise_if_stopped()
                trees.append((name, leaves))
                advance()
    price = min(_PRICE_OF_A_RULE, _PRICE_IN_GROUPS / inputs.k) * len(labels)
    name, leaves = _best(trees, labels, price)
    paths = _merged({leaf.path: _majority(leaf, labels) for leaf in leaves})
    rules = [_rule(_conditions(path, tests), cluster, inputs) for path, cluster in paths.items()]
    hits = sum(rule.coverage * np.count_nonzero(inputs.labels == rule.cluster) for rule in rules)
    rules.sort(key=lambda rule: (rule.cluster, -rule.coverage))
    return ThresholdRules(
        rules, round(hits) / len(grouped), name, len(grouped) < len(inputs.labels)
    )


def _choices(feature: Feature) -> tuple[str | None, ...]:
    """The categories or options that a condition can ask for. A number has only None."""
    if isinstance(feature, TickBoxFeature):
        return feature.boxes.options
    return feature.categories if isinstance(feature, CategoryFeature) else (None,)


def meets(conditions: list[Condition], values: pl.DataFrame, features: list[Feature]) -> Flags:
    by_name, found = {feature.name: feature for feature in features}, np.ones(len(values), bool)
    for test in conditions:
        feature = by_name[test.column]
        (measured,) = _measured(values, feature, [_choices(feature).index(test.category)])
        found &= (measured > test.threshold) == test.holds
    return found


def in_words(rule: Rule, features: list[Feature]) -> Message:
    by_name, parts = {feature.name: feature for feature in features}, []
    for column in dict.fromkeys(test.column for test in rule.conditions):
        tests = [test for test in rule.conditions if test.column == column]
        parts += _column_in_words(tests, by_name[column])
    if not parts:
        return Message("condition.always")
    while len(parts) > 1:
        parts[:2] = [Message("condition.both", first=parts[0], second=parts[1])]
    return parts[0]


def _column_in_words(tests: list[Condition], feature: Feature) -> list[Message]:
    column = feature.name
    if isinstance(feature, TickBoxFeature):
        return [
            Message(
                "condition.ticked" if test.holds else "condition.not_ticked",
                column=column,
                value=test.category,
            )
            for test in tests
        ]
    if isinstance(feature, CategoryFeature):
        ruled_out = [test.category for test in tests if not test.holds]
        left = [test.category for test in tests if test.holds] or [
            category for category in feature.categories if category not in ruled_out
        ]
        if len(left) == 1:
            return [Message("condition.equal", column=column, value=left[0])]
        return [Message("condition.unequal", column=column, value=value) for value in ruled_out]
    if feature.answers:
        return [_answers_in_words(tests, feature.answers)]
    lows, highs = (
        [test.threshold for test in tests if test.holds == side] for side in (True, False)
    )
    if not lows:
        return [Message("condition.at_most", column=column, high=feature.written(min(highs)))]
    low = feature.written(max(lows))
    if not highs:
        return [Message("condition.above", column=column, low=low)]
    return [Message("condition.between", column=column, low=low, high=feature.written(min(highs)))]


def _answers_in_words(tests: list[Condition], order: AnswerOrder) -> Message:
    """Name the lowest and the highest answer that meet the conditions."""
    column = tests[0].column
    meet = np.all([(order.held > test.threshold) == test.holds for test in tests], axis=0)
    # Only blanks, whose median may lie between two answers, can leave none.
    words = list(compress(order.words, meet)) or [order.word(tests[-1].threshold)]
    if len(words) == 1:
        return Message("condition.equal", column=column, value=words[0])
    if meet[0]:
        return Message("condition.at_most", column=column, high=words[-1])
    if meet[-1]:
        return Message("condition.at_least", column=column, low=words[0])
    return Message("condition.from_to", column=column, low=words[0], high=words[-1])


def _measured(values: pl.DataFrame, feature: Feature, only: list[int] | None = None) -> np.ndarray:
    """Give a line of what is tested for each of the feature's choices, or `only` for some.

    A blank number is the median, and a blank category is none.
    """
    column, wanted = values[feature.name], np.array(only or range(len(_choices(feature))))
    if isinstance(feature, NumericFeature):
        return filled(column, feature.median)[None]
    if isinstance(feature, TickBoxFeature):
        ticks, rows = feature.boxes.table(column)
        return np.pad(ticks[:, wanted], ((0, 1), (0, 0))).T[:, rows]
    return np.asarray(feature.positions(column) == wanted[:, None])


def _best(
    trees: list[tuple[str, list[Leaf]]], labels: Codes, price: float
) -> tuple[str, list[Leaf]]:
    """Choose a tree: by the groups that get a rule, then the rows put right less a price."""

    @cache
    def commonest(leaf: Leaf) -> tuple[int, int]:
        return _majority(leaf, labels), int(np.bincount(labels[leaf.members]).max())

    def worth(leaves: list[Leaf]) -> tuple[int, float]:
        groups, hits = zip(*map(commonest, leaves), strict=True)
        return len(set(groups)), sum(hits) - price * len(leaves)

    return max(trees, key=lambda tree: worth(tree[1]))


def _majority(leaf: Leaf, labels: Codes) -> int:
    return int(np.bincount(labels[leaf.members]).argmax())


def _merged(leaves: dict[tuple[Cut, ...], int]) -> dict[tuple[Cut, ...], int]:
    """Join the leaves of each split that name the same group."""
    forks = {path[:depth] for path in leaves for depth in range(len(path))}
    for fork in sorted(forks, key=lambda fork: (-len(fork), fork)):
        below = [path for path in leaves if path[: len(fork)] == fork]
        if len(groups := {leaves[path] for path in below}) == 1:
            leaves = {path: leaves[path] for path in leaves if path not in below}
            leaves[fork] = groups.pop()
    return leaves


def _conditions(path: tuple[Cut, ...], tests: list[Condition]) -> list[Condition]:
    return [replace(tests[cut.column], threshold=cut.threshold, holds=cut.above) for cut in path]


def _rule(conditions: list[Condition], cluster: int, inputs: ExplanationInput) -> Rule:
    met = meets(conditions, inputs.table.values, inputs.table.preparation.features)
    members = inputs.labels == cluster
    rows, hits = int(met.sum()), int((met & members).sum())
    return Rule(conditions, cluster, rows, hits / int(members.sum()), hits / rows)
