"""`bateia recommend`."""

from typing import Annotated, Any

import bateia
from bateia.cli.commands.running import run
from bateia.cli.flags import BasketFlags, File, ReadingFlags, RunFlags, Seed, flag
from bateia.runtime.arguments import whole_number


def recommend(
    file: File,
    /,
    *items: Annotated[str, flag("items")],
    n: Annotated[int, flag("n", alias="-n")] = 5,
    seed: Seed = 0,
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    from bateia.cli.views.offers import show
    from bateia.results.offers import Offers

    whole_number("n", n, at_least=0)

    def offer(**shared: Any) -> Offers:
        model = bateia.recommender(file, seed=seed, **baskets.given(), **reading.given(), **shared)
        return Offers(model, items, n, model.recommend(items, n))

    run(file, output, offer, lambda offers, _: offers.table(), show)
