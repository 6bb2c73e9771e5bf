"""`bateia recommend`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import bateia
from bateia.cli.commands.running import check_destinations, finish, hand_over, seekable
from bateia.cli.flags import BasketFlags, ReadingFlags, ResultFlags, Seed, flag
from bateia.cli.terminal import Terminal
from bateia.runtime.arguments import whole_number
from bateia.text import Message


def recommend(
    file: Annotated[Path, flag("baskets_or_model")],
    /,
    *items: Annotated[str, flag("items")],
    n: Annotated[int, flag("n", alias="-n")] = 5,
    seed: Seed = 0,
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: ResultFlags = ResultFlags(),
) -> None:
    """Offer items for a basket, from a saved model or from one trained on a file of baskets."""
    from bateia.cli.views.baskets.offers import show
    from bateia.facts.baskets.offers import BasketOffers
    from bateia.models.offers import items_named
    from bateia.results.baskets.offers import Recommending, set_report_notes, source_of
    from bateia.store.archive import is_model
    from bateia.tables.writing.formats import write_batches

    def load_or_train() -> tuple[Recommending, bool]:
        """Give the model, and whether it was a saved one."""
        shared: dict[str, Any] = {"limits": output.limits(), "threads": output.threads}
        with seekable(file, output.limits().file_bytes) as source:
            if not is_model(Path(source).expanduser()):
                options = baskets.given() | reading.given()
                return bateia.recommender(source, seed=seed, **options, **shared), False
            model = bateia.load(source, **shared)
        if not isinstance(model, Recommending):
            raise bateia.InputError(Message("store.not_baskets"))
        return model, True

    def notes_on_saved(excluded: list[Any], unknown: list[str]) -> list[Message]:
        """Note what the flags can and cannot do to a model that is already trained."""
        notes = []
        if excluded:
            notes.append(Message("recommender.not_offered", names=excluded))
        if excluded and output.report:
            notes.append(Message("recommender.still_in_report", names=excluded))
        if excluded and output.save:
            notes.append(Message("recommender.still_in_model", names=excluded))
        if unknown:
            notes.append(Message("baskets.not_excluded", names=unknown))
        unused = replace(baskets, exclude_items=None).names() + reading.names()
        if seed:
            unused.append("--seed")
        if unused:
            notes.append(Message("no_effect.on_model", flags=unused))
        return notes

    whole_number("n", n, at_least=0)
    terminal = Terminal()
    check_destinations(output, [file])
    with terminal.progress():
        model, is_saved = load_or_train()
        facts = source_of(model)
        excluded, unknown = items_named(facts.model.vocabulary, baskets.exclude_items or "")
        more_notes = notes_on_saved(excluded, unknown) if is_saved else []
        offers = BasketOffers(facts, items, n, excluded, more_notes)
        notes = offers.notes
        if output.out:
            notes += map(str, write_batches([offers.table()], output.out.expanduser()))
        set_report_notes(model, more_notes)
        hand_over(model, output)
    finish(offers, notes, output, terminal, show)
