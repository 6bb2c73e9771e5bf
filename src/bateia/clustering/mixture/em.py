"""Regularised EM (Dempster, Laird and Rubin, 1977) for a mixture, from given labels."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bateia.clustering.layout import MatrixLayout
from bateia.clustering.mixture.encoding import padded_count
from bateia.clustering.mixture.forms import COVARIANCE_FORMS, CovarianceForm
from bateia.clustering.mixture.kernels import estimate_numbers, expect, sum_terms, weigh_terms
from bateia.clustering.mixture.predictor import MIXTURE_BLOCK_ROWS, Mixture, in_row_order
from bateia.clustering.mixture.variables import find_variables
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers

# These four were found by experiment on real tables with known classes. A variance's floor is a
# share of its column's squared median step plus a share of its variance. Without one, a group
# collapses onto a single rating or a pile of zeros.
_FLOOR_OF_STEP = 0.25
_FLOOR_OF_VARIANCE = 0.01
_DIAGONAL_PSEUDO_ROWS = 5.0
_LEVEL_PSEUDO_ROWS = 2.0

# A judgement: a tenth of scikit-learn's, which often stops on a plateau.
TOLERANCE = 1e-4

_CALLING_THREAD = Workers.inline()


@dataclass(frozen=True)
class MixtureFit:
    """What EM found. A component that wins no row is dropped from the labels and the predictor.

    The figures are those of the last E step, with all the components that EM began with.
    """

    labels: Codes
    predictor: Mixture
    log_likelihood: float
    """Of all the rows together."""
    entropy: float
    """The mean entropy of a row's memberships, in nats: 0 if every row is sure of its group."""
    parameters: int
    iterations: int
    converged: bool

    @property
    def k(self) -> int:
        return len(self.predictor.labels)

    @property
    def aic(self) -> float:
        """Akaike's criterion, on the scale of the log-likelihood: higher is better."""
        return self.log_likelihood - self.parameters

    @property
    def bic(self) -> float:
        """Schwarz's criterion, on the scale of the log-likelihood: higher is better."""
        return self.log_likelihood - self.parameters * math.log(len(self.labels)) / 2

    @property
    def icl(self) -> float:
        """The integrated completed likelihood: the BIC, less the entropy of all memberships."""
        return self.bic - self.entropy * len(self.labels)


class _FormInputs(NamedTuple):
    """What every fit with one form of covariance needs."""

    pairs: Ints
    terms: Ints
    scatter: Floats


