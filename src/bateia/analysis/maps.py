"""The rows on two axes, with their groups and with other ways to group them."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from bateia.clustering.quality.sampling import stratified_sample
from bateia.clustering.rows import sample_positions
from bateia.explanation.inputs import ExplanationInput
from bateia.facts.pictures import Direction, Dots, GroupMap, OtherMap
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.tables.preparing.features import NumericFeature

# Judgements of what a page has room for, and of what a reader can see.
REFITTED_ROWS = 5_000
_DOTS = 2_000
_SMALL_DOTS = 600
_MOST_CENTRES = 60
_NUDGE = 0.012
_RELATED = 0.4


class MapProjection:
    """Projects rows. One or two numeric columns are their own axes, and more give way to
    principal components."""

    def __init__(self, inputs: ExplanationInput) -> None:
        self._inputs = inputs
        drawn = stratified_sample(inputs.labels, inputs.seed, _DOTS).rows
        self._drawn = np.random.default_rng(inputs.seed).permutation(drawn)[: 2 * _DOTS]
        self._fitted_on = sample_positions(inputs.table.rows, REFITTED_ROWS, inputs.seed)
        self.rows_to_refit = frozen_floats(inputs.table.rows[self._fitted_on])
        features = inputs.table.preparation.features
        self._numbers = [one for one in features if isinstance(one, NumericFeature)]
        is_centered = inputs.table.preparation.centering is not None
        self._is_exact = len(self._numbers) == len(features) <= 2 and not is_centered
        distinct = np.unique(self._project(self._drawn).round(6), axis=0)
        self._is_nudged = len(distinct) < len(self._drawn) / 2

    def map(self, refits: Iterable[tuple[Codes, str | None]]) -> GroupMap:
        """Make the map. Each refit has labels for `rows_to_refit`, and any column left out."""
        points = self._spread(self._drawn)
        centres = [self._centre(group) for group in range(min(self._inputs.k, _MOST_CENTRES))]
        return GroupMap(
            dots=Dots(points, self._inputs.labels[self._drawn]),
            centres=np.clip(centres, points.min(axis=0), points.max(axis=0)),
            axes=self._numbers if self._is_exact else self._directions(points),
            is_nudged=self._is_nudged,
            others=[self._other(labels, without) for labels, without in refits],
            refitted_rows=len(self._fitted_on),
        )

    def maps_of(self, steps: Iterable[tuple[Codes, Floats]]) -> list[GroupMap]:
        """Make a map of the same dots for each step, from its labels and its prepared centres."""
        whole = self.map([])
        return [
            whole._replace(
                dots=Dots(whole.dots.points, labels[self._drawn]), centres=self._place(centres)
            )
            for labels, centres in steps
        ]

    def _centre(self, group: int) -> Floats:
        members = np.flatnonzero(self._inputs.labels == group)
        return np.asarray(self._project(members[:: 1 + len(members) // REFITTED_ROWS]).mean(axis=0))

    def _other(self, labels: Codes, without: str | None) -> OtherMap:
        matched = renumbered_like(labels, self._inputs.labels[self._fitted_on])
        some = np.random.default_rng(self._inputs.seed).permutation(len(labels))[:_SMALL_DOTS]
        dots = Dots(self._spread(self._fitted_on[some]), matched[some])
        return OtherMap(dots, int(labels.max()) + 1, without)

    @cached_property
    def _components(self) -> tuple[Floats, Floats, Floats]:
        """The mean, the two directions of most variance, and their shares of it."""
        points = self._inputs.metric.embed(self._inputs.grouping.space[self._fitted_on])
        points = points[:: 1 + points.size // 2_000_000]
        mean = points.mean(axis=0)
        centred = points - mean
        _, spreads, directions = np.linalg.svd(centred, full_matrices=False)
        if len(spreads) < 2:
            spreads, directions = np.r_[spreads, 0], np.r_[directions, 0 * directions]
        directions = directions[:2]
        directions *= np.sign(directions[[0, 1], np.abs(directions).argmax(axis=1)])[:, None]
        variances = (spreads / (spreads[0] or 1)) ** 2
        return mean, directions, variances[:2] / (variances.sum() or 1)

    def _project(self, positions: np.ndarray) -> Floats:
        space = self._inputs.table.rows if self._is_exact else self._inputs.grouping.space
        return self._place(space[positions])

    def _place(self, rows: Floats) -> Floats:
        if self._is_exact:
            return np.column_stack([rows, np.zeros(len(rows))])[:, :2]
        mean, directions, shares = self._components
        points = self._inputs.metric.embed(rows)
        return np.asarray((points - mean) @ directions.T * (shares > 1e-12))

    def _spread(self, positions: np.ndarray) -> Floats:
        points, random = self._project(positions), np.random.default_rng(self._inputs.seed)
        ranges = np.ptp(points, axis=0)
        if self._is_nudged:
            points = points + random.normal(size=points.shape) * _NUDGE * ranges
        if not ranges[1]:
            points[:, 1] = random.uniform(-1, 1, len(points))
        return points

    def _directions(self, points: Floats) -> list[Direction]:
        shares = self._components[2]
        return [
            Direction(float(share), self._followers(along))
            for share, along in zip(shares, points.T, strict=True)
            if share > 1e-12 or share == shares[0]
        ]

    def _followers(self, along: Floats) -> list[tuple[str, bool | None]]:
        """Find the one or two columns that follow an axis most closely."""
        rows, along = self._inputs.table.rows[self._drawn], along - along.mean()
        scales = rows.std(axis=0) * along.std() * len(rows)
        correlations = along @ (rows - rows.mean(axis=0)) / np.where(scales > 0, scales, np.inf)
        closest = {
            name: max(correlations[columns], key=abs, default=0)
            for name, columns in self._inputs.table.preparation.matrix_columns().items()
        }
        first, *others = sorted(closest, key=lambda name: (abs(closest[name]), name), reverse=True)
        named = [first, *(name for name in others[:1] if abs(closest[name]) >= _RELATED)]
        numbers = {one.name for one in self._numbers}
        return [(name, bool(closest[name] > 0) if name in numbers else None) for name in named]


def renumbered_like(labels: Codes, known: Codes) -> Codes:
    """Give each group the number of the known group that it shares most rows with, if free."""
    # `linear_sum_assignment` would do, but `scipy.optimize` is slow to import.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching as matching

    k, grouped = int(labels.max()) + 1, (labels >= 0) & (known >= 0)
    shared = np.ones((k, max(k, int(known.max()) + 1)))  # a 0 would forbid the pair
    np.add.at(shared, (labels[grouped], known[grouped]), 1)
    numbers = np.r_[matching(csr_array(shared), maximize=True)[1], -1]
    return np.asarray(numbers[labels], np.int32)
