"""What is shown of groups.

A field that defaults to None is costly to work out, and a saved model may lack it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self, TypedDict

import polars as pl

from bateia.clustering.methods import finds_its_own_k
from bateia.explanation.importance import Importance
from bateia.explanation.names.given_names import with_names
from bateia.explanation.names.naming import named_cells
from bateia.explanation.profiles import ProfileCell
from bateia.explanation.stability import STABLE, Stability, in_a_word
from bateia.explanation.trees.tree import ThresholdRules
from bateia.facts import group_tables
from bateia.facts.lineage import Lineage
from bateia.facts.outcomes.summary import OutcomeFacts
from bateia.facts.profiles import Trait, ranked_traits
from bateia.facts.records import records
from bateia.facts.scores.counts import counts_as_json, counts_in_words
from bateia.models.drift.reference import Reference
from bateia.models.groups import GroupModel
from bateia.models.scores.scorer import ScoreBasis, ScoreCounts
from bateia.runtime.arrays import Floats, Ints
from bateia.selection.structure.verdict import Verdict
from bateia.text import Message, say

# The least agreement for each word. Clean synthetic groups get over 0.8, and business tables 0.4
# to 0.65.
_AGREEMENT = {"high": 0.75, "partial": 0.5, "low": 0.0}


@dataclass(frozen=True, kw_only=True)
class GroupFacts:
    """What can be said of any groups, whoever found them."""

    model: GroupModel
    rows: int
    sizes: list[int]
    shares: list[float]
    """Each group's share of the rows, or of their weights."""
    names: list[Message]
    silhouette: float
    silhouette_interval: tuple[float, float] | None
    profiles: pl.DataFrame
    explained: dict[str, float]
    """The share of each used column's variance that lies between the groups."""
    reference: Reference | None
    """How the used columns' values were spread. A model of format version 1 has None."""
    fit_notes: list[Message]
    own_notes: list[Message]
    outcomes: OutcomeFacts | None
    has_own_names: bool = False
    """Whether the user named any group, so that written rows get a column of names."""
    importance: list[Importance] | None = None
    stability: Stability | None = None
    rule_set: ThresholdRules | None = None

    def renamed(self, names: Mapping[int, Message]) -> Self:
        """Make a copy in which some groups have these names."""
        return replace(self, names=with_names(self.names, names), has_own_names=True)

    @property
    def own_names(self) -> list[str]:
        """The names, if the user gave any of them."""
        return list(map(str, self.names)) if self.has_own_names else []

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def ungrouped(self) -> int:
        """How many rows are in no group."""
        return self.rows - sum(self.sizes)

    @cached_property
    def ranked(self) -> list[Importance]:
        """The features, the most important first."""
        rows = self.importance or []
        return sorted(rows, key=lambda row: (-(row.importance or 0), -(row.impact or 0)))

    @cached_property
    def readings(self) -> dict[str, Message]:
        return group_tables.importance_readings(self.ranked)

    @property
    def weighs_features(self) -> bool:
        """Whether the importance of features is known, and means anything."""
        return self.k > 1 and len(self.model.preparation.features) > 1 and bool(self.ranked)

    @property
    def correlated(self) -> list[tuple[list[str], float]]:
        """Each set of columns that cover for each other, and its importance."""
        sets = defaultdict(list)
        for row in self.ranked:
            sets[row.group, row.group_importance].append(row.feature)
        return [
            (names, together)
            for (_, together), names in sets.items()
            if len(names) > 1 and together is not None
        ]

    @cached_property
    def traits(self) -> list[Trait]:
        return ranked_traits(self.profiles, self.sizes, chain.from_iterable(self.named))

    @cached_property
    def named(self) -> list[list[ProfileCell]]:
        """The cells that each group's own name speaks of."""
        return named_cells(self.profiles, self.model.preparation, self.k)

    @cached_property
    def steadiness(self) -> list[Message]:
        """Each group's stability in a word."""
        return list(map(in_a_word, self.stability.jaccards)) if self.stability else []

    @property
    def shaky(self) -> list[int]:
        """The groups that are known not to come back when the rows are resampled."""
        jaccards = enumerate(self.stability.jaccards if self.stability else [])
        return [group for group, jaccard in jaccards if jaccard is not None and jaccard < STABLE]

    @property
    def resampling(self) -> str:
        """A sentence on which groups hold when the rows are resampled, if that is known."""
        if self.k < 2 or not self.stability:
            return ""
        if len(self.shaky) == self.k:
            return say("holding.none")
        if self.shaky:
            return say("holding.some", groups=self.shaky)
        return "" if None in self.stability.jaccards else say("holding.all")

    def to_dict(self) -> dict[str, Any]:
        preparation, interval = self.model.preparation, self.silhouette_interval
        importance = group_tables.importance_table(self.importance or [], interval is not None)
        return {
            "rows": self.rows,
            "k": self.k,
            "sizes": list(self.sizes),
            "shares": list(self.shares),
            "names": list(map(str, self.names)),
            "silhouette": self.silhouette,
            "silhouette_interval": interval and list(interval),
            "importance": records(importance) or None,
            "outcome": list(self.outcomes.columns) if self.outcomes else [],
            "value": self.outcomes and self.outcomes.value,
            "outcomes": self.outcomes and records(self.outcomes.table),
            "profiles": records(self.profiles),
            "tree": self.rule_set and group_tables.tree_as_json(self.rule_set, preparation),
            "stability": self.stability and records(group_tables.stability_table(self.stability)),
            "preparation": records(group_tables.preparation_table(preparation)),
        }


