"""`bateia itemsets`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

import bateia
from bateia.cli.commands.mining import FrequencyFlags, MinerFlags, run_miner
from bateia.cli.flags import BasketFlags, File, ReadingFlags, RunFlags, flag


def itemsets(
    file: File,
    /,
    *,
    frequency: FrequencyFlags = FrequencyFlags(),
    max_size: Annotated[int | None, flag("max_size")] = None,
    kind: Annotated[str, flag("kind")] = "all",
    miner: MinerFlags = MinerFlags(),
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    """Find the frequent itemsets of a file, and print or write them."""
    from bateia.cli.views.baskets.itemsets import show
    from bateia.results.baskets.itemsets import facts_of

    options = asdict(frequency) | baskets.given() | reading.given()
    mine = partial(bateia.itemsets, max_size=max_size, kind=kind, **options)
    run_miner(file, mine, miner, output, lambda found, terminal: show(facts_of(found), terminal))
