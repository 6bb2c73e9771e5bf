"""A short name for each group, from the columns in which it stands out most."""

from collections import Counter

import polars as pl

from bateia.explanation.profiles import ProfileCell, telling_cells
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Preparation
from bateia.tables.surveys.order import AnswerOrder
from bateia.text import Message

# Judgements, in standard deviations from the whole table's mean.
_STANDS_OUT = 0.3
_ALSO_STANDS_OUT = 0.8
_EXTREME = 1.5
_MOST_TRAITS = 3


def name_groups(profiles: pl.DataFrame, preparation: Preparation, k: int) -> list[Message]:
    """Name each group. Names that would be equal get more exact in steps, until they differ."""
    numbers = {f.name: f for f in preparation.features if isinstance(f, NumericFeature)}
    centered = preparation.centering.columns if preparation.centering else ()
    choices = []
    for group in range(k):
        typical = [cell for cell in telling_cells(profiles, group) if cell.is_typical]
        choices.append(_ever_more_exact(typical[:_MOST_TRAITS], numbers, centered, group))
    names = [choice[0] for choice in choices]
    for step in range(1, len(choices[0])):
        uses = Counter(map(str, names))
        names = [
            choice[step] if uses[str(name)] > 1 else name
            for name, choice in zip(names, choices, strict=True)
        ]
    return names


def _ever_more_exact(
    traits: list[ProfileCell],
    numbers: dict[str, NumericFeature],
    centered: tuple[str, ...],
    group: int,
) -> list[Message]:
    strong = [trait for trait in traits if trait.strength >= _STANDS_OUT]
    brief = strong[:2] + [trait for trait in strong[2:] if trait.strength >= _ALSO_STANDS_OUT]
    in_words = [
        _joined(
            [
                _relative(trait) if trait.feature in centered else _in_words(trait, numbers, graded)
                for trait in chosen
            ]
        )
        for chosen, graded in ((brief, False), (strong, False), (strong, True))
    ]
    in_figures = _joined([_in_figures(trait, numbers) for trait in strong or traits[:1]])
    return [*in_words, in_figures, Message("name.numbered", name=in_figures, number=group)]


def _joined(traits: list[Message]) -> Message:
    return Message("name.traits", traits=traits) if traits else Message("name.typical")


def _relative(trait: ProfileCell) -> Message:
    """Say how a rating stands beside the row's own mean, which the answer itself would not."""
    key = "name.relatively_high" if (trait.effect or 0) > 0 else "name.relatively_low"
    return Message(key, column=trait.feature)


def _in_answers(trait: ProfileCell, order: AnswerOrder) -> Message:
    """Name the answers that at least half of the group gives, unless that is all of them."""
    column, rises = trait.feature, (trait.effect or 0) > 0
    words = order.words if rises else order.words[::-1]
    median = words.index(str(trait.answer))
    word = words[median or 1]
    if word == words[-1]:
        said = Message("condition.equal", column=column, value=word)
    elif rises:
        said = Message("condition.at_least", column=column, low=word)
    else:
        said = Message("condition.at_most", column=column, high=word)
    return said if median else Message("name.more_often_so", condition=said)


def _in_words(trait: ProfileCell, numbers: dict[str, NumericFeature], graded: bool) -> Message:
    column, effect = trait.feature, trait.effect or 0
    if column not in numbers or numbers[column].scaling.two_valued:
        return _in_figures(trait, numbers)
    if order := numbers[column].answers:
        return _in_answers(trait, order)
    if numbers[column].is_date:
        return Message("name.late" if effect > 0 else "name.early", column=column)
    if graded and abs(effect) >= _EXTREME:
        return Message("name.very_high" if effect > 0 else "name.very_low", column=column)
    return Message("name.high" if effect > 0 else "name.low", column=column)


def _in_figures(trait: ProfileCell, numbers: dict[str, NumericFeature]) -> Message:
    column = trait.feature
    if trait.is_option:
        key = "condition.ticked" if (trait.effect or 0) > 0 else "condition.not_ticked"
        return Message(key, column=column, value=trait.category)
    if (feature := numbers.get(column)) is None:
        return Message("condition.equal", column=column, value=trait.category)
    if feature.scaling.two_valued:
        leans_to = feature.high if (trait.effect or 0) > 0 else feature.low
        key = "condition.equal" if trait.value == leans_to else "name.more_often"
        return Message(key, column=column, value=feature.shown(leans_to))
    return Message(
        "name.near", column=column, value=feature.shown(feature.rounded(trait.value or 0))
    )
