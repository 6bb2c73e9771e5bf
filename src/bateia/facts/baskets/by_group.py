"""What is shown of the products and rules that set each group of baskets apart."""

from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from bateia.facts.records import records
from bateia.tables.baskets.coding import Item
from bateia.text import say

_PUBLIC = ["group", "antecedent", "consequent", "confidence", "elsewhere", "p_value"]
# A display limit, for products and for rules.
_TELLING = 3


@dataclass(frozen=True)
class GroupFinding:
    """A rule that is stronger in a group. With no antecedent, a product that it buys more."""

    antecedent: list[Item]
    consequent: list[Item]
    confidence: float
    elsewhere: float
    p_value: float
    count: int
    """The group's baskets that hold both sides."""
    baskets: int
    """Those that hold the antecedent."""
    customers: int
    """The different customers behind `count`. With no column of them, the baskets."""


@dataclass(frozen=True)
class GroupHighlights:
    """A group, with its most telling products and rules. No two of the rules share an item."""

    group: Any
    baskets: int
    customers: int
    judged: bool
    """Whether it was large enough to compare with the rest."""
    findings: int
    """How many it has in all."""
    products: list[GroupFinding]
    rules: list[GroupFinding]


@dataclass(frozen=True, kw_only=True)
class ByGroupFacts:
    """The groups of a column, and their findings."""

    column: str
    has_customers: bool
    groups: pl.DataFrame
    """Each `group`, the largest first, with its `baskets`, `customers` and if it was `judged`."""
    findings: pl.DataFrame
    """The `group` and the fields of `GroupFinding`, in order. Each side is one item or null.
    `echo` marks a rule that shares an item with a surer one."""

    @property
    def headline(self) -> str:
        """The sentence that says how many groups differ."""
        judged = int(self.groups["judged"].sum())
        if not judged:
            return say("by_group.none_judged", column=self.column)
        differing = self.findings["group"].n_unique()
        key = "by_group.headline" if differing else "by_group.none"
        return say(key, column=self.column, count=differing, judged=judged)

    @property
    def table(self) -> pl.DataFrame:
        """What `Rules.by_group` gives."""
        return self._with_lists.select(_PUBLIC)

    def highlights(self, most: int = _TELLING) -> list[GroupHighlights]:
        """Give every group, the largest first, with up to `most` products and `most` rules."""
        findings = self._with_lists
        is_product = pl.col("antecedent").list.len() == 0

        def first(rows: pl.DataFrame) -> list[GroupFinding]:
            return [GroupFinding(**row) for row in rows.drop("group", "echo").head(most).to_dicts()]

        def of(group: dict[str, Any]) -> GroupHighlights:
            own = findings.filter(pl.col("group") == group["group"])
            products, rules = own.filter(is_product), own.filter(~is_product, ~pl.col("echo"))
            return GroupHighlights(
                **group, findings=len(own), products=first(products), rules=first(rules)
            )

        return [of(group) for group in self.groups.to_dicts()]

    def size_of(self, group: GroupHighlights) -> str:
        """Say how many baskets a group has, and customers if they are known."""
        key = "by_group.size_with_customers" if self.has_customers else "by_group.size"
        return say(key, baskets=group.baskets, customers=group.customers)

    def to_dict(self) -> dict[str, Any]:
        """Give the groups and all their findings as JSON values."""
        groups = zip(self.highlights(), records(self.groups), strict=True)
        return {
            "column": self.column,
            "groups": [asdict(group) | in_json for group, in_json in groups],
            "findings": records(self._with_lists.drop("echo")),
        }

    @property
    def _with_lists(self) -> pl.DataFrame:
        sides = (pl.concat_list(side).list.drop_nulls() for side in ("antecedent", "consequent"))
        return self.findings.with_columns(sides)
