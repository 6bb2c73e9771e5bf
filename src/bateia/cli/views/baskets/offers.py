"""Recommendations in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.facts.baskets.next_order import CustomerOffers, NextOrderEvaluation
from bateia.facts.baskets.offers import BasketOffers, reason_for
from bateia.facts.baskets.recommender import Evaluation
from bateia.models.next_order import id_text
from bateia.text import number, say
from bateia.text.figures import item_text, items_text

_CUSTOMERS_SHOWN = 10  # a display limit


def show(offers: BasketOffers, terminal: Terminal) -> None:
    """Print what the model is, and its offers with the main reason for each."""
    if evaluation := offers.source.evaluation:
        show_evaluation(evaluation, terminal)
    else:
        terminal.headline(offers.source.headline)
    rows = [(item_text(one.item), reason_for(one, items_text)) for one in offers.recommendations]
    if offers.basket:
        title = say("recommender.offers", basket=items_text(offers.basket))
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
    if evaluation.by_time:
        terminal.line(say("next_order.by_time"))
    if evaluation.verdict != "best_sellers":
        low, high = (100 * end for end in evaluation.interval)
        rate, lead = evaluation.best_sellers_hit_rate, 100 * evaluation.difference
        terminal.line(say("recommender.against", rate=rate, lead=lead, low=low, high=high))


def show_next_orders(offers: CustomerOffers, terminal: Terminal) -> None:
    """Print how the offers for next orders did, and those of the first few customers."""
    show_next_order_test(offers.facts.evaluation, terminal)
    table = offers.table
    customers = table["customer"].unique(maintain_order=True)
    shown = table.filter(table["customer"].is_in(customers[:_CUSTOMERS_SHOWN].to_list()))
    rows = [
        (id_text(customer) if rank == 1 else "", label, because)
        for customer, rank, label, because in shown["customer", "rank", "label", "because"].rows()
    ]
    if rows:
        headers = [say("next_order.customer"), say("heading.item"), say("heading.why")]
        terminal.table(say("next_order.offers"), headers, rows, "lll")
    if len(customers) > _CUSTOMERS_SHOWN:
        more = say("next_order.more", shown=_CUSTOMERS_SHOWN, customers=len(customers))
        terminal.line(more, "dim")
    terminal.line()
    terminal.line(say("next_order.caveat" if rows else "next_order.nothing"), "dim")


def show_next_order_test(evaluation: NextOrderEvaluation, terminal: Terminal) -> None:
    """Print which way of ranking is served, and how each did on later orders."""
    terminal.headline(evaluation.headline)
    for sentence in evaluation.sentences:
        terminal.line(sentence)
    rows = [
        (say("next_order.served", way=way) if is_served else way, number(rate, ".1%"))
        for way, rate, is_served in evaluation.rates
    ]
    if rows:
        headers = [say("next_order.way"), say("next_order.precision")]
        terminal.table(say("next_order.on_later"), headers, rows, "lr")
