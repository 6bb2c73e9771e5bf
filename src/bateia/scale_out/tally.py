"""What one pass over the rows tells about their groups. The tallies of blocks add up."""

from dataclasses import dataclass
from operator import add

import numpy as np
import polars as pl

from bateia.clustering.partition import group_means, label_counts
from bateia.clustering.predictors import NO_GROUP, Predictor
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.scale_out.distributed_rows import matrix_of
from bateia.tables.part_notes import merged
from bateia.tables.preparing.centers import center_tallies
from bateia.tables.preparing.preparation import Preparation, reshaping_notes
from bateia.text import Message


@dataclass(frozen=True)
class Tally:
    """Holds sums with a row for each group. Gaps are measured from an anchor near the group's
    mean, since the mean is known only at the end, and sums about zero would lose digits."""

    counts: Ints
    """The rows in no group, and then in each group."""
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
        gaps = rows - anchors[labels]
        counts = label_counts(labels, k)
        squares = np.einsum("ij,ij->i", gaps, gaps) * (labels != NO_GROUP)
        farthest = np.zeros(k)
        np.maximum.at(farthest, labels, squares)
        firsts = pl.Series(labels).arg_unique().to_list()
        return cls(
            counts,
            group_means(gaps, labels, k) * counts[1:, None],
            np.bincount(labels + 1, squares, k + 1)[1:].astype(np.float64),
            np.sqrt(farthest),
            center_tallies(preparation.features, values, labels, k),
            {int(labels[row]): values[[row]] for row in sorted(firsts)},
            reshaping_notes(preparation, rows),
        )

    def __add__(self, later: "Tally") -> "Tally":
        return Tally(
            self.counts + later.counts,
            self.gaps + later.gaps,
            self.squares + later.squares,
            np.maximum(self.farthest, later.farthest),
            list(map(add, self.centers, later.centers)),
            self.first_rows | later.first_rows | self.first_rows,
            merged(self.notes + later.notes),
        )

    @property
    def inertia(self) -> float:
        off_center = np.square(self.gaps).sum(axis=1) / np.maximum(self.counts[1:], 1)
        return float(np.maximum(self.squares - off_center, 0).sum())

    def size_order(self) -> Ints:
        """List the groups: largest first, and on a tie the one that appears first."""
        groups = (group for group in self.first_rows if group != NO_GROUP)
        return np.array(sorted(groups, key=lambda group: -self.counts[group + 1]))
