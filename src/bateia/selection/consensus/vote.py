"""The vote: every grouping is scored, and the one that is most like the best scored ones wins."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from bateia.clustering.kmeans.fitting import KMEANS
from bateia.clustering.quality.agreement import adjusted_rand_with_each
from bateia.runtime.arrays import Codes, Flags, Floats
from bateia.selection.candidates import TINY_SHARE
from bateia.selection.consensus.measures import Measured
from bateia.selection.consensus.pool import CHAINING, Entry

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
# In a table this narrow, groups of any shape show plainly, and other weights serve better.
NARROW_COLUMNS = 3
# Groupings with a lower adjusted Rand index between them really differ. It is a judgement.
ALIKE = 0.8

# These were set by experiment on the tables that the weights were fitted on. A grouping's say in
# the vote is exp(score) to this power.
_SHARPNESS = 1.5
# K-means is the easiest to explain and to deploy, so it gets this much support for nothing.
_FOR_KMEANS = 0.02
# A chaining method slices a continuum into ragged shapes. So it must cut no more than this share
# of the links between near rows, and of those that k-means cuts at the same k.
_CLEAN_CUT, _OF_KMEANS_CUT = 0.05, 0.75
# A grouping lumps groups if it leaves a valley this deep inside one. A finer one then takes its
# place, if no valley between its own groups has a higher floor than this.
_MISSED_DEPTH, _DEEP_FLOOR = 0.6, 0.35
# Groupings with this adjusted Rand index between them are the same but for a few rows.
_SAME = 0.95
# With a rival this near in support, or with less support than this, another seed often chose
# otherwise.
_CLOSE_MARGIN, _LITTLE_SUPPORT = 0.03, 0.55


@cache
def _weights_file() -> dict[str, dict[str, float]]:
    return tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def weights_for(columns: int) -> dict[str, float]:
    """The weight of one unit of each measure, for a matrix with this many columns."""
    kind = "narrow" if columns <= NARROW_COLUMNS else "wide"
    return {name: one[kind] / one["deviation"] for name, one in _weights_file().items()}


@dataclass(frozen=True)
class Vote:
    """The groupings of a pool, of which only those by the methods named in `allowed` may win."""

    entries: list[Entry]
    measured: Measured
    weights: Mapping[str, float]
    allowed: Collection[str]

    @cached_property
    def says(self) -> Floats:
        """Each grouping's share of the vote, which grows with its score."""
        scores = sum(self.measured.measures[name] * one for name, one in self.weights.items())
        says = np.exp(_SHARPNESS * (scores - np.max(scores)))
        return np.asarray(says / says.sum())

    @cached_property
    def supports(self) -> Floats:
        """Each grouping's mean adjusted Rand index with all of them, weighted by their say."""
        return np.asarray((self.measured.likeness @ self.says).clip(0, 1))

    def support_of(self, labels: Codes) -> float:
        """The support for any grouping of the same rows."""
        likeness = adjusted_rand_with_each(labels, np.stack([one.labels for one in self.entries]))
        return float(np.clip(likeness @ self.says, 0, 1))

    def best_forms(self) -> dict[tuple[str, int], tuple[Entry, float]]:
        """The best supported grouping of each method and k, and its support."""
        rising = sorted(zip(self.entries, self.supports.tolist(), strict=True), key=lambda x: x[1])
        return {(entry.method.name, entry.k): (entry, support) for entry, support in rising}

    @property
    def ranking(self) -> list[int]:
        """The positions of the groupings that may win, the winner first."""
        return self.unlumped or self._by_merit

    @property
    def eligible(self) -> list[Entry]:
        """Every grouping that may win: those of the ranking, and then the rest by merit."""
        return [self.entries[at] for at in dict.fromkeys(self.ranking + self._by_merit)]

    @cached_property
    def unlumped(self) -> list[int]:
        """The finer groupings that part what the best supported one lumps, if it lumps any.

        A long or bent group may thin out along its length, so only plain groups can be lumps.
        """
        first, measures = self._by_merit[0], self.measured.measures
        lumps = measures["missed_valley"] > _MISSED_DEPTH
        twins = np.flatnonzero(self.measured.likeness[first] > _SAME)
        if not lumps[first] or all(self.entries[at].method in CHAINING for at in twins):
            return []
        are_apart = ~lumps & (measures["highest_valley_floor"] < _DEEP_FLOOR)
        k = self.entries[first].k
        return [at for at in self._by_merit if are_apart[at] and self.entries[at].k > k]

    @property
    def winner(self) -> Entry:
        return self.entries[self.ranking[0]]

    @property
    def is_close(self) -> bool:
        """Whether the winner has little support, or a really different one came close to it."""
        first = self.ranking[0]
        if self.supports[first] < _LITTLE_SUPPORT:
            return True
        rivals = [at for at in self.ranking if self.measured.likeness[first, at] < ALIKE]
        return bool(rivals and self._merits[first] - self._merits[rivals[0]] < _CLOSE_MARGIN)

    @cached_property
    def _by_merit(self) -> list[int]:
        may_win = np.array([entry.method.name in self.allowed for entry in self.entries])
        is_sizeable = self.measured.measures["smallest_share"] >= np.log(TINY_SHARE)
        for wanted in (is_sizeable, self._are_plain_or_clean()):
            if (may_win & wanted).any():
                may_win &= wanted
        return [at for at in np.argsort(-self._merits, kind="stable").tolist() if may_win[at]]

    @cached_property
    def _merits(self) -> Floats:
        """The supports, rounded so that of equal groupings the first always wins."""
        is_kmeans = np.array([entry.method is KMEANS for entry in self.entries])
        return np.asarray((self.supports + _FOR_KMEANS * is_kmeans).round(9))

    def _are_plain_or_clean(self) -> Flags:
        """Which groupings are by no chaining method, or follow real gaps."""
        cuts = self.measured.measures["cut_links"]
        by_kmeans = {one.k: cuts[at] for at, one in enumerate(self.entries) if one.method is KMEANS}
        most = np.array([_OF_KMEANS_CUT * by_kmeans[entry.k] for entry in self.entries])
        are_clean = cuts <= np.minimum(most, _CLEAN_CUT)
        if self.measured.has_categories:
            # Gaps between categories are no shapes. The islands are found with those blurred away.
            are_clean &= self.measured.measures["islands_match"] >= ALIKE
        return np.asarray(are_clean | [entry.method not in CHAINING for entry in self.entries])
