"""A short name for each group: what it is, in the columns that tell it from the other groups."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.explanation.profiles import STANDS_OUT, ProfileCell, lines_of, telling_cells
from bateia.runtime.arrays import Floats
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Preparation
from bateia.tables.surveys.order import AnswerOrder
from bateia.text import Message

# The constants of this file are judgements. These are in standard deviations.
_ALSO_STANDS_OUT = 0.8
_A_STEP_FURTHER = 0.5
# A figure is visibly off the table's by this share of the groups' range, or of the table's figure.
_OF_THE_RANGE = 0.1
_OF_THE_FIGURE = 0.25
# A figure within this share of that range of the table's may be called medium.
_MEDIUM = 0.2
# Of two amounts, one is a step further if it is this many times the other.
_TIMES_FURTHER = 3
# A group is said to be of a category from this share on, and below it to be so more often.
_MOSTLY = 2 / 3
# A phrase is a last resort once it is true of more groups than this, and of over half of them.
_MAY_SHARE = 2
_MOST_PHRASES = 3


class _Phrase(NamedTuple):
    """Something that a name could say of a group."""

    cell: ProfileCell
    level: int
    """For a number: from -2, very low, to 2, very high. 0 is medium."""
    also_of: set[int]
    """The groups that it does not rule out, its own among them."""


def name_groups(profiles: pl.DataFrame, preparation: Preparation, k: int) -> list[Message]:
    """Name each group. Names that would be equal are put in figures, and then numbered."""
    namer = _Namer(profiles, preparation, k)
    names = [namer.in_words(group) for group in range(k)]
    for group in _repeated(names):
        names[group] = namer.in_figures(group)
    for group in _repeated(names):
        names[group] = Message("name.numbered", name=names[group], number=group)
    return names


def named_cells(
    profiles: pl.DataFrame, preparation: Preparation, k: int
) -> list[list[ProfileCell]]:
    """Give the cells that each group's name speaks of."""
    if "mean" not in profiles.columns:
        # Such a model was named by its groups' strongest typical cells.
        cells = telling_cells(lines_of(profiles), k)
        return [[cell for cell in own if cell.is_typical][:_MOST_PHRASES] for own in cells]
    namer = _Namer(profiles, preparation, k)
    return [namer.cells(group) for group in range(k)]


