"""`bateia itemsets`."""

from typing import Any

import bateia
from bateia.cli.commands.running import run
from bateia.cli.flags import (
    Algorithm,
    BasketFlags,
    Count,
    File,
    ReadingFlags,
    RunFlags,
    Seed,
    Size,
    Support,
)


def itemsets(
    file: File,
    /,
    *,
    min_support: Support = None,
    min_count: Count = None,
    max_size: Size = None,
    algorithm: Algorithm = "auto",
    seed: Seed = 0,
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    from bateia.cli.views.itemsets import show

    def mine(**shared: Any) -> bateia.Itemsets:
        return bateia.itemsets(
            file,
            min_support=min_support,
            min_count=min_count,
            max_size=max_size,
            algorithm=algorithm,
            seed=seed,
            **baskets.given(),
            **reading.given(),
            **shared,
        )

    run(file, output, mine, lambda found, _: found.table, show)
