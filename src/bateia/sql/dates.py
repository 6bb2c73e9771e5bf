"""A cell as days since 1970, by arithmetic, since a cast would fail on the 30th of February."""

from string import ascii_lowercase, digits

from bateia.sql.nodes import (
    Node,
    above,
    all_of,
    among,
    any_of,
    at_most,
    between,
    call,
    case,
    cast,
    equal,
    is_null,
    minus,
    negated,
    over,
    plus,
    times,
)
from bateia.sql.query import SqlQuery
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.spelling import MONTHS

_BETWEEN_NUMBERS = f"{ascii_lowercase}çÇº-/., \t"
# From the 1st of March of year 0, where the count below starts.
_DAYS_TO_1970 = 719_468


def days(query: SqlQuery, feature: NumericFeature) -> Node:
    """Read a date, a timestamp or their text as `as_days` does. What is no date is null."""
    cell = query.cell(feature.name)
    text = query.let("text", call("LOWER", cast(cell, "TEXT")))
    year, month, day = _parts(query, text, feature.day_first)
    is_typed = query.engine.holds_date(cell)
    first, following = (_first_day(query, year, one) for one in (month, plus(month, 1)))
    is_date = all_of(
        any_of(is_typed, between(year, 1800, 2199)),
        between(month, 1, 12),
        between(day, 1, minus(following, first)),
    )
    return case((is_date, plus(first, minus(day, 1))))


def _parts(query: SqlQuery, text: Node, day_first: bool | None) -> list[Node]:
    """Find the year, the month and the day."""
    (a, length), (b, _), (c, _) = _first_numbers(query, text)
    names = (
        (query.engine.contains(text, name), number)
        for number, spellings in enumerate(MONTHS, 1)
        for name in spellings.split("|")
    )
    named = query.let("month", case(*names))
    is_named, starts_with_year = negated(is_null(named)), equal(length, 4)
    hundreds, year = (call("FLOOR", over(a, unit)) for unit in (100.0, 10_000.0))
    forms = [
        (equal(length, 8), year, minus(hundreds, times(year, 100)), minus(a, times(hundreds, 100))),
        (all_of(is_named, any_of(starts_with_year, is_null(b))), a, named, call("COALESCE", b, 1)),
        (is_named, b, named, a),
        (starts_with_year, a, b, call("COALESCE", c, 1)),
        (all_of(is_null(c), above(b, 999)), b, a, 1),
    ]
    if day_first is None:
        # The fit met no such date, so only one that can be read in a single way is read.
        is_short = among(length, (1, 2))
        forms += [(all_of(is_short, any_of(above(a, 12), equal(a, b))), c, b, a)]
        forms += [(all_of(is_short, above(b, 12)), c, a, b)]
    else:
        forms += [(at_most(length, 2), c, *((b, a) if day_first else (a, b)))]
    year, month, day = (
        query.let(part, case(*((form[0], form[at]) for form in forms)))
        for at, part in enumerate(("year", "month", "day"), 1)
    )
    is_whole = any_of(starts_with_year, above(year, 99))
    century = case((is_whole, 0), (above(year, 68), 1900), otherwise=2000)
    return [query.let("year", plus(year, century)), month, day]


def _first_numbers(query: SqlQuery, text: Node) -> list[tuple[Node, Node]]:
    """Give the first three runs of digits: the value of each, and its length."""
    found = []
    for _ in range(3):
        start = query.let("text", call("LTRIM", text, _BETWEEN_NUMBERS))
        text = call("LTRIM", start, digits)
        length = minus(call("LENGTH", start), call("LENGTH", text))
        value = case((between(length, 1, 8), cast(call("SUBSTR", start, 1, length), "DOUBLE")))
        found.append((query.let("part", value), query.let("length", length)))
    return found


def _first_day(query: SqlQuery, year: Node, month: Node) -> Node:
    """Count the days to a month's start. Years begin in March, so that a leap day comes last."""
    is_early = at_most(month, 2)
    years = query.let("years", minus(year, case((is_early, 1), otherwise=0)))
    months = plus(month, case((is_early, 9), otherwise=-3))
    leaps = [call("FLOOR", over(years, period)) for period in (4.0, 100.0, 400.0)]
    in_year = call("FLOOR", over(plus(times(months, 153), 2), 5.0))
    count = plus(times(years, 365), minus(leaps[0], leaps[1]), leaps[2], in_year)
    return query.let("days", minus(count, _DAYS_TO_1970))
