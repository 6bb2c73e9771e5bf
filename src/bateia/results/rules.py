"""The result of `bateia.rules`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np
import polars as pl

from bateia.association.data.strata import SizedBaskets
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.rules import ranking
from bateia.association.rules.columns import Columns
from bateia.association.rules.criteria import Criteria
from bateia.association.rules.generation import RuleSet
from bateia.association.rules.measures import FURTHER, USUAL
from bateia.association.rules.offers import best_offers
from bateia.association.rules.significance import RuleTests, weigh_rules
from bateia.association.rules.tracing import trace_rules
from bateia.errors import InputError
from bateia.facts.records import records
from bateia.models.item_lists import lists_of
from bateia.results.base import Savable
from bateia.results.mined import Mined, MiningResult
from bateia.results.trace import Trace
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import Item, Vocabulary
from bateia.tables.reading.frames import for_user
from bateia.text import Message, say

if TYPE_CHECKING:
    from bateia.results.recommender import Recommender

HIGHLIGHTS = 10
_TESTED = ("expected", "p_value")
# Past this many itemsets or rules, the summary does not run a test that nobody asked for.
_TESTED_UNASKED = 2_000_000


class Recommendation(NamedTuple):
    """An item to offer. `because` holds the rules behind it, like rows of `Rules.table`."""

    item: Item
    score: float
    because: list[dict[str, Any]]


def offer_as_json(offer: Recommendation) -> dict[str, Any]:
    """Conviction is infinite at a confidence of 1, which JSON cannot hold."""
    because = [
        {name: None if value == inf else value for name, value in rule.items()}
        for rule in offer.because
    ]
    return offer._asdict() | {"because": because}


class Summary(TypedDict):
    """The facts of the first screen. `highlights` and `leads` are like rows of the table."""

    items: int
    median_size: float
    min_counts: list[int]
    tested: bool
    passing: int | None
    highlights: list[dict[str, Any]]
    leads: list[dict[str, Any]]


@dataclass(frozen=True)
class Findings:
    """Rules, with their evidence if they were tested."""

    rules: RuleSet
    evidence: RuleTests | None = None

    def __getitem__(self, chosen: np.ndarray | slice) -> "Findings":
        return Findings(self.rules[chosen], self.evidence and self.evidence[chosen])

    def followed_by(self, more: "Findings") -> "Findings":
        """These tested rules, and then more from the same search."""
        names = ["antecedents", "consequents", "wholes"]
        names += [] if self.rules.known is None else ["known"]
        rules = replace(self.rules, **_joined(self.rules, more.rules, names))
        names = [field.name for field in fields(RuleTests)]
        return Findings(rules, RuleTests(**_joined(self.evidence, more.evidence, names)))


def _joined(first: object, second: object, names: list[str]) -> dict[str, Any]:
    return {name: np.hstack([getattr(first, name), getattr(second, name)]) for name in names}


@dataclass(frozen=True)
class RuleQuery:
    """How the rules were looked for. `min_counts` is for pairs, then triples and so on; its last
    holds for all longer rules. `matches` is how many rules were found, before `top`, and
    `predicted` those that `min_interest` dropped."""

    source: SizedBaskets | None
    """None in a saved model."""
    taxonomy: Taxonomy
    criteria: Criteria
    min_counts: list[int]
    matches: int
    predicted: RuleSet
    limits: Limits
    train: "Callable[[], Recommender] | None" = None
    """Fits a recommender on the same baskets."""
    is_table: bool = False
    """Whether the baskets are the rows of a table."""
    columns: Columns | None = None
    """That table's. None in a saved model."""


