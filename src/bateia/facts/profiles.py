"""The lines of the table that sets the groups side by side, in the terminal and on the page."""

from collections import Counter, defaultdict
from itertools import starmap
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.explanation.profiles import ProfileCell
from bateia.tables.inference.dates import as_date
from bateia.text import say
from bateia.text.figures import figure, percent

# A judgement of what a table has room for.
_CATEGORIES_A_COLUMN = 3


class Trait(NamedTuple):
    """A column, or one category of it, with a cell for each group."""

    cells: list[ProfileCell]
    place: int
    """Among the categories of its column, from the most telling."""

    @property
    def first(self) -> ProfileCell:
        """Any cell has the trait's column, category and overall value."""
        return self.cells[0]


def ranked_traits(profiles: pl.DataFrame, sizes: list[int]) -> list[Trait]:
    """Rank traits by how well they tell the groups apart. Of two categories, the rarer is kept."""
    lines = defaultdict(list)
    for cell in sorted(starmap(ProfileCell, profiles.iter_rows()), key=lambda c: c.overall or 0):
        lines[cell.feature, cell.category].append(cell)
    categories = Counter(feature for feature, _ in lines)

    def effects(cells: list[ProfileCell]) -> np.ndarray:
        return np.array([cell.effect or 0.0 for cell in cells])

    kept, taken, seen = [], Counter[str](), set()
    for cells in sorted(lines.values(), key=lambda line: -round(sizes @ effects(line) ** 2, 6)):
        feature = cells[0].feature
        has_many = categories[feature] > 2 or cells[0].is_option
        figures = tuple(effects(cells).round(9))
        room = _CATEGORIES_A_COLUMN if has_many else 1
        if taken[feature] < room and not (has_many and taken[feature] and figures in seen):
            kept.append(Trait(cells, taken[feature]))
            taken[feature] += 1
            seen.add(figures)
    return kept


def cell_name(cell: ProfileCell) -> str:
    if cell.category is None:
        return cell.feature
    key = "condition.ticked" if cell.is_option else "condition.equal"
    return say(key, column=cell.feature, value=cell.category)


def cell_text(cell: ProfileCell, overall: bool = False) -> str:
    """Write the cell's own or overall value as an answer, a date, a number or a share."""
    value, answer = (cell.overall, cell.overall_answer) if overall else (cell.value, cell.answer)
    if answer is not None:
        return answer
    if value is not None and cell.is_date:
        return str(as_date(value))
    return figure(value) if value is None or cell.category is None else percent(value)
