"""Cut the table out of a grid, name its columns, and say what was left out."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.tables.grid import Grid, Row, Table, excerpt, first_filled
from bateia.tables.options import Reading
from bateia.tables.part_notes import FooterTotalNote
from bateia.tables.reading.failures import NoRowsError
from bateia.tables.reading.headers import column_names
from bateia.tables.reading.stray_lines import without_strays, without_units
from bateia.tables.reading.table_bounds import Body, find_end, find_header, is_total
from bateia.tables.spelling import folded
from bateia.text import Count, Location, Message

# A judgement: titles and footnotes are looked for in so many rows at each end.
_EDGE_ROWS = 120


def find_table(grid: Grid, reading: Reading, has_end: bool = True) -> tuple[Table, list[int]]:
    """Cut the table out of a grid, and give the grid's column for each of its own.

    Without `has_end` the grid stops before the file does, so no footer is looked for.
    """
    empty = grid.rows_equal_to([""] * grid.cells.width)
    empty_lines = grid.lines[empty]
    grid = grid.without(empty)
    if not len(grid):
        raise NoRowsError(Message("reading.empty"))
    notes: list[Message] = []

    header_row = reading.header_row or _line_naming(grid, reading.known_columns)
    if isinstance(header_row, int):
        if header_row not in grid.lines:
            raise InputError(Message("reading.no_such_header", line=header_row))
        header: int | None = int(np.searchsorted(grid.lines, header_row))
        start = (header or 0) + 1
        body = Body(grid[start - 1 : start + _EDGE_ROWS].rows())
    else:
        head = grid[:_EDGE_ROWS].rows()
        body = Body(head)
        header, start = (None, 0) if header_row == "none" else find_header(head, body)
        if header is None and header_row is None:
            notes.append(Message("reading.no_header"))
    line = None if header is None else int(grid.lines[header])
    own = [""] * grid.cells.width if header is None else grid[header : header + 1].rows()[0]
    names, joined = (own, []) if header is None else column_names(grid, header, body)
    above = grid[: start if header is None else header]
    if len(above := above.without(np.flatnonzero(np.isin(above.lines, joined)))):
        first = excerpt(above[:1].rows()[0])
        notes.append(Message("reading.above", lines=Count(len(above)), first=first))
    if joined:
        example = next(name for name in names if name not in own)
        notes.append(Message("reading.joined", first=joined[0], last=line, name=example))

    rows = _without_footer(grid[start:], empty_lines, body, notes) if has_end else grid[start:]
    if not len(rows):
        raise NoRowsError(Message("reading.no_rows"))
    if gaps := int((empty_lines > grid.lines[max(start - 1, 0)]).sum()):
        notes.append(Message("reading.empty_rows", rows=Count(gaps)))
    if header is not None:
        if len(repeats := rows.rows_equal_to(own)) and body.valued:
            rows = rows.without(repeats)
            notes.append(Message("reading.repeated_header", lines=Count(len(repeats))))
        rows = without_units(rows, names, body, notes)
    rows = without_strays(rows, body, notes)
    fact = Message("fact.header", line=line) if line else Message("fact.no_header")
    kept = _kept_columns(rows, names, grid.widths.get(line or 0, len(names)), notes)
    unique = unique_names(names[position] or f"column_{at + 1}" for at, position in enumerate(kept))
    columns = rows.cells.get_columns()
    cells = pl.DataFrame({name: columns[at] for name, at in zip(unique, kept, strict=True)})
    return Table(cells, "text", rows.lines, facts=[fact], notes=notes, header_line=line), kept


def _line_naming(grid: Grid, columns: tuple[str, ...]) -> int | None:
    """The first line that holds all these names, if there are any and one does."""
    wanted = set(map(folded, columns))
    head = zip(grid.lines, grid[: _EDGE_ROWS if wanted else 0].rows(), strict=False)
    return next((int(line) for line, row in head if wanted <= set(map(folded, row))), None)


def unique_names(names: Iterable[object]) -> list[str]:
    """List the names as text, and refuse one that is there twice."""
    positions: dict[str, int] = {}
    for position, name in enumerate(map(str, names), start=1):
        if name in positions:
            raise InputError(
                Message("reading.same_name", name=name, first=positions[name], second=position)
            )
        positions[name] = position
    return list(positions)


def _without_footer(rows: Grid, empty_lines: np.ndarray, body: Body, notes: list[Message]) -> Grid:
    first = max(0, len(rows) - _EDGE_ROWS)
    tail = rows[first:].rows()
    end = find_end(tail, np.isin(rows.lines[first:] - 1, empty_lines).tolist(), body)
    footer = tail[end:]
    if footer and is_total(footer[0], body):
        notes.append(FooterTotalNote(Location("common.line", line=int(rows.lines[first + end]))))
        footer = footer[1:]
    if footer:
        notes.append(Message("reading.below", lines=Count(len(footer)), first=excerpt(footer[0])))
    return rows[: first + end]


def _kept_columns(rows: Grid, names: Row, fields: int, notes: list[Message]) -> list[int]:
    """List the columns that have a name or content. Content past the header is an error.

    The header has so many `fields`, of which the last may be empty.
    """
    last_named = max((position for position, name in enumerate(names) if name), default=len(names))
    unnamed = {at: first_filled(rows.cells[:, at]) for at, name in enumerate(names) if not name}
    kept = [position for position in range(len(names)) if unnamed.get(position, 0) is not None]
    trailing = [(row, at) for at, row in unnamed.items() if at > last_named and row is not None]
    if extra := [(row, at) for row, at in trailing if at >= fields]:
        row, position = min(extra)
        value, line = rows.cells[row, position], int(rows.lines[row])
        raise InputError(Message("reading.extra_field", line=line, value=value, columns=fields))
    if trailing:
        row, position = min(trailing)
        place = Location("common.line", line=int(rows.lines[row]))
        cell = Location("common.cell", value=rows.cells[row, position], place=place)
        name = f"column_{kept.index(position) + 1}"
        notes.append(Message("reading.unnamed", column=name, cell=cell))
    if dropped := len(names) - len(kept):
        notes.append(Message("reading.empty_columns", columns=dropped))
    return kept
