"""`bateia recommend`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import bateia
from bateia.cli.commands.running import one_file, run, seekable
from bateia.cli.flags import BasketFlags, ReadingFlags, ResultFlags, Seed, flag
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
    from bateia.cli.views.offers import show
    from bateia.results.offers import BasketOffers, items_named
    from bateia.store.archive import is_model

    whole_number("n", n, at_least=0)

    def offer(**shared: Any) -> BasketOffers:
        with seekable(file, output.limits().file_bytes) as source:
            is_saved = is_model(Path(source).expanduser())
            if is_saved:
                model = bateia.load(source, **shared)
            else:
                options = baskets.given() | reading.given()
                model = bateia.recommender(source, seed=seed, **options, **shared)
        if not isinstance(model, bateia.Recommender | bateia.Rules):
            raise bateia.InputError(Message("store.not_baskets"))
        excluded, unknown = items_named(model, baskets.exclude_items or "")
        notes = notes_on_saved(excluded, unknown) if is_saved else []
        return BasketOffers(model, items, n, excluded, notes)

    def notes_on_saved(excluded: list[Any], unknown: list[str]) -> list[Message]:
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

    run([file], output, offer, one_file(lambda offers, _: offers.table()), show)
