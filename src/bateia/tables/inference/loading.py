"""From the user's data to typed columns."""

from dataclasses import dataclass
from typing import Any

from bateia.runtime.limits import Limits
from bateia.tables.grid import Table
from bateia.tables.inference.columns import Column, typed_columns
from bateia.tables.inference.gaps import with_gaps
from bateia.tables.inference.totals import without_totals
from bateia.tables.options import Reading
from bateia.tables.reading.sources import open_table


@dataclass(frozen=True)
class Loaded:
    """Holds a table and its typed columns."""

    table: Table
    columns: list[Column]


def load(data: Any, reading: Reading, limits: Limits) -> Loaded:
    """Open the user's data and type its columns."""
    return with_types(open_table(data, reading, limits), reading)


def with_types(table: Table, reading: Reading) -> Loaded:
    """Type a table's columns, and leave out its totals."""
    columns = typed_columns(table, reading)
    trimmed = without_totals(table, columns)
    if trimmed is not table:
        columns = typed_columns(trimmed, reading)
    return Loaded(trimmed, with_gaps(trimmed, columns))
