"""Which columns hold ordered answers, and in what order."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from bateia.errors import InputError
from bateia.tables.surveys.bands import band_steps
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.scales import nearest_scale, numbered_steps
from bateia.tables.surveys.wording import is_no_answer, spelling_of
from bateia.text import Message

# A judgement: an 11-point scale or 20 age bands, and some variants in spelling.
MOST_ANSWERS = 40


def given_order(column: str, listed: Any, cells: list[str]) -> AnswerOrder:
    """Check the order that the user gave for a column whose distinct cells are `cells`."""
    if isinstance(listed, str | Mapping | set | frozenset) or not isinstance(listed, Iterable):
        raise InputError(Message("survey.bad_ordered"))
    steps: dict[str, float] = {}
    for answer in listed:
        text = str(answer).removesuffix(".0") if isinstance(answer, float) else str(answer)
        if spelling_of(text) in steps:
            raise InputError(Message("survey.listed_twice", column=column, answer=text))
        steps[spelling_of(text)] = len(steps) + 1
    if len(steps) < 2:
        raise InputError(Message("survey.bad_ordered"))
    return AnswerOrder.of("given", steps, cells)


def typed_order(dtype: pl.Enum, cells: list[str]) -> AnswerOrder:
    """Give the order that a frame's own type declares."""
    keys = dict.fromkeys(spelling_of(one) for one in dtype.categories if not is_no_answer(one))
    return AnswerOrder.of("typed", {key: step for step, key in enumerate(keys, 1)}, cells)


def may_be_ordered(cells: list[str]) -> bool:
    """Whether the distinct cells of a sample make the whole column worth a look."""
    if len(cells) > MOST_ANSWERS:
        return False
    answers = _answers(cells)
    return bool(nearest_scale(answers) or numbered_steps(answers) or band_steps(answers))


def recognised_orders(
    columns: dict[str, list[str]],
) -> tuple[dict[str, AnswerOrder], dict[str, Message]]:
    """Find the orders of columns from their distinct cells, and note those that nearly have one."""
    answered = {name: _answers(cells) for name, cells in columns.items()}
    scales = {name: nearest_scale(answers) for name, answers in answered.items()}
    ranks = {
        name: scale.ranks_of(answered[name])
        for name, scale in scales.items()
        if scale and not scale.outside(answered[name])
    }
    orders, doubts = {}, {}
    for name, answers in answered.items():
        if (scale := scales[name]) and name in ranks:
            in_table = [ranks[other] for other in ranks if scales[other] is scale]
            orders[name] = AnswerOrder.of(scale.name, scale.steps(ranks[name], in_table), answers)
        elif scale:
            doubts[name] = Message("survey.nearly", column=name, answers=scale.outside(answers))
        elif steps := numbered_steps(answers):
            orders[name] = AnswerOrder.of("numbered", steps, answers)
        elif steps := band_steps(answers):
            orders[name] = AnswerOrder.of("bands", steps, answers)
    return orders, doubts


def _answers(cells: list[str]) -> list[str]:
    return [cell for cell in cells if not is_no_answer(cell)]
