"""Measures of a rule, each a formula over four counts.

To add one, give it a line in `FURTHER`, and `Rules.measures` offers it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bateia.runtime.arrays import Floats, Ints


class Counts(NamedTuple):
    """Baskets with the whole rule, with its "if" side, with its "then" side, and in all.

    In a table with blanks, the sides are counted in the `known` rows: those with a value in each
    of the rule's columns.
    """

    both: Ints
    left: Ints
    right: Ints
    baskets: int
    known: Ints | None = None

    @property
    def judged(self) -> Ints | int:
        """The baskets in which the two sides are compared."""
        return self.baskets if self.known is None else self.known

    @property
    def either(self) -> Ints:
        return self.left + self.right - self.both

    @property
    def excess(self) -> Ints:
        """Leverage times the square of the baskets, which is exact."""
        return self.both * self.judged - self.left * self.right


def _ratio(above: Ints, below: Ints, undefined: float) -> Floats:
    """Divide, giving infinity where only `below` is 0, and `undefined` where both are."""
    ratios = np.where(above == 0, undefined, np.inf)
    np.divide(above, below, out=ratios, where=below != 0)
    return ratios


Formula = Callable[[Counts], Ints | Floats]

# A recommender's reasons have these. They take plain integers too, and are far quicker on them.
BASIC: dict[str, Formula] = {
    "count": lambda n: n.both,
    "support": lambda n: n.both / n.baskets,
    "antecedent_support": lambda n: n.left / n.baskets,
    "confidence": lambda n: n.both / n.left,
    "lift": lambda n: n.both * n.judged / (n.left * n.right),
}
# Every table of rules has these.
USUAL: dict[str, Formula] = BASIC | {
    "leverage": lambda n: n.excess / n.judged**2,
    "conviction": lambda n: _ratio(
        n.left * (n.judged - n.right), (n.left - n.both) * n.judged, np.inf
    ),
}
# These are worked out on request.
FURTHER: dict[str, Formula] = {
    "jaccard": lambda n: n.both / n.either,
    "cosine": lambda n: n.both / np.sqrt(n.left * n.right),
    "kulczynski": lambda n: (n.both / n.left + n.both / n.right) / 2,
    "imbalance": lambda n: np.abs(n.left - n.right) / n.either,
    "odds_ratio": lambda n: _ratio(
        n.both * (n.judged - n.either), (n.left - n.both) * (n.right - n.both), np.nan
    ),
    "zhang": lambda n: _ratio(
        n.excess, np.maximum(n.both * (n.judged - n.left), n.left * (n.right - n.both)), 0.0
    ),
}
# These come from the test, as fields of `RuleTests`, and have no formula.
TESTED = ("expected", "p_value")
# These come from the customers, amounts and times of order lines, and have these types.
OF_ORDERS = {"customers": "int64", "few_customers": "bool", "value": "float64", "trend": "int64"}
# A trend is kept as its position here.
TRENDS = ("steady", "rising", "fading", "burst")
NO_TREND = len(TRENDS)
