"""The result of `bateia.rules`."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.association.offers import best_offers
from bateia.association.rule_generation import RuleSet
from bateia.errors import InputError
from bateia.results.item_lists import lists_of
from bateia.results.mined import Mined, MiningResult
from bateia.results.records import records
from bateia.runtime.arguments import whole_number
from bateia.tables.baskets.coding import Item
from bateia.tables.frames import for_user
from bateia.text import Message, say


class Recommendation(NamedTuple):
    """An item to offer. `because` holds the rules behind it, as rows of `Rules.table`."""

    item: Item
    score: float
    because: list[dict[str, Any]]


class Rules(MiningResult):
    """Association rules: baskets with the antecedent tend to hold the consequent."""

    def __init__(self, rules: RuleSet, mined: Mined) -> None:
        self._rules = rules
        self._mined = mined

    def __len__(self) -> int:
        return len(self._rules)

    def __repr__(self) -> str:
        return say(
            "rules.headline",
            count=len(self),
            baskets=self._mined.baskets,
            min_count=self._mined.min_count,
        )

    @cached_property
    def table(self) -> Any:
        """The rules and their measures, by falling confidence, then count, then lift."""
        return for_user(self._frame(), self._mined.as_pandas)

    def recommend(self, basket: Iterable[Item], n: int = 5) -> list[Recommendation]:
        """Up to `n` items to offer, scored by the confidence of the best rule that applies.

        Items of `basket` that were never seen match no rule.
        """
        if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
            raise InputError(Message("baskets.not_basket", value=basket))
        vocabulary = self._mined.vocabulary
        held = {code for code in map(vocabulary.find, basket) if code is not None}
        offers = best_offers(self._rules, held, whole_number("n", n, at_least=0))
        reasons = self._frame(np.array(list(offers.values()), np.int64)).to_dicts()
        return [
            Recommendation(vocabulary.names[code], rule["confidence"], [rule])
            for code, rule in zip(offers, reasons, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `bateia rules --json` prints."""
        return {
            "baskets": self._mined.baskets,
            "rules": records(self._frame()),
            "stats": self.stats,
            "notes": self.notes,
        }

    def _frame(self, chosen: np.ndarray | slice = slice(None)) -> pl.DataFrame:
        rules, names = self._rules, self._mined.vocabulary.names
        sides = {
            "antecedent": lists_of(rules.antecedents[chosen], rules.lattice, names),
            "consequent": lists_of(rules.consequents[chosen], rules.lattice, names),
        }
        return pl.DataFrame({**sides, **rules.measures(chosen)})
