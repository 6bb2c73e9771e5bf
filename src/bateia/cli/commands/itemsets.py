"""`bateia itemsets`."""

from typing import Annotated, Any

import bateia
from bateia.cli.commands.running import connected, one_file, run
from bateia.cli.flags import (
    Address,
    Algorithm,
    BasketFlags,
    Count,
    File,
    ReadingFlags,
    RunFlags,
    Seed,
    Size,
    Support,
    Taxonomy,
    flag,
)


def itemsets(
    file: File,
    /,
    *,
    min_support: Support = None,
    min_count: Count = None,
    max_size: Size = None,
    kind: Annotated[str, flag("kind")] = "all",
    algorithm: Algorithm = "auto",
    taxonomy: Taxonomy = None,
    seed: Seed = 0,
    scheduler: Address = None,
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    from bateia.cli.views.itemsets import show
    from bateia.results.itemsets import facts_of

    def mine(**shared: Any) -> bateia.Itemsets:
        return bateia.itemsets(
            file,
            min_support=min_support,
            min_count=min_count,
            max_size=max_size,
            kind=kind,
            algorithm=algorithm,
            taxonomy=taxonomy,
            seed=seed,
            scheduler=connection,
            **baskets.given(),
            **reading.given(),
            **shared,
        )

    with connected(scheduler, file, output) as (connection, snapshot):
        run(
            [file, taxonomy],
            output,
            mine,
            one_file(lambda found, _: found.table),
            lambda found, terminal: show(facts_of(found), terminal),
            snapshot=snapshot,
        )
