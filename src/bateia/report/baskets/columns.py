"""Rules and products as columns for the page's scripts."""

from typing import NamedTuple

import numpy as np

from bateia.association.rules.generation import RuleSet
from bateia.report.baskets.packing import Column
from bateia.runtime.arrays import Codes, Ints
from bateia.tables.baskets.coding import Vocabulary
from bateia.text.figures import item_text

LEAST_RULE_BYTES = 4
"""A judgement, which spares packing millions of rules only to find that they do not fit."""


class RuleSides(NamedTuple):
    """The item codes of each rule's "if" side and then of its "then" side, end to end."""

    items: Codes
    sizes: Ints
    """Two for each rule."""

    @classmethod
    def of(cls, rules: RuleSet) -> "RuleSides":
        """List the sides, each in the order in which `Rules.recommend` offers its items."""
        nodes = np.column_stack([rules.antecedents, rules.consequents]).ravel()
        sizes = rules.sizes(nodes)
        items = np.empty((len(nodes), sizes.max(initial=0)), np.int32)
        for place in range(items.shape[1]):
            items[:, place], nodes = rules.tree.items[nodes], rules.tree.parents[nodes]
        return cls(rules.lattice.codes[items[np.arange(items.shape[1]) < sizes[:, None]]], sizes)


def rule_columns(rules: RuleSet, sides: RuleSides, products: Codes) -> dict[str, Column]:
    """Give the rules' items, as places among the sorted `products`, and their four counts."""
    counts = rules.counts
    return {
        "items": products.searchsorted(sides.items),
        "sizes": sides.sizes,
        "both": counts.both,
        "left": counts.left,
        "right": counts.right,
        "judged": np.broadcast_to(counts.judged, len(rules)),
    }


def product_columns(vocabulary: Vocabulary, products: Codes) -> dict[str, Column]:
    """Give the products' names, and their codes if the data has both."""
    codes = vocabulary.product_codes
    return {
        "names": list(map(item_text, vocabulary.names.gather(products))),
        "codes": [] if codes is None else codes.gather(products).to_list(),
    }
