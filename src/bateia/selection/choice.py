"""The choice of k and of the method, and what else was on offer.

The silhouette never chooses between methods: a linkage would split off a few outliers and win.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from bateia.clustering.methods import Toolbox
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Method, Partition
from bateia.clustering.rows import distinct_rows, sample_positions
from bateia.clustering.single import single_linkage
from bateia.clustering.trees import Tree
from bateia.runtime.arrays import Floats, Ints, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection import islands, stable_k
from bateia.selection.candidates import Candidate, Trials, best
from bateia.selection.depth import Boundaries
from bateia.selection.verdict import Evidence
from bateia.text import Message

COMPARED_ROWS = 5_000

_USUAL_KS = range(2, 11)
_FURTHER_KS = (12, 15, 18, 22, 26, 31, 37, 44, 52, 60)
_ROWS_A_GROUP = 20
_CLOSE = 0.85
_TRIAL_RESTARTS = 3
_ROWS_FOR_STABILITY = 2_000
_LEAST_ROWS_FOR_STABILITY = 30


@dataclass(frozen=True)
class Choice:
    method: str
    fit: Method
    partition: Partition
    reason: Message | None = None
    has_islands: bool = False


class Search:
    """`k` is a number, a range to choose from, or None; `method` is a name or "auto"."""

    def __init__(
        self, rows: Floats, k: int | range | None, method: str, tools: Toolbox, evidence: Evidence
    ) -> None:
        self._rows, self._k, self._asked, self._tools = rows, k, method, tools
        self._evidence, self._seed = evidence, tools.settings.seed
        self._euclidean = tools.metric.name == "euclidean"
        self._name = method if method != "auto" else "kmeans" if self._euclidean else "kmedoids"
        restarts = min(tools.settings.restarts, _TRIAL_RESTARTS)
        self._quick = replace(tools, settings=replace(tools.settings, restarts=restarts))
        self._tried: list[Candidate] = []
        self.notes: list[Message] = []
        if len(rows) > COMPARED_ROWS:
            self.notes.append(Message("groups.k_sampled", sample=COMPARED_ROWS, rows=len(rows)))

    def choose(self, workers: Workers) -> Choice:
        if isinstance(self._k, int):
            k, reason = self._k, None
        else:
            k, reason = self._choose_k(workers)
        fit = self._tools.method(self._name)
        choice = Choice(self._name, fit, fit(self._rows, k, workers), reason)
        if self._may_take_islands(choice.partition):
            return self._islands(workers) or choice
        return choice

    @property
    def compares_methods(self) -> bool:
        return self._asked == "auto"

    def candidates(self, choice: Choice, workers: Workers) -> list[Candidate]:
        """What the choice was made from, and the other families of method at the same k."""
        found = {(tried.method, tried.k): tried for tried in self._tried}
        if self.compares_methods:
            ks = sorted({choice.partition.k, *(k for _, k in found if k <= _USUAL_KS[-1])})
            others = ("kmeans", "ward", "bisecting") if self._euclidean else ("average", "diana")
            for name in sorted({"kmedoids", *others}):
                untried = [k for k in ks if (name, k) not in found]
                for tried in self._trials.run(name, self._quick.method(name), untried, workers):
                    found[name, tried.k] = tried
        compared = replace(choice.partition, labels=choice.partition.labels[self._compared])
        chosen = replace(self._trials.score(choice.method, compared, workers), k=choice.partition.k)
        found[chosen.method, chosen.k] = chosen
        return sorted(found.values(), key=lambda c: (c.method != choice.method, c.method, c.k))

    def alternatives(self, k: int, workers: Workers) -> tuple[Candidate | None, Candidate | None]:
        """A coarser and a finer view. The best silhouette is often at 2, too few to act on."""
        coarser = [tried for tried in self._tried if tried.k < k]
        finer = [tried for tried in self._tried if tried.k > k]
        if finer and k < stable_k.KS[-1] and self._evidence.finds_groups:
            stable = self._stable_k(workers)
            finer = [tried for tried in finer if tried.k == stable] or finer
        elif finer and not self._evidence.finds_groups:
            finer, coarser = finer[:1], coarser[-1:]
        return best(coarser) if coarser else None, best(finer) if finer else None

    def _choose_k(self, workers: Workers) -> tuple[int, Message]:
        wanted = self._k if isinstance(self._k, range) else _USUAL_KS
        ks = self._possible(wanted) or [wanted[0]]
        if ks[-1] < wanted[-1]:
            self.notes.append(Message("groups.k_capped", k=ks[-1], distinct=self._distinct))
        self._try(ks, workers)
        if self._k is None and self._evidence.has_valley:
            self._try_further(workers)
        elif (
            self._k is None
            and len(self._rows) >= _LEAST_ROWS_FOR_STABILITY
            and not self._evidence.finds_groups
            and (stable := self._stable_k(workers))
        ):
            return stable, Message("reason.stable", method=self._name, k=stable)
        winner, tried = best(self._tried), [tried.k for tried in self._tried]
        if self._k is None and (surer := self._surer_than(winner, workers)):
            return surer.k, Message("reason.valleys", method=self._name, k=surer.k, best=winner.k)
        return winner.k, Message(
            "reason.silhouette", method=self._name, k=winner.k, first=min(tried), last=max(tried)
        )

    def _surer_than(self, winner: Candidate, workers: Workers) -> Candidate | None:
        """The finest close rival with a valley at every boundary. The silhouette lumps groups
        that are near each other, and halves long ones."""
        evidence = self._evidence
        if not evidence.has_valley:
            return None
        sample = self._rows[evidence.positions]

        def boundaries(tried: Candidate) -> Boundaries:
            return evidence.boundaries(tried.predictor.assign(sample, workers))

        least_k = winner.k + 1 if boundaries(winner).are_deep else 2
        rivals = (
            tried
            for tried in reversed(self._tried)
            if tried.k >= least_k and tried.silhouette >= _CLOSE * winner.silhouette
        )
        return next((tried for tried in rivals if boundaries(tried).are_all_beyond_doubt), None)

    def _try_further(self, workers: Workers) -> None:
        """In widening steps, then one by one around a peak that might win."""
        most = min(_FURTHER_KS[-1], len(self._rows) // _ROWS_A_GROUP)
        steps = self._possible(sorted({min(k, most) for k in _FURTHER_KS} - set(range(11))))
        if not steps:
            return
        peak = best(self._tried[-1:] + self._try(steps, workers))
        if peak.silhouette >= _CLOSE * best(self._tried).silhouette:
            low = max((k for k in steps if k < peak.k), default=_USUAL_KS[-1])
            high = min((k for k in steps if k > peak.k), default=peak.k)
            self._try([k for k in range(low + 1, high) if k != peak.k], workers)

    def _try(self, ks: Sequence[int], workers: Workers) -> list[Candidate]:
        tried = self._trials.run(self._name, self._quick.method(self._name), ks, workers)
        self._tried = sorted(self._tried + tried, key=lambda tried: tried.k)
        return tried

    def _stable_k(self, workers: Workers) -> int | None:
        if not (ks := self._possible(stable_k.KS)):
            return None
        points = self._tools.metric.embed(self._trials.rows)
        rows = self._trials.rows[sample_positions(points, _ROWS_FOR_STABILITY, self._seed, ks[-1])]
        method = self._quick.method(self._name)
        return stable_k.stable_k(method, frozen_floats(rows), ks, self._seed, workers)

    def _may_take_islands(self, partition: Partition) -> bool:
        evidence = self._evidence
        may_switch = self.compares_methods and self._euclidean
        if not may_switch and not (self._asked == "single" and self._k is None):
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

    def _islands(self, workers: Workers) -> Choice | None:
        """None if the islands, found on smoothed numbers, are not there in the prepared rows."""
        evidence, k = self._evidence, self._evidence.islands.k
        if distinct_rows(self._rows[evidence.positions], k) < k:
            return None
        fit = partial(_cut_islands, evidence.positions, self._tools.metric)
        partition = fit(self._rows, k, workers)
        if not evidence.are_islands(partition.labels[evidence.positions]):
            return None
        return Choice("single", fit, partition, Message("reason.islands", k=k), has_islands=True)

    def _possible(self, ks: Sequence[int]) -> list[int]:
        # With a group for every distinct row the silhouette is a perfect 1, and means nothing.
        return [k for k in ks[: self._distinct] if k < self._distinct]

    @cached_property
    def _distinct(self) -> int:
        largest = self._k[-1] if isinstance(self._k, range) else self._k or _FURTHER_KS[-1]
        return distinct_rows(
            self._tools.metric.embed(self._rows), min(largest + 1, len(self._rows))
        )

    @cached_property
    def _compared(self) -> Ints:
        points = self._tools.metric.embed(self._rows)
        return sample_positions(points, COMPARED_ROWS, self._seed, self._distinct)

    @cached_property
    def _trials(self) -> Trials:
        return Trials(frozen_floats(self._rows[self._compared]), self._tools.metric)


def _cut_islands(leaves: Ints, metric: Metric, rows: Floats, k: int, workers: Workers) -> Partition:
    if len(rows) < leaves[-1] + 1:  # a resample, which is in random order already
        leaves = np.arange(min(len(leaves), len(rows)))
    points = metric.embed(rows[leaves])
    merges = single_linkage(points, metric.form, workers)
    tree = Tree(rows, metric, leaves, merges, islands.least_island(len(leaves)))
    return tree.cut(distinct_rows(points, k), workers)
