"""The choice of k and of the method, and the other candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from bateia.clustering.base import FitConfig, Fitter, Method
from bateia.clustering.kmeans.fitting import KMEANS
from bateia.clustering.methods import METHODS, default_method, rival_methods
from bateia.clustering.mixture.fitting import MIXTURE
from bateia.clustering.mixture.predictor import Mixture, covariance_of
from bateia.clustering.partition import Partition, group_sizes
from bateia.clustering.quality.agreement import agreement
from bateia.clustering.rows import distinct_rows
from bateia.runtime import progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers
from bateia.selection import stable_k
from bateia.selection.candidates import Candidate, Trials, best, fit_each
from bateia.selection.consensus.measures import measure_entries
from bateia.selection.consensus.pool import (
    CHAINING,
    ISLANDS,
    MAY_WIN,
    Entry,
    Pool,
    pool_ks,
    pool_rows,
)
from bateia.selection.consensus.vote import ALIKE, Vote, weights_for
from bateia.selection.full_fits import fit_in_standard_order, fit_on_trials
from bateia.selection.many_groups import MOST_GROUPS, has_deep_valleys, many_groups
from bateia.selection.structure.verdict import StructureTests
from bateia.text import Message

# The constants of this file are judgements. Without a vote, candidates are scored on at most this
# many rows, and on these values of k unless others are asked for.
COMPARED_ROWS = 5_000
_USUAL_KS = range(2, 11)
TRIAL_RESTARTS = 3
# Another view has at least this many times more groups, or fewer: 2 against 3 is the least step.
_OTHER_VIEW = 1.5
# A trial with this part of the least size in its smallest group may yet reach it in a full fit.
_NEARLY_LARGE = 0.75
# A method that finds its own k is asked again for groups that are larger by these factors.
_LARGER = (1.1, 1.25, 1.5, 2, 4)


@dataclass(frozen=True)
class SelectedFit:
    """The chosen partition, the method that made it, and the reason if there was a choice."""

    method: Method
    fit: Fitter
    partition: Partition
    reason: Message | None = None
    is_close: bool = False
    """Whether another seed might well choose otherwise."""


class ModelSelector:
    """Chooses k and the method, and remembers the candidates that it tried.

    `k` is a number, a range to choose from, or None. With no `methods`, it chooses among its own.
    """

    def __init__(
        self,
        rows: Floats,
        k: int | range | None,
        methods: Sequence[Method],
        config: FitConfig,
        evidence: StructureTests,
    ) -> None:
        self._rows, self._k, self._config, self._evidence = rows, k, config, evidence
        self._listed = methods
        self._default = methods[0] if methods else default_method(config.metric.name)
        self._quick = replace(config, restarts=min(config.restarts, TRIAL_RESTARTS))
        may_vote = (
            config.metric.name == "euclidean" and self._default.takes_k and bool(self._voted_ks)
        )
        # Whoever sets the starts has k-means in mind.
        self._is_open = len(methods) > 1 or not (methods or config.changed_starts)
        self._chooses_method = may_vote and self._is_open
        self._votes = self._chooses_method or (may_vote and k is None)
        self._held_vote: Vote | None = None
        self._tried: dict[int, Candidate] = {}

    @property
    def has_no_rivals(self) -> bool:
        """Whether the method and k were both settled, so that nothing is compared."""
        return len(self._listed) == 1 and (isinstance(self._k, int) or not self._default.takes_k)

    @property
    def notes(self) -> list[Message]:
        if self.has_no_rivals or len(self._originals) <= self._trial_rows:
            return []
        return [Message("groups.k_sampled", sample=self._trial_rows, rows=self._evidence.all_rows)]

    def choose(self, workers: Workers) -> SelectedFit:
        """Settle on a method and a k, and fit them to all the rows."""
        evidence = self._evidence
        if not self._default.takes_k:
            return self._fit(self._default, 1, workers)
        if isinstance(self._k, int):
            return self._choose_method(self._k, workers)
        if isinstance(self._k, range):
            return self._by_silhouette(self._k, workers)
        if evidence.finds_groups:
            choice = self._choose_among_groups(workers)
        else:
            choice = self._by_stability(workers) or self._by_silhouette(_USUAL_KS, workers)
        return replace(choice, is_close=choice.is_close or evidence.is_borderline)

    def runners_up(self, first: SelectedFit, workers: Workers) -> Iterator[SelectedFit]:
        """Fit in turn, the best first, the other candidates whose groups may be large enough."""
        share = self._config.least_share
        if not self._default.takes_k:
            for factor in _LARGER:
                fit = self._default.fitter(replace(self._config, least_share=factor * share))
                yield SelectedFit(self._default, fit, fit(self._rows, 1, workers))
            return
        seen = {(first.method.name, first.partition.k, covariance_of(first.partition.predictor))}
        for entry in self._by_preference(first, workers):
            form = entry.method.name, entry.k, entry.mixture.covariance if entry.mixture else None
            smallest = group_sizes(entry.labels).min() / len(entry.labels)
            if form not in seen and smallest >= _NEARLY_LARGE * share:
                seen.add(form)
                yield self._fit(entry.method, entry.k, workers, entry.mixture)

    @property
    def compared_rows(self) -> Ints:
        """The positions of the rows that the labels of a candidate belong to."""
        return self._trials.positions

    def support(self, partition: Partition, workers: Workers) -> float | None:
        """How far the candidates agree with a partition, if the method was open to choice."""
        if not self._chooses_method:
            return None
        return self._vote(workers).support_of(partition.labels[self._trials.positions])

    def candidates(self, choice: SelectedFit, workers: Workers) -> list[Candidate]:
        """List what the choice was made from, and the rival methods at the same values of k."""
        found = {(one.method, one.k): one for one in self._compared(workers)}
        chosen = self._score(choice.method, choice.partition, workers)
        if len(self._listed) != 1:
            ks = sorted({chosen.k, *(k for _, k in found if k <= _USUAL_KS[-1])})
            for rival in self._listed or rival_methods(self._config.metric.name):
                untried = [k for k in ks if (rival.name, k) not in found]
                found |= {(one.method, one.k): one for one in self._run(rival, untried, workers)}
        found[chosen.method, chosen.k] = chosen
        listed = sorted(found.values(), key=lambda c: (c.method != chosen.method, c.method, c.k))
        return [self._with_support(one, workers) for one in listed]

    def alternatives(
        self, choice: SelectedFit, workers: Workers
    ) -> tuple[Candidate | None, Candidate | None]:
        """Pick a coarser and a finer view by the same method, which really differ from it."""
        k, labels = choice.partition.k, choice.partition.labels[self._trials.positions]
        others = [
            self._with_support(one, workers)
            for one in self._compared(workers, choice.method)
            if one.smallest >= self._config.least_share
            and one.splits_the_bulk
            and agreement(one.labels, labels) < ALIKE
        ]

        def pick(views: list[Candidate]) -> Candidate | None:
            return max(views, key=lambda one: one.support or one.silhouette, default=None)

        coarser = pick([one for one in others if one.k * _OTHER_VIEW <= k])
        return coarser, pick([one for one in others if one.k >= k * _OTHER_VIEW])

    def _by_preference(self, first: SelectedFit, workers: Workers) -> Iterator[Entry]:
        """List the trials in the order in which they would be chosen."""
        if self._k is None and not self._evidence.finds_groups:
            # Slices of a continuum: the finest that will do.
            for one in self._try(self._possible(range(2, first.partition.k))[::-1], workers):
                yield Entry(self._default, one.labels)
        if self._votes:
            yield from self._vote(workers).eligible
        if not isinstance(self._k, int):
            tried = self._try(self._possible(self._k or _USUAL_KS), workers)
            for one in sorted(tried, key=lambda one: (not one.splits_the_bulk, -one.silhouette)):
                yield Entry(self._default, one.labels)
        if self._is_open:
            # Rather a method that is shown only for comparison than no answer.
            methods = METHODS | {ISLANDS.name: ISLANDS} if not self._listed else METHODS
            rest = self.candidates(first, workers)
            for one in sorted(rest, key=lambda one: -(one.support or one.silhouette)):
                yield Entry(methods[one.method], one.labels)

    def _choose_method(self, k: int, workers: Workers) -> SelectedFit:
        """Choose the method for a given k. With no natural groups, the plainest will do."""
        if not self._chooses_method:
            return self._fit(self._default, k, workers)
        if self._vote(workers).winner.method is self._default or self._evidence.finds_groups:
            return self._by_vote(workers)
        reason = Message("reason.plainest", method=self._default.name)
        choice = self._fit(self._default, k, workers)
        return replace(choice, reason=reason, is_close=self._evidence.is_borderline)

    def _choose_among_groups(self, workers: Workers) -> SelectedFit:
        """Choose k, and perhaps the method, where the table has natural groups."""
        if not self._votes or self._evidence.points:
            return self._many_groups(_USUAL_KS, workers) or self._by_silhouette(_USUAL_KS, workers)
        return self._many_groups(self._voted_ks, workers) or self._by_vote(workers)

    def _by_vote(self, workers: Workers) -> SelectedFit:
        vote = self._vote(workers)
        winner = vote.winner
        choice = self._fit(winner.method, winner.k, workers, winner.mixture)
        if vote.unlumped:
            reason = Message("reason.unlumped", k=winner.k)
        elif self._k is None:
            reason = Message("reason.consensus", k=winner.k, tried=len(vote.entries))
        else:
            reason = Message("reason.consensus_at_k", k=winner.k, tried=len(vote.entries))
        if self._chooses_method:
            reason = Message(_why(winner.method), reason=reason, method=winner.method.name)
        # Where the full fit falls elsewhere than the trial did, so may that of another seed.
        moved = agreement(winner.labels, choice.partition.labels[self._trials.positions]) < ALIKE
        return replace(choice, reason=reason, is_close=vote.is_close or moved)

    def _many_groups(self, usual: Sequence[int], workers: Workers) -> SelectedFit | None:
        if not self._evidence.has_valley:
            return None
        tried = self._try(self._possible(usual), workers)
        peak = many_groups(tried, self._most_k, partial(self._try, workers=workers))
        if peak is None or not has_deep_valleys(self._trials, peak.labels, workers):
            # They are not among the candidates, where a silhouette that won nothing would puzzle.
            self._tried = {one.k: one for one in tried}
            return None
        reason = Message("reason.many", method=self._default.name, k=peak.k)
        return replace(self._fit(self._default, peak.k, workers), reason=reason)

    def _by_stability(self, workers: Workers) -> SelectedFit | None:
        if len(self._originals) < stable_k.LEAST_ROWS or not (ks := self._possible(stable_k.KS)):
            return None
        k, is_close = stable_k.stable_k(self._default, self._quick, self._trials.rows, ks, workers)
        reason = Message("reason.stable", method=self._default.name, k=k)
        return replace(self._fit(self._default, k, workers), reason=reason, is_close=is_close)

    def _by_silhouette(self, wanted: range, workers: Workers) -> SelectedFit:
        """Fit the best candidate in full. Its figures replace the trial's, so it must win again."""
        ks = self._possible(wanted) or [wanted[0]]
        fitted: dict[int, SelectedFit] = {}
        while (winner := best(self._try(ks, workers))).k not in fitted:
            fitted[winner.k] = self._fit(self._default, winner.k, workers)
            self._tried[winner.k] = self._score(self._default, fitted[winner.k].partition, workers)
        name = self._default.name
        reason = Message("reason.silhouette", method=name, k=winner.k, first=ks[0], last=ks[-1])
        if len(ks) == 1:
            reason = Message("reason.only_k", k=winner.k)
        if higher := [k for k in ks if self._tried[k].silhouette > winner.silhouette]:
            reason = Message("reason.but_outliers", reason=reason, ks=higher)
        choice = fitted[winner.k]
        if ks[-1] < wanted[-1]:
            capped = Message("groups.k_capped", k=ks[-1], distinct=self._distinct)
            choice = replace(choice, partition=choice.partition.with_note(capped))
        return replace(choice, reason=reason)

    def _fit(
        self, method: Method, k: int, workers: Workers, start: Mixture | None = None
    ) -> SelectedFit:
        """Fit to all the rows. A method that was named takes them as they come, as with any k."""
        config = replace(self._config, covariance=start.covariance) if start else self._config
        if method is ISLANDS or (method in CHAINING and self._chooses_method):
            fit, partition = fit_on_trials(method, config, self._rows, self._trials, k, workers)
            return SelectedFit(method, fit, partition)
        fit, carry_on = method.fitter(config), method.fitter(replace(config, start=start))
        if self._chooses_method and not method.makes_tree:
            fit, carry_on = (partial(fit_in_standard_order, one) for one in (fit, carry_on))
        return SelectedFit(method, fit, carry_on(self._rows, k, workers))

    def _vote(self, workers: Workers) -> Vote:
        if self._held_vote is None:
            pool = Pool(self._trials.rows, self._quick, workers)
            entries = pool.entries(self._voted_ks, self._listed)
            allowed = self._listed or (MAY_WIN if self._chooses_method else [self._default])
            self._held_vote = Vote(
                entries,
                measure_entries(pool, entries),
                weights_for(self._rows.shape[1]),
                {method.name for method in allowed},
            )
        return self._held_vote

    def _compared(self, workers: Workers, only: Method | None = None) -> list[Candidate]:
        """Score what was tried, with the best supported form for each method and k of a vote."""
        if self._k is None and self._default.takes_k and not self._votes:
            self._try(self._possible(_USUAL_KS), workers)
        shown = {method.name for method in ([only] if only else self._listed)}
        found = [one for one in self._tried.values() if not shown or one.method in shown]
        if not self._votes:
            return found
        known = {(one.method, one.k) for one in found}
        return found + [
            replace(self._trials.score(name, entry.labels, workers), support=support)
            for (name, k), (entry, support) in self._vote(workers).best_forms().items()
            if (name, k) not in known and (not shown or name in shown)
        ]

    def _with_support(self, one: Candidate, workers: Workers) -> Candidate:
        if not self._votes or one.support is not None:
            return one
        return replace(one, support=self._vote(workers).support_of(one.labels))

    def _try(self, ks: Sequence[int], workers: Workers) -> list[Candidate]:
        """Score the default method at each k, once."""
        untried = [k for k in ks if k not in self._tried]
        self._tried |= zip(untried, self._run(self._default, untried, workers), strict=True)
        return [self._tried[k] for k in ks]

    def _run(self, method: Method, ks: Sequence[int], workers: Workers) -> list[Candidate]:
        """Fit a method to the trial rows at each k, and score it."""
        trials, runs = self._trials, []
        with progress.task(Message("progress.choosing", method=method.name), len(ks)) as advance:
            for fitted in fit_each(method.fitter(self._quick), trials.rows, ks, workers):
                runs.append(trials.score(method.name, fitted.labels, workers))
                advance()
        return runs

    def _score(self, method: Method, partition: Partition, workers: Workers) -> Candidate:
        """Score a partition of all the rows on those that the candidates are compared on."""
        labels = partition.labels[self._trials.positions]
        return replace(self._trials.score(method.name, labels, workers), k=partition.k)

    def _possible(self, ks: Sequence[int]) -> list[int]:
        """Those values of k for which there are enough distinct rows."""
        return [k for k in ks[: self._distinct] if k <= self._most_k]

    @property
    def _most_k(self) -> int:
        # With a group for every distinct row the silhouette is a perfect 1, and means nothing,
        # unless those rows are the groups.
        return self._distinct if self._evidence.points else self._distinct - 1

    @cached_property
    def _voted_ks(self) -> list[int]:
        """The values of k at which a vote compares groupings, if there is room for one."""
        if isinstance(self._k, range) or not self._evidence.has_enough_rows:
            return []
        ks = [k for k in pool_ks(len(self._originals)) if k < self._distinct]
        return [k for k in ks if self._k in (None, k)]

    @cached_property
    def _originals(self) -> Ints:
        """The rows that are not copies, unless they are too few for the k that was asked for.

        A group for each set of copies would score a silhouette of 1.
        """
        originals, order = self._evidence.originals, self._evidence.order
        least = self._k[0] if isinstance(self._k, range) else self._k or _USUAL_KS[0]
        if len(originals) == len(order):
            return order
        points = self._config.metric.embed(self._rows[originals])
        return originals if distinct_rows(points, least) == least else order

    @cached_property
    def _distinct(self) -> int:
        """The number of distinct rows, counted as far as the largest k needs."""
        largest = self._k[-1] if isinstance(self._k, range) else self._k or MOST_GROUPS
        has_copies = len(self._originals) < len(self._rows)
        rows = self._rows[self._originals] if has_copies else self._rows
        return distinct_rows(self._config.metric.embed(rows), min(largest + 1, len(rows)))

    @property
    def _trial_rows(self) -> int:
        return pool_rows(self._rows.shape[1]) if self._votes else COMPARED_ROWS

    @cached_property
    def _trials(self) -> Trials:
        size = self._trial_rows
        return Trials.draw(self._rows, self._originals, size, self._distinct, self._config)


def _why(method: Method) -> str:
    """The key of the message that says what speaks for the winning method."""
    if method in CHAINING:
        return "reason.by_chains"
    return {KMEANS: "reason.by_kmeans", MIXTURE: "reason.by_mixture"}.get(method, "reason.by_other")
