"""The result of `bateia.rules`."""

import warnings
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bateia.association.rules import choosing
from bateia.association.rules.findings import Findings
from bateia.association.rules.measures import FURTHER, TESTED, USUAL
from bateia.association.rules.query import Wanted
from bateia.errors import InputError
from bateia.facts.baskets.bundles import BundleFacts
from bateia.facts.baskets.by_group import ByGroupFacts
from bateia.facts.baskets.chosen_rules import chosen
from bateia.facts.baskets.printed_rules import printed
from bateia.facts.baskets.rules import RuleFacts, RuleOverview, Summary
from bateia.facts.records import records
from bateia.models.offers import Recommendation, checked_basket, never_codes, offers_without
from bateia.plots import RULE_KINDS, require_matplotlib
from bateia.results.base import Plottable, set_command
from bateia.results.baskets.bundles import Bundling
from bateia.results.baskets.offers import Recommending
from bateia.results.baskets.trace import Trace
from bateia.results.notebook.answers import Recommendations
from bateia.results.notebook.display import Displayed
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.arrays import Ints
from bateia.runtime.limits import Limits
from bateia.tables.baskets.coding import Item
from bateia.tables.reading.files import FilePath
from bateia.tables.reading.frames import for_user
from bateia.text import Message

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bateia.analysis.baskets.rules import RuleAnalysis
    from bateia.plots.slide import Painter
    from bateia.report import View
    from bateia.report.glances import Glance


