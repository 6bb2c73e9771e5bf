"""Bands of an amount, such as "Under 20", "From 20 to 29" and "60 or over"."""

import math
import re
from itertools import pairwise
from typing import NamedTuple

from bateia.tables.surveys.wording import known_words, plain, spelling_of

_NUMBER = r"(\d{1,3}(?:[.,]\d{3})+(?!\d)|\d+)(?:[.,](\d{1,2})(?!\d))?"
_NUMBER_AND_WORDS = re.compile(rf"{_NUMBER}(\D*)")


class _End(NamedTuple):
    """A number in a band, with the "thousand" and the unit after it, if any."""

    number: float
    multiple: float | None
    unit: float | None


class _Band(NamedTuple):
    low: _End
    high: _End
    per: float | None = None
    """The length of the week in "2 to 3 times a week"."""

    def span(self, in_units: bool) -> tuple[float, float]:
        low, high = (
            end.number * (end.multiple or 1) * ((in_units and end.unit) or 1) / (self.per or 1)
            for end in (self.low, self.high)
        )
        return low, high


def band_steps(answers: list[str]) -> dict[str, float] | None:
    """Rank the answers, if all are bands or lone amounts and no two overlap."""
    bands = {spelling_of(answer): band for answer in answers if (band := _band(plain(answer)))}
    if len(bands) < max(2, len(set(map(spelling_of, answers)))):
        return None
    if all(band.low == band.high for band in bands.values()):
        return None
    if len({band.per is None for band in bands.values() if band.high.number}) > 1:
        bands = {key: band._replace(per=None) for key, band in bands.items()}
    # A lone unit is often written in only some of the bands.
    units = {end.unit for band in bands.values() for end in (band.low, band.high)} - {None}
    spans = {key: band.span(len(units) > 1) for key, band in bands.items()}
    ranked = sorted(spans, key=spans.__getitem__)
    ends = [end for key in ranked for end in spans[key]]
    if len(set(spans.values())) < len(spans) or any(low > high for low, high in pairwise(ends)):
        return None
    return {key: float(step) for step, key in enumerate(ranked, 1)}


def _band(text: str) -> _Band | None:
    words = known_words()["bands"]
    if re.fullmatch(words["zero"], text):
        return _Band(_End(0, None, None), _End(0, None, None))
    # Brackets after a band say it again in other units.
    text = re.sub(r"(\d.*?)\(.*\)", r"\1", text)
    found = list(_NUMBER_AND_WORDS.finditer(text))
    # A number that ends a word, as in "A1-A3", is part of a code. Currencies are the exception.
    if len(found) not in (1, 2) or re.search(r"\b(?!rm|rs|usd|eur|brl)[a-z]+\d", text):
        return None
    ends, per = list(map(_end, found)), _factor("units", f".*{words['per']}", found[-1][3])
    if len(ends) == 2:
        low, high = ends
        if low.number <= high.number and not (low.multiple or low.unit):
            low = high._replace(number=low.number)
        is_range = re.search(words["between"], found[0][3]) and low != high
        return _Band(low._replace(unit=low.unit or high.unit), high, per) if is_range else None
    (end,) = ends
    if re.search(words["below"], text):
        return _Band(end._replace(number=0 if end.number else -math.inf), end, per)
    if re.search(words["above"], text):
        return _Band(end, end._replace(number=math.inf), per)
    return _Band(end, end, per)


def _end(found: re.Match[str]) -> _End:
    whole, fraction, after = found.groups()
    number = float(f"{re.sub('[.,]', '', whole)}.{fraction or 0}")
    return _End(number, _factor("multiples", " ?", after), _factor("units", " ?", after))


def _factor(table: str, before: str, text: str) -> float | None:
    """Give the factor of the word that comes after the pattern `before`."""
    factors = known_words()["bands"][table].items()
    return next((size for names, size in factors if re.match(rf"{before}({names})\b", text)), None)
