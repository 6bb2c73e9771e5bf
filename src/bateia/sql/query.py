"""A query under construction: named values, worked out in steps that each read the one before.

Each value is written once and computed once. The steps lie inside the expression for the group,
so the result has the table's own columns and no other.
"""

import re
from typing import NamedTuple

from sqlglot import exp

from bateia.errors import InputError
from bateia.runtime.arguments import one_of
from bateia.sql.engines import ENGINES
from bateia.sql.nodes import Node, node
from bateia.text import Message

_ROW = "bateia_row"
_NAME_PART = r'"(?:[^"]|"")+"(?=\.|\Z)|[^.]+'


class _Named(NamedTuple):
    step: int
    formula: Node
    needs: set[str]


class SqlQuery:
    """Collects the values that lead to a row's group, and writes the SELECT."""

    def __init__(self, table: str, dialect: str) -> None:
        self.engine = ENGINES[one_of("dialect", dialect, tuple(ENGINES))]
        self._table = _table(table)
        self._named: dict[str, _Named] = {}
        self._first_step = 1

    def cell(self, column: str) -> Node:
        """Refer to a column of the table."""
        return exp.Column(this=_quoted(column), table=exp.to_identifier(_ROW))

    def let(self, what: str, formula: Node) -> Node:
        """Name a value, in the first step that can work it out, and refer to it."""
        needs, name = _needs(formula), f"{what}_{len(self._named) + 1}"
        step = max([self._first_step, *(self._named[one].step + 1 for one in needs)])
        self._named[name] = _Named(step, formula, needs)
        return exp.column(name)

    def wait(self) -> None:
        """Put further values after all those so far, which keeps each step narrow."""
        self._first_step = 1 + max((one.step for one in self._named.values()), default=0)

    def written(self, group: Node, name: str) -> str:
        """Write the SELECT of the table's columns, and of `group` under this name."""
        steps, label = self._steps(group), _quoted(name)
        widest, most = max(map(len, steps), default=0), self.engine.most_columns
        if most and widest > most:
            raise InputError(
                Message("sql.too_wide", dialect=self.engine.name, found=widest, most=most)
            )
        columns = exp.Column(this=exp.Star(), table=exp.to_identifier(_ROW))
        if self.engine.is_columnar:
            # Each step carries the whole row as one value, which the last unpacks.
            row = exp.column(_ROW)
            inner = _chained([[row, *step] for step in [[], *steps]], self._table, limit=None)
            inner.set("expressions", [row, exp.Alias(this=group, alias=label)])
            source = exp.Subquery(this=inner, alias=exp.TableAlias(this=_quoted("grouped")))
            select = exp.Select(expressions=[columns, exp.Column(this=label)])
        else:
            if steps:
                inner = _chained(steps, None, limit=1)
                inner.set("expressions", [group])
                group = exp.Subquery(this=inner)
            source = self._table
            select = exp.Select(expressions=[columns, exp.Alias(this=group, alias=label)])
        return self._as_text(select.from_(source, copy=False))

    def _steps(self, group: Node) -> list[list[Node]]:
        """List each step's columns: what it works out, and what it hands on."""
        wanted, steps = _needs(group), []
        while wanted:
            step = max(self._named[name].step for name in wanted)
            columns, earlier = [], set()
            for name in sorted(wanted, key=lambda name: int(name.rpartition("_")[2])):
                own_step, formula, needs = self._named[name]
                is_new, alias = own_step == step, exp.to_identifier(name)
                columns.append(exp.Alias(this=formula, alias=alias) if is_new else exp.column(name))
                earlier |= needs if is_new else {name}
            steps.append(columns)
            wanted = earlier
        return steps[::-1]

    def _as_text(self, select: Node) -> str:
        select = select.copy()  # gives each shared node a parent of its own
        for function in list(select.find_all(exp.Anonymous)):
            if function.name == "CHR":
                function.set("this", self.engine.character)
        if self.engine.is_columnar:
            # DuckDB takes 0.1 for a decimal, which may not become the same float as 0.1e0.
            for literal in list(select.find_all(exp.Literal)):
                if not literal.is_string and re.fullmatch(r"\d+\.\d+", literal.this):
                    literal.set("this", f"{literal.this}e0")
        # Older releases of SQLGlot would indent the second line of a name.
        pretty = not any("\n" in name.name for name in select.find_all(exp.Identifier))
        text = select.sql(self.engine.name, pretty=pretty, max_text_width=200, copy=False)
        if "\0" in text:
            raise InputError(Message("sql.null_character"))
        return str(text)


def _chained(steps: list[list[Node]], source: Node, limit: int | None) -> Node:
    """Make a SELECT, with no columns yet, from the last of these steps."""
    outer = exp.Select()
    for number, columns in enumerate(steps, 1):
        select = exp.Select(expressions=columns)
        if source is not None:
            select.from_(source, copy=False)
        if limit:
            select.set("limit", exp.Limit(expression=node(limit)))
        # An offset stops the planner from pasting each formula into every place that uses it.
        select.set("offset", exp.Offset(expression=node(0)))
        name = f"bateia_step_{number}"
        outer.with_(name, as_=select, copy=False)
        source = exp.Table(this=exp.to_identifier(name))
    return outer.from_(source, copy=False)


def _needs(formula: Node) -> set[str]:
    return {column.name for column in formula.find_all(exp.Column) if not column.table}


def _quoted(name: str) -> Node:
    return exp.Identifier(this=name, quoted=True)


def _table(name: str) -> Node:
    """Read `table`, `schema.table` or `database.schema.table`. Quotes keep a dot in a name."""
    parts = re.findall(_NAME_PART, name) if isinstance(name, str) else []
    if not 1 <= len(parts) <= 3 or ".".join(parts) != name or not all(map(str.strip, parts)):
        raise InputError(Message("sql.bad_table", value=name))
    names = [
        part[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")+"', part) else part
        for part in reversed(parts)
    ]
    places = dict(zip(("this", "db", "catalog"), map(_quoted, names), strict=False))
    return exp.Table(**places, alias=exp.TableAlias(this=exp.to_identifier(_ROW)))