class Rules(Displayed, Bundling, Recommending, Plottable):
    """Association rules, as `bateia.rules` returns them.

    A rule says that baskets with its antecedent tend to hold its consequent. `len` gives the
    number of rules, and `print` shows the headline and the first rules.

    Examples:
        >>> found = bateia.rules("examples/bakery.csv")
        >>> found
        11 associations are stronger than chance and basket size explain.
        >>> found.table.select("antecedent", "consequent", "count").row(0)
        (['cheese'], ['ham'], 71)
    """

    _facts: RuleFacts
    _kinds_of_plot = RULE_KINDS

    def __init__(self, facts: RuleFacts, analysis: "RuleAnalysis | None") -> None:
        self._facts = facts
        self._mined = facts.mined
        self._analysis = analysis
        self._is_traced = False

    def __len__(self) -> int:
        return self._facts.count

    def __repr__(self) -> str:
        return self._facts.headline

    def __str__(self) -> str:
        return printed(self._facts)

    @cached_property
    def table(self) -> Any:
        """The rules: the strongest first if the test chose them, else the most confident.

        Returns:
            A frame with `antecedent`, `consequent`, `count`, `support`, `antecedent_support`,
            `confidence`, `lift`, `leverage` and `conviction`, and for tested rules `expected` and
            `p_value`. Order lines add `customers` and `few_customers` with a customer column,
            `value` (past revenue) with prices, and `trend` with a time: "steady", "rising",
            "fading" or "burst". It is pandas if the baskets were, else Polars.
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
            one_of("measure", name, [*FURTHER, *TESTED, *USUAL, *self._facts.model.found.of_orders])
        model = self._facts.model
        found = model.found
        columns = [*found.usual_measures, *(names or FURTHER)]
        if set(names) & set(TESTED):
            found = replace(found, tests=self._facts.saved_tests or self._on_baskets.tests)
        return for_user(model.frame(found, columns), self._mined.as_pandas)

    def filter(
        self,
        *,
        item: Wanted = None,
        antecedent: Wanted = None,
        consequent: Wanted = None,
        **bounds: Any,
    ) -> "Rules":
        """Keep the rows of `table` that meet every condition, in their order.

        Args:
            item: An item or items, by label or code, that a rule must all hold on either side.
                A prefix such as "Contract=*" stands for any item that starts so.
            antecedent: Items that the "if" side must all hold, as in `bateia.rules`.
            consequent: The same for the "then" side.
            **bounds: `min_` or `max_` and a measure, such as `min_lift=2` or `max_support="5%"`.
                Any numeric column of `table` or of `measures` will do. Bounds are inclusive.

        Returns:
            Other rules, which can do all that these can. These stay as they are.

        Raises:
            InputError: If an item or a bound is unknown, or the rules lack that measure.

        Examples:
            >>> bateia.rules("examples/bakery.csv").filter(item="ham", min_confidence="70%")
            2 rules are selected, of 11 stronger than chance and basket size explain.
        """
        model = self._facts.model
        wanted = choosing.read_filter(item, antecedent, consequent, bounds, model.vocabulary)
        positions = np.flatnonzero(wanted.admitted(self._found_with(wanted.measures)))
        turned = model.turned[wanted.admitted(model.turned)]
        given = {"item": item, "antecedent": antecedent, "consequent": consequent} | bounds
        step = ", ".join(f"{name}={one!r}" for name, one in given.items() if one is not None)
        notes = [self._kept(f"filter({step})", len(positions))]
        listed = model.found.rules.wholes[positions]
        if unlisted := int(np.isin(turned.rules.wholes, listed, invert=True).sum()):
            notes.append(Message("choosing.other_directions", count=unlisted))
        return self._chosen(positions, turned, notes)

    def sort(self, by: str) -> "Rules":
        """Put the rules in order of a measure: the highest first, but the lowest `p_value`.

        Args:
            by: Any numeric column of `table` or of `measures`. Ties keep their order.

        Returns:
            Other rules, whose table, printed form and report follow that order.

        Raises:
            InputError: If the measure is unknown, or the rules lack it.

        Examples:
            >>> bateia.rules("examples/bakery.csv").sort("count").table["count"][0]
            109
        """
        positions = choosing.best_first(self._found_with([choosing.checked_order(by)]), by)
        key = "choosing.sorted_rising" if by == "p_value" else "choosing.sorted"
        return self._chosen(positions, self._facts.model.turned, [Message(key, measure=by)], by)

    def head(self, n: int = 10) -> "Rules":
        """Keep the first rules.

        Args:
            n: How many to keep, at most.

        Returns:
            Other rules, which can do all that these can.

        Raises:
            InputError: If `n` is not a whole number.

        Examples:
            >>> len(bateia.rules("examples/bakery.csv").sort("lift").head(3))
            3
        """
        count = min(whole_number("n", n, at_least=0), len(self))
        notes = [self._kept(f"head({n})", count)]
        return self._chosen(np.arange(count), self._facts.model.turned, notes)

    def write(self, path: FilePath) -> None:
        """Write the table, as `--out` does.

        Where items go by labels, `antecedent_codes` and `consequent_codes` have their codes. In
        CSV, a name that a spreadsheet would run as a formula gets an apostrophe, with a warning.

        Args:
            path: A .csv, .parquet or .xlsx file. One that is there is replaced once the new one
                is whole.

        Raises:
            InputError: If the path cannot be written, or has another extension.

        Examples:
            >>> bateia.rules("examples/bakery.csv").write("rules.xlsx")
        """
        for note in write_rules(self, Path(path)):
            warnings.warn(str(note), stacklevel=3)  # past the wrapper that sets the language

    def by_group(self) -> Any:
        """Give the products and rules that are stronger in one group of `by` than in the rest.

        Each passed a test that allows for basket size, for customers who come back, and for the
        number of comparisons. Thresholds and filters on the other rules do not apply here.

        Returns:
            A frame with `group`, `antecedent`, `consequent`, `confidence` (in the group),
            `elsewhere` and the corrected `p_value`. An empty antecedent is a product that the
            group buys more. In each group the surest come first, and near-duplicates last.

        Raises:
            InputError: If the rules were found without `by`.

        Examples:
            >>> lines = {"order": range(80), "shop": ["north", "south"] * 40}
            >>> import polars as pl
            >>> orders = pl.DataFrame(lines | {"item": ["tea", "coffee"] * 40})
            >>> found = bateia.rules(orders, basket="order", item="item", by="shop")
            >>> found.by_group().select("group", "consequent", "confidence", "elsewhere").rows()
            [('north', ['tea'], 1.0, 0.0), ('south', ['coffee'], 1.0, 0.0)]
        """
        return for_user(by_group_of(self).table, self._mined.as_pandas)

    def recommend(
        self, basket: Iterable[Item], n: int = 5, *, never: Iterable[Item] | None = None
    ) -> list[Recommendation]:
        """Choose items to offer for a basket, by the most confident rules that apply to it.

        A tested rule applies in every direction that passed, though the table shows one.

        Args:
            basket: The items already chosen. Those never seen match no rule.
            n: The most items to offer.
            never: Items not to offer, by code or label. Unknown ones are ignored.

        Returns:
            Items that are not in the basket, best first, each scored by its rule's confidence.

        Raises:
            InputError: If `basket` is a string or no collection, or `n` is not a whole number.

        Examples:
            >>> offer = bateia.rules("examples/bakery.csv").recommend(["cheese"])[0]
            >>> offer.item, round(offer.score, 2)
            ('ham', 0.76)
        """
        model, n = self._facts.model, whole_number("n", n, at_least=0)
        codes, _ = never_codes(model.vocabulary, never)
        return Recommendations(offers_without(model, checked_basket(basket), n, codes)[0])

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

    def plot(self, kind: str = "scatter", ax: "Axes | None" = None) -> "Axes":
        """Draw the rules with Matplotlib, ready for a slide.

        Args:
            kind: "scatter" of support against confidence, "graph" of the first rules as arrows, or
                "matrix" of their confidences. `filter` and `sort` choose which rules come first.
            ax: The axes to draw on. By default, those of a new figure.

        Returns:
            The axes. `ax.figure.savefig(path)` writes them to a file.

        Raises:
            InputError: If the extra `plot` is not installed, or there are no rules.

        Examples:
            >>> bateia.rules("examples/bakery.csv").plot().get_ylabel()
            'confidence'
        """
        return self._plot(kind, ax)

    def to_dict(self) -> dict[str, Any]:
        """Give what `bateia rules --json` prints. Untested rules are tested, for the summary.

        Returns:
            JSON values under `baskets`, `rules` (as in `write`), `summary` (what the first
            screen shows), `stats`, `notes` and, given `by`, `by_group`. An infinite
            conviction is None. A table's rules that share one consequent have `base_rate`.
            With prices, also `bundles`, `cross_sells` and `bundle_notes`.

        Examples:
            >>> bateia.rules("examples/bakery.csv").to_dict()["summary"]["passing"]
            11
        """
        return {
            "baskets": self._mined.baskets,
            "rules": records(self._facts.exported()),
            "summary": deepcopy(self._summary),
            **({"by_group": groups.to_dict()} if (groups := self._facts.by_group) else {}),
            **({"base_rate": base} if (base := self._facts.base_rate) else {}),
            "stats": self.stats,
            "notes": self.notes,
            **(self._priced_bundles.to_dict() if self._priced_bundles else {}),
        }

    def _found_with(self, measures: list[str]) -> Findings:
        """Give the rules ready for these measures, which may take running the test."""
        found = self._facts.model.found
        choosing.require_measures(found, measures)
        if set(measures) & set(TESTED) and not found.tests:
            return replace(found, tests=self._facts.saved_tests or self._on_baskets.tests)
        return found

    def _kept(self, step: str, count: int) -> Message:
        return Message("choosing.kept", step=step, count=count, before=len(self))

    def _chosen(
        self, positions: Ints, turned: Findings, notes: list[Message], order: str | None = None
    ) -> "Rules":
        facts = chosen(self._facts, positions, turned, notes, order)
        rules = Rules(facts, self._analysis and self._analysis.of_selection(facts, positions))
        set_command(rules, self._command)
        return rules

    @property
    def _on_baskets(self) -> "RuleAnalysis":
        """The analysis, for work that loaded rules cannot do."""
        if self._analysis is None:
            raise InputError(Message("store.needs_baskets"))
        return self._analysis

    @property
    def _bundles(self) -> BundleFacts:
        bundles = self._analysis.bundles if self._analysis else self._facts.saved_bundles
        if bundles is None:
            raise InputError(Message("bundles.not_saved"))
        return bundles

    @property
    def _kept_bundles(self) -> BundleFacts | None:
        return self._analysis.bundles_to_keep if self._analysis else self._facts.saved_bundles

    @property
    def _priced_bundles(self) -> BundleFacts | None:
        bundles = self._kept_bundles
        return bundles if bundles and bundles.has_money else None

    @property
    def _summary(self) -> Summary:
        return self._facts.saved_summary or self._on_baskets.summary

    def _overview(self, *, with_recommender: bool) -> RuleOverview:
        trace = self._on_baskets.trace if self._is_traced else None
        summary = self._summary
        with_recommender &= not self._facts.is_table  # nobody is offered a value of a column
        recommender = self._analysis.recommender if self._analysis and with_recommender else None
        return RuleOverview(self._facts, summary, trace, recommender, self._priced_bundles)

    def _glance(self) -> "Glance":
        from bateia.report.glances import of_rules

        return of_rules(self._facts)

    def _view(self, in_full: bool) -> "View":
        from bateia.report.baskets.rules import RulesView

        overview = self._overview(with_recommender=in_full)
        notes = [*map(str, self._report_notes), *self.notes]
        return RulesView(self._facts, notes, overview.recommender, overview, self._report_offers)

    def _painter(self, kind: str) -> "Painter":
        one_of("kind", kind, RULE_KINDS)
        require_matplotlib()
        from bateia.plots.rules import painter_of_rules

        return painter_of_rules(kind, self._facts)

    def _state(self) -> dict[str, Any]:
        from bateia.store.baskets import state_of_rules

        summary = self._summary  # which may run the test
        tests = self._analysis.tests_if_run if self._analysis else self._facts.saved_tests
        facts = replace(self._facts, saved_bundles=self._kept_bundles)
        return {"command": self._command, **state_of_rules(facts, summary, tests)}


def overview_of(rules: Rules) -> RuleOverview:
    """Give what the terminal shows. Only rules that passed the test come with a recommender."""
    found = rules._facts.model.found  # noqa: SLF001
    return rules._overview(with_recommender=bool(found.tests and len(found)))  # noqa: SLF001


def write_rules(rules: Rules, out: Path) -> list[Message]:
    """Write the rules to a file, and give the notes on doing so."""
    from bateia.tables.writing.formats import check_format, write_batches

    check_format(out)
    return write_batches([rules._facts.exported()], out)  # noqa: SLF001


def by_group_of(rules: Rules) -> ByGroupFacts:
    """Give what sets each group apart. Its `highlights` are what a page shows."""
    if (facts := rules._facts.by_group) is None:  # noqa: SLF001
        raise InputError(Message("by_group.not_asked"))
    return facts


def restore_rules(state: dict[str, Any], threads: int | None, limits: Limits) -> Rules:
    """Build the rules that a model file holds."""
    from bateia.store.baskets import rules_of_state

    rules = Rules(rules_of_state(state, threads), analysis=None)
    set_command(rules, state["command"])
    # A fault shows now, not in the middle of later work.
    repr((rules, rules.notes, rules.stats, rules.recommend([])))
    return rules
