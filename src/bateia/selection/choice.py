"""The choice of k and of the method, and the other candidates.

The silhouette never chooses between methods: a linkage would split off a few outliers and win.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from bateia.clustering.base import FitConfig, Fitter, Method
from bateia.clustering.hierarchy.single import SINGLE, single_linkage
from bateia.clustering.hierarchy.trees import Tree
from bateia.clustering.methods import METHODS, default_method, rival_methods
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Partition
from bateia.clustering.rows import distinct_rows, sample_positions
from bateia.runtime.arrays import Floats, Ints, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection import islands, stable_k
from bateia.selection.candidates import Candidate, Trials, best
from bateia.selection.depth import Boundaries
from bateia.selection.verdict import StructureTests
from bateia.text import Message

# The constants of this file are judgements. Candidates are scored on at most this many rows.
COMPARED_ROWS = 5_000

_USUAL_KS = range(2, 11)
# Steps of about a fifth, tried only as far as leaves `_ROWS_A_GROUP` rows for each group.
_FURTHER_KS = (12, 15, 18, 22, 26, 31, 37, 44, 52, 60)
_ROWS_A_GROUP = 20
# A candidate with this share of the best silhouette is a close rival.
_CLOSE = 0.85
# Another view has at least this many times more groups, or fewer: 2 against 3 is the least step.
_OTHER_VIEW = 1.5
_TRIAL_RESTARTS = 3
_ROWS_FOR_STABILITY = 2_000
_LEAST_ROWS_FOR_STABILITY = 30


@dataclass(frozen=True)
class SelectedFit:
    """The chosen partition, the method that made it, and the reason if there was a choice."""

    method: str
    fit: Fitter
    partition: Partition
    reason: Message | None = None
    has_islands: bool = False

    @property
    def record(self) -> Method:
        """What the registry says of the method."""
        return METHODS[self.method]


class ModelSelector:
    """Chooses k and the method, and remembers the candidates that it tried.

    `k` is a number, a range to choose from, or None. `method` is a name or "auto".
    """

    def __init__(
        self,
        rows: Floats,
        k: int | range | None,
        method: str,
        config: FitConfig,
        evidence: StructureTests,
    ) -> None:
        self._rows = rows
        self._k = k
        self._config = config
        self._evidence = evidence
        self.compares_methods = method == "auto"
        self._method = default_method(config.metric.name) if method == "auto" else METHODS[method]
        self._name = self._method.name
        self._quick = replace(config, restarts=min(config.restarts, _TRIAL_RESTARTS))
        self._tried: list[Candidate] = []
        self.notes: list[Message] = []
        self._shallow: list[Candidate] = []
        if len(self._pool) > COMPARED_ROWS:
            self.notes.append(
                Message("groups.k_sampled", sample=COMPARED_ROWS, rows=evidence.all_rows)
            )

    def choose(self, workers: Workers) -> SelectedFit:
        """Fit the method at the k that was given or is best, unless islands describe it better."""
        fit = self._method.fitter(self._config)
        if not self._method.takes_k:
            return SelectedFit(self._name, fit, fit(self._rows, 1, workers))
        if isinstance(self._k, int):
            choice = SelectedFit(self._name, fit, fit(self._rows, self._k, workers))
        else:
            choice = self._choose_k(fit, workers)
        if self._may_take_islands(choice.partition):
            return self._islands(workers) or choice
        return choice

    def candidates(self, choice: SelectedFit, workers: Workers) -> list[Candidate]:
        """List what the choice was made from, and the rival methods at the same values of k."""
        found = {(tried.method, tried.k): tried for tried in self._tried + self._shallow}
        if self.compares_methods:
            ks = sorted({choice.partition.k, *(k for _, k in found if k <= _USUAL_KS[-1])})
            for rival in rival_methods(self._config.metric.name):
                untried = [k for k in ks if (rival.name, k) not in found]
                fit = rival.fitter(self._quick)
                for tried in self._trials.run(rival.name, fit, untried, workers):
                    found[rival.name, tried.k] = tried
        if choice.reason is None or choice.has_islands:
            found[choice.method, choice.partition.k] = self._score(
                choice.method, choice.partition, workers
            )
        return sorted(found.values(), key=lambda c: (c.method != choice.method, c.method, c.k))

    def alternatives(self, k: int, workers: Workers) -> tuple[Candidate | None, Candidate | None]:
        """Pick a coarser and a finer candidate. The best silhouette is often at 2, too few."""
        coarser = [tried for tried in self._tried if tried.k * _OTHER_VIEW <= k]
        finer = [tried for tried in self._tried if tried.k >= k * _OTHER_VIEW]
        if finer and k < stable_k.KS[-1] and self._evidence.finds_groups:
            stable = self._stable_k(workers)
            finer = [tried for tried in finer if tried.k == stable] or finer
        elif finer and not self._evidence.finds_groups:
            finer, coarser = finer[:1], coarser[-1:]
        return best(coarser) if coarser else None, best(finer) if finer else None

    def _choose_k(self, fit: Fitter, workers: Workers) -> SelectedFit:
        """Fit the best candidate in full. Its figures replace the trial's, so it must win again."""
        stable = self._try_all(workers)
        fitted: dict[int, Partition] = {}
        hierarchy = None
        while True:
            k, reason = stable or self._by_silhouette(workers)
            if k in fitted:
                return SelectedFit(self._name, fit, fitted[k], reason)
            fitted[k] = hierarchy.cut(k, workers) if hierarchy else fit(self._rows, k, workers)
            hierarchy = fitted[k].hierarchy
            scored = self._score(self._name, fitted[k], workers)
            others = [tried for tried in self._tried if tried.k != k]
            self._tried = sorted([*others, scored], key=lambda tried: tried.k)

    def _try_all(self, workers: Workers) -> tuple[int, Message] | None:
        """Try each k. Where there are no natural groups, return the stable one and its reason."""
        wanted = self._k if isinstance(self._k, range) else _USUAL_KS
        ks = self._possible(wanted) or [wanted[0]]
        if ks[-1] < wanted[-1]:
            self.notes.append(Message("groups.k_capped", k=ks[-1], distinct=self._distinct))
        self._try(ks, workers)
        if self._k is None and self._evidence.has_valley:
            self._try_further(workers)
        elif (
            self._k is None
            and len(self._pool) >= _LEAST_ROWS_FOR_STABILITY
            and not self._evidence.finds_groups
            and (stable := self._stable_k(workers))
        ):
            return stable, Message("reason.stable", method=self._name, k=stable)
        return None

    def _by_silhouette(self, workers: Workers) -> tuple[int, Message]:
        """The k to take, and a reason that accounts for every higher silhouette."""
        winner = best(self._tried)
        k = winner.k
        if self._k is None and (rival := self._rival_with_valleys(winner, workers)):
            k = rival.k
            reason = Message("reason.valleys", method=self._name, k=k, best=winner.k)
        else:
            span = {"first": self._tried[0].k, "last": self._tried[-1].k}
            reason = Message("reason.silhouette", method=self._name, k=k, **span)
        if higher := [tried.k for tried in self._tried if tried.silhouette > winner.silhouette]:
            reason = Message("reason.but_outliers", reason=reason, ks=higher)
        if shallow := [tried for tried in self._shallow if tried.silhouette > winner.silhouette]:
            reason = Message(
                "reason.but_shallow", reason=reason, k=best(shallow).k, most=_USUAL_KS[-1]
            )
        return k, reason

    def _score(self, name: str, partition: Partition, workers: Workers) -> Candidate:
        """Score a partition of all the rows on those that the candidates are compared on."""
        compared = replace(partition, labels=partition.labels[self._compared])
        return replace(self._trials.score(name, compared, workers), k=partition.k)

    def _boundaries(self, tried: Candidate, workers: Workers) -> Boundaries:
        sample = self._rows[self._evidence.positions]
        return self._evidence.boundaries(tried.predictor.assign(sample, workers))

    def _rival_with_valleys(self, winner: Candidate, workers: Workers) -> Candidate | None:
        """Find the finest close rival that has a valley at every boundary.

        The silhouette lumps groups that are near each other, and halves long ones.
        """
        if not self._evidence.has_valley:
            return None
        boundaries = partial(self._boundaries, workers=workers)
        least_k = winner.k + 1 if boundaries(winner).are_deep else 2
        rivals = (
            tried
            for tried in reversed(self._tried)
            if tried.k >= least_k and tried.silhouette >= _CLOSE * winner.silhouette
        )
        return next((tried for tried in rivals if boundaries(tried).are_all_significant), None)

    def _try_further(self, workers: Workers) -> None:
        """Try larger values of k in widening steps, then each one around a peak that may win."""
        most = min(_FURTHER_KS[-1], len(self._pool) // _ROWS_A_GROUP)
        steps = self._possible(sorted({min(k, most) for k in _FURTHER_KS} - set(range(11))))
        if not steps:
            return
        peak = best(self._tried[-1:] + self._try_many_groups(steps, workers))
        if peak.silhouette >= _CLOSE * best(self._tried).silhouette:
            low = max((k for k in steps if k < peak.k), default=_USUAL_KS[-1])
            high = min((k for k in steps if k > peak.k), default=peak.k)
            self._try_many_groups([k for k in range(low + 1, high) if k != peak.k], workers)

    def _try_many_groups(self, ks: Sequence[int], workers: Workers) -> list[Candidate]:
        """Try each k, and keep those with deep boundaries.

        The silhouette also rises as the groups come to be the combinations of a few categories or
        ratings.
        """
        deep = []
        for tried in self._try(ks, workers):
            if self._boundaries(tried, workers).are_deep:
                deep.append(tried)
            else:
                self._shallow.append(tried)
        shallow = {tried.k for tried in self._shallow}
        self._tried = [tried for tried in self._tried if tried.k not in shallow]
        return deep

    def _try(self, ks: Sequence[int], workers: Workers) -> list[Candidate]:
        tried = self._trials.run(self._name, self._method.fitter(self._quick), ks, workers)
        self._tried = sorted(self._tried + tried, key=lambda tried: tried.k)
        return tried

    def _stable_k(self, workers: Workers) -> int | None:
        if not (ks := self._possible(stable_k.KS)):
            return None
        points = self._config.metric.embed(self._trials.rows)
        rows = self._trials.rows[
            sample_positions(points, _ROWS_FOR_STABILITY, self._config.seed, ks[-1])
        ]
        fit = self._method.fitter(self._quick)
        return stable_k.stable_k(fit, frozen_floats(rows), ks, self._config.seed, workers)

    def _may_take_islands(self, partition: Partition) -> bool:
        """Whether the partition cuts through islands that the options allow in its place."""
        evidence = self._evidence
        may_switch = self.compares_methods and self._config.metric.name == "euclidean"
        if not may_switch and not (self._method is SINGLE and self._k is None):
            return False
        labels = partition.labels[evidence.positions]
        if not evidence.can_measure or not (
            evidence.boundaries(labels).cut_through_groups or evidence.cut_through_islands(labels)
        ):
            return False
        allowed = [self._k] if isinstance(self._k, int) else self._k or [evidence.islands.k]
        return (
            evidence.islands.score >= islands.USABLE
            and evidence.islands.k in allowed
            and not evidence.are_islands(labels)
            and evidence.finds_groups
        )

    def _islands(self, workers: Workers) -> SelectedFit | None:
        """Fit the islands, which were found on blurred numbers, if the prepared rows have them."""
        evidence, k = self._evidence, self._evidence.islands.k
        if distinct_rows(self._rows[evidence.positions], k) < k:
            return None
        fit = partial(_cut_islands, evidence.positions, self._config.metric)
        partition = fit(self._rows, k, workers)
        if not evidence.are_islands(partition.labels[evidence.positions]):
            return None
        return SelectedFit(
            SINGLE.name, fit, partition, Message("reason.islands", k=k), has_islands=True
        )

    def _possible(self, ks: Sequence[int]) -> list[int]:
        """Those values of k for which there are enough distinct rows."""
        # With a group for every distinct row the silhouette is a perfect 1, and means nothing,
        # unless those rows are the groups.
        most = self._distinct if self._evidence.points else self._distinct - 1
        return [k for k in ks[: self._distinct] if k <= most]

    @cached_property
    def _pool(self) -> Floats:
        """The rows to compare candidates on. A group for each set of copies would score a 1."""
        return self._rows if self._originals is None else self._rows[self._originals]

    @cached_property
    def _originals(self) -> Ints | None:
        """The rows that are not copies, unless they are too few for the k that was asked for."""
        if (originals := self._evidence.originals) is None:
            return None
        least = self._k[0] if isinstance(self._k, range) else self._k or _USUAL_KS[0]
        points = self._config.metric.embed(self._rows[originals])
        return originals if distinct_rows(points, least) == least else None

    @cached_property
    def _distinct(self) -> int:
        """The number of distinct rows, counted as far as the largest k needs."""
        largest = self._k[-1] if isinstance(self._k, range) else self._k or _FURTHER_KS[-1]
        return distinct_rows(
            self._config.metric.embed(self._pool), min(largest + 1, len(self._pool))
        )

    @cached_property
    def _compared(self) -> Ints:
        """The positions of the rows on which the candidates are scored."""
        points = self._config.metric.embed(self._pool)
        drawn = sample_positions(points, COMPARED_ROWS, self._config.seed, self._distinct)
        return drawn if self._originals is None else self._originals[drawn]

    @cached_property
    def _trials(self) -> Trials:
        return Trials(frozen_floats(self._rows[self._compared]), self._config.metric)


def _cut_islands(leaves: Ints, metric: Metric, rows: Floats, k: int, workers: Workers) -> Partition:
    """Cut the single-linkage tree of the rows at `leaves`, passing over stray rows."""
    if len(rows) < leaves[-1] + 1:  # a resample, which is in random order already
        leaves = np.arange(min(len(leaves), len(rows)))
    points = metric.embed(rows[leaves])
    merges = single_linkage(points, metric.form, workers)
    tree = Tree(rows, metric, leaves, merges, islands.least_island(len(leaves)))
    # The note on islands says that they come from a sample.
    return replace(tree.cut(distinct_rows(points, k), workers), searched_rows=None)
