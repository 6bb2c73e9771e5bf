"""The columns that may say who each row is, kept beside a fit so that rows can be followed."""

import polars as pl

from bateia.tables.grid import Table, has_text_form
from bateia.tables.inference.roles import Role

# A judgement: a column may hold ids if its first cells are mostly different.
_CELLS_TO_TELL = 1_000


def id_columns(roles: list[Role], table: Table) -> pl.DataFrame:
    """Give, as they were typed, the unused columns whose cells could be ids."""
    unused = (role for role in roles if role.role == "ignored" and role.name in table.cells.columns)
    return pl.DataFrame([table.cells[role.name] for role in unused if _may_be_ids(role)])


def _may_be_ids(role: Role) -> bool:
    first = role.column.values.head(_CELLS_TO_TELL).drop_nulls()
    if role.cause == "free_text" or not has_text_form(first.dtype):
        return False
    if first.dtype.is_float() and (first % 1 != 0).any():
        return False
    return role.cause == "id" or 2 * first.n_unique() > len(first)
