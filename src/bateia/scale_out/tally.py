"""What one pass over the rows tells about their groups. The tallies of blocks add up."""

from dataclasses import dataclass
from operator import add

import numpy as np
import polars as pl

from bateia.clustering.partition import group_means
from bateia.clustering.predictors import Predictor
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.scale_out.distributed_rows import matrix_of
from bateia.tables.parts.notes import merged
from bateia.tables.preparing.centers import center_tallies
from bateia.tables.preparing.preparation import Preparation, reshaping_notes
from bateia.text import Message


@dataclass(frozen=True)
class Tally:
    """A row for each group. Gaps are measured from an anchor near the group's mean, since the
    mean is known only at the end, and sums about zero would lose digits."""

    sizes: Ints
    gaps: Floats
    squares: Floats
    farthest: Floats
    centers: list[np.ndarray]
    first_rows: dict[int, pl.DataFrame]
    """In the order that the groups appear."""
    notes: list[Message]

    @classmethod
    def of(
        cls,
        values: pl.DataFrame,
        preparation: Preparation,
        limits: Limits,
        predictor: Predictor,
        anchors: Floats,
    ) -> "Tally":
        rows, k = matrix_of(values, preparation, limits), len(anchors)
        labels = predictor.assign(rows, Workers.inline())
        gaps, sizes = rows - anchors[labels], np.bincount(labels, minlength=k)
        squares, farthest = np.einsum("ij,ij->i", gaps, gaps), np.zeros(k)
        np.maximum.at(farthest, labels, squares)
        firsts = pl.Series(labels).arg_unique().to_list()
        return cls(
            sizes,
            group_means(gaps, labels, k) * sizes[:, None],
            np.bincount(labels, squares, k).astype(np.float64),
            np.sqrt(farthest),
            center_tallies(preparation.features, values, labels, k),
            {int(labels[row]): values[[row]] for row in sorted(firsts)},
            reshaping_notes(preparation, rows),
        )

    def __add__(self, later: "Tally") -> "Tally":
        return Tally(
            self.sizes + later.sizes,
            self.gaps + later.gaps,
            self.squares + later.squares,
            np.maximum(self.farthest, later.farthest),
            list(map(add, self.centers, later.centers)),
            self.first_rows | later.first_rows | self.first_rows,
            merged(self.notes + later.notes),
        )

    @property
    def inertia(self) -> float:
        off_center = np.square(self.gaps).sum(axis=1) / np.maximum(self.sizes, 1)
        return float(np.maximum(self.squares - off_center, 0).sum())

    def size_order(self) -> Ints:
        """The groups: largest first, and on a tie the one that appears first."""
        return np.array(sorted(self.first_rows, key=lambda group: -self.sizes[group]))
