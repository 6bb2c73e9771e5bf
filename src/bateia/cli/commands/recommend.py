"""`bateia recommend`."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import bateia
from bateia.cli.commands.running import (
    as_typed,
    check_destinations,
    finish,
    hand_over,
    lines_of,
    seekable,
)
from bateia.cli.flags import BasketFlags, OrderFlags, ReadingFlags, ResultFlags, Seed, flag
from bateia.cli.terminal import Terminal
from bateia.runtime.arguments import whole_number
from bateia.text import Message, say

if TYPE_CHECKING:
    from bateia.facts.baskets.next_order import CustomerOffers
    from bateia.facts.baskets.offers import OfferSource
    from bateia.results.baskets.offers import Recommending
    from bateia.tables.baskets.coding import Vocabulary


def _own_flag(name: str) -> Parameter:
    return Parameter(help=say(f"next_flag.{name}"), show_default=False)


def recommend(
    file: Annotated[Path, flag("baskets_or_model")],
    /,
    *items: Annotated[str, flag("items")],
    n: Annotated[int, flag("n", alias="-n")] = 5,
    never: Annotated[Path | None, _own_flag("never")] = None,
    next_order: Annotated[bool, _own_flag("next_order")] = False,
    no_repeats: Annotated[bool, _own_flag("no_repeats")] = False,
    seed: Seed = 0,
    baskets: BasketFlags = BasketFlags(),
    orders: OrderFlags = OrderFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: ResultFlags = ResultFlags(),
) -> None:
    """Offer items for a basket or for customers, from a saved model or one trained on a file."""
    from bateia.cli.views.baskets.offers import show, show_next_orders
    from bateia.facts.baskets.offers import BasketOffers
    from bateia.facts.baskets.recommender import RecommenderFacts
    from bateia.results.baskets.offers import set_report_notes, set_report_offers, source_of
    from bateia.tables.writing.formats import write_batches

    whole_number("n", n, at_least=0)
    if no_repeats and not next_order:
        raise bateia.InputError(Message("next_order.needs_flag"))
    terminal = Terminal()
    check_destinations(output, [file, never])
    with terminal.progress():
        listed = lines_of(never, output) if never else []
        options = {"seed": seed} | baskets.given() | orders.given() | reading.given()
        model, is_saved = _load_or_train(file, options, output)
        facts = source_of(model)
        typed = baskets.exclude_items if is_saved else None
        banned, more_notes = _banned(facts.model.vocabulary, listed, typed, output)
        unused = replace(baskets, exclude_items=None).names() + orders.names() + reading.names()
        if is_saved and (unused := unused + ["--seed"] * bool(seed)):
            more_notes.append(Message("no_effect.on_model", flags=unused))

        offers: BasketOffers | CustomerOffers
        if next_order:
            offers, on_customers = _next_orders(facts, items, n, banned, not no_repeats)
            notes = [*facts.notes, *map(str, [*on_customers, *more_notes])]
            as_typed.set(_without_ids(as_typed.get(), items))
            set_report_offers(model, BasketOffers(facts, never=banned))
        else:
            offers = BasketOffers(facts, items, n, banned, more_notes)
            notes = offers.notes
            set_report_offers(model, offers)
        if output.out:
            table = offers.table() if isinstance(offers, BasketOffers) else offers.table
            notes += map(str, write_batches([table], output.out.expanduser()))
        if output.save and isinstance(facts, RecommenderFacts) and facts.has_customers:
            notes.append(say("next_order.holds_ids"))
        set_report_notes(model, more_notes)
        hand_over(model, output)
    finish(offers, notes, output, terminal, show_next_orders if next_order else show)


def _load_or_train(
    file: Path, options: dict[str, Any], output: ResultFlags
) -> tuple["Recommending", bool]:
    """Give the model, and whether it was a saved one."""
    from bateia.results.baskets.offers import Recommending
    from bateia.store.archive import is_model

    shared: dict[str, Any] = {"limits": output.limits(), "threads": output.threads}
    with seekable(file, output.limits().file_bytes) as source:
        if not is_model(Path(source).expanduser()):
            return bateia.recommender(source, **options, **shared), False
        model = bateia.load(source, **shared)
    if not isinstance(model, Recommending):
        raise bateia.InputError(Message("store.not_baskets"))
    return model, True


def _banned(
    vocabulary: "Vocabulary", listed: list[str], typed: str | None, output: ResultFlags
) -> tuple[set[int], list[Message]]:
    """Code the items of `--never` and `--exclude-items`, and note where they can still show."""
    from bateia.models.offers import items_named, never_codes

    codes, notes = never_codes(vocabulary, listed)
    excluded, unknown = items_named(vocabulary, typed or "")
    names = [vocabulary.names[code] for code in dict.fromkeys([*excluded, *sorted(codes)])]
    if names:
        notes.append(Message("recommender.not_offered", names=names))
    if names and output.report:
        notes.append(Message("recommender.still_in_report", names=names))
    if names and output.save:
        notes.append(Message("recommender.still_in_model", names=names))
    if unknown:
        notes.append(Message("baskets.not_excluded", names=unknown))
    return codes.union(excluded), notes


def _next_orders(
    facts: "OfferSource", customers: Sequence[str], n: int, banned: set[int], repeats: bool
) -> tuple["CustomerOffers", list[Message]]:
    """Make the offers for these customers, or for all if none is named."""
    from bateia.facts.baskets.next_order import CustomerOffers
    from bateia.facts.baskets.offers import next_orders_of

    planned = next_orders_of(facts)
    table, notes = planned.model.table(customers or None, n, banned, repeats)
    return CustomerOffers(planned, table, facts.description()), planned.notes + notes


def _without_ids(command: str, customers: Sequence[str]) -> str:
    """Hide the customers in a command line, which a report shows at its foot."""
    return shlex.join("..." if word in customers else word for word in shlex.split(command))
