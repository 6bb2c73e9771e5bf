"""Find the rows that have nothing usable. Filled with medians, they would pass for typical."""

from dataclasses import replace

import numpy as np
import polars as pl

from bateia.runtime.arrays import Ints
from bateia.tables.grid import Table
from bateia.tables.inference.roles import Role
from bateia.text import Message

# A display limit.
_MOST_NAMED = 8


def blank_rows(roles: list[Role]) -> Ints | None:
    """The rows that are blank in every column that takes part, if there are any."""
    used = [role.values for role in roles if role.role != "ignored"]
    if not used or not all(values.null_count() for values in used):
        return None
    blank = np.flatnonzero(used[0].is_null().to_numpy())
    for values in used[1:]:
        blank = blank[values.gather(blank).is_null().to_numpy()]
    return blank if len(blank) else None


def without_rows(roles: list[Role], rows: Ints) -> list[Role]:
    """The roles with only the values of the other rows."""
    return [
        replace(role, values=role.values.filter(_all_but(rows, len(role.values)))) for role in roles
    ]


def _all_but(rows: Ints, count: int) -> pl.Series:
    return pl.repeat(True, count, eager=True).scatter(rows, False)


def blank_rows_note(rows: Ints, table: Table) -> Message:
    """Name the rows that took no part in the fit."""
    places = [table.place(row) for row in rows[:_MOST_NAMED].tolist()]
    if rest := len(rows) - len(places):
        named = Message("common.and_more", shown=places, rest=rest)
        return Message("prepared.blank_rows", rows=len(rows), places=named)
    return Message("prepared.blank_rows", rows=len(rows), places=places)
