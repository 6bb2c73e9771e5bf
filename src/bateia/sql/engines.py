"""What differs between databases. A query does not know its columns' types, so it asks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sqlglot import exp

from bateia.sql.nodes import (
    MOST_ARGUMENTS,
    Node,
    Value,
    above,
    all_of,
    among,
    any_of,
    at_most,
    binary,
    call,
    case,
    cast,
    equal,
    joined,
    negated,
    node,
    replaced,
    runs,
)
from bateia.tables.inference.numbers import OTHER_MARK

# Stands for any number too large to be placed. Sums of it still fit a float.
HUGE = 1e300
# PostgreSQL fails on thousands of digits, and the longest float has about 330.
_LONGEST_NUMBER = 400


class Engine(ABC):
    """The SQL that PostgreSQL and DuckDB share, and what each database must say for itself."""

    name: str
    most_columns: int | None = None
    extremes = "LEAST", "GREATEST"
    finder = "STRPOS"
    character = "CHR"
    is_columnar = False
    """Whether it works on whole columns, so that a subquery for each row would be a join."""

    @abstractmethod
    def holds_number(self, cell: Node) -> Node:
        """Test whether a cell has a type of numbers."""

    @abstractmethod
    def holds_date(self, cell: Node) -> Node:
        """Test whether a cell has a type of dates."""

    @abstractmethod
    def stored_number(self, cell: Node) -> Node:
        """Read a cell of a numeric type as a float. NaN is null."""

    def parsed(self, digits: Node) -> Node:
        """Read well-formed digits with no sign as a float."""
        return cast(digits, "DOUBLE")

    def is_written_with(self, digits: Node, mark: str) -> Node:
        """Test whether digits are a number with this decimal mark, and perhaps thousands."""
        whole = f"([0-9]+|[1-9][0-9]{{0,2}}([{OTHER_MARK[mark]}][0-9]{{3}})+)"
        pattern = f"^({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]{{1,3}})?$"
        is_short = at_most(call("LENGTH", digits), _LONGEST_NUMBER)
        return all_of(is_short, exp.RegexpLike(this=digits, expression=node(pattern)))

    def single_spaced(self, text: Node) -> Node:
        """Turn each run of spaces, tabs and line breaks into one space."""
        return call("REGEXP_REPLACE", text, "[[:space:]]+", " ", "g")

    def translated(self, text: Node, olds: str, news: str) -> Node:
        """Swap each of `olds`, none of them ASCII, for its match in `news`, or else drop it."""
        return call("TRANSLATE", text, olds, news)

    def contains(self, text: Node, part: str) -> Node:
        return above(call(self.finder, text, part), 0)

    def least(self, *values: Value) -> Node:
        return _extreme(self.extremes[0], values)

    def greatest(self, *values: Value) -> Node:
        return _extreme(self.extremes[1], values)


def _extreme(function: str, values: Sequence[Value]) -> Node:
    if len(values) > MOST_ARGUMENTS:
        values = [_extreme(function, run) for run in runs(values, MOST_ARGUMENTS)]
    return call(function, *values) if len(values) > 1 else node(values[0])


class PostgresEngine(Engine):
    name = "postgres"
    most_columns = 1664

    def holds_number(self, cell: Node) -> Node:
        kinds = "int2", "int4", "int8", "float4", "float8", "numeric"
        return among(call("PG_TYPEOF", cell), kinds)

    def holds_date(self, cell: Node) -> Node:
        return among(call("PG_TYPEOF", cell), ("date", "timestamp", "timestamptz"))

    def stored_number(self, cell: Node) -> Node:
        # By way of text, since a cast must be valid for the column's type even if it never runs.
        return cast(call("NULLIF", cast(cell, "TEXT"), "NaN"), "DOUBLE")

    def parsed(self, digits: Node) -> Node:
        # A direct cast of 1e999 or 1e-999 would be an error.
        return cast(call("TRUNC", self.least(cast(digits, "DECIMAL"), HUGE), 300), "DOUBLE")


class DuckDbEngine(Engine):
    name = "duckdb"
    is_columnar = True

    def holds_number(self, cell: Node) -> Node:
        return call("REGEXP_MATCHES", call("TYPEOF", cell), "^(DOUBLE|FLOAT|DECIMAL|[A-Z]*INT)")

    def holds_date(self, cell: Node) -> Node:
        return call("REGEXP_MATCHES", call("TYPEOF", cell), "^(DATE|TIMESTAMP)")

    def stored_number(self, cell: Node) -> Node:
        return call("NULLIF", self.parsed(cell), cast("NaN", "DOUBLE"))

    def parsed(self, digits: Node) -> Node:
        return exp.TryCast(this=digits, to=exp.DataType.build("DOUBLE"))


class SqliteEngine(Engine):
    name = "sqlite"
    most_columns = 2000
    extremes = "MIN", "MAX"
    finder = "INSTR"
    character = "CHAR"

    def holds_number(self, cell: Node) -> Node:
        return among(call("TYPEOF", cell), ("integer", "real"))

    def holds_date(self, cell: Node) -> Node:
        return exp.false()

    def stored_number(self, cell: Node) -> Node:
        return cast(cell, "DOUBLE")

    def is_written_with(self, digits: Node, mark: str) -> Node:
        group, four = OTHER_MARK[mark], "[0-9]" * 4
        flaws = ["[^1-9]*", f"{four}*", f"*{mark}*{group}*", f"*{group}{four}*"]
        flaws += [f"*{group}{'?' * skipped}[^0-9]*" for skipped in range(3)]
        is_misgrouped = all_of(
            self.contains(digits, group),
            any_of(*(binary(exp.Glob, joined(digits, " "), flaw) for flaw in flaws)),
        )
        # SQLite compares text with a float as a number only if all of the text is one.
        plain = with_point(digits, mark)
        return all_of(equal(self.parsed(plain), plain), negated(is_misgrouped))

    def single_spaced(self, text: Node) -> Node:
        # Each space becomes a pair of marks, and the marks that meet back to back are dropped.
        pairs = [(" ", "\1\2"), ("\2\1", ""), ("\1\2", " ")]
        return replaced(text, [*((space, " ") for space in "\t\n\r"), *pairs])

    def translated(self, text: Node, olds: str, news: str) -> Node:
        # SQLite has no TRANSLATE, so a recursive query moves one letter at a time.
        done, rest = (exp.column(name, "letters") for name in ("done", "rest"))
        letter = call("SUBSTR", rest, 1, 1)
        place = call("INSTR", olds, letter)
        swapped = case((0, letter), otherwise=call("SUBSTR", news, place, 1), of=place)
        first = exp.select(node("").as_("done"), text.as_("rest"))
        later = exp.select(joined(done, swapped), call("SUBSTR", rest, 2)).from_("letters")
        walk = exp.union(first, later.where(above(rest, "")), distinct=False)
        last = exp.select(done).from_("letters").where(equal(rest, ""))
        result = last.with_("letters", as_=walk, recursive=True).subquery()
        return case((binary(exp.Glob, text, "*[^ -~]*"), result), otherwise=text)


def with_point(digits: Node, mark: str) -> Node:
    """Rewrite digits that have this decimal mark as a program would write them."""
    return replaced(digits, [(",", "")] if mark == "." else [(".", ""), (",", ".")])


ENGINES = {one.name: one for one in (PostgresEngine(), SqliteEngine(), DuckDbEngine())}
