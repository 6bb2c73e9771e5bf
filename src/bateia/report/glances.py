"""Results at a glance: a headline and one small table, as HTML for a notebook or as text.

Each reads only facts that are at hand, and words no more rows than it shows.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from bateia.explanation.trees.tree import ThresholdRules
from bateia.facts.baskets.itemsets import ItemsetFacts
from bateia.facts.baskets.offers import reason_for
from bateia.facts.baskets.printed_rules import first_rules
from bateia.facts.baskets.rules import RuleFacts
from bateia.facts.baskets.trace import TraceFacts, step_cells
from bateia.facts.inspection import InspectionFacts
from bateia.facts.kmeans_steps import StepFacts
from bateia.facts.reasons import largest_contributions, largest_rules, what_would_move
from bateia.models.groups import Why
from bateia.models.offers import Recommendation
from bateia.report import compact
from bateia.tables.preparing.preparation import Preparation
from bateia.text import say
from bateia.text.figures import figure, item_text, items_text, percent
from bateia.text.labels import clip
from bateia.text.screens import printable

# Judgements of what fits a screen.
_ROWS = 10
_STEPS = 20
_WIDTH = 100
_LETTERS = 36


@dataclass
class Glance:
    """A table of the first `rows` of `total`. `align` has an l or an r for each column."""

    subject = "glance"

    headline: str
    headers: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]
    total: int
    remark: str = ""

    @property
    def footer(self) -> str:
        shown = len(self.rows)
        cut = say("glance.shown", shown=shown, total=self.total) if self.total > shown else ""
        return f"{cut} {self.remark}".strip()

    def html(self) -> str:
        return compact(self)

    def text(self) -> str:
        lines = [*_wrapped(self.headline), *self._table_lines(), *_wrapped(self.footer)]
        return "\n".join(map(printable, lines))

    def _table_lines(self) -> list[str]:
        """Lay the table out in columns. The last has the room that the others leave."""
        if not self.rows:
            return []
        rows = [
            [*(clip(cell, _LETTERS) for cell in row[:-1]), row[-1]]
            for row in (self.headers, *self.rows)
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = (
            "  ".join(
                cell.ljust(width) if side == "l" else cell.rjust(width)
                for cell, width, side in zip(row, widths, self.align, strict=True)
            ).rstrip()
            for row in rows
        )
        return [line if len(line) <= _WIDTH else f"{line[: _WIDTH - 1]}…" for line in lines]


def of_rules(facts: RuleFacts) -> Glance:
    headers, *rows = first_rules(facts) or [[]]
    align = "ll".ljust(len(headers), "r")
    return Glance(facts.headline, headers, align, rows, facts.count, say("report.whole"))


def of_itemsets(facts: ItemsetFacts) -> Glance:
    rows = [
        (items_text(items), figure(count), percent(support))
        for items, count, support in facts.commonest(_ROWS).head(_ROWS).iter_rows()
    ]
    headers = say("heading.items"), say("heading.baskets"), say("heading.support")
    remark = say("glance.commonest") if len(rows) < len(facts.found) else ""
    return Glance(facts.headline, headers, "lrr", rows, len(facts.found), remark)


def of_rule_tree(tree: ThresholdRules, preparation: Preparation) -> Glance:
    headers, rows = largest_rules(tree, preparation, _ROWS)
    remark = say("cluster.tree_key")
    return Glance(str(tree.summary), headers, "rlrr", rows, len(tree.rules), remark)


def of_apriori_steps(facts: TraceFacts) -> Glance:
    steps = [step for _, level in facts.levels(_STEPS) for step in level]
    rows = [(str(step["level"]), *step_cells(step)) for step in steps]
    headers = [say(f"glance.{name}") for name in ("level", "candidate", "count", "decision")]
    remark = say("glance.print") if len(rows) < len(facts.steps) else ""
    return Glance(facts.outcome, headers, "rlrl", rows, len(facts.steps), remark)


def of_kmeans_steps(facts: StepFacts) -> Glance:
    k = len(facts.iterations[0].centers)
    rows = [
        (
            "" if group else str(number),
            "" if group else one.written_inertia,
            str(group),
            place,
            members,
        )
        for number, one in facts.numbered[: max(1, _STEPS // k)]
        for group, (place, members) in enumerate(zip(one.places, facts.members(one), strict=True))
    ][:_STEPS]
    headers = [say("glance.iteration"), say("heading.inertia"), say("heading.group")]
    headers += [say("glance.centre"), say("glance.takes")]
    remark = f"{facts.legend} {say('glance.print')}"
    return Glance(facts.headline, headers, "rrrll", rows, k * len(facts.iterations), remark)


def of_why(why: Why) -> Glance:
    if why.runner_up is None:
        return Glance(say("glance.only_group"), [], "", [], 0)
    shares = largest_contributions(why, _ROWS)
    rows = [(name, say("format.signed", value=share)) for name, share in shares]
    headline = say("glance.why", cluster=why.cluster, runner_up=why.runner_up)
    headers = say("heading.feature"), say("heading.margin")
    remark = f"{say('glance.margin')} {what_would_move(why)}"
    return Glance(headline, headers, "lr", rows, len(why.contributions), remark)


def of_offers(offers: Sequence[Recommendation]) -> Glance:
    rows = [
        (
            item_text(offer.item),
            say("format.score", value=offer.score),
            reason_for(offer, items_text),
        )
        for offer in offers[:_ROWS]
    ]
    headline = say("glance.offers", count=len(offers)) if offers else say("recommender.nothing")
    headers = say("heading.item"), say("glance.score"), say("heading.why")
    return Glance(headline, headers, "lrl", rows, len(offers))


def of_inspection(facts: InspectionFacts) -> Glance:
    remark = say("inspect.read_as", facts=facts.facts)
    if facts.notes:
        remark += " " + say("glance.notes", count=len(facts.notes))
    if baskets := facts.baskets:
        sellers = [
            (str(item), figure(count), percent(count / baskets.baskets))
            for item, count in baskets.best_sellers
        ]
        headers = [say(f"heading.{name}") for name in ("item", "baskets", "share")]
        return Glance(facts.headline, headers, "lrr", sellers, baskets.items, remark)
    rows = [
        (one.column, say(f"inspect.{one.role}"), figure(one.missing), str(one.reason))
        for one in facts.columns[:_STEPS]
    ]
    headers = [say(f"heading.{name}") for name in ("column", "role", "missing", "why")]
    return Glance(facts.headline, headers, "llrl", rows, len(facts.columns), remark)


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, max_lines=4, placeholder=" …")
