"""`bateia rules`."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import bateia
from bateia.cli.commands.mining import FrequencyFlags, MinerFlags, run_miner
from bateia.cli.commands.plotting import PlotFlags
from bateia.cli.flags import (
    BasketFlags,
    ColumnFlags,
    File,
    OrderFlags,
    ReadingFlags,
    ResultFlags,
    flag,
)
from bateia.cli.terminal import Terminal
from bateia.runtime.arguments import whole_number


@dataclass(frozen=True, kw_only=True)
class RuleFlags(FrequencyFlags):
    """Which rules to keep. Each field is the argument of `bateia.rules` of that name."""

    min_antecedent_support: Annotated[str | None, flag("min_antecedent_support")] = None
    min_confidence: Annotated[str | None, flag("min_confidence")] = None
    min_lift: Annotated[str | None, flag("min_lift")] = None
    max_size: Annotated[int | None, flag("max_size")] = None
    max_antecedent: Annotated[int | None, flag("max_antecedent")] = None
    max_consequent: Annotated[int, flag("max_consequent")] = 1
    antecedent: Annotated[str | None, flag("antecedent")] = None
    consequent: Annotated[str | None, flag("consequent")] = None
    top: Annotated[int | None, flag("top")] = None
    significant: Annotated[bool | None, flag("significant", negative="--no-significant")] = None
    min_interest: Annotated[str | None, flag("min_interest")] = None
    by: Annotated[str | None, flag("by")] = None


def rules(
    file: File,
    /,
    *,
    wanted: RuleFlags = RuleFlags(),
    sort: Annotated[str | None, flag("sort")] = None,
    trace: Annotated[bool, flag("trace", show_default=False)] = False,
    miner: MinerFlags = MinerFlags(),
    chosen: ColumnFlags = ColumnFlags(),
    baskets: BasketFlags = BasketFlags(),
    orders: OrderFlags = OrderFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: ResultFlags = ResultFlags(),
    plots: PlotFlags = PlotFlags(),
) -> None:
    """Find the rules of a file, and print, write or save them."""
    from bateia.cli.views.baskets.by_group import show_by_group
    from bateia.cli.views.baskets.rules import show
    from bateia.results.baskets.rules import overview_of, write_rules

    def mine(path: Path, **shared: Any) -> bateia.Rules:
        options = chosen.given() | baskets.given() | orders.given() | reading.given()
        found = _in_order(partial(bateia.rules, path, **options, **shared), wanted, sort)
        if trace:
            found.trace()
        overview_of(found)  # its work is kept, and is done here while progress still shows
        return found

    def show_all(found: bateia.Rules, terminal: Terminal) -> None:
        overview = overview_of(found)
        show(overview, terminal)
        if overview.rules.by_group:
            show_by_group(overview.rules.by_group, terminal)

    run_miner(
        file,
        mine,
        miner,
        output,
        show=show_all,
        more_facts=lambda found: overview_of(found).json_extras() if output.json else {},
        write=write_rules,
        plots=plots,
    )


def _in_order(
    find: Callable[..., "bateia.Rules"], wanted: RuleFlags, sort: str | None
) -> "bateia.Rules":
    """Find the rules. With an order, `--top` keeps the first in that order."""
    from bateia.association.rules.choosing import checked_order

    if sort is None:
        return find(**asdict(wanted))
    checked_order(sort)  # before the long work
    top = None if wanted.top is None else whole_number("top", wanted.top)
    found = find(**asdict(wanted) | {"top": None}).sort(sort)
    return found if top is None else found.head(top)
