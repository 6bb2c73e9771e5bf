"""The result of `bateia.recommender`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from bateia.errors import InputError
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.models.next_order import CustomersNote
from bateia.models.offers import (
    Recommendation,
    checked_basket,
    never_codes,
    offers_without,
    unknown_notes,
)
from bateia.results.base import set_command
from bateia.results.baskets.offers import Recommending
from bateia.results.latest_notes import latest_notes
from bateia.results.notebook.answers import Recommendations
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.tables.baskets.coding import Item
from bateia.tables.reading.frames import for_user
from bateia.text import Message

if TYPE_CHECKING:
    from bateia.report import View


class Recommender(Recommending):
    """Offers items for a basket, each with its reasons, as `bateia.recommender` returns it.

    Printing it tells how it did against offering best sellers.

    Examples:
        >>> model = bateia.recommender("examples/bakery.csv")
        >>> model.evaluation["verdict"]
        'better'
        >>> model.recommend(["cheese"], n=1)[0].item
        'ham'
    """

    _facts: RecommenderFacts

    def __init__(self, facts: RecommenderFacts) -> None:
        self._facts = facts

    def __repr__(self) -> str:
        return self._facts.headline

    @property
    def notes(self) -> list[str]:
        """Whatever was assumed or left out, and the unknown items of this thread's latest call.

        Returns:
            One sentence a note.
        """
        return [*self._facts.notes, *map(str, latest_notes[self])]

    @property
    def evaluation(self) -> dict[str, Any]:
        """How often a hidden item was among `n` offers, in `baskets` baskets kept aside.

        Returns:
            Those two, the name of the `scorer`, and a `verdict`: "better", "worse" or
            "no_clear_difference" against best sellers, "best_sellers" if nothing beat them, or
            "untested". `interval` is a paired 95% interval for `difference`, which is `hit_rate`
            less `best_sellers_hit_rate`. These four are None if there were too few baskets.
            `by_time` tells whether the baskets kept aside were the latest ones.
        """
        return self._facts.evaluation.to_dict()

    def recommend(
        self, basket: Iterable[Item], n: int = 5, *, never: Iterable[Item] | None = None
    ) -> list[Recommendation]:
        """Choose items to offer for a basket.

        Args:
            basket: The items already chosen. Those never seen are ignored, and named in `notes`.
            n: The most items to offer.
            never: Items not to offer, by code or label. The next best take their places.

        Returns:
            Items that are not in the basket, best first. A best seller that fills a gap scores 0
            and has no `because`.

        Raises:
            InputError: If `basket` is a string or no collection, or `n` is not a whole number.

        Examples:
            >>> offer = bateia.recommender("examples/bakery.csv").recommend(["cheese"])[0]
            >>> offer.item, offer.because[0]["count"]
            ('ham', 71)
        """
        return self.recommend_many([basket], n, never=never)[0]

    def recommend_many(
        self, baskets: Iterable[Iterable[Item]], n: int = 5, *, never: Iterable[Item] | None = None
    ) -> list[list[Recommendation]]:
        """Choose items to offer for each of several baskets.

        Args:
            baskets: Collections of items.
            n: The most items to offer for each.
            never: Items not to offer, by code or label. The next best take their places.

        Returns:
            What `recommend` gives for each basket, in order.

        Raises:
            InputError: If `baskets` or one of them is a string or no collection, or `n` is not a
                whole number.

        Examples:
            >>> model = bateia.recommender("examples/bakery.csv")
            >>> [offers[0].item for offers in model.recommend_many([["cheese"], ["pastry"]])]
            ['ham', 'juice']
        """
        n = whole_number("n", n, at_least=0)
        if isinstance(baskets, str | bytes) or not isinstance(baskets, Iterable):
            raise InputError(Message("recommender.not_baskets", value=baskets))
        model = self._facts.model
        codes, notes = never_codes(model.vocabulary, never)
        answers = [offers_without(model, checked_basket(basket), n, codes) for basket in baskets]
        unknown = [item for _, items in answers for item in items]
        latest_notes[self] = unknown_notes(unknown) + notes
        return [Recommendations(offers) for offers, _ in answers]

    def next_order(
        self,
        customers: Any = None,
        n: int = 5,
        *,
        never: Iterable[Item] | None = None,
        repeats: bool = True,
    ) -> Any:
        """Choose items to offer for each customer's next order.

        The first call does the learning. `to_dict()["next_order"]` tells how well it did on later
        orders. A saved recommender holds these offers, and so the customers' ids.

        Args:
            customers: An id or a list of ids; by default, all who have ordered. 17850, 17850.0
                and "17850" are one customer. An unknown one gets best sellers, and a note.
            n: The most items to offer to each.
            never: Items not to offer, by code or label. The next best take their places.
            repeats: Whether to offer items that the customer has bought before.

        Returns:
            A frame with `customer`, `rank` (from 1), `item` (as in the column of items), `label`,
            `repeat` and `because`. It is pandas if the orders were, else Polars.

        Raises:
            InputError: If the orders had no column of customers, or an argument is not valid.

        Examples:
            >>> import polars as pl
            >>> lines = {"order": [1, 1, 2], "who": ["Ana"] * 3, "what": ["tea", "jam", "tea"]}
            >>> model = bateia.recommender(
            ...     pl.DataFrame(lines), basket="order", item="what", customer="who"
            ... )
            >>> model.next_order(["Ana"], n=1).row(0)
            ('Ana', 1, 'tea', 'tea', True, 'In 2 of their 2 orders.')
        """
        n = whole_number("n", n, at_least=0)
        if repeats not in (True, False):
            raise InputError(Message("next_order.not_flag", value=repeats))
        codes, on_items = never_codes(self._facts.model.vocabulary, never)
        facts = self._facts.next_orders
        table, on_customers = facts.model.table(customers, n, codes, bool(repeats))
        latest_notes[self] = [*facts.notes, *on_customers, *on_items]
        return for_user(table, self._facts.as_pandas)

    def to_dict(self) -> dict[str, Any]:
        """Give what `bateia recommend --json` prints beside the recommendations.

        Returns:
            JSON values: how many `baskets` and `items` it learned from, `evaluation` and `notes`.
            With customers, `next_order` has their number, and its own `evaluation` and `notes`.

        Examples:
            >>> bateia.recommender("examples/bakery.csv").to_dict()["baskets"]
            593
        """
        return (
            self._facts.description() | self._facts.next_order_description() | {"notes": self.notes}
        )

    def _view(self, in_full: bool) -> "View":
        from bateia.report.baskets.rules import RulesView

        facts = self._facts
        of_plan = facts.next_orders.notes if in_full and facts.has_customers else []
        latest = [note for note in latest_notes[self] if not isinstance(note, CustomersNote)]
        notes = map(str, [*self._report_notes, *facts.notes, *of_plan, *latest])
        return RulesView(facts, list(dict.fromkeys(notes)), facts, asked=self._report_offers)

    def _state(self) -> dict[str, Any]:
        facts = self._facts
        state = {"command": self._command, "trained": facts.model}
        if not facts.has_customers:
            return state
        latest_notes[self] = [Message("next_order.holds_ids")]
        return state | {"next_order": facts.next_orders.model, "as_pandas": facts.as_pandas}


def restore_recommender(state: dict[str, Any], threads: int | None, limits: Limits) -> Recommender:
    """Build the recommender that a model file holds."""
    from bateia.store.baskets import recommender_of_state

    recommender = Recommender(recommender_of_state(state))
    set_command(recommender, state["command"])
    return recommender
