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

    def log_weights(self, rows: Floats) -> Floats:
        """The logs of `memberships`, less a constant for each row. They never round to a tie."""
        numbers, (whiteners, log_variances) = self.encoding.numbers(rows), self._whitening
        logs = self.encoding.levels(rows) @ self.level_scores.T
        logs += np.log(self.shares) - log_variances.sum(axis=1) / 2
        for component, mean in enumerate(self.means):
            whitener, gaps = whiteners[component % len(whiteners)], numbers - mean
            scores = gaps * whitener if whitener.ndim == 1 else gaps @ whitener.T
            logs[:, component] -= np.einsum("ij,ij->i", scores, scores) / 2
        return np.asarray(logs[:, np.argsort(self.labels)])

    def log_densities(self, row: Floats) -> Floats:
        """What each column adds to the log of the row's density in each group, less a constant.

        Correlated numbers are first made independent by the symmetric root of their correlations,
        which keeps each as like its own column as can be (Kessy, Lewin and Strimmer, 2018).
        """
        encoding = self.encoding
        whiteners, log_variances = self._whitening
        gaps = encoding.numbers(row[None]) - self.means
        scores = gaps * whiteners if whiteners.ndim == 2 else (whiteners @ gaps[..., None])[..., 0]
        parts = np.zeros((len(self.labels), encoding.width))
        parts[:, encoding.number_columns] = -(np.square(scores) + log_variances) / 2
        held = encoding.levels(row[None])[0]
        parts[:, encoding.level_columns[held]] = self.level_scores[:, held]
        return parts[np.argsort(self.labels)]

    @property
    def polynomial(self) -> tuple[Ints, Floats]:
        """The two features of each term of a score, and each component's coefficients for them."""
        return self._terms, self._coefficients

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
    def _whitening(self) -> tuple[Floats, Floats]:
        """For each covariance, what whitens a row, and each number's part of its log-determinant.

        A diagonal covariance is whitened by a factor for each number, and any other by a matrix.
        """
        form, numbers = COVARIANCE_FORMS[self.covariance], self.means.shape[1]
        if not form.correlated:
            return 1 / np.sqrt(self.covariances), np.log(self.covariances)
        left, right = form.pairs(numbers)
        variances = self.covariances[:, left == right]
        deviations = np.sqrt(variances)
        correlations = np.zeros((len(variances), numbers, numbers))
        correlations[:, left, right] = self.covariances / deviations[:, left] / deviations[:, right]
        values, vectors = np.linalg.eigh(correlations, "L")
        inverse_root = vectors / np.sqrt(values[:, None]) @ vectors.transpose(0, 2, 1)
        log_diagonal = (np.square(vectors) * np.log(values[:, None])).sum(axis=2)
        return inverse_root / deviations[:, None], np.log(variances) + log_diagonal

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


def covariance_of(predictor: object) -> str | None:
    """The form of a mixture's covariances. Latent classes and other predictors have none."""
    return predictor.covariance if isinstance(predictor, Mixture) and predictor.means.size else None


def in_row_order(winners: Floats, rows: int) -> Codes:
    """Turn the E step's tiles of winners into a component for each row."""
    return winners.ravel()[:rows].astype(np.int32)


def _blocks(rows: Floats) -> list[slice]:
    return spans(len(rows), MIXTURE_BLOCK_ROWS)
