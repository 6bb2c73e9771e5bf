"""A fitted mixture, which gives a row to the group where it is likeliest."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from bateia.clustering.mixture.encoding import MixtureEncoding
from bateia.clustering.mixture.forms import COVARIANCE_FORMS
from bateia.clustering.mixture.kernels import expect, weigh_terms
from bateia.clustering.predictors import renumber
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers

# A judgement: a block's features and memberships stay in the processor's cache. Changing it changes
# how sums round.
MIXTURE_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Mixture:
    """A mixture's components, of which component i is group `labels[i]`.

    Means and covariances are those of the encoding's standardised numbers.
    """

    saved_as: ClassVar[str] = "mixture"
    landmarks: ClassVar[None] = None

    encoding: MixtureEncoding
    covariance: str
    """The name of its form, in `COVARIANCE_FORMS`."""
    shares: Floats
    means: Floats
    covariances: Floats
    """A row of the form's cells for each component, or one row if they share it."""
    level_scores: Floats
    """The log of each level's probability in each component, times its variable's weight."""
    labels: Codes

    def assign(self, rows: Floats, workers: Workers) -> Codes:
        def winners(span: slice) -> Codes:
            return in_row_order(self._expect(rows[span])[1], span.stop - span.start)

        components: Codes = np.concatenate(workers.map(winners, _blocks(rows)))
        return self.labels[components]

    def memberships(self, rows: Floats, workers: Workers) -> Floats:
        """The probability that each row is in each group."""

        def by_group(span: slice) -> Floats:
            tiled = self._expect(rows[span])[0][:, np.argsort(self.labels)]
            return tiled.transpose(0, 2, 1).reshape(-1, len(self.labels))[: span.stop - span.start]

        return np.concatenate(workers.map(by_group, _blocks(rows)))

    def renumbered(self, numbers: Codes) -> Self:
        # Components stay in their fitted order, because a tie goes to the first.
        return replace(self, labels=renumber(self.labels, numbers))

    def is_valid(self, width: int, k: int) -> bool:
        if self.covariance not in COVARIANCE_FORMS or not self.encoding.is_valid(width):
            return False
        form, numbers = COVARIANCE_FORMS[self.covariance], len(self.encoding.number_columns)
        return (
            self.labels.shape == self.shares.shape == (k,)
            and np.array_equal(np.sort(self.labels), np.arange(k))
            and self.means.shape == (k, numbers)
            and self.covariances.shape == (1 if form.shared else k, form.cells(numbers))
            and self.level_scores.shape == (k, len(self.encoding.level_columns))
            and bool(np.isfinite(self._coefficients).all())
        )

    def _expect(self, rows: Floats) -> tuple[Floats, Floats, float, float]:
        return expect(self.encoding.tiles(rows), self._terms, self._coefficients)

    @cached_property
    def _terms(self) -> Ints:
        form = COVARIANCE_FORMS[self.covariance]
        return form.terms(self.means.shape[1], self.level_scores.shape[1])

    @cached_property
    def _coefficients(self) -> Floats:
        form = COVARIANCE_FORMS[self.covariance]
        pairs = form.pairs(self.means.shape[1])
        return weigh_terms(
            self.shares, self.means, self.covariances, self.level_scores, pairs, form.shared
        )[0]


def in_row_order(winners: Floats, rows: int) -> Codes:
    """Turn the E step's tiles of winners into a component for each row."""
    return winners.ravel()[:rows].astype(np.int32)


def _blocks(rows: Floats) -> list[slice]:
    return spans(len(rows), MIXTURE_BLOCK_ROWS)
