"""Numbers as a reader wants them, in the current language.

`figure` and `percent` write one number. `figures` and `percents` write numbers that will be read
side by side, such as one for each group, with enough digits to tell them apart.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from bateia.text import day, language, number

# Judgements: the numbers that are taken for years, the most digits added to part two figures, and
# the share under which a rate is small.
_YEARS = (1700, 2100)
_MORE_DIGITS = 4
_SMALL_RATE = 0.01

# The end of an item that stands for a bin of a table's column, as in `spend=18.75..37.38`.
_BIN = re.compile(r"=(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)\.\.(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)$")


def figure(value: object, digits: int = 3) -> str:
    """Write a number with about this many significant digits, but all those of its whole part."""
    if isinstance(value, date):
        return day(value)
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    size = abs(value)
    if size and not 1e-4 <= size < 1e15:
        return number(value, f".{digits}g")
    decimals = 0 if value == round(value) else max(0, digits - 1 - math.floor(math.log10(size)))
    return number(value, f",.{decimals}f")


def percent(share: float, more_digits: int = 0) -> str:
    """Write a share as a percentage. Only none is 0%, and only all is 100%."""
    size = abs(share)
    decimals = 0 if size >= 0.1 or not size else 1 if size >= 0.001 else 3
    if 0 < size < 1e-5:
        decimals = -2 - math.floor(math.log10(size))
    return number(share, f".{decimals + (more_digits if 0 < size < 1 else 0)}%")


def figures(values: Sequence[float | None]) -> list[str]:
    """Write numbers so that different ones read differently. Years get no thousands mark."""
    known = {value for value in values if value is not None}
    if known and all(2 * value % 1 == 0 for value in known) and are_years(min(known), max(known)):
        return ["" if value is None else number(value, "g") for value in values]
    more = _digits_to_part(known, lambda value, more: figure(value, 3 + more), len(known))
    return [figure(value, 3 + more) for value in values]


def percents(shares: Sequence[float | None]) -> list[str]:
    """Write shares, with more digits if all would read alike, or two small rates would."""
    known = {share for share in shares if share is not None}
    small = {share for share in known if abs(share) < _SMALL_RATE}
    more = max(_digits_to_part(known, percent, 2), _digits_to_part(small, percent, len(small)))
    return ["" if share is None else percent(share, more) for share in shares]


def item_text(item: object) -> str:
    """Write an item for a reader. A bin's ends get the decimal mark; other names are the user's."""
    return with_decimal_commas(str(item)) if language() == "pt" else str(item)


def items_text(items: Iterable[object]) -> str:
    """Write items for a reader, joined with plus signs."""
    return " + ".join(map(item_text, items))


def with_decimal_commas(item: str) -> str:
    """Spell a bin as Portuguese shows it, `spend=18,75..37,38`. Any other item stays as it is."""
    return _BIN.sub(
        lambda ends: "=" + "..".join(end.replace(".", ",") for end in ends.groups()), item
    )


def are_years(low: float, high: float) -> bool:
    """Whether whole numbers from `low` to `high` may well be years."""
    return _YEARS[0] <= low and high <= _YEARS[1]


def _digits_to_part(values: set[float], write: Callable[[float, int], str], wanted: int) -> int:
    """Find the fewest further digits that give `wanted` different texts, or as many as any do."""
    counts = [len({write(value, more) for value in values}) for more in range(_MORE_DIGITS + 1)]
    return next(more for more, count in enumerate(counts) if count >= min(wanted, max(counts)))
