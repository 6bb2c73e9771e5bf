"""Opening an order export for a plan: its ledger, and its baskets of products."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from bateia.analysis.baskets.mining import MiningInput
from bateia.errors import InputError
from bateia.runtime.distributed.scheduler import scheduler_of
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.ledger import Ledger
from bateia.tables.baskets.loading import BasketReading, finished, layout_notes, naming
from bateia.tables.baskets.whole_export import load_export
from bateia.tables.orders.details import UNKNOWN, Keys
from bateia.text import Message, say
from bateia.workflows.steps.mining import in_memory, open_baskets


def open_orders(
    data: Any, reading: BasketReading, limits: Limits, workers: Workers, seed: int, scheduler: Any
) -> tuple[Ledger, MiningInput]:
    """Read the export. Postage and fees count in the ledger, but are in no basket."""
    if reading.layout not in (None, "long"):
        raise InputError(Message("sales.not_long", layout=reading.layout))
    if scheduler is not None:
        return _on_cluster(data, reading, limits, workers, seed, scheduler)
    lines = load_export(data, reading, limits)
    ledger = Ledger.of(finished(lines, reading))
    unused = layout_notes(replace(reading, quantity=ledger.columns.quantity), "long")
    products = finished(lines, replace(reading, products_only=True))
    products = replace(products, notes=products.notes + unused)
    return ledger, in_memory(products, None, limits, workers, seed)


def _on_cluster(
    data: Any, reading: BasketReading, limits: Limits, workers: Workers, seed: int, scheduler: Any
) -> tuple[Ledger, MiningInput]:
    connected = scheduler_of(scheduler, workers.threads)
    # These need the extra.
    from bateia.scale_out.dataset import open_dataset
    from bateia.scale_out.ledger import columns_on_cluster, ledger_on_cluster

    dataset = open_dataset(data, reading, limits, connected)
    columns = columns_on_cluster(dataset, reading)
    of_items = replace(naming(reading, columns), with_details=False, products_only=True)
    of_items = replace(of_items, customer=None, time=None, price=None, amount=None)
    loaded = open_baskets(data, of_items, None, limits, workers, seed, connected)
    ledger = ledger_on_cluster(dataset, columns, reading, loaded.coded.vocabulary)
    notes = columns.notes(in_full=True) + loaded.coded.notes
    if columns.customer and (unknown := int((ledger.orders["customer"] == UNKNOWN).sum())):
        notes.append(Message("details.no_customer", column=columns.customer, rows=unknown))
    return ledger, replace(loaded, coded=replace(loaded.coded, notes=notes))


def with_segments(
    loaded: MiningInput, customers: pl.DataFrame | None, names: list[str]
) -> MiningInput:
    """Put each basket in the group that is its customer's segment, if two or more have baskets."""
    details = loaded.as_read.details
    if customers is None or not names or not details or not details.customers:
        return loaded
    if customers.filter(pl.col("frequency") > 0)["cluster"].n_unique() < 2:
        return loaded
    values, buyers = pl.Series(say("plan_column.name"), sorted(names)), details.customers.codes
    places = np.array([sorted(names).index(name) for name in names], np.int32)
    groups = np.where(buyers == UNKNOWN, UNKNOWN, places[customers["cluster"].to_numpy()][buyers])
    details = replace(details, groups=Keys(values, groups.astype(np.int32)))
    baskets = replace(loaded.as_read, details=details)
    return replace(loaded, as_read=baskets, coded=baskets)
