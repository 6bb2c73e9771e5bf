"""Recommendations in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import listed
from bateia.facts.baskets.offers import BasketOffers
from bateia.facts.baskets.recommender import Evaluation
from bateia.facts.baskets.rule_figures import figures_of
from bateia.models.offers import Recommendation
from bateia.text import say
from bateia.text.figures import percent


def show(offers: BasketOffers, terminal: Terminal) -> None:
    """Print what the model is, and its offers with the main reason for each."""
    if evaluation := offers.source.evaluation:
        show_evaluation(evaluation, terminal)
    else:
        terminal.headline(offers.source.headline)
    rows = [(offer.item, _reason(offer)) for offer in offers.recommendations]
    if offers.basket:
        title = say("recommender.offers", basket=listed(offers.basket))
    else:
        title = say("recommender.no_basket")
    if rows:
        terminal.table(title, [say("heading.item"), say("heading.why")], rows, "ll")
    terminal.line()
    terminal.line(say("recommender.caveat" if rows else "recommender.nothing"), "dim")


def show_evaluation(evaluation: Evaluation, terminal: Terminal) -> None:
    """Print how a recommender did against best sellers."""
    terminal.headline(evaluation.headline)
    terminal.line(evaluation.method)
    if evaluation.interval is None or evaluation.difference is None:
        return
    terminal.line(say("recommender.hits", **evaluation.to_dict()))
    if evaluation.verdict != "best_sellers":
        low, high = (100 * end for end in evaluation.interval)
        rate, lead = evaluation.best_sellers_hit_rate, 100 * evaluation.difference
        terminal.line(say("recommender.against", rate=rate, lead=lead, low=low, high=high))


def _reason(offer: Recommendation) -> str:
    """Word the main rule behind an offer."""
    if not offer.because:
        return say("recommender.best_seller")
    rule = offer.because[0]
    figures = figures_of(rule)
    return say(
        "recommender.reason",
        share=percent(rule["confidence"]),
        source=listed(rule["antecedent"]),
        count=rule["count"],
        whole=figures.baskets,
        overall=percent(figures.overall),
    )
