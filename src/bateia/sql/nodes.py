"""Short ways to build SQLGlot's syntax trees. Text becomes a literal here, and nowhere else.

Nodes are shared and never changed. SQLGlot's own operators copy theirs, which makes a long sum
take quadratic time.
"""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from sqlglot import exp

Node = Any
"""A SQLGlot expression. Their common class differs between its releases."""
Value = Node | str | float

# SQLite and DuckDB refuse an expression 1,000 deep, and SQLite a call with 128 arguments.
_LONGEST_CHAIN = 250
MOST_ARGUMENTS = 100
# DuckDB's time to plan grows with an expression's depth, so a chain that must be cut is cut short.
_RUN = 6
_CONTROL = re.compile(r"([\x01-\x1f\x7f])")


def node(value: Value) -> Node:
    """Turn text or a number into a literal. A float keeps every digit."""
    if isinstance(value, str):
        return _text(value)
    if not isinstance(value, int | float):
        return value
    digits = repr(abs(float(value))) if isinstance(value, float) else str(abs(value))
    literal = exp.Literal(this=digits, is_string=False)
    return exp.Neg(this=literal) if value < 0 else literal


def _text(text: str) -> Node:
    """Control characters go by their codes, which no editor or terminal alters."""
    parts = [
        call("CHR", ord(part)) if at % 2 else exp.Literal.string(part)
        for at, part in enumerate(_CONTROL.split(text))
        if part
    ]
    return joined(*parts) if parts else exp.Literal.string("")


def call(name: str, *arguments: Value) -> Node:
    return exp.Anonymous(this=name, expressions=[*map(node, arguments)])


def cast(value: Value, kind: str) -> Node:
    return exp.Cast(this=node(value), to=exp.DataType(this=exp.DataType.Type[kind]))


def case(*branches: tuple[Value, Value], otherwise: Value = None, of: Node = None) -> Node:
    """Give the value of the first branch that holds, or that equals `of`."""
    if not branches:
        return exp.Null() if otherwise is None else node(otherwise)
    ifs = [exp.If(this=node(test), true=node(value)) for test, value in branches]
    return exp.Case(this=of, ifs=ifs, default=node(otherwise))


def _operand(value: Value) -> Node:
    is_compound = isinstance(value, exp.Binary | exp.Not | exp.In | exp.Between)
    return exp.Paren(this=value) if is_compound else node(value)


def binary(kind: type[Node], left: Value, right: Value) -> Node:
    return kind(this=_operand(left), expression=_operand(right))


def _chain(kind: type[Node], values: Sequence[Value]) -> Node:
    """Apply an operator from left to right. A very long chain goes in bracketed runs."""
    if len(values) > _LONGEST_CHAIN:
        while len(values) > _RUN:
            values = [_chain(kind, run) for run in runs(values, _RUN)]
    if len(values) == 1:
        return node(values[0])
    return reduce(lambda left, right: kind(this=left, expression=right), map(_operand, values))


def runs(values: Sequence[Any], length: int) -> list[Sequence[Any]]:
    return [values[start : start + length] for start in range(0, len(values), length)]


def plus(*values: Value) -> Node:
    return _chain(exp.Add, values or [0.0])


def times(*values: Value) -> Node:
    return _chain(exp.Mul, [one for one in values if not _is(one, 1)] or [1.0])


def minus(left: Value, right: Value) -> Node:
    if isinstance(right, float) and right < 0:
        return plus(left, -right)
    return node(left) if _is(right, 0) else binary(exp.Sub, left, right)


def over(left: Value, right: Value) -> Node:
    """Divide. One side must be a float, or most databases would drop the remainder."""
    if _is(right, 1):
        return node(left)
    return exp.Div(this=_operand(left), expression=_operand(right), typed=True)


def _is(value: Value, number: int) -> bool:
    return isinstance(value, int | float) and value == number


def joined(*texts: Value) -> Node:
    return _chain(exp.DPipe, texts)


def all_of(*tests: Node) -> Node:
    return _chain(exp.And, tests or [exp.true()])


def any_of(*tests: Node) -> Node:
    return _chain(exp.Or, tests)


def negated(test: Node) -> Node:
    return exp.Not(this=_operand(test))


def equal(left: Value, right: Value) -> Node:
    return binary(exp.EQ, left, right)


def above(left: Value, right: Value) -> Node:
    return binary(exp.GT, left, right)


def at_most(left: Value, right: Value) -> Node:
    return binary(exp.LTE, left, right)


def between(value: Node, low: Value, high: Value) -> Node:
    return exp.Between(this=_operand(value), low=_operand(low), high=_operand(high))


def among(value: Node, choices: Iterable[Value]) -> Node:
    return exp.In(this=_operand(value), expressions=[*map(node, choices)])


def is_null(value: Node) -> Node:
    return binary(exp.Is, value, exp.Null())


def replaced(text: Node, pairs: Iterable[tuple[str, str]]) -> Node:
    return reduce(lambda inner, pair: call("REPLACE", inner, *pair), pairs, text)
