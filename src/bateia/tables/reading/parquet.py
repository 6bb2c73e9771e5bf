"""Tables in Parquet files."""

import io
import json
from pathlib import Path

import polars as pl

from bateia.runtime.limits import Limits
from bateia.tables.grid import Table, require_cells
from bateia.tables.reading.files import FilePath, reporting_unreadable
from bateia.text import Message


def read_parquet(path: FilePath, content: bytes, limits: Limits) -> Table:
    """Read a Parquet file's bytes as a table, unless it has too many cells."""
    with reporting_unreadable(path):
        scan = pl.scan_parquet(content)
        require_cells(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), limits)
        index = stored_index(io.BytesIO(content))
        return Table(scan.collect(), "parquet", facts=[Message("fact.parquet")], index=index)


def stored_index(file: Path | io.BytesIO) -> tuple[str, ...]:
    """The columns in which pandas or Dask saved a table's index."""
    return index_in(pl.read_parquet_metadata(file).get("pandas"))


def index_in(pandas_metadata: str | bytes | None) -> tuple[str, ...]:
    """The index's columns. A plain counter is described there as a range, and has no column."""
    try:
        listed = json.loads(pandas_metadata or "{}")["index_columns"]
        return tuple(name for name in listed if isinstance(name, str))
    except (ValueError, LookupError, TypeError):
        return ()
