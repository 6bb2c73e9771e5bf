"""Returns, taken off the sales that they undo."""

from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.association.data.baskets import Baskets
from bateia.runtime.arrays import Floats
from bateia.tables.baskets.coding import CodedBaskets


class NetAmounts(NamedTuple):
    """What each sold line brought after returns; and the sums returned, and taken off."""

    amounts: Floats
    returned: float
    taken_off: float


def net_amounts(baskets: CodedBaskets) -> NetAmounts:
    """Take each return off its customer's latest purchase of the item, down to nothing at most.

    A return with no customer, or with no such purchase before it, is taken off nothing.
    """
    details = baskets.details
    assert details
    assert details.amounts is not None
    amounts, returned = details.amounts, abs(float(details.returns["amount"].sum() or 0))
    if not returned or not details.customers:
        return NetAmounts(amounts, returned, 0.0)
    returns = details.returns.select(
        pl.col("customer").cast(pl.Int32),
        pl.col("time").cast(pl.Float64).fill_nan(None).fill_null(np.inf),
        "amount",
        item=pl.Series(baskets.returned),
    ).filter(pl.col("customer") >= 0)
    owners = Baskets(baskets.items, baskets.bounds).owners
    times = np.zeros(len(baskets)) if details.times is None else np.nan_to_num(details.times)
    sold = {"customer": details.customers.codes[owners], "item": baskets.items, "basket": owners}
    keys = ["customer", "item"]
    lines = (
        pl.DataFrame(sold | {"time": times[owners], "sold": amounts})
        .with_row_index("line")
        .with_columns(pl.col(keys).cast(pl.Int32))
        .join(returns, on=keys, how="semi")
        .sort("time", "line")
    )
    undone = (
        returns.sort("time")
        .join_asof(lines, on="time", by=keys, check_sortedness=False)
        .group_by("basket", "item")
        .agg(pl.col("amount").sum())
    )
    # An item may be on several lines of a basket, which then share the return.
    share = (-pl.col("amount") / pl.col("sold").sum().over("basket", "item")).fill_nan(0).clip(0, 1)
    hit = lines.join(undone, on=["basket", "item"]).select("line", kept=1 - share)
    net = amounts.copy()
    net[hit["line"].to_numpy()] *= hit["kept"].to_numpy()
    return NetAmounts(net, returned, float((amounts - net).sum()))
