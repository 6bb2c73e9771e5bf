"""The lines of the table that sets the groups side by side, in the terminal and on the page."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.explanation.profiles import Line, ProfileCell, lines_of
from bateia.tables.inference.dates import as_date
from bateia.text import number, say
from bateia.text.figures import figure, figures, percents

# A judgement of what a table has room for.
_CATEGORIES_A_COLUMN = 3


class Trait(NamedTuple):
    """A column, or one category of it, with a cell for each group."""

    cells: list[ProfileCell]
    place: int
    """Among the categories of its column, from the most telling."""
    is_named: bool
    """Whether a group's name speaks of it."""

    @property
    def first(self) -> ProfileCell:
        """Any cell has the trait's column, category and overall value."""
        return self.cells[0]

    @property
    def name(self) -> str:
        """What heads its line. It says if the column took no part in the fit."""
        name = cell_name(self.first)
        return name if self.first.used else say("cluster.not_used", name=name)


def ranked_traits(
    profiles: pl.DataFrame, sizes: list[int], named: Iterable[ProfileCell]
) -> list[Trait]:
    """Rank traits by how well they tell the groups apart, without those that repeat another."""
    in_names = {cell.line for cell in named}
    columns_in_names = {feature for feature, _ in in_names}
    lines = lines_of(profiles)
    categories = Counter(feature for feature, _ in lines)
    effects = {
        key: np.array([cell.effect or 0.0 for cell in cells]).round(9)
        for key, cells in lines.items()
    }

    def rank(key: Line) -> tuple[float, float]:
        """Of two categories, the rarer comes first; of 0 and 1, the 1."""
        cell = lines[key][0]
        rarity = cell.category == "0" if cell.category in ("0", "1") else cell.overall or 0
        return -round(sizes @ effects[key] ** 2, 6), rarity

    kept, taken, seen = [], Counter[str](), {tuple(effects[key]) for key in in_names}
    met = Counter[str]()
    for key in sorted(lines, key=rank):
        feature, figures_of_line = key[0], tuple(effects[key])
        met[feature] += 1
        if categories[feature] > 2 or lines[key][0].is_option:
            is_named = key in in_names
            is_last_chance = met[feature] == categories[feature] and not taken[feature]
            is_new = figures_of_line not in seen and taken[feature] < _CATEGORIES_A_COLUMN
            is_kept = is_named or is_new or is_last_chance
        else:
            is_named, is_kept = feature in columns_in_names, not taken[feature]
        if is_kept:
            kept.append(Trait(lines[key], taken[feature], is_named))
            taken[feature] += 1
            seen.add(figures_of_line)
    return kept


def chosen_traits(traits: list[Trait], most: int, most_unused: int) -> list[Trait]:
    """Choose those in the names, and then those that differ most, with each column's together.

    Columns that were left out, which may be outcomes, come last and have room of their own.
    """
    unused = sorted((one for one in traits if not one.first.used), key=lambda one: one.place)
    used = sorted((one for one in traits if one.first.used), key=lambda one: not one.is_named)
    shown = used[:most] + unused[:most_unused]
    features = [trait.first.feature for trait in shown]
    return sorted(shown, key=lambda trait: features.index(trait.first.feature))


def cell_name(cell: ProfileCell) -> str:
    """Say what a cell's figure is of."""
    if cell.category is not None:
        key = "condition.ticked" if cell.is_option else "condition.equal"
        return say(key, column=cell.feature, value=cell.category)
    is_mean = cell.summary == "mean" and cell.answer is None and cell.overall_answer is None
    return say("profile.mean", column=cell.feature) if is_mean else cell.feature


def line_texts(cells: list[ProfileCell]) -> list[str]:
    """Write the figure of all rows, and then each group's, with digits that tell them apart."""
    first = cells[0]
    values = [first.shown_overall, *(cell.shown for cell in cells)]
    if first.category is not None:
        return percents(values)
    if first.is_date:
        return ["" if value is None else figure(as_date(value)) for value in values]
    if first.overall_answer is not None:
        answers = [first.overall_answer, *(cell.answer or "" for cell in cells)]
        if first.summary != "mean":
            return answers
        pairs = zip(answers, values, strict=True)
        return [word and say("profile.answer", answer=word, mean=mean) for word, mean in pairs]
    if first.summary == "mean" and all(abs(value or 0) < 10 for value in values):
        # Two decimals part any ratings worth parting, and keep the figures in line.
        rounded = ["" if value is None else number(value, ".2f") for value in values]
        if len(set(rounded)) > 2:
            return rounded
    return figures(values)
