"""Prepared rows as a mixture reads them: standardised numbers, and a 0 or 1 for each level."""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.mixture.kernels import TILES_AT_ONCE
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.lanes import LANES

# No number counts as more deviations out than this, so that no score overflows.
FARTHEST = 1e50


@dataclass(frozen=True)
class MixtureEncoding:
    """Picks a mixture's features from a prepared matrix.

    Number i is column `number_columns[i]`, less its centre and over its spread. A level is one
    value of a category or of a two-valued number. A row has level i if column `level_columns[i]`
    times its sign is over its cut. A blank or unseen category has no level, so it speaks for no
    group.
    """

    width: int
    number_columns: Ints
    centers: Floats
    spreads: Floats
    level_columns: Ints
    signs: Floats
    cuts: Floats

    def numbers(self, rows: Floats) -> Floats:
        scores = (rows[:, self.number_columns] - self.centers) / self.spreads
        return np.clip(scores, -FARTHEST, FARTHEST, out=scores)

    def levels(self, rows: Floats) -> np.ndarray:
        return rows[:, self.level_columns] * self.signs > self.cuts

    def tiles(self, rows: Floats) -> Floats:
        """Lay out the constant 1, the numbers and the levels, one row a lane. Spare lanes are 0."""
        first_level = 1 + len(self.number_columns)
        features = np.zeros((padded_count(len(rows)), first_level + len(self.level_columns)))
        features[: len(rows), 0] = 1
        features[: len(rows), 1:first_level] = self.numbers(rows)
        features[: len(rows), first_level:] = self.levels(rows)
        return features.reshape(-1, LANES, features.shape[1]).transpose(0, 2, 1).copy()

    def is_valid(self, width: int) -> bool:
        """Whether a loaded one is whole, for rows of `width` columns."""
        columns = (self.number_columns, self.level_columns)
        figures = (self.centers, self.spreads, self.signs, self.cuts)
        return (
            self.width == width
            and all(part.ndim == 1 and ((part >= 0) & (part < width)).all() for part in columns)
            and self.centers.shape == self.spreads.shape == self.number_columns.shape
            and self.signs.shape == self.cuts.shape == self.level_columns.shape
            and all(np.isfinite(part).all() for part in figures)
            and bool((self.spreads > 0).all())
        )


def padded_count(rows: int) -> int:
    """How many lanes the kernels need for this many rows."""
    step = LANES * TILES_AT_ONCE
    return -(-rows // step) * step
