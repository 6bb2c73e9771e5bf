"""Numbers as people write them: `1.234,5`, `R$ 12,50`, `15%`."""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from bateia.tables import spelling

OTHER_MARK = {".": ",", ",": "."}
# One separator before exactly three digits may be a decimal mark or may group thousands.
_EITHER = r"^[1-9][0-9]{0,2}[.,][0-9]{3}$"
# A look at so many cells first spares most columns a full pass. The number is a judgement.
_LOOK_FIRST = 200
_LARGEST_EXACT = 2**53


def _written_with(mark: str) -> str:
    group = f"[{OTHER_MARK[mark]}]"
    whole = rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    return rf"^{whole}(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?$"


def whole_if_exact(floats: pl.Series) -> pl.Series:
    """The values as integers, if they all are and a float holds each exactly."""
    are_whole = ((floats % 1 == 0) & (floats.abs() <= _LARGEST_EXACT)).all()
    return floats.cast(pl.Int64) if are_whole else floats


@dataclass(frozen=True)
class DecimalClues:
    """A cell that shows each decimal mark, and one that could be read with either."""

    shows: dict[str, str]
    either: str | None = None


class PlainNumbers:
    """A column in which every cell is a number as a program writes it: the fast, usual case."""

    def __init__(self, cells: pl.Series, values: pl.Series) -> None:
        self._cells, self.values = cells, values

    @classmethod
    def of(cls, cells: pl.Series) -> "PlainNumbers | None":
        """Parse the cells, or give None if any is not a plain number."""
        head = cells.head(_LOOK_FIRST)
        for dtype in (pl.Int64, pl.Float64):
            if head.cast(dtype, strict=False).null_count() == head.null_count():
                values = cells.cast(dtype, strict=False)
                if values.null_count() == cells.null_count():
                    return cls(cells, values)
        return None

    @cached_property
    def evidence(self) -> DecimalClues:
        """What the cells show of their decimal mark."""
        if self.values.dtype.is_integer():
            return DecimalClues({})
        early = next(filter(_shows_point, self._cells.head(_LOOK_FIRST).to_list()), None)
        return DecimalClues({".": early}) if early else WrittenNumbers(self._cells).evidence


def _shows_point(cell: str | None) -> bool:
    """Whether a plain number has a point that cannot be grouping thousands."""
    digits = (cell or "").lstrip("+-")
    return "." in digits and not re.match(_written_with(","), digits)


class WrittenNumbers:
    """A column of text, sorted into numbers, gaps and words. Each spelling is examined once.

    Where `stored` has a value, the cell came as that number, and its text is not looked at.
    """

    def __init__(self, cells: pl.Series, stored: pl.Series | None = None) -> None:
        cells = cells if stored is None else cells.set(stored.is_not_null(), None)
        self._cells, self._stored = cells, stored
        text = pl.col("text")
        digits = text.str.extract(spelling.NUMBER_DIGITS).str.replace_all(r"[\s'’]", "")
        self._seen = (
            cells.drop_nulls()
            .rename("typed")
            .value_counts()
            .with_columns(text=spelling.narrowed(pl.col("typed")).str.strip_chars())
            .with_columns(
                digits=pl.when(text.str.contains(spelling.NUMBER)).then(digits),
                dash=text.str.replace(r"^[A-Z]{0,2}\$\s*", "").is_in(spelling.DASHES),
                gap=text.str.to_lowercase().is_in(spelling.GAPS),
                infinite=text.str.contains(r"(?i)^[-+]?(inf|infinity|∞)$"),
            )
            .with_columns(
                **{
                    mark: pl.col("digits").str.contains(_written_with(mark)).fill_null(False)
                    for mark in OTHER_MARK
                }
            )
            .with_columns(number=pl.col(".") | pl.col(",") | pl.col("infinite"))
        )
        self.numbers = self._count(pl.col("number")) + (0 if stored is None else stored.count())
        self.dashes = self._count(pl.col("dash"))
        self.words = self._count(_IS_WORD)

    @cached_property
    def evidence(self) -> DecimalClues:
        """What the cells show of their decimal mark."""
        shown = {
            mark: self._example(pl.col(mark) & ~pl.col(other)) for mark, other in OTHER_MARK.items()
        }
        either = self._example(pl.col("digits").str.contains(_EITHER))
        return DecimalClues(
            {mark: cell for mark, cell in shown.items() if cell is not None}, either
        )

    @property
    def footnoted(self) -> int:
        """How many numbers have a footnote mark after them."""
        return self._count(pl.col("number") & pl.col("text").str.contains(spelling.FOOTNOTED))

    @property
    def percentages(self) -> int:
        """How many numbers have a % sign."""
        return self._count(pl.col("number") & pl.col("text").str.contains("%"))

    def first_word(self) -> str | None:
        """Give the first cell that is neither a number nor a gap."""
        return self._example(_IS_WORD)

    def values(self, mark: str, dash_is_zero: bool) -> pl.Series:
        """The numbers as read with this decimal mark, and null where a cell cannot have it."""
        plain = (
            pl.col("digits")
            .str.replace_all(OTHER_MARK[mark], "", literal=True)
            .str.replace(",", ".")
        )
        sign = (
            pl.when(pl.col("text").str.contains(spelling.NEGATIVE))
            .then(pl.lit("-"))
            .otherwise(pl.lit(""))
        )
        spelled = self._seen.select(
            pl.when("dash")
            .then(pl.lit("0" if dash_is_zero else None, pl.String))
            .when("infinite")
            .then(sign + "inf")
            .when(pl.col(mark))
            .then(sign + plain)
        ).to_series()
        whole = spelled.cast(pl.Int64, strict=False)
        numbers = whole if whole.null_count() == spelled.null_count() else spelled.cast(pl.Float64)
        values = self._cells.replace_strict(
            self._seen["typed"], numbers, default=None, return_dtype=numbers.dtype
        )
        if self._stored is None:
            return values
        return whole_if_exact(values.cast(pl.Float64).fill_null(self._stored))

    def _count(self, condition: pl.Expr) -> int:
        return int(self._seen.filter(condition)["count"].sum())

    def _example(self, condition: pl.Expr) -> str | None:
        """The first cell of the column that meets the condition."""
        matching = self._seen.filter(condition)["typed"]
        if matching.is_empty():
            return None
        return str(self._cells.filter(self._cells.is_in(matching.implode()))[0])


_IS_WORD = ~(pl.col("number") | pl.col("gap") | pl.col("dash"))
