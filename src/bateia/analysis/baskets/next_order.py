"""Work out what to offer each customer next, and how well that does on later orders."""

import numpy as np
import polars as pl

from bateia.association.data.baskets import Baskets
from bateia.association.recommending.history import tidied
from bateia.association.recommending.next_order.backtest import (
    FEWEST_CUSTOMERS,
    MOST_CUSTOMERS,
    Backtest,
    backtest,
)
from bateia.association.recommending.next_order.ranking import rank_offers
from bateia.association.recommending.next_order.timeline import OrderSequence
from bateia.models.next_order import NextOrderModel
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.orders.details import UNKNOWN
from bateia.text import Message


def plan_next_orders(coded: CodedBaskets, seed: int, threads: int | None) -> NextOrderModel:
    """Choose a way to rank by replaying the past, and rank the offers of every customer."""
    details = coded.details
    assert details
    assert details.customers
    baskets = tidied(Baskets(coded.items, coded.bounds))
    codes = np.where(baskets.sizes > 0, details.customers.codes, UNKNOWN)
    is_known = codes >= 0
    buyers, codes[is_known] = np.unique(codes[is_known], return_inverse=True)

    times = np.full(len(coded), np.nan) if details.times is None else details.times
    is_undated = np.isnan(times)
    dated = times[is_known & ~is_undated]
    times = np.where(is_undated, dated.min() if len(dated) else 0.0, times)
    has_times = len(dated) > 0 and bool(dated.min() < dated.max())
    timeline = OrderSequence.of(baskets, codes, times, len(coded.vocabulary))
    with Workers(threads) as workers:
        chosen = backtest(timeline, len(buyers), seed, workers) if has_times else Backtest()
        offers = rank_offers(timeline, len(buyers), chosen, workers)

    notes = []
    if not has_times:
        notes.append(Message("next_order.no_times"))
    elif chosen.test is None:
        notes.append(Message("next_order.too_few", fewest=FEWEST_CUSTOMERS))
    if has_times and (undated := int((is_known & is_undated).sum())):
        notes.append(Message("next_order.undated", orders=undated))
    if chosen.is_sample:
        notes.append(Message("next_order.sampled", customers=MOST_CUSTOMERS))
    return NextOrderModel(
        customers=_savable(details.customers.values.gather(buyers)),
        vocabulary=coded.vocabulary,
        offers=offers,
        served=chosen.served,
        test=chosen.test,
        has_times=has_times,
        is_dated=details.is_dated,
        notes=notes,
    )


def _savable(ids: pl.Series) -> pl.Series:
    """Give ids in a type that a model file holds."""
    if ids.dtype.is_float():
        return ids.cast(pl.Float64)
    if ids.dtype.is_integer() and not (whole := ids.cast(pl.Int64, strict=False)).null_count():
        return whole
    return ids.cast(pl.String)
