"""The columns that are reported for each group: outcomes, and a value to add up."""

from dataclasses import dataclass, replace

import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Floats
from bateia.tables.grid import Table
from bateia.tables.inference.codes import judge_codes
from bateia.tables.inference.columns import Column, as_text
from bateia.tables.inference.loading import Loaded
from bateia.tables.inference.roles import MOST_CATEGORIES, Role, are_whole, require_finite
from bateia.tables.names import Names, resolve, resolve_all
from bateia.tables.spelling import commonest_first, folded
from bateia.text import Message

_YES = ("1", "true", "yes", "y", "t", "sim", "s", "verdadeiro")
_NO = ("0", "false", "no", "n", "f", "não", "nao", "falso")
# A judgement: up to this many different values, a column is no id however short the table is.
_FEW_VALUES = 10


@dataclass(frozen=True)
class Reported:
    """One column of every input row: numbers to average, or text with the `categories` to count."""

    values: pl.Series
    categories: list[str] | None = None
    is_summed: bool = False


@dataclass(frozen=True)
class OutcomeColumns:
    """What `outcome` and `value` name, for every input row, even one that has nothing usable."""

    names: list[str]
    value: str | None
    reported: list[Reported]
    weights: Floats | None
    notes: list[Message]

    def kept_out(self, roles: list[Role]) -> list[Role]:
        """Give the roles, with the true reason why each outcome takes no part."""
        reason = Message("outcome.kept_out")
        return [replace(role, reason=reason) if role.name in self.names else role for role in roles]


def read_outcomes(
    loaded: Loaded,
    outcome: Names | None,
    value: str | int | None,
    columns: Names | None,
    categories: Names | None,
    row_weights: str | int | None,
) -> OutcomeColumns | None:
    """Find and check the columns to report, if any were asked for."""
    by_name, table = {column.name: column for column in loaded.columns}, loaded.table
    known = list(by_name)
    names = resolve_all(outcome, known)
    if not names and value is None:
        return None
    if isinstance(value, list | tuple | set):
        raise InputError(Message("outcome.one_value"))
    summed = None if value is None else resolve(value, known)
    weighing = None if row_weights is None else resolve(row_weights, known)
    if both := [name for name in resolve_all(columns, known) if name in names]:
        raise InputError(Message("outcome.also_fitted", column=both[0]))
    if weighing in names:
        raise InputError(Message("outcome.also_weights", column=weighing))

    coded = resolve_all(categories, known)
    reported = [_outcome(by_name[name], table, name in coded) for name in names]
    if summed is not None:
        reported = [one for one in reported if one.categories or one.values.name != summed]
        reported.append(_value(by_name[summed], table))
    blanks = {one.values.name: one.values.null_count() for one in reported}
    notes = [
        Message("outcome.blanks", column=name, count=count, rows=len(table.cells))
        for name, count in blanks.items()
        if count
    ]
    weights = None
    if weighing is not None and by_name[weighing].kind == "number":
        weights = by_name[weighing].values.cast(pl.Float64).to_numpy()
        notes.append(Message("outcome.weighted", column=weighing))
    return OutcomeColumns(names, summed, reported, weights, notes)


def is_id_like(distinct: int, rows: int) -> bool:
    """Whether so many different values name rows, and not kinds of rows."""
    return distinct > max(_FEW_VALUES, rows / 2)


def _outcome(column: Column, table: Table, is_category: bool) -> Reported:
    name = column.name
    if column.kind == "other" or (column.kind == "date" and not is_category):
        raise InputError(Message("outcome.wrong_kind", column=name))
    values = (column.values if column.kind == "number" else as_text(column)[0]).alias(name)
    distinct = values.drop_nulls().n_unique()
    if distinct < 2:
        raise InputError(Message("outcome.constant" if distinct else "outcome.empty", column=name))
    if column.kind == "number" and distinct > 2 and not is_category:
        codes = judge_codes(values, table) if are_whole(values) else None
        if codes is None or codes.is_doubtful or codes.kind == "amount":
            return Reported(_numbers(column, table))
    if distinct > MOST_CATEGORIES or is_id_like(distinct, values.count()):
        raise InputError(Message("outcome.id_like", column=name, count=distinct))
    text = as_text(column)[0].alias(name)
    return Reported(text, _counted(text))


def _counted(text: pl.Series) -> list[str]:
    """List the values, the commonest first. Of two, give only the one that means yes."""
    cells = list(commonest_first(text))
    if len(cells) > 2:
        return cells
    # "F" beside "M", or "S" beside "L", is no answer to a question.
    is_answer = all(folded(cell) in _YES + _NO for cell in cells)
    words = [word for word in _YES if is_answer or len(word) > 1 or word == "1"]
    return [next((cell for cell in cells if folded(cell) in words), cells[-1])]


def _value(column: Column, table: Table) -> Reported:
    if not column.values.count():
        raise InputError(Message("outcome.empty", column=column.name))
    if column.kind != "number":
        raise InputError(Message("outcome.value_not_numbers", column=column.name))
    return Reported(_numbers(column, table), is_summed=True)


def _numbers(column: Column, table: Table) -> pl.Series:
    values = column.values.cast(pl.Float64).alias(column.name)
    require_finite(column.name, values, table)
    return values
