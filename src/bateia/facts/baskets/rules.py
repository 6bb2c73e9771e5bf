"""What is shown of rules."""

from dataclasses import dataclass
from typing import Any, TypedDict

import polars as pl

from bateia.association.rules.criteria import Criteria
from bateia.association.rules.findings import Findings
from bateia.association.rules.ranking import HIGHLIGHTS, highlights
from bateia.association.rules.significance import RuleTests
from bateia.facts.baskets.bundle_listing import BundleListing, bundle_listings
from bateia.facts.baskets.bundles import BundleFacts
from bateia.facts.baskets.by_group import ByGroupFacts
from bateia.facts.baskets.mined import Mined
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.facts.baskets.trace import TraceFacts
from bateia.facts.records import records
from bateia.models.offers import RuleRow
from bateia.models.rules import RuleModel
from bateia.runtime.arrays import Ints
from bateia.tables.baskets.coding import Item
from bateia.text import say
from bateia.text.figures import figure, items_text, percent
from bateia.text.rows import for_rows


class Summary(TypedDict):
    """The figures and rules of the first screen, under their keys in JSON and in a model file."""

    items: int
    median_size: float
    min_counts: list[int]
    tested: bool
    passing: int | None
    highlights: list[RuleRow]
    leads: list[RuleRow]


class BaseRate(TypedDict):
    """How common the "then" side is, when all the rules of a table have the same one."""

    consequent: list[Item]
    count: int
    rows: int
    share: float


@dataclass(frozen=True, kw_only=True)
class RuleFacts:
    """What a search for rules found, and what it was asked."""

    model: RuleModel
    leads: Findings
    """The most promising rules, if none passed the test."""
    criteria: Criteria
    min_counts: list[int]
    matches: int
    """How many rules were found, before `top`."""
    is_table: bool
    """Whether the baskets are the rows of a table."""
    mined: Mined
    by_group: ByGroupFacts | None = None
    is_selection: bool = False
    """Whether `filter` or `head` has left some of the rules out."""
    sorted_by: str | None = None
    """The measure that the user put the rules in order of."""
    saved_bundles: BundleFacts | None = None
    saved_summary: Summary | None = None
    saved_tests: RuleTests | None = None
    """These stand in for the baskets in a loaded model."""

    evaluation = None
    """Unlike a recommender, rules are not tried on hidden items."""

    @property
    def headline(self) -> str:
        """The sentence that says how many rules were found, and whether they were tested."""
        if self.is_selection:
            return self.say(
                "choosing.tested" if self.model.found.tests else "choosing.untested",
                count=self.count,
                matches=self.matches,
                min_count=self.mined.min_count,
                baskets=self.baskets,
            )
        count = self.matches
        if not self.model.found.tests:
            least = self.mined.min_count
            return self.say("rules.headline", count=count, baskets=self.baskets, min_count=least)
        if self.criteria != self.criteria.sizes_only():
            key = "table_rules.confirmed_as_asked" if self.is_table else "rules.confirmed_as_asked"
        elif count:
            key = "table_rules.confirmed" if self.is_table else "rules.confirmed"
        elif {"customers", "trend"} & set(self.model.found.of_orders):
            key = "evidence.none_confirmed"  # seasons or reorders may be what explains them
        else:
            key = "table_rules.none_confirmed" if self.is_table else "rules.none_confirmed"
        return say(key, count=count)

    @property
    def baskets(self) -> int:
        return self.mined.baskets

    @property
    def notes(self) -> list[str]:
        return [str(note) for note in self.mined.notes]

    @property
    def count(self) -> int:
        """How many rules are listed."""
        return len(self.model.found)

    def rows(self, positions: Ints | slice) -> list[RuleRow]:
        """Describe the rules at these places in the ranking."""
        return records(self.model.frame(self.model.found[positions]))

    def highlights(self) -> list[RuleRow]:
        """Pick the rules of the first screen. In the user's own order, they are the first."""
        if self.sorted_by:
            return self.rows(slice(HIGHLIGHTS))
        picked = highlights(self.model.found, self.criteria, is_table=self.is_table)
        return records(self.model.frame(picked))

    def say(self, key: str, /, **arguments: Any) -> str:
        """Word a message, with rows in place of baskets if these are the rules of a table."""
        return say(for_rows(key) if self.is_table else key, **arguments)

    @property
    def base_rate(self) -> BaseRate | None:
        """The share of the one "then" side, in the most rows that any rule was judged among."""
        rules = self.model.found.rules
        if not (self.is_table and len(rules)) or (rules.consequents != rules.consequents[0]).any():
            return None
        counts = rules.counts
        widest = 0 if counts.known is None else int(counts.known.argmax())
        count = int(counts.right[widest])
        rows = counts.baskets if counts.known is None else int(counts.known[widest])
        items = self.rows(slice(1))[0]["consequent"]
        return BaseRate(consequent=items, count=count, rows=rows, share=count / rows)

    def exported(self) -> pl.DataFrame:
        """Give the table for files and JSON, with the items' codes too if they go by labels."""
        found = self.model.found
        return self.model.frame(found).with_columns(**self.model.product_codes(found))

    def description(self) -> dict[str, Any]:
        """Describe the model in a few JSON values."""
        return {"baskets": self.baskets, "rules": self.count, "notes": self.notes}


@dataclass(frozen=True)
class RuleOverview:
    """Rules, with what was worked out from the baskets for the terminal or for a page."""

    rules: RuleFacts
    summary: Summary
    trace: TraceFacts | None
    recommender: RecommenderFacts | None
    bundles: BundleFacts | None = None
    """Given only where the orders have prices."""

    @property
    def passing(self) -> str:
        """The sentence on how many untested rules would pass. It is empty for tested ones."""
        count, passing = self.rules.count, self.summary["passing"]
        if not count or self.summary["tested"]:
            return ""
        if passing is None:
            return say("rules.too_many_to_test")
        key = "table_rules.passing" if self.rules.is_table else "rules.passing"
        return say(key, passing=passing, count=count)

    @property
    def title(self) -> str:
        """The heading of the highlights, which says how they were picked."""
        if self.rules.sorted_by:
            return say("choosing.first_by", measure=self.rules.sorted_by)
        return self.rules.say("rules.strongest" if self.summary["tested"] else "rules.surest")

    @property
    def read(self) -> str:
        """The sentence on the baskets that were read, and that on the base rate if there is one."""
        items, size = self.summary["items"], figure(self.summary["median_size"])
        read = self.rules.say("rules.read", baskets=self.rules.baskets, items=items, size=size)
        if not (base := self.rules.base_rate):
            return read
        named = {"consequent": items_text(base["consequent"])}
        rate = say("table_words.base_rate", **{**base, **named, "share": percent(base["share"])})
        return f"{read} {rate}"

    @property
    def bundle_listings(self) -> tuple[BundleListing, ...]:
        """The first ten bundles and cross-sells in words, if there are prices."""
        return bundle_listings(self.bundles, 10) if self.bundles else ()

    def json_extras(self) -> dict[str, Any]:
        """Give what `bateia rules --json` prints beside `Rules.to_dict`."""
        extras: dict[str, Any] = {"trace": self.trace.to_dict()} if self.trace else {}
        if self.recommender:
            extras["recommender"] = self.recommender.evaluation.to_dict()
        elif self.rules.is_table and self.summary["tested"] and self.rules.count:
            extras["recommender"] = None  # programs may read the key, though a table has none
        return extras
