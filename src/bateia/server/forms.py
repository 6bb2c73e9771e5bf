"""What a model asks for: its columns or items, and requests that it answers."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

import numpy as np

from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.results.baskets.offers import Recommending, source_of
from bateia.results.segmentation import Segmentation, model_of
from bateia.tables.baskets.coding import Item
from bateia.tables.preparing.features import (
    CategoryFeature,
    Feature,
    NumericFeature,
    TickBoxFeature,
)
from bateia.text import number, say
from bateia.text.figures import figure, item_text

# Display limits: the letters on a line of a narrow field, the items that a browser suggests, and
# the rules searched for an example basket.
_NARROW = 20
_ITEMS_SUGGESTED = 10_000
_RULES_TRIED = 20

# An example never names a real customer. An unknown one gets best sellers.
_NEW_CUSTOMER = "new-customer"

Examples = dict[str, dict[str, Any]]
"""The body of a request that succeeds, for each route that the model answers."""


@dataclass(frozen=True)
class Question:
    """A column as a field of the form, filled in with a typical value."""

    column: str
    kind: Literal["number", "date", "choice", "ticks"]
    typical: str | float
    """As a request holds it."""
    hint: str = ""
    choices: tuple[str, ...] = ()
    ticked: tuple[str, ...] = ()
    separator: str = ""

    @property
    def is_wordy(self) -> bool:
        """Whether the name or a choice is too long for a narrow field."""
        longest = max(map(len, self.choices), default=0)
        return len(self.column) > 2 * _NARROW or longest > _NARROW

    @property
    def typed(self) -> str:
        """The typical value as a reader would type it."""
        return self.typical if isinstance(self.typical, str) else number(self.typical, ".15g")


@dataclass(frozen=True)
class ListedGroup:
    """A group, as the page lists it."""

    name: str
    share: float


@dataclass(frozen=True, kw_only=True)
class Form:
    """All that the front page shows of a model. It has questions and groups, or items."""

    summary: str
    examples: Examples
    questions: list[Question] = field(default_factory=list)
    groups: list[ListedGroup] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    """Those that are suggested, out of `item_count`."""
    item_count: int = 0
    basket: list[str] = field(default_factory=list)


def form_of(result: Segmentation | Recommending) -> Form:
    """Make a model's form, in the current language."""
    return _row_form(result) if isinstance(result, Segmentation) else _basket_form(result)


def _row_form(result: Segmentation) -> Form:
    questions = list(map(_question, model_of(result).preparation.features))
    row = {question.column: question.typical for question in questions}
    rows = sum(result.sizes)
    pairs = zip(result.names, result.sizes, strict=True)
    return Form(
        summary=say("front.groups_model", k=result.k, rows=rows),
        examples={"/predict": {"rows": [row], "scores": True}},
        questions=questions,
        groups=[ListedGroup(name, size / rows) for name, size in pairs],
    )


def _question(feature: Feature) -> Question:
    if isinstance(feature, CategoryFeature):
        commonest = feature.categories[int(np.argmax(feature.shares))]
        return Question(feature.name, "choice", commonest, choices=feature.categories)
    if isinstance(feature, TickBoxFeature):
        boxes, answer = feature.boxes, feature.likeliest(np.array([feature.shares]))[0]
        ticked = tuple(boxes.options[at] for at in boxes.read(answer)[0])
        return Question(feature.name, "ticks", answer, "", boxes.options, ticked, boxes.separator)
    typical = feature.shown(feature.rounded(feature.median))
    if feature.answers:
        return Question(feature.name, "choice", typical, choices=feature.answers.words)
    if isinstance(typical, date):
        return Question(feature.name, "date", typical.isoformat(), _range(feature))
    return Question(feature.name, "number", typical, _range(feature))


def _range(feature: NumericFeature) -> str:
    unit = "%" if feature.is_percent else ""
    low, high = (figure(feature.written(end)) + unit for end in (feature.low, feature.high))
    return say("front.range", low=low, high=high)


def _basket_form(result: Recommending) -> Form:
    source = source_of(result)
    names, basket = source.model.vocabulary.names, _example_basket(result)
    examples: Examples = {"/recommend": {"basket": basket, "n": 5, "reasons": True}}
    if isinstance(source, RecommenderFacts) and source.has_customers:
        examples["/next-order"] = {"customers": [_NEW_CUSTOMER], "n": 5}
    return Form(
        summary=source.headline,
        examples=examples,
        items=list(map(item_text, names[:_ITEMS_SUGGESTED])),
        item_count=len(names),
        basket=list(map(item_text, basket)),
    )


def _example_basket(result: Recommending) -> list[Item]:
    """Take the shortest "if" side of the first rules, so that the basket gets a reasoned offer."""
    source = source_of(result)
    rules = source.rows(np.arange(min(source.count, _RULES_TRIED))) if source.count else []
    sides: list[list[Item]] = [rule["antecedent"] for rule in rules]
    return min(sides, key=len, default=source.model.vocabulary.names[:1].to_list())
