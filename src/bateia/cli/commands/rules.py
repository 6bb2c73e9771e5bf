"""`bateia rules`."""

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
    ResultFlags,
    Seed,
    Size,
    Support,
    Taxonomy,
    flag,
)


def rules(
    file: File,
    /,
    *,
    min_support: Support = None,
    min_count: Count = None,
    min_antecedent_support: Annotated[str | None, flag("min_antecedent_support")] = None,
    min_confidence: Annotated[str | None, flag("min_confidence")] = None,
    min_lift: Annotated[str | None, flag("min_lift")] = None,
    max_size: Size = None,
    max_antecedent: Annotated[int | None, flag("max_antecedent")] = None,
    max_consequent: Annotated[int, flag("max_consequent")] = 1,
    antecedent: Annotated[str | None, flag("antecedent")] = None,
    consequent: Annotated[str | None, flag("consequent")] = None,
    top: Annotated[int | None, flag("top")] = None,
    significant: Annotated[bool | None, flag("significant", negative="--no-significant")] = None,
    trace: Annotated[bool, flag("trace", show_default=False)] = False,
    algorithm: Algorithm = "auto",
    taxonomy: Taxonomy = None,
    min_interest: Annotated[str | None, flag("min_interest")] = None,
    seed: Seed = 0,
    scheduler: Address = None,
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: ResultFlags = ResultFlags(),
) -> None:
    from bateia.cli.views.rules import show
    from bateia.results.rules import overview_of

    def mine(**shared: Any) -> bateia.Rules:
        found = bateia.rules(
            file,
            min_support=min_support,
            min_count=min_count,
            min_antecedent_support=min_antecedent_support,
            min_confidence=min_confidence,
            min_lift=min_lift,
            max_size=max_size,
            max_antecedent=max_antecedent,
            max_consequent=max_consequent,
            antecedent=antecedent,
            consequent=consequent,
            top=top,
            significant=significant,
            algorithm=algorithm,
            taxonomy=taxonomy,
            min_interest=min_interest,
            seed=seed,
            scheduler=connection,
            **baskets.given(),
            **reading.given(),
            **shared,
        )
        if trace:
            found.trace()
        overview_of(found)  # its work is kept, and is done here while progress still shows
        return found

    with connected(scheduler, file, output) as (connection, snapshot):
        run(
            [file, taxonomy],
            output,
            mine,
            one_file(lambda found, _: found.table),
            lambda found, terminal: show(overview_of(found), terminal),
            lambda found: overview_of(found).json_extras() if output.json else {},
            snapshot=snapshot,
        )
