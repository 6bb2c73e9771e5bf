"""What a cell of text looks like: a number, a date, a gap, or a variant of another cell.

The patterns keep to the syntax that Python and Polars share.
"""

import re
import unicodedata
from typing import Literal

import polars as pl

from bateia.runtime.arrays import Ints

DASHES = ("-", "–", "—")
# Among numbers these mean "missing". Among categories they need not: NA is also a region.
GAPS = (
    *("", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "nd", "n/d", "n.d.", "x"),
    *("?", ".", "..", "...", "…", "--", "#n/a", "#n/d", "#div/0!", "#value!", "#valor!"),
)

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥]|BRL|USD|EUR)"
_SIGN = r"[-+−–]"
_DIGITS = r"(?:[0-9](?:[0-9.,]|[\s'’][0-9]{3})*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_FOOTNOTE = r"(?:\([0-9]{1,2}\)|\*+|[¹²³⁴⁵⁶⁷⁸⁹])"
_AMOUNT = rf"{_SIGN}?\s*{_CURRENCY}?\s*{_SIGN}?\s*{_DIGITS}\s*(?:%|{_CURRENCY})?"
NUMBER = rf"^(?:{_AMOUNT}\s*{_FOOTNOTE}?|{_CURRENCY}?\s*\({_AMOUNT}\)|{_DIGITS}-)$"
NUMBER_DIGITS = f"({_DIGITS})"
# Accountants write a loss in brackets, and some systems put the minus last.
NEGATIVE = r"^[^0-9]*[-−–(]|-$"
FOOTNOTED = rf"[0-9%]\s*{_FOOTNOTE}$"

MONTHS = (
    *("jan", "feb|fev", "mar", "apr|abr", "may|mai", "jun"),
    *("jul", "aug|ago", "sep|set", "oct|out", "nov", "dec|dez"),
)
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-zç]{{0,6}}\.?"
_BREAK = r"(?:[-/., ]+|\s+de\s+)"
_YEAR = r"(?:1[89]|2[01])[0-9]{2}"
_SHORT = r"[0-9]{1,2}"
_ANY_YEAR = rf"(?:{_YEAR}|[0-9]{{2}})"
_DAY = "|".join(
    (
        rf"{_YEAR}[-/.]{_SHORT}[-/.]{_SHORT}",
        rf"{_SHORT}[-/.]{_SHORT}[-/.]{_ANY_YEAR}",
        rf"{_YEAR}[-/][01][0-9]|[01][0-9][-/]{_YEAR}",
        rf"(?:{_SHORT}(?:st|nd|rd|th|º)?{_BREAK}?)?{_MONTH}{_BREAK}?{_ANY_YEAR}",
        rf"{_MONTH}{_BREAK}{_SHORT}(?:st|nd|rd|th)?{_BREAK}{_ANY_YEAR}",
        rf"{_YEAR}{_BREAK}{_MONTH}(?:{_BREAK}{_SHORT})?",
    )
)
DATE = rf"(?i)^(?:[a-z]{{3,9}},\s)?({_DAY})(?:[T ,]+{_SHORT}:[0-9]{{2}}.{{0,22}})?$"

_FULL_WIDTH = "[！-～]"
# A judgement: no number or date is longer, and the patterns are slow on long text.
_LONGEST_VALUE = 64


def is_number(cell: str) -> bool:
    """Whether the cell is a number, in any of the ways that people write one."""
    if len(cell) > _LONGEST_VALUE:
        return False
    if not cell.isascii() and re.search(_FULL_WIDTH, cell):
        cell = unicodedata.normalize("NFKC", cell)
    return re.match(NUMBER, cell) is not None


def narrowed(text: pl.Expr) -> pl.Expr:
    """Turn full-width digits into plain ones. Other cells stay, or 12¹ would become 121."""
    wide = pl.when(text.str.contains(_FULL_WIDTH)).then(text)
    return wide.str.normalize("NFKC").fill_null(text)


def is_date(cell: str) -> bool:
    """Whether the cell is a date, with or without a time."""
    return len(cell) <= _LONGEST_VALUE and re.match(DATE, cell) is not None


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date."""
    return is_number(cell) or is_date(cell)


def is_gap(cell: str) -> bool:
    """Whether the cell is one of the ways to write a missing number."""
    return cell.lower() in GAPS or cell in DASHES


def are_gaps(text: pl.Series) -> pl.Series:
    """Mark the cells that are ways to write a missing number. A null is not marked."""
    return text.str.to_lowercase().is_in([*GAPS, *DASHES]).fill_null(False)


def spelled(values: pl.Series) -> pl.Series:
    """The values as text. A whole number is spelled alike whether or not it came as a float."""
    text = values.cast(pl.String)
    return text.str.strip_suffix(".0") if values.dtype.is_float() else text


def commonest_first(text: pl.Series) -> dict[str, int]:
    """Count the rows of each distinct cell, the commonest first and ties in sorted order."""
    counts = text.drop_nulls().rename("cell").value_counts()
    return dict(counts.sort("count", "cell", descending=[True, False]).iter_rows())


def tidy(cells: pl.Series) -> pl.Series:
    """Remove stray spaces, and put accents in one form."""
    return cells.str.normalize("NFC").str.replace_all(r"[\s\u200b]+", " ").str.strip_chars()


def folded(text: str) -> str:
    """Reduce a name to what its variants share: as `tidy` does, in plain lower case."""
    return lowered(unicodedata.normalize("NFKC", text))


def lowered(text: str) -> str:
    """As `folded`, but full-width letters, ligatures and raised digits stay what they are."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", " ").split()).lower()


def unify(
    cells: pl.Series,
    keep_case: bool = False,
    uses: Ints | None = None,
    form: Literal["NFC", "NFKC"] = "NFKC",
) -> tuple[pl.Series, list[str]]:
    """Give variants their commonest spelling and blanks a null; also list what had variants.

    With `uses`, the cells are distinct, and each stands for that many. Variants are equal in the
    Unicode `form`.
    """
    seen = (
        cells.drop_nulls().rename("typed").value_counts()
        if uses is None
        else pl.DataFrame({"typed": cells, "count": uses})
    )
    names = tidy(seen["typed"])
    keys = names.str.normalize(form)
    seen = seen.with_columns(name=names, key=keys if keep_case else keys.str.to_lowercase())
    seen = seen.with_columns(uses=pl.col("count").sum().over("name"))
    seen = seen.sort("uses", "name", descending=[True, False]).with_columns(
        commonest=pl.when(pl.col("name") != "").then(pl.col("name").first().over("key"))
    )
    changed = seen.filter(pl.col("typed").ne_missing(pl.col("commonest")))
    if changed.is_empty():
        return cells, []
    merged = seen.filter(pl.col("key").is_duplicated())["commonest"].drop_nulls().unique().sort()
    return cells.replace(changed["typed"], changed["commonest"]), merged.to_list()