class OtherView(TypedDict):
    """A coarser or a finer way to group the same rows."""

    method: str
    k: int
    silhouette: float


@dataclass(frozen=True, kw_only=True)
class FitFacts:
    """What can be said of groups that Bateia itself chose and fitted."""

    method: str
    covariance: str | None
    """The form of a mixture's covariances."""
    verdict: Verdict
    evidence: tuple[Message, bool]
    """What the verdict rests on, and whether it is borderline."""
    all_apart: bool
    """Whether the rows thin out at every boundary between neighbouring groups."""
    reason: Message | None
    agreement: float | None
    """How far the candidates agree with the groups, if the method was open to choice."""
    close_call: bool
    inertia: float
    centers: pl.DataFrame
    medoids: Ints | None
    medoid_rows: pl.DataFrame | None
    linkage: Floats | None
    score_basis: ScoreBasis | None
    """None in a model of format version 1."""
    score_counts: ScoreCounts | None = None
    lineage: Lineage | None = None
    candidates: pl.DataFrame | None = None
    alternatives: dict[str, OtherView | None] | None = None

    @property
    def takes_k(self) -> bool:
        return not finds_its_own_k(self.method)

    @property
    def other_views(self) -> list[str]:
        """A sentence on the coarser view, and one on the finer."""
        offered = (self.alternatives or {}).items()
        return [say(f"cluster.{name}", **view) for name, view in offered if view]

    @property
    def covariance_in_words(self) -> str | None:
        return self.covariance and say(f"covariance.{self.covariance}")

    @property
    def how_sure(self) -> list[str]:
        """A sentence on how far the methods agree, and one if the choice was close."""
        said = []
        if self.agreement is not None:
            word = next(word for word, least in _AGREEMENT.items() if self.agreement >= least)
            said.append(say(f"agreement.{word}", agreement=self.agreement))
        return [*said, say("cluster.close_call")] if self.close_call else said

    @property
    def was_voted(self) -> bool:
        tried = self.candidates
        return tried is not None and "support" in tried.columns and not tried["support"].has_nulls()

    def scores_in_words(self, k: int) -> list[str]:
        """Sentences on the rows between groups and the very odd ones, if they were counted."""
        return counts_in_words(self.score_counts, k) if self.score_counts else []

    @property
    def separations(self) -> list[dict[str, Any]]:
        """The chosen method at each k, if there is an outcome for it to separate."""
        if self.candidates is None or "separation" not in self.candidates.columns:
            return []
        return records(self.candidates.filter(method=self.method).drop_nulls("separation"))

    def rivals(self, k: int) -> list[dict[str, Any]]:
        """The chosen fit, and then each other method at its best supported k, or else at this k."""
        if self.candidates is None:
            return []
        if not self.was_voted:
            return records(self.candidates.filter(k=k))
        chosen = self.candidates.filter(method=self.method, k=k)
        others = self.candidates.filter(pl.col("method") != self.method)
        ranked = others.sort("support", descending=True, maintain_order=True)
        return records(chosen) + records(ranked.unique("method", keep="first", maintain_order=True))

    def to_dict(self) -> dict[str, Any]:
        finding, borderline = self.evidence
        return {
            "method": self.method,
            "covariance": self.covariance,
            "verdict": self.verdict,
            "borderline": borderline,
            "evidence": str(finding),
            "reason": self.reason and str(self.reason),
            "agreement": self.agreement,
            "close_call": self.close_call,
            **(self.alternatives or {"coarser": None, "finer": None}),
            "like": self.lineage and self.lineage.to_dict(),
            "inertia": self.inertia,
            "score_counts": self.score_counts and counts_as_json(self.score_counts),
            "score_notes": self.score_basis and list(map(str, self.score_basis.notes)),
            "centers": records(self.centers),
            "medoids": None if self.medoids is None else self.medoids.tolist(),
            "medoid_rows": None if self.medoid_rows is None else records(self.medoid_rows),
            "candidates": None if self.candidates is None else records(self.candidates),
        }
