"""The result of `bateia.recommender`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from bateia.errors import InputError
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.models.offers import Recommendation, checked_basket, unknown_notes
from bateia.results.base import set_command
from bateia.results.baskets.offers import Recommending
from bateia.results.latest_notes import latest_notes
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.tables.baskets.coding import Item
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
        """
        return self._facts.evaluation.to_dict()

    def recommend(self, basket: Iterable[Item], n: int = 5) -> list[Recommendation]:
        """Choose items to offer for a basket.

        Args:
            basket: The items already chosen. Those never seen are ignored, and named in `notes`.
            n: The most items to offer.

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
        return self.recommend_many([basket], n)[0]

    def recommend_many(
        self, baskets: Iterable[Iterable[Item]], n: int = 5
    ) -> list[list[Recommendation]]:
        """Choose items to offer for each of several baskets.

        Args:
            baskets: Collections of items.
            n: The most items to offer for each.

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
        answers = [self._facts.model.offers(checked_basket(basket), n) for basket in baskets]
        latest_notes[self] = unknown_notes([item for _, unknown in answers for item in unknown])
        return [offers for offers, _ in answers]

    def to_dict(self) -> dict[str, Any]:
        """Give what `bateia recommend --json` prints beside the recommendations.

        Returns:
            JSON values: how many `baskets` and `items` it learned from, `evaluation` and `notes`.

        Examples:
            >>> bateia.recommender("examples/bakery.csv").to_dict()["baskets"]
            593
        """
        return self._facts.description() | {"notes": self.notes}

    def _view(self, in_full: bool) -> "View":
        from bateia.report.baskets.rules import RulesView

        return RulesView(self._facts, [*map(str, self._report_notes), *self.notes], self._facts)

    def _state(self) -> dict[str, Any]:
        return {"command": self._command, "trained": self._facts.model}


def restore_recommender(state: dict[str, Any], threads: int | None, limits: Limits) -> Recommender:
    """Build the recommender that a model file holds."""
    from bateia.store.baskets import recommender_of_state

    recommender = Recommender(recommender_of_state(state))
    set_command(recommender, state["command"])
    return recommender
