"""A cell as a number, whether the database holds a number, a flag or text such as `R$ 1,50`."""

from bateia.sql.engines import HUGE, with_point
from bateia.sql.nodes import (
    Node,
    all_of,
    among,
    any_of,
    between,
    call,
    case,
    cast,
    equal,
    negated,
    replaced,
    times,
)
from bateia.sql.query import SqlQuery
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.new_numbers import FLAGS, likely_sizes
from bateia.tables.spelling import DASHES

_CURRENCIES = ("R$", "US$", "BRL", "USD", "EUR")
_AROUND_AMOUNT = " $€£¥%*\xa0\t\n\r"
_BETWEEN_THOUSANDS = " '\xa0\u202f"
_INFINITIES = ("inf", "-inf", "infinity", "-infinity")


def number(
    query: SqlQuery,
    column: str,
    mark: str | None,
    dash: str,
    feature: NumericFeature | None = None,
) -> Node:
    """Read a cell as `read_numbers` does. A gap or a word is null.

    `mark` is the fitted decimal mark. Without a `feature` the cell is a code, and never a flag.
    """
    engine, cell = query.engine, query.cell(column)
    bare = replaced(cast(cell, "TEXT"), ((currency, "") for currency in _CURRENCIES))
    text = case((negated(engine.holds_number(cell)), _trimmed(bare, _AROUND_AMOUNT)))
    amount = query.let("amount", text)
    unsigned = _trimmed(amount, "+-−–()$€£¥% \xa0")
    digits = query.let("digits", replaced(unsigned, ((gap, "") for gap in _BETWEEN_THOUSANDS)))
    point, comma = (query.let("reading", _reading(query, digits, one)) for one in ".,")
    usual, other = (comma, point) if mark == "," else (point, comma)
    sizes = [usual, other]
    if feature:
        # Only `1.234` can be read both ways, and the fitted values settle it.
        tests = [_is_like(other, feature), negated(_is_like(usual, feature))]
        tests += [engine.contains(amount, ",")] if mark == "." else []
        sizes.insert(0, case((all_of(*tests), other)))
    is_negative = any_of(
        among(call("SUBSTR", amount, 1, 1), "-−–("),
        equal(call("SUBSTR", amount, call("LENGTH", amount)), "-"),
    )
    words = dict.fromkeys(DASHES, 0.0) if dash == "zero" else {}
    words |= (FLAGS | dict.fromkeys(_INFINITIES, HUGE)) if feature else {}
    return call(
        "COALESCE",
        case((engine.holds_number(cell), engine.stored_number(cell))),
        times(case((is_negative, -1), otherwise=1), call("COALESCE", *sizes)),
        case(*words.items(), of=call("LOWER", amount)),
    )


def _trimmed(text: Node, characters: str) -> Node:
    return call("TRIM", text, characters)


def _reading(query: SqlQuery, digits: Node, mark: str) -> Node:
    engine = query.engine
    return case((engine.is_written_with(digits, mark), engine.parsed(with_point(digits, mark))))


def _is_like(size: Node, feature: NumericFeature) -> Node:
    is_near = between(size, *map(float, likely_sizes(feature)))
    return all_of(is_near, equal(size, call("ROUND", size))) if feature.is_whole else is_near