class Rules(MiningResult, Savable):
    """Association rules: baskets with the antecedent tend to hold the consequent."""

    def __init__(
        self, found: Findings, leads: Findings, turned: Findings, search: RuleQuery, mined: Mined
    ) -> None:
        """`turned` holds the other directions that passed, of the rules that were found."""
        self._found = found
        self._leads = leads
        self._turned = turned
        self._search = search
        self._mined = mined
        self._traced: Trace | None = None
        self._saved_summary: Summary | None = None

    def __len__(self) -> int:
        return len(self._found.rules)

    def __repr__(self) -> str:
        count, baskets = self._search.matches, self._mined.baskets
        if not self._found.evidence:
            least = self._mined.min_count
            return say("rules.headline", count=count, baskets=baskets, min_count=least)
        is_table = self._search.is_table
        if self._search.criteria != self._search.criteria.sizes_only():
            key = "table_rules.confirmed_as_asked" if is_table else "rules.confirmed_as_asked"
        elif count:
            key = "table_rules.confirmed" if is_table else "rules.confirmed"
        else:
            key = "table_rules.none_confirmed" if is_table else "rules.none_confirmed"
        return say(key, count=count)

    @cached_property
    def table(self) -> Any:
        """The rules and their measures: the strongest first if tested, else the most confident."""
        return for_user(self._frame(self._found), self._mined.as_pandas)

    def measures(self, *names: str) -> Any:
        """The table with more columns: `jaccard`, `cosine`, `kulczynski`, `imbalance`,
        `odds_ratio` and `zhang`, or all six if none is named. Asking for `expected` or `p_value`
        runs the test, and drops no rule."""
        for name in names:
            one_of("measure", name, [*FURTHER, *_TESTED, *USUAL])
        found = self._found
        columns = [*self._columns(found), *(names or FURTHER)]
        if set(names) & set(_TESTED):
            found = Findings(found.rules, self._evidence)
        return for_user(self._frame(found, columns), self._mined.as_pandas)

    def recommend(self, basket: Iterable[Item], n: int = 5) -> list[Recommendation]:
        """Up to `n` items to offer, scored by the confidence of the best rule that applies.

        A tested rule applies in every direction that passed, though the table shows one.
        Items of `basket` that were never seen match no rule.
        """
        if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
            raise InputError(Message("baskets.not_basket", value=basket))
        vocabulary = self._mined.vocabulary
        held = {code for code in map(vocabulary.find, basket) if code is not None}
        held = self._search.taxonomy.with_ancestors(held)
        offers = best_offers(self._offering.rules, held, whole_number("n", n, at_least=0))
        reasons = self._frame(self._offering[np.array(list(offers.values()), np.int64)]).to_dicts()
        return [
            Recommendation(vocabulary.names[code], rule["confidence"], [rule])
            for code, rule in zip(offers, reasons, strict=True)
        ]

    def trace(self) -> Trace:
        """Apriori level by level: each antecedent and rule, kept or dropped, and why.

        It is for small examples, and raises `LimitError` where it would be too long to read.
        """
        search = self._search
        steps = trace_rules(
            self._source,
            search.criteria,
            search.min_counts,
            self._found.rules,
            search.limits,
            tested=self._found.evidence is not None,
            cut=len(self) < search.matches,
            predicted=search.predicted,
            columns=None if self._found.rules.known is None else search.columns,
        )
        self._traced = Trace(steps, self._mined)
        return self._traced

    def to_dict(self) -> dict[str, Any]:
        """What `bateia rules --json` prints."""
        return {
            "baskets": self._mined.baskets,
            "rules": records(self._frame(self._found)),
            "summary": self._summary(),
            "stats": self.stats,
            "notes": self.notes,
        }

    def _view(self, in_full: bool) -> Any:
        from bateia.report.rules import RulesView

        return RulesView(self, in_full and self._traced is not None)

    def _state(self) -> dict[str, Any]:
        from bateia.store.baskets import state_of_rules

        return state_of_rules(self)

    @property
    def _source(self) -> SizedBaskets:
        if self._search.source is None:
            raise InputError(Message("store.needs_baskets"))
        return self._search.source

    @property
    def _vocabulary(self) -> Vocabulary:
        return self._mined.vocabulary

    @cached_property
    def _offering(self) -> Findings:
        """The rules that offers come from."""
        return self._found.followed_by(self._turned) if len(self._turned.rules) else self._found

    @cached_property
    def _recommender(self) -> "Recommender | None":
        return self._search.train() if self._search.train else None

    @cached_property
    def _evidence(self) -> RuleTests:
        found, search = self._found, self._search
        with Workers(self._mined.threads) as workers:
            return found.evidence or weigh_rules(
                found.rules, self._source, search.columns, search.limits, workers
            )

    def _summary(self) -> Summary:
        return self._saved_summary or self._summarise()

    def _summarise(self) -> Summary:
        rules, source = self._found.rules, self._source
        tested = self._found.evidence is not None
        if tested:
            first = ranking.varied(rules, HIGHLIGHTS, self._search.criteria)
        else:
            first = ranking.surest(rules.counts)[:HIGHLIGHTS]
        affordable = tested or max(len(rules), len(rules.lattice)) <= _TESTED_UNASKED
        return Summary(
            items=source.items_sold,
            median_size=source.median_size,
            min_counts=list(self._search.min_counts),
            tested=tested,
            passing=int(self._evidence.passed.sum()) if affordable else None,
            highlights=records(self._frame(self._found[first])),
            leads=records(self._frame(self._leads)),
        )

    @staticmethod
    def _columns(found: Findings) -> list[str]:
        return [*USUAL, *(_TESTED if found.evidence else ())]

    def _frame(self, found: Findings, columns: list[str] | None = None) -> pl.DataFrame:
        rules, counts, names = found.rules, found.rules.counts, self._mined.vocabulary.names
        table: dict[str, Any] = {
            "antecedent": lists_of(rules.antecedents, rules.lattice, names),
            "consequent": lists_of(rules.consequents, rules.lattice, names),
        }
        for name in columns or self._columns(found):
            if found.evidence and name in _TESTED:
                table[name] = getattr(found.evidence, name)
            else:
                table[name] = (USUAL | FURTHER)[name](counts)
        return pl.DataFrame(table)


def restore_rules(state: dict[str, Any], threads: int | None, limits: Any) -> Any:
    from bateia.store import baskets

    return baskets.restore_rules(state, threads, limits)
