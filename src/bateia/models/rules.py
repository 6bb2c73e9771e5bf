"""Rules as a model: their table, and what they offer for a basket."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from bateia.association.data.taxonomy import Taxonomy
from bateia.association.rules.findings import Findings
from bateia.association.rules.generation import RuleSet
from bateia.models.item_lists import lists_of
from bateia.models.offers import Recommendation
from bateia.tables.baskets.coding import Item, Vocabulary


@dataclass(frozen=True)
class RuleModel:
    """Offers the "then" side of the most confident rules whose "if" side is in the basket."""

    found: Findings
    """The rules that are listed, in their final order."""
    turned: Findings
    """Their other directions that passed the test, which make offers too."""
    vocabulary: Vocabulary
    taxonomy: Taxonomy

    def offers(self, basket: Sequence[Item], n: int) -> tuple[list[Recommendation], list[Item]]:
        codes = [self.vocabulary.find(item) for item in basket]
        held = self.taxonomy.with_ancestors({code for code in codes if code is not None})
        best = _best_rules(self.applicable.rules, held, n)
        reasons = self.frame(self.applicable[np.array(list(best.values()), np.int64)]).to_dicts()
        offers = [
            Recommendation(self.vocabulary.names[code], rule["confidence"], [rule])
            for code, rule in zip(best, reasons, strict=True)
        ]
        return offers, [item for item, code in zip(basket, codes, strict=True) if code is None]

    def frame(self, found: Findings, measures: list[str] | None = None) -> pl.DataFrame:
        """Make a table of some rules of the same search, with these measures or the usual ones."""
        rules, names = found.rules, self.vocabulary.names
        sides = {
            "antecedent": lists_of(rules.antecedents, rules.lattice, names),
            "consequent": lists_of(rules.consequents, rules.lattice, names),
        }
        return pl.DataFrame(sides | found.measured(measures or found.usual_measures))

    def product_codes(self, found: Findings) -> dict[str, pl.Series]:
        """Give each side's items as the data calls them, if the table shows labels instead."""
        rules, codes = found.rules, self.vocabulary.product_codes
        if codes is None:
            return {}
        return {
            "antecedent_codes": lists_of(rules.antecedents, rules.lattice, codes),
            "consequent_codes": lists_of(rules.consequents, rules.lattice, codes),
        }

    @cached_property
    def applicable(self) -> Findings:
        """All the rules that make offers."""
        return self.found.followed_by(self.turned) if len(self.turned) else self.found


def _best_rules(rules: RuleSet, basket: Collection[int], n: int) -> dict[int, int]:
    """Find up to `n` items not in the basket, best first, with the position of each one's rule."""
    tree, codes = rules.tree, rules.lattice.codes
    held = np.isin(codes, list(basket))
    in_basket = rules.lattice.folded(np.logical_and, held)
    offers: dict[int, int] = {}
    apply = np.flatnonzero(in_basket[rules.antecedents] & ~in_basket[rules.consequents])
    for rule in apply[rules[apply].by_confidence()]:
        node = rules.consequents[rule]
        while node and len(offers) < n:
            if not held[tree.items[node]]:
                offers.setdefault(int(codes[tree.items[node]]), int(rule))
            node = tree.parents[node]
        if len(offers) == n:
            break
    return offers
