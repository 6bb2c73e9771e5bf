"""`bateia recommend`."""

from pathlib import Path
from typing import Annotated, Any

import bateia
from bateia.cli.commands.running import one_file, run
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
    from bateia.results.offers import Offers
    from bateia.store.archive import is_model

    whole_number("n", n, at_least=0)

    def offer(**shared: Any) -> Offers:
        if is_model(file.expanduser()):
            model = bateia.load(file, **shared)
        else:
            model = bateia.recommender(
                file, seed=seed, **baskets.given(), **reading.given(), **shared
            )
        if not isinstance(model, bateia.Recommender | bateia.Rules):
            raise bateia.InputError(Message("store.not_baskets"))
        return Offers(model, items, n, model.recommend(items, n))

    run(file, output, offer, one_file(lambda offers, _: offers.table()), show)
