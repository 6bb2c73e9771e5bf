"""How the columns of a table behave from line to line, measured on a bounded sample."""

from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

from bateia.runtime.arrays import Floats, Ints
from bateia.tables import spelling
from bateia.tables.blanks import nan_as_blank
from bateia.tables.grid import has_text_form
from bateia.tables.inference import dates
from bateia.tables.names import sounds_like_date

# Judgements. Stretches keep an order's lines together, and spread so that one item or one day does
# not fill the sample. "Nearly all" leaves room for slips, and for orders that a stretch cuts.
_STRETCHES, _STRETCH_LINES = 8, 750
_CELLS_LOOKED_AT = 200
NEARLY_ALL = 0.9


def as_text(cells: pl.Series) -> pl.Series:
    """Give the cells as bare text, with null for a blank."""
    text = spelling.spelled(nan_as_blank(cells))
    return text.str.strip_chars().replace("", None)


def day_of(times: pl.Series) -> pl.Series:
    """Give the times as text, without their hours."""
    text = as_text(times)
    return text.str.extract(spelling.DATE).fill_null(text)


class LineSample:
    """Holds some lines of a table. A column is looked at only when it is asked about."""

    def __init__(self, cells: pl.DataFrame, filled_down: tuple[str, ...] = ()) -> None:
        self.cells = cells
        self.filled_down = filled_down
        self.names = [name for name, dtype in cells.schema.items() if has_text_form(dtype)]
        self.text: Callable[[str], pl.Series] = cache(self._text)
        self.codes: Callable[[str], Ints] = cache(lambda name: _codes(self.text(name)))
        self.holds_times: Callable[[str], bool] = cache(self._holds_times)
        self.days: Callable[[str], Ints] = cache(lambda name: _codes(day_of(self.text(name))))

    @classmethod
    def of(cls, cells: pl.DataFrame) -> "LineSample":
        """Take all of a short table, and evenly spaced stretches of a long one."""
        if len(cells) <= _STRETCHES * _STRETCH_LINES:
            return cls(cells)
        starts = np.linspace(0, len(cells) - _STRETCH_LINES, _STRETCHES).astype(int)
        return cls(pl.concat([cells.slice(start, _STRETCH_LINES) for start in starts]))

    def of_whole_groups(self, cells: pl.DataFrame, name: str) -> "LineSample":
        """Take all the lines of a few orders or customers, for a table that scatters them."""
        known = self.cells[name].drop_nulls().unique(maintain_order=True)
        chosen = known.gather_every(_STRETCHES)
        found = cells[name].is_in(chosen.implode()).arg_true()
        fewer = chosen.head(max(2, len(chosen) * len(self) // max(1, len(found))))
        found = found.filter(cells[name].gather(found).is_in(fewer.implode()))
        return LineSample(cells[found.head(len(self))]) if len(found) > 1 else self

    def __len__(self) -> int:
        return len(self.cells)

    def _text(self, name: str) -> pl.Series:
        text = as_text(self.cells[name])
        return text.forward_fill() if name in self.filled_down else text

    def groups(self, names: tuple[str, ...]) -> Ints:
        """Number the lines by their values in these columns, with -1 where one is blank."""
        found = self.codes(names[0])
        for name in names[1:]:
            found = paired(found, self.codes(name))
        return found

    def filled(self, name: str) -> float:
        """The share of lines that have a value."""
        return self.text(name).count() / len(self)

    def _mostly(self, name: str, pattern: str) -> bool:
        cells = self.text(name).drop_nulls().head(_CELLS_LOOKED_AT)
        return len(cells) > 0 and cells.str.contains(pattern).sum() >= NEARLY_ALL * len(cells)

    def holds_numbers(self, name: str) -> bool:
        """Whether the values are numbers, in any of the ways that people write one."""
        return self._mostly(name, spelling.NUMBER)

    def holds_codes(self, name: str) -> bool:
        """Whether the values are such as 536365, #1001 or MUG-01, and not amounts or dates."""
        fractions = self.text(name).head(_CELLS_LOOKED_AT).str.contains(r"^-?\d+[.,]\d\d?$").any()
        return self._mostly(name, r"^(\S+ )?\S*\d\S*$") and not (
            fractions or self.holds_times(name)
        )

    def holds_words(self, name: str) -> bool:
        """Whether the values have letters, and are neither amounts nor dates."""
        return self._mostly(name, r"\pL") and not (
            self.holds_numbers(name) or self.holds_times(name)
        )

    def _holds_times(self, name: str) -> bool:
        """Whether the values are dates, with or without hours."""
        # Every column is asked this, so a few cells rule most of them out.
        first = self.cells[name].drop_nulls().head(10).cast(pl.String).str.strip_chars()
        if not (sounds_like_date(name) or any(map(spelling.is_date, first))):
            return False
        cells = self.text(name).drop_nulls().head(_CELLS_LOOKED_AT)
        return dates.holds_dates(cells) or (
            sounds_like_date(name) and dates.holds_compact_dates(cells.cast(pl.Int64, strict=False))
        )

    def numbers(self, name: str) -> Floats:
        """Read a column roughly, with its last mark as the decimal one and NaN for the rest."""
        digits = self.text(name).str.replace_all(r"[^\d.,-]", "").str.replace_all(",", ".")
        plain = digits.str.replace(r"\.(\d+\.)", "$1")
        return plain.cast(pl.Float64, strict=False).to_numpy()


def _codes(text: pl.Series) -> Ints:
    return (text.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy()


def paired(first: Ints, second: Ints) -> Ints:
    """Number the pairs of two codings, with -1 where either is blank."""
    pairs = np.unique(first * (second.max() + 2) + second, return_inverse=True)[1]
    return np.where((first < 0) | (second < 0), -1, pairs)


def distinct(codes: Ints) -> int:
    """Count the different values that are not blank."""
    return int(np.count_nonzero(np.bincount(codes[codes >= 0])))


def repeats(groups: Ints) -> bool:
    """Whether there are several groups, and a fair share of the lines are not their first."""
    return 1 < distinct(groups) < NEARLY_ALL * int((groups >= 0).sum())


def steadiness(values: Ints, groups: Ints) -> float:
    """The share of a group's further lines that bring no new value. With no such lines, 1."""
    pairs = paired(groups, values)
    further = np.count_nonzero(pairs >= 0) - (opened := distinct(groups[pairs >= 0]))
    return 1 - (distinct(pairs) - opened) / further if further else 1.0


def dependence(values: Ints, groups: Ints) -> float:
    """The share of a group's further lines that have its commonest value. With none, 1."""
    pairs = paired(groups, values)
    _, firsts, lines = np.unique(pairs[pairs >= 0], return_index=True, return_counts=True)
    commonest = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(commonest, groups[pairs >= 0][firsts], lines)
    opened = int(np.count_nonzero(commonest))
    further = int(lines.sum()) - opened
    return (int(commonest.sum()) - opened) / further if further else 1.0


def is_constant(values: Ints, groups: Ints) -> bool:
    """Whether nearly every group has one value, blanks aside."""
    pairs = paired(groups, values)
    _, firsts = np.unique(pairs[pairs >= 0], return_index=True)
    kinds, lines = np.bincount(groups[pairs >= 0][firsts]), np.bincount(groups[pairs >= 0])
    return bool((kinds > 1).sum() <= (1 - NEARLY_ALL) * (lines > 1).sum())


def stands_together(groups: Ints) -> bool:
    """Whether the lines of nearly every group follow one another."""
    known = groups[groups >= 0]
    return distinct(known) >= NEARLY_ALL * (1 + int(np.count_nonzero(np.diff(known))))


def counts_up(numbers: Floats, groups: Ints) -> bool:
    """Whether the numbers run 1, 2, 3 or 10, 20, 30 within nearly every group."""
    lines = pl.DataFrame({"group": groups, "number": numbers}).filter(groups >= 0).drop_nans()
    if lines.is_empty():
        return False
    number = pl.col("number")
    step = number.min().clip(lower_bound=1)
    place = number.min() + step * (number.rank("ordinal").over("group") - 1)
    runs = lines.with_columns(fits=number == place).group_by("group").agg(pl.col("fits").all())
    # Cancelled lines leave gaps, so this asks for less than nearly all.
    return runs["fits"].sum() >= 0.75 * len(runs)
