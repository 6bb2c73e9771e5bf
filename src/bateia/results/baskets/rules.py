"""The result of `bateia.rules`."""

from collections.abc import Iterable
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bateia.association.rules.findings import Findings
from bateia.association.rules.measures import FURTHER, TESTED, USUAL
from bateia.errors import InputError
from bateia.facts.baskets.rules import RuleFacts, RuleOverview, Summary
from bateia.models.offers import Recommendation, checked_basket
from bateia.results.base import set_command
from bateia.results.baskets.mined import MiningResult
from bateia.results.baskets.offers import Recommending
from bateia.results.baskets.trace import Trace
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.limits import Limits
from bateia.tables.baskets.coding import Item
from bateia.tables.reading.frames import for_user
from bateia.text import Message

if TYPE_CHECKING:
    from bateia.analysis.baskets.rules import RuleAnalysis
    from bateia.report import View


class Rules(MiningResult, Recommending):
    """Association rules, as `bateia.rules` returns them.

    A rule says that baskets with its antecedent tend to hold its consequent. `len` gives the
    number of rules, and printing gives the headline.

    Examples:
        >>> found = bateia.rules("examples/bakery.csv")
        >>> found
        11 associations are stronger than chance and basket size explain.
        >>> found.table.select("antecedent", "consequent", "count").row(0)
        (['cheese'], ['ham'], 71)
    """

    _facts: RuleFacts

    def __init__(self, facts: RuleFacts, analysis: "RuleAnalysis | None") -> None:
        self._facts = facts
        self._mined = facts.mined
        self._analysis = analysis
        self._is_traced = False

    def __len__(self) -> int:
        return self._facts.count

    def __repr__(self) -> str:
        return self._facts.headline

    @cached_property
    def table(self) -> Any:
        """The rules: the strongest first if the test chose them, else the most confident.

        Returns:
            A frame with `antecedent`, `consequent`, `count`, `support`, `antecedent_support`,
            `confidence`, `lift`, `leverage` and `conviction`, and for tested rules `expected` and
            `p_value`. It is pandas if the baskets were, else Polars.
        """
        model = self._facts.model
        return for_user(model.frame(model.found), self._mined.as_pandas)

    def measures(self, *names: str) -> Any:
        """Give the table with more measures.

        Args:
            *names: Any of `jaccard`, `cosine`, `kulczynski`, `imbalance`, `odds_ratio` and
                `zhang`, or none for all of these. Naming `expected` or `p_value` runs the test,
                and drops no rule.

        Returns:
            A frame like `table`, with a further column for each measure.

        Raises:
            InputError: If a name is unknown, or if loaded rules were saved without their test.

        Examples:
            >>> found = bateia.rules([["tea", "milk"], ["tea"]], min_count=1)
            >>> found.measures("jaccard")["jaccard"].to_list()
            [0.5, 0.5]
        """
        for name in names:
            one_of("measure", name, [*FURTHER, *TESTED, *USUAL])
        model = self._facts.model
        found = model.found
        columns = [*found.usual_measures, *(names or FURTHER)]
        if set(names) & set(TESTED):
            found = Findings(found.rules, self._facts.saved_tests or self._on_baskets.tests)
        return for_user(model.frame(found, columns), self._mined.as_pandas)

    def recommend(self, basket: Iterable[Item], n: int = 5) -> list[Recommendation]:
        """Choose items to offer for a basket, by the most confident rules that apply to it.

        A tested rule applies in every direction that passed, though the table shows one.

        Args:
            basket: The items already chosen. Those never seen match no rule.
            n: The most items to offer.

        Returns:
            Items that are not in the basket, best first, each scored by its rule's confidence.

        Raises:
            InputError: If `basket` is a string or no collection, or `n` is not a whole number.

        Examples:
            >>> offer = bateia.rules("examples/bakery.csv").recommend(["cheese"])[0]
            >>> offer.item, round(offer.score, 2)
            ('ham', 0.76)
        """
        return self._facts.model.offers(checked_basket(basket), whole_number("n", n, at_least=0))[0]

    def trace(self) -> Trace:
        """Follow Apriori level by level, on a small example. Later reports show the steps too.

        Returns:
            Each antecedent and rule, kept or dropped, and why.

        Raises:
            InputError: If the rules were loaded, since a model holds no baskets.
            LimitError: If there would be more steps than `limits.trace_steps`, or there are over
                a million baskets.

        Examples:
            >>> steps = bateia.rules([["tea", "milk"], ["tea"]], min_count=2).trace().table
            >>> steps.select("antecedent", "count", "kept").rows()
            [(['milk'], 1, False), (['tea'], 2, True)]
        """
        trace = Trace(self._on_baskets.trace, self._mined.as_pandas)
        self._is_traced = True
        return trace

    def to_dict(self) -> dict[str, Any]:
        """Give what `bateia rules --json` prints. Untested rules are tested, for the summary.

        Returns:
            JSON values under `baskets`, `rules` (the rows of `table`), `summary` (what the first
            screen shows), `stats` and `notes`. An infinite conviction is None.

        Examples:
            >>> bateia.rules("examples/bakery.csv").to_dict()["summary"]["passing"]
            11
        """
        return {
            "baskets": self._mined.baskets,
            "rules": self._facts.rows(slice(None)),
            "summary": deepcopy(self._summary),
            "stats": self.stats,
            "notes": self.notes,
        }

    @property
    def _on_baskets(self) -> "RuleAnalysis":
        """The analysis, for work that loaded rules cannot do."""
        if self._analysis is None:
            raise InputError(Message("store.needs_baskets"))
        return self._analysis

    @property
    def _summary(self) -> Summary:
        return self._facts.saved_summary or self._on_baskets.summary

    def _overview(self, *, with_recommender: bool) -> RuleOverview:
        trace = self._on_baskets.trace if self._is_traced else None
        summary = self._summary
        recommender = self._analysis.recommender if self._analysis and with_recommender else None
        return RuleOverview(self._facts, summary, trace, recommender)

    def _view(self, in_full: bool) -> "View":
        from bateia.report.baskets.rules import RulesView

        overview = self._overview(with_recommender=in_full)
        notes = [*map(str, self._report_notes), *self.notes]
        return RulesView(self._facts, notes, overview.recommender, overview)

    def _state(self) -> dict[str, Any]:
        from bateia.store.baskets import state_of_rules

        summary = self._summary  # which may run the test
        tests = self._analysis.tests_if_run if self._analysis else self._facts.saved_tests
        return {"command": self._command, **state_of_rules(self._facts, summary, tests)}


def overview_of(rules: Rules) -> RuleOverview:
    """Give what the terminal shows. Only rules that passed the test come with a recommender."""
    found = rules._facts.model.found  # noqa: SLF001
    return rules._overview(with_recommender=bool(found.tests and len(found)))  # noqa: SLF001


def restore_rules(state: dict[str, Any], threads: int | None, limits: Limits) -> Rules:
    """Build the rules that a model file holds."""
    from bateia.store.baskets import rules_of_state

    rules = Rules(rules_of_state(state, threads), analysis=None)
    set_command(rules, state["command"])
    # A fault shows now, not in the middle of later work.
    repr((rules, rules.notes, rules.stats, rules.recommend([])))
    return rules