class MixtureRows:
    """Rows made ready for any number of fits, which threads may run at the same time.

    A mixture learns each column's scale, so a weight cannot act by scaling. A number lighter than
    the heaviest variable gets a higher floor, as if it were measured with noise. A lighter category
    has its log-probabilities scaled by its squared weight, as its squared distances are.

    With `regularised=False` there are no floors, pseudo-rows or shrinkage: it is the textbook's EM.
    """

    def __init__(self, rows: Floats, layout: MatrixLayout, *, regularised: bool = True) -> None:
        variables = find_variables(rows, layout)
        self.encoding = variables.encoding
        self.count = len(rows)
        self.numbers = len(self.encoding.number_columns)
        self._levels = len(self.encoding.level_columns)
        self._strength = float(regularised)
        self._spans = spans(len(rows), MIXTURE_BLOCK_ROWS)
        self._tiles = [self.encoding.tiles(rows[span]) for span in self._spans]
        noise = np.square(1 / variables.number_weights - 1)
        floors = _FLOOR_OF_STEP * np.square(variables.steps) + _FLOOR_OF_VARIANCE + noise
        self._floors = self._strength * floors
        self._level_variables = variables.level_variables
        self._first_levels = np.flatnonzero(np.diff(variables.level_variables, prepend=-1))
        self._level_powers = np.square(variables.level_weights)
        counts = sum(tiles[:, 1 + self.numbers :].sum(axis=(0, 2)) for tiles in self._tiles)
        overall = self._as_shares(np.asarray(counts)[None])
        self._level_pseudo_rows = self._strength * _LEVEL_PSEUDO_ROWS * overall
        self._log_spreads = float(np.log(self.encoding.spreads).sum())
        self._inputs: dict[CovarianceForm, _FormInputs] = {}

    def fit(
        self,
        labels: Codes,
        covariance: str,
        max_iter: int,
        tolerance: float = TOLERANCE,
        workers: Workers = _CALLING_THREAD,
    ) -> MixtureFit:
        """Run EM from `labels`. Each iteration is an M step and then an E step.

        It ends once an iteration moves the log-likelihood by less than `tolerance` a row.
        """
        form = COVARIANCE_FORMS[covariance]
        pairs, terms, scatter = self._form_inputs(form, workers)
        k = int(labels.max()) + 1
        shrinkage, pseudo_rows = self._priors(form, k)
        memberships = [_certain(labels[span], k) for span in self._spans]
        # The first M step leaves out the rows in no group. Every later one has all the rows.
        members_scatter = scatter
        if labels.min() < 0:
            members_scatter = self._sums(1 + pairs, memberships, workers).sum(axis=1)
        likelihood, converged, iterations = -math.inf, False, 0
        while iterations < max_iter and not converged:
            sums = self._sums(terms, memberships, workers)
            shares, means, covariances = estimate_numbers(
                sums, members_scatter, pairs, self._floors, form.shared, shrinkage, pseudo_rows
            )
            level_scores = self._level_scores(sums)
            coefficients, quadratic = weigh_terms(
                shares, means, covariances, level_scores, pairs, form.shared
            )
            step = workers.map(partial(expect, terms=terms, coefficients=coefficients), self._tiles)
            memberships, winners, likelihoods, entropies = map(list, zip(*step, strict=True))
            left_out = float(np.einsum("i,i->", quadratic, scatter)) if form.shared else 0.0
            before, likelihood = likelihood, sum(likelihoods) + left_out
            converged = abs(likelihood - before) < tolerance * self.count
            members_scatter = scatter
            iterations += 1

        blocks = zip(winners, self._spans, strict=True)
        found = np.concatenate([in_row_order(one, span.stop - span.start) for one, span in blocks])
        kept = np.bincount(found, minlength=k) > 0
        predictor = Mixture(
            self.encoding,
            covariance,
            shares=shares[kept],
            means=means[kept],
            covariances=covariances if form.shared else covariances[kept],
            level_scores=level_scores[kept],
            labels=np.arange(kept.sum(), dtype=np.int32),
        )
        return MixtureFit(
            labels=(np.cumsum(kept, dtype=np.int32) - 1)[found],
            predictor=predictor,
            log_likelihood=likelihood - self.count * self._log_spreads,
            entropy=sum(entropies) / self.count,
            parameters=self.parameters(covariance, k),
            iterations=iterations,
            converged=converged,
        )

    def parameters(self, covariance: str, k: int) -> int:
        """How many free parameters a mixture of k groups has."""
        form = COVARIANCE_FORMS[covariance]
        of_a_group = 1 + self.numbers + self._levels - len(self._first_levels)
        return k * of_a_group - 1 + form.cells(self.numbers) * (1 if form.shared else k)

    def _priors(self, form: CovarianceForm, k: int) -> tuple[float, float]:
        """How far pooled correlations shrink, and how many rows of them each group is lent."""
        if form.shared:
            return self._strength * self.numbers / (self.numbers + self.count / k), 0.0
        return 0.0, self._strength * (
            self.numbers + 2 if form.correlated else _DIAGONAL_PSEUDO_ROWS
        )

    def _form_inputs(self, form: CovarianceForm, workers: Workers) -> _FormInputs:
        if form not in self._inputs:
            pairs = form.pairs(self.numbers)
            as_one_group = [tiles[:, :1].copy() for tiles in self._tiles]
            scatter = self._sums(1 + pairs, as_one_group, workers).ravel()
            self._inputs[form] = _FormInputs(pairs, form.terms(self.numbers, self._levels), scatter)
        return self._inputs[form]

    def _sums(self, terms: Ints, memberships: list[Floats], workers: Workers) -> Floats:
        first, *others = workers.map(
            lambda block: sum_terms(self._tiles[block], terms, memberships[block]),
            range(len(self._tiles)),
        )
        return sum(others, first)

    def _level_scores(self, sums: Floats) -> Floats:
        """The M step for the categories. Each counts only the rows where it is not blank."""
        if not self._levels:
            return np.empty((sums.shape[1], 0))
        counts = sums[1 + self.numbers :][: self._levels].T + self._level_pseudo_rows
        return np.ascontiguousarray(np.log(self._as_shares(counts)) * self._level_powers)

    def _as_shares(self, counts: Floats) -> Floats:
        """Divide each level's count by the total of its variable, in each row of `counts`."""
        totals = np.add.reduceat(counts, self._first_levels, axis=1)
        return np.asarray(counts / totals[:, self._level_variables])


def _certain(labels: Codes, k: int) -> Floats:
    """Tiles of memberships that put each row wholly in its group."""
    memberships = np.zeros((padded_count(len(labels)) // LANES, k, LANES))
    tiles, lanes = np.divmod(np.arange(len(labels)), LANES)
    memberships[tiles, labels, lanes] = labels >= 0
    return memberships
