"""The scales of the data file, and answers that carry their own number, as "3 - Neutral" does."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from bateia.tables.surveys.wording import known_words, numbered, spelling_of, spellings_in

# A judgement: a column with this many steps is a whole scale, give or take one.
_WHOLE_SCALE = 5
_OF_DEGREE = r"(very|extremely|strongly|totally|not at all|muito|pouco|nada|totalmente)\b"


@dataclass(frozen=True)
class KnownScale:
    """All the steps that surveys use for one thing, such as agreement, by their ranks."""

    name: str
    ranks: dict[str, int]
    usual: frozenset[int]
    fewest: int

    def ranks_of(self, answers: list[str]) -> frozenset[int]:
        return frozenset(self.ranks[key] for key in map(spelling_of, answers) if key in self.ranks)

    def outside(self, answers: list[str]) -> list[str]:
        return [answer for answer in answers if spelling_of(answer) not in self.ranks]

    def steps(self, own: frozenset[int], in_table: list[frozenset[int]]) -> dict[str, float]:
        """Number from 1 the steps that the question offered. Any other lies between or beyond."""
        offered = sorted(self._offered(own, in_table))
        count = len(offered)
        numbers = np.interp(list(self.ranks.values()), offered, range(1, count + 1), 0, count + 1)
        return dict(zip(self.ranks, numbers.tolist(), strict=True))

    def _offered(self, own: frozenset[int], in_table: list[frozenset[int]]) -> frozenset[int]:
        """A step that nobody chose shows in the table's other columns, or in the usual form."""
        wider = Counter(
            other
            for other in in_table
            if own <= other and (len(own) < _WHOLE_SCALE or len(other) <= len(own) + 1)
        )
        offered = max(wider, key=lambda other: (len(other), wider[other], sorted(other)))
        usual = sorted(self.usual)
        has_no_middle = sorted(offered) == usual[:2] + usual[3:]
        return self.usual if offered < self.usual and not has_no_middle else offered


@cache
def known_scales() -> list[KnownScale]:
    return [
        KnownScale(
            name,
            {key: rank for rank, line in enumerate(scale["steps"]) for key in spellings_in(line)},
            frozenset(rank for rank, line in enumerate(scale["steps"]) if line.startswith("*")),
            scale["fewest"],
        )
        for name, scale in known_words()["scales"].items()
    ]


def nearest_scale(answers: list[str]) -> KnownScale | None:
    """Find the scale that has the most of these answers, if it has over half of them."""
    scale = min(known_scales(), key=lambda one: len(one.outside(answers)))
    outside = len(scale.outside(answers))
    fewest = max(scale.fewest, 3) if outside else scale.fewest
    return scale if len(scale.ranks_of(answers)) >= fewest and 2 * outside < len(answers) else None


def numbered_steps(answers: list[str]) -> dict[str, float] | None:
    """Give each answer its own number, if the numbers are steps and not mere codes.

    "1 - North, 2 - South" are codes. Steps have a label that tells a degree, or go without labels.
    """
    parts = [found for answer in answers if (found := numbered(answer))]
    if len(parts) < len(answers) or len({number for number, _ in parts}) < 3:
        return None
    labels = {number: label for number, label in parts if label}
    if any(label and spelling_of(label) != spelling_of(labels[at]) for at, label in parts):
        return None
    if not any(not label or _tells_a_degree(label) for _, label in parts):
        return None
    steps = {spelling_of(answer): at for answer, (at, _) in zip(answers, parts, strict=True)}
    between = range(min(steps.values()), max(steps.values()) + 1)
    return {str(at): float(at) for at in between} | {key: float(at) for key, at in steps.items()}


def _tells_a_degree(label: str) -> bool:
    is_known = any(spelling_of(label) in scale.ranks for scale in known_scales())
    return is_known or re.match(_OF_DEGREE, label) is not None
