"""The scores of the fitted rows, and what is kept of them to score others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from bateia.analysis.scores.gaussians import fit_gaussians
from bateia.analysis.scores.oddness import ranks_of, usual_values
from bateia.clustering.base import FitConfig
from bateia.clustering.mixture.predictor import Mixture
from bateia.clustering.predictors import NO_GROUP
from bateia.clustering.rows import sample_positions
from bateia.errors import InputError
from bateia.explanation.rows_in_memory import Placement, RowsInMemory
from bateia.models.scores.gaussians import GroupGaussians
from bateia.models.scores.oddness import Surprise, UsualLevels, UsualNumbers, surprise_of
from bateia.models.scores.scorer import (
    ScoreBasis,
    ScoreCounts,
    counts_of,
    probabilities_of,
    runners_up_of,
)
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.text import Message

# A judgement: more rows hardly change the groups' shapes. With many groups it is fewer, so that a
# figure for each row and group takes no more than this many cells.
_LEARNT_FROM_ROWS = 10_000
_MOST_CELLS = 2_000_000


@dataclass(frozen=True)
class FittedScores:
    """Works out each figure on first use, from the rows at hand."""

    placement: Placement
    config: FitConfig

    @cached_property
    def basis(self) -> ScoreBasis:
        return ScoreBasis(self._gaussians, self._usual, ranks_of(self._surprise.total), self._notes)

    @cached_property
    def counts(self) -> ScoreCounts:
        table, partition, _, _ = self.placement
        labels = partition.labels
        probabilities = probabilities_of(partition.predictor, self._gaussians, table.rows, labels)
        columns = [feature.name for feature in table.preparation.features]
        return counts_of(probabilities, labels != NO_GROUP, self._surprise, columns)

    def input_rows(self) -> tuple[pl.DataFrame, Floats, Codes]:
        """Give every input row's values, prepared form and group, blank rows included."""
        table, _, all_rows, _ = self.placement
        if not isinstance(all_rows, RowsInMemory):
            raise InputError(Message("row_scores.on_dask"))
        labels = all_rows.labels()
        if len(labels) == len(table.rows):
            return table.values, table.rows, labels
        at_hand = np.arange(len(table.rows))
        places = pl.repeat(None, len(labels), dtype=pl.Int64, eager=True)
        places = places.scatter(all_rows.positions(at_hand), at_hand)
        values = table.values.select(pl.all().gather(places))
        return (
            values,
            table.preparation.matrix(values, self.config.limits, Workers.inline()),
            labels,
        )

    @cached_property
    def _sample(self) -> Ints:
        """The positions of some rows that are in groups, with one at least from each."""
        table, partition, _, _ = self.placement
        size = min(_LEARNT_FROM_ROWS, _MOST_CELLS // partition.k)
        firsts = np.unique(partition.labels, return_index=True)[1]
        drawn = np.union1d(sample_positions(table.rows, size, self.config.seed), firsts)
        return np.compress(partition.labels[drawn] != NO_GROUP, drawn)

    @cached_property
    def _gaussians(self) -> GroupGaussians | None:
        table, partition, _, _ = self.placement
        if partition.k == 1 or isinstance(partition.predictor, Mixture):
            return None
        landmarks, drawn = partition.predictor.landmarks, self._sample
        may_curve = landmarks is not None and len(landmarks.points) > partition.k
        labels = partition.labels[drawn]
        return fit_gaussians(table.rows[drawn], labels, self.config.metric, may_curve)

    @cached_property
    def _usual(self) -> list[UsualNumbers | UsualLevels]:
        table, partition, all_rows, _ = self.placement
        values, labels = table.values[self._sample], partition.labels[self._sample]
        return usual_values(table.preparation, values, labels, all_rows.fitted_counts[1:])

    @cached_property
    def _surprise(self) -> Surprise:
        table, partition, _, _ = self.placement
        groups, predictor = partition.labels.copy(), partition.predictor
        if (loose := groups == NO_GROUP).any() and predictor.landmarks:
            rows = table.rows[loose]
            groups[loose] = runners_up_of(predictor, predictor.landmarks, rows, groups[loose])
        return surprise_of(self._usual, table.preparation, table.values, groups)

    @property
    def _notes(self) -> list[Message]:
        table, partition, all_rows, _ = self.placement
        if partition.k == 1:
            notes = [Message("row_scores.one_group")]
        else:
            notes = [Message("row_scores.modelled" if self._gaussians else "row_scores.mixture")]
        rows = int(all_rows.fitted_counts.sum())
        if len(self._sample) < all_rows.fitted_counts[1:].sum():
            notes.append(Message("row_scores.sampled", sample=len(self._sample), rows=rows))
        if len(table.rows) < rows:
            notes.append(Message("row_scores.ranks_sampled", sample=len(table.rows), rows=rows))
        return notes
