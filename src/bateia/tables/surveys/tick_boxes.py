"""Answers to "tick all that apply": telling them from names and addresses, and splitting them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from bateia.runtime.arrays import Floats
from bateia.tables.surveys.wording import is_no_answer, spelling_of

# Google Forms writes the first in its own CSV, and the second in a sheet.
SEPARATORS = (";", ", ", "|")
# These limits are judgements. From this many rows on, a rare option is somebody's own "Other".
_ROWS_TO_TELL = 30
_RARE_SHARE = 0.005
_MOST_OPTIONS = 50
# The share of the ticks that must be of options that recur.
_RECURRING = 0.75
# Any option can come last, and most can come first. Of `Last, First` only half can do either.
_MAY_COME_LAST = 0.7
_MAY_COME_FIRST = 0.5


@dataclass(frozen=True)
class TickBoxes:
    """The options of a question, the commonest first. Plain data, replayed on new rows."""

    separator: str
    options: tuple[str, ...]

    @cached_property
    def _positions(self) -> dict[tuple[str, ...], int]:
        return {self.spellings(option): at for at, option in enumerate(self.options)}

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._positions), default=1)

    def _parts(self, cell: str) -> list[str]:
        return [
            part for part in cell.split(self.separator.strip() or self.separator) if part.strip()
        ]

    def spellings(self, cell: str) -> tuple[str, ...]:
        return tuple(map(spelling_of, self._parts(cell)))

    def read(self, cell: str) -> tuple[list[int], list[str]]:
        """Give the options that a cell ticks, and its other parts. Options may hold separators."""
        parts, spellings = self._parts(cell), self.spellings(cell)
        ticked, others, at = [], [], 0
        while at < len(parts):
            ends = range(min(len(parts), at + self._longest), at, -1)
            if end := next((end for end in ends if spellings[at:end] in self._positions), None):
                ticked.append(self._positions[spellings[at:end]])
            else:
                others.append(parts[at].strip())
            at = end or at + 1
        return ticked, others

    def table(self, values: pl.Series) -> tuple[Floats, np.ndarray]:
        """Give a row of 0 and 1 for each distinct cell, and each cell's row. A blank's is -1."""
        cells = values.drop_nulls().unique().sort()
        ticks = np.zeros((len(cells), len(self.options)))
        for at, cell in enumerate(cells):
            ticks[at, self.read(cell)[0]] = 1
        rows = values.cast(pl.Enum(cells)).to_physical().cast(pl.Int64).fill_null(-1)
        return ticks, rows.to_numpy()

    def answered(self, text: pl.Series) -> tuple[pl.Series, list[str]]:
        """Blank the cells that are no answer, and list the parts of others that are no option."""
        cells = text.drop_nulls().unique().sort().to_list()
        unknown = {cell: others for cell in cells if (others := self.read(cell)[1])}
        blank = [cell for cell in cells if not self._parts(cell)]
        blank += [cell for cell in unknown if is_no_answer(cell)]
        parts = (part for some in unknown.values() for part in some if not is_no_answer(part))
        return text.set(text.is_in(blank).fill_null(False), None), list(dict.fromkeys(parts))


def given_boxes(uses: Mapping[str, int], separator: str) -> TickBoxes:
    """Find the options in cells that are known to be tick boxes. `uses` counts each cell's rows."""
    return TickBoxes(separator, tuple(_options(_split(uses, separator), uses)))


def recognised_boxes(uses: Mapping[str, int]) -> TickBoxes | None:
    """Find the options, if the cells behave as tick boxes do."""
    for separator in SEPARATORS:
        if any(separator in cell for cell in uses):
            ticks = _split(uses, separator)
            options = dict(_options(ticks, uses).most_common(_MOST_OPTIONS))
            total = sum(len(parts) * uses[cell] for cell, parts in ticks.items())
            recurring = sum(count for count in options.values() if count > 1)
            known = set(map(spelling_of, options))
            lists = {
                tuple(filter(known.__contains__, map(spelling_of, one))) for one in ticks.values()
            }
            if recurring >= _RECURRING * total and _combine_freely(lists - {()}, separator):
                return TickBoxes(separator, tuple(options))
    return None


def _combine_freely(lists: set[tuple[str, ...]], separator: str) -> bool:
    """Whether the parts have no fixed places, as those of a name or an address have."""
    if "," in separator and len(set(map(len, lists))) == 1:
        return False
    firsts, lasts = {one[0] for one in lists}, {one[-1] for one in lists}
    parts = [part for one in lists for part in one]
    return (
        any(part in firsts for one in lists for part in one[1:])
        and sum(part in lasts for part in parts) >= _MAY_COME_LAST * len(parts)
        and sum(part in firsts for part in parts) >= _MAY_COME_FIRST * len(parts)
    )


def _options(ticks: dict[str, list[str]], uses: Mapping[str, int]) -> Counter[str]:
    """Count the ticks of each option under its commonest spelling, and drop the rare ones."""
    variants: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, parts in ticks.items():
        for part in parts:
            variants[spelling_of(part)][" ".join(part.split())] += uses[cell]
    rows = sum(uses[cell] for cell in ticks)
    least = max(2, _RARE_SHARE * rows) if rows >= _ROWS_TO_TELL else 1
    counts = [(-one.total(), one.most_common(1)[0][0]) for one in variants.values()]
    return Counter({name: -count for count, name in sorted(counts) if -count >= least})


def _split(uses: Mapping[str, int], separator: str) -> dict[str, list[str]]:
    """Split each answer into options, but not inside brackets or at an option's own commas."""
    outside_brackets = re.compile(re.escape(separator) + r"(?![^()]{0,200}\))")
    ticks = {
        cell: parts
        for cell in uses
        if not is_no_answer(cell)
        and (parts := [part for part in outside_brackets.split(cell) if part.strip()])
    }
    return _rejoined(ticks, separator) if "," in separator else ticks


def _rejoined(ticks: dict[str, list[str]], separator: str) -> dict[str, list[str]]:
    """Join the parts that never occur apart, as those of "Books, music and films" do not."""
    before, after = defaultdict(set), defaultdict(set)
    for parts in ticks.values():
        for first, second in pairwise(["", *map(spelling_of, parts), ""]):
            after[first].add(second)
            before[second].add(first)

    def go_together(first: str, second: str) -> bool:
        one, other = spelling_of(first), spelling_of(second)
        # "Yes, at home" and "Yes, at work" share their start.
        goes_on = first.strip()[0].isupper() and second.strip()[0].islower()
        return before[other] == {one} and (
            after[one] == {other} or (goes_on and "" not in after[one])
        )

    joined = {}
    for cell, parts in ticks.items():
        joined[cell] = parts[:1]
        for first, second in pairwise(parts):
            if go_together(first, second):
                joined[cell][-1] += separator + second
            else:
                joined[cell].append(second)
    return joined
