"""A one-hot pandas table, checked as mlxtend checks it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from bateia.errors import InputError
from bateia.runtime.arrays import Flags
from bateia.text import Message


@dataclass(frozen=True)
class OneHot:
    """Holds the true cells and the blank cells of a one-hot table."""

    held: Any
    """A sparse matrix of the true cells."""
    blank: Flags | None
    """The cells that are NaN, if there are any."""

    @classmethod
    def of(cls, df: Any, null_values: bool) -> "OneHot":
        """Check and read a table. Blanks are refused unless `null_values` allows them."""
        if not isinstance(df, pd.DataFrame):
            raise InputError(Message("compat.not_frame", kind=type(df).__name__))
        if df.size and hasattr(df, "sparse") and not any(t.fill_value for t in df.dtypes):
            matrix = df.sparse.to_coo()
            if not pd.isna(matrix.data).any():
                _true_cells(matrix.data)
                return cls(matrix, None)
        cells = df.to_numpy()
        if cells.dtype == np.bool_:
            return cls(_sparse(cells), None)
        blank = pd.isna(cells)
        if blank.any() and not null_values:
            raise InputError(Message("compat.blank"))
        held = _true_cells(np.where(blank, 0, cells))
        return cls(_sparse(held), blank if blank.any() else None)

    def holding(self, columns: Iterable[int]) -> int:
        """Give the rows that hold all these items, as the bits of an integer."""
        rows = (1 << int(self.held.shape[0])) - 1
        for column in columns:
            rows &= self._bits[0][column]
        return rows

    def blank_in(self, columns: Iterable[int]) -> int:
        """Give the rows that are blank in any of these columns, as the bits of an integer."""
        rows = 0
        for column in columns:
            rows |= self._bits[1][column]
        return rows

    @cached_property
    def _bits(self) -> list[list[int]]:
        """Each column's true cells, and then its blank ones, as the bits of integers."""
        held = self.held.toarray() != 0
        return [
            [int.from_bytes(np.packbits(column, bitorder="little"), "little") for column in cells.T]
            for cells in (held, np.zeros_like(held) if self.blank is None else self.blank)
        ]


def _sparse(cells: Flags) -> Any:
    """Make a sparse matrix. SciPy's conversion, which seeks two indices at once, is slower."""
    rows, columns = np.divmod(np.flatnonzero(cells), cells.shape[1])
    return coo_array((np.ones(len(rows), np.bool_), (rows, columns)), cells.shape)


def _true_cells(cells: np.ndarray) -> Flags:
    """Tell which cells are 1, and refuse any that is neither 0 nor 1."""
    true: Flags = cells == 1
    if (wrong := ~true & (cells != 0)).any():
        raise InputError(Message("compat.not_flag", value=cells[wrong].tolist()[0]))
    return true
