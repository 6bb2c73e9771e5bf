"""The work on rules that needs their baskets and is done only on demand, and then once."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from bateia.analysis.baskets.bundles import find_bundles, has_money
from bateia.analysis.baskets.recommender import train
from bateia.analysis.baskets.tracing import trace_rules
from bateia.association.data.strata import SizedBaskets
from bateia.association.rules.columns import Columns
from bateia.association.rules.generation import RuleSet
from bateia.association.rules.significance import RuleTests, weigh_rules
from bateia.errors import InputError
from bateia.facts.baskets.bundles import BundleFacts
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.facts.baskets.rules import RuleFacts, Summary
from bateia.facts.baskets.trace import TraceFacts
from bateia.facts.records import records
from bateia.runtime.arrays import Ints
from bateia.runtime.blocks import ThreadBlocks
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.text import Message

# Past this many itemsets or rules, the summary does not run a test that nobody asked for.
# The number is a judgement.
_TESTED_UNASKED = 2_000_000


@dataclass(frozen=True, kw_only=True)
class RuleAnalysis:
    """Tests, summarises and traces rules, and trains the recommender that is shown with them."""

    facts: RuleFacts
    source: SizedBaskets
    as_read: CodedBaskets
    """What the recommender learns from: with no groups, and on a cluster only a sample."""
    columns: Columns | None
    """The columns, if the baskets are the rows of a table."""
    predicted: RuleSet
    """The rules that `min_interest` dropped."""
    limits: Limits
    seed: int
    group_notes: list[Message] = field(default_factory=list)
    """Those of the notes that concern the comparison of groups."""
    origin: "tuple[RuleAnalysis, Ints] | None" = None
    """For a selection, the analysis of the whole search, and these rules' places in it."""

    def of_selection(self, facts: RuleFacts, positions: Ints) -> "RuleAnalysis":
        """Give the analysis of the rules at these places, which shares the work of this one."""
        origin = (self.origin[0], self.origin[1][positions]) if self.origin else (self, positions)
        return replace(self, facts=facts, origin=origin)

    @cached_property
    def tests(self) -> RuleTests:
        """The outcome of the test, which is run now if it did not choose the rules."""
        if self.origin:  # a selection must not sway the correction for many tests
            whole, positions = self.origin
            return whole.tests[positions]
        found = self.facts.model.found
        with Workers(self.facts.mined.threads) as workers:
            return found.tests or weigh_rules(
                found.rules, self.source, self.columns, self.limits, workers
            )

    @property
    def tests_if_run(self) -> RuleTests | None:
        return vars(self).get("tests")

    @cached_property
    def summary(self) -> Summary:
        """The figures and rules of the first screen."""
        facts, model = self.facts, self.facts.model
        tested = model.found.tests is not None
        searched = self._whole.facts.count
        affordable = tested or max(searched, len(model.found.rules.lattice)) <= _TESTED_UNASKED
        return Summary(
            items=self.source.items_sold,
            median_size=self.source.median_size,
            min_counts=list(facts.min_counts),
            tested=tested,
            passing=int(self.tests.passed.sum()) if affordable else None,
            highlights=facts.highlights(),
            leads=records(model.frame(facts.leads)),
        )

    @cached_property
    def trace(self) -> TraceFacts:
        facts = self._whole.facts
        return trace_rules(facts, self.source, self.columns, self.predicted, self.limits)

    @cached_property
    def recommender(self) -> RecommenderFacts:
        if self.origin:
            return self._whole.recommender
        return train(self.as_read, self.seed, self.facts.mined.threads)

    @cached_property
    def bundles(self) -> BundleFacts:
        if self.origin:
            return self._whole.bundles
        if self.facts.is_table:
            raise InputError(Message("bundles.not_for_tables"))
        if not isinstance(self.source.blocks, ThreadBlocks):
            raise InputError(Message("bundles.not_on_dask"))
        with Workers(self.facts.mined.threads) as workers:
            return find_bundles(self.as_read, workers)

    @property
    def bundles_to_keep(self) -> BundleFacts | None:
        """The bundles, if they have been asked for, or if prices make them worth finding."""
        is_priced = has_money(self.as_read) and not self.facts.is_table
        return self.bundles if is_priced else vars(self._whole).get("bundles")

    @property
    def _whole(self) -> "RuleAnalysis":
        return self.origin[0] if self.origin else self
