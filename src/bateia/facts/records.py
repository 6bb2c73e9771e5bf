"""Result tables as strict JSON values."""

from typing import Any

import polars as pl
import polars.selectors as cs

from bateia.runtime.forks import require_polars_threads


def records(table: pl.DataFrame) -> list[dict[str, Any]]:
    """Make one dictionary a row, with None for what JSON cannot hold: infinities and NaN."""
    require_polars_threads()
    table = table.cast({pl.Date: pl.String})
    return table.with_columns(pl.when(cs.float().is_finite()).then(cs.float())).to_dicts()