class _Namer:
    """Chooses each group's phrases with the other groups in view."""

    def __init__(self, profiles: pl.DataFrame, preparation: Preparation, k: int) -> None:
        self._numbers = {f.name: f for f in preparation.features if isinstance(f, NumericFeature)}
        self._centered = preparation.centering.columns if preparation.centering else ()
        lines = lines_of(profiles.filter("used"))
        self._telling = telling_cells(lines, k)
        telling = {cell for cells in self._telling for cell in cells}
        offered = defaultdict(list)
        for key in dict.fromkeys(cell.line for cells in self._telling for cell in cells):
            line = [one for one in lines[key] if one.effect is not None and one.shown is not None]
            for phrase in self._of_number(line) if line and key[1] is None else _of_category(line):
                if phrase.cell in telling:
                    offered[phrase.cell.cluster].append(phrase)
        self._chosen = [_choose(offered[group], group, k) for group in range(k)]
        self._said = {(one.cell.feature, one.level) for own in self._chosen for one in own}

    def cells(self, group: int) -> list[ProfileCell]:
        return [phrase.cell for phrase in self._chosen[group]] or self._telling[group][:1]

    def in_words(self, group: int) -> Message:
        if phrases := self._chosen[group]:
            return Message("name.traits", traits=list(map(self._words, phrases)))
        if any(cell.strength >= STANDS_OUT for cell in self._telling[group]):
            return self.in_figures(group)
        return Message("name.typical")

    def in_figures(self, group: int) -> Message:
        traits = [self._figure(cell) for cell in self.cells(group) if cell.shown is not None]
        return Message("name.traits", traits=traits) if traits else Message("name.typical")

    def _of_number(self, line: list[ProfileCell]) -> list[_Phrase]:
        """Call groups high or low in a column only where the figures shown say so too."""
        feature = self._numbers[line[0].feature]
        is_plain = not (
            feature.answers or feature.scaling.two_valued or feature.name in self._centered
        )
        sides = _sides(line, feature) if is_plain else [np.sign(c.effect or 0) for c in line]
        phrases = []
        for side in (1, -1):
            cells = [
                cell
                for cell, seen in zip(line, sides, strict=True)
                if seen == side and side * (cell.effect or 0) >= STANDS_OUT
            ]
            tiers = _tiers(cells, side) if is_plain and not feature.is_date else [cells]
            for level, tier in enumerate(tiers, 1):
                phrases += [
                    _Phrase(
                        cell, side * level, {c.cluster for c in tier if c.answer == cell.answer}
                    )
                    for cell in tier
                ]
        if is_plain:
            apart = {phrase.cell.cluster for phrase in phrases}
            rest = {cell.cluster for cell in line} - apart
            gaps = zip(line, _gaps(line, feature), strict=True)
            middle = (cell for cell, gap in gaps if gap < _MEDIUM and cell.cluster in rest)
            phrases += [
                _Phrase(cell, 0, rest) for cell in middle if cell.strength < _A_STEP_FURTHER
            ]
        return phrases

    def _words(self, phrase: _Phrase) -> Message:
        cell, level, _ = phrase
        column, feature = cell.feature, self._numbers.get(cell.feature)
        if feature is None or cell.category is not None:
            return self._figure(cell)
        if column in self._centered:
            key = "name.relatively_high" if level > 0 else "name.relatively_low"
            return Message(key, column=column)
        if feature.scaling.two_valued:
            return self._figure(cell)
        if feature.answers:
            return _in_answers(cell, feature.answers)
        if not level:
            return Message("name.middling", column=column)
        if feature.is_date:
            return Message("name.late" if level > 0 else "name.early", column=column)
        # "Very high" means something only beside a group that is called high.
        if abs(level) > 1 and (column, level // 2) in self._said:
            return Message("name.very_high" if level > 0 else "name.very_low", column=column)
        return Message("name.high" if level > 0 else "name.low", column=column)

    def _figure(self, cell: ProfileCell) -> Message:
        column, rises = cell.feature, (cell.effect or 0) > 0
        if cell.is_option:
            key = "condition.ticked" if rises else "condition.not_ticked"
            said = Message(key, column=column, value=cell.category)
            return said if cell.is_typical else Message("name.more_often_so", condition=said)
        if cell.category is not None:
            key = "condition.equal" if (cell.value or 0) >= _MOSTLY else "name.more_often"
            return Message(key, column=column, value=cell.category)
        feature = self._numbers[column]
        if feature.scaling.two_valued:
            leans_to = feature.high if rises else feature.low
            key = "condition.equal" if cell.value == leans_to else "name.more_often"
            return Message(key, column=column, value=feature.written(leans_to))
        value = cell.value if feature.answers else cell.shown
        return Message(
            "name.near", column=column, value=feature.written(feature.rounded(value or 0))
        )


def _choose(offered: list[_Phrase], group: int, k: int) -> list[_Phrase]:
    """Take the strongest phrases, first those that rule out a group which the name still fits."""
    useful = [one for one in offered if len(one.also_of) <= max(_MAY_SHARE, k / 2) or not one.level]
    if not any(one.level for one in useful):
        useful += sorted((one for one in offered if one.level), key=_rank)[:1]
    left = sorted(useful, key=_rank)
    chosen: list[_Phrase] = []
    rivals = set(range(k)) - {group}
    while len(chosen) < _MOST_PHRASES:
        telling = [one for one in left if rivals - one.also_of and (one.level or chosen)]
        least = STANDS_OUT if len(chosen) < 2 else _ALSO_STANDS_OUT
        strong = [
            one for one in left if one.level and one.cell.is_typical and one.cell.strength >= least
        ]
        if not (best := telling or strong):
            break
        chosen.append(best[0])
        left.remove(best[0])
        rivals &= best[0].also_of
    return sorted(chosen, key=_rank)


def _rank(phrase: _Phrase) -> tuple[bool, bool, float]:
    return not phrase.level, not phrase.cell.is_typical, -phrase.cell.strength


def _of_category(line: list[ProfileCell]) -> list[_Phrase]:
    """Offer a category to the groups that stand out in it. It fits any that are mostly of it."""
    phrases = []
    for cell in (cell for cell in line if cell.strength >= STANDS_OUT):
        side = np.sign(cell.effect or 0)
        alike = {
            one.cluster
            for one in line
            if side * (one.effect or 0) >= STANDS_OUT
            or side * ((one.value or 0) - 0.5) >= _MOSTLY - 0.5
        }
        phrases.append(_Phrase(cell, 1, alike))
    return phrases


def _sides(line: list[ProfileCell], feature: NumericFeature) -> list[int]:
    """Tell whether each figure shown is visibly above the table's (1), below it (-1) or neither."""
    overall = line[0].shown_overall or 0
    off = np.array([cell.shown for cell in line], float) - overall
    visible = _gaps(line, feature) >= _OF_THE_RANGE
    # A large group pulls the table's figure close to its own, and may still be the lowest of all.
    visible |= (off == off.min()) | (off == off.max())
    if feature.low >= 0 and not feature.is_date:
        visible |= np.abs(off) >= _OF_THE_FIGURE * overall
    return list((np.sign(off) * visible).astype(int).tolist())


def _gaps(line: list[ProfileCell], feature: NumericFeature) -> Floats:
    """Measure how far each figure is from the table's, as a share of their range when scaled."""
    shown = np.array([line[0].shown_overall, *(cell.shown for cell in line)], float)
    scaled = feature.scaling.apply(shown)
    return np.asarray(np.abs(scaled[1:] - scaled[0]) / (np.ptp(scaled) or 1))


def _tiers(cells: list[ProfileCell], side: int) -> list[list[ProfileCell]]:
    """Part the groups on one side of the average at the widest step between them, if it is wide."""
    cells = sorted(cells, key=lambda cell: side * (cell.shown or 0))
    steps = [_step(nearer, further) for nearer, further in pairwise(cells)]
    if max(steps, default=0) < 1:
        return [cells]
    cut = int(np.argmax(steps)) + 1
    return [cells[:cut], cells[cut:]]


def _step(nearer: ProfileCell, further: ProfileCell) -> float:
    """Measure how much further out one group is than another, where 1 earns another word."""
    low, high = sorted((nearer.shown or 0, further.shown or 0))
    if low == high:
        return 0
    times = high / low if low > 0 else 0
    return max((further.strength - nearer.strength) / _A_STEP_FURTHER, times / _TIMES_FURTHER)


def _repeated(names: list[Message]) -> list[int]:
    uses = Counter(map(str, names))
    return [group for group, name in enumerate(names) if uses[str(name)] > 1]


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
