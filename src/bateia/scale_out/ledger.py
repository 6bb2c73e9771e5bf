"""The ledger of an export in many parts. Each part adds up its lines; an order may span parts."""

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.scale_out.basket_parts import require_plain_ids
from bateia.scale_out.dataset import AnyPart, Dataset, in_part
from bateia.tables.baskets import packed
from bateia.tables.baskets.coding import Vocabulary
from bateia.tables.baskets.detail_lines import read_details
from bateia.tables.baskets.ledger import Ledger, different_items
from bateia.tables.baskets.loading import BasketReading, codes_of, long_columns, naming
from bateia.tables.baskets.whole_export import all_columns
from bateia.tables.grid import Table
from bateia.tables.orders.columns import OrderColumns
from bateia.tables.orders.details import UNKNOWN
from bateia.tables.orders.exports import completed
from bateia.tables.orders.line_values import amounts_of, identifiers, keys_of, times_of
from bateia.text import Message


def columns_on_cluster(dataset: Dataset, reading: BasketReading) -> OrderColumns:
    """Work out the export's columns from its largest file."""
    return dataset.of_largest(_columns, reading)


def _columns(part: AnyPart, reading: BasketReading) -> OrderColumns:
    table = part.table()
    columns = all_columns(table, reading)
    require_plain_ids(columns)
    if reading.item_separator not in (None, packed.NEVER):
        raise InputError(Message("sales.no_cells_on_dask"))
    wanted = long_columns(table, naming(reading, columns), guessed=columns).details
    assert wanted
    return read_details(table, wanted, reading).columns


def ledger_on_cluster(
    dataset: Dataset, columns: OrderColumns, reading: BasketReading, vocabulary: Vocabulary
) -> Ledger:
    """Gather the parts' sums. Ids and dates are read here, so that all are read in one way."""
    asked = [] if reading.exclude_items is None else reading.exclude_items
    excluded = {code for code in codes_of(asked, vocabulary).values() if code is not None}
    parts = dataset.parts.map(in_part, _sums, columns, reading, vocabulary, excluded)
    sums = pl.concat([part for part in parts if part is not None], how="vertical_relaxed")
    keys = keys_of(sums["customer"], is_file=dataset.paths[0] is not None)
    times = times_of(sums["time"].alias(columns.time)) if columns.time else None
    days = times.days if times else np.full(len(sums), np.nan)
    sums = sums.with_columns(customer=keys.codes, time=days)

    buyer = pl.col("customer").filter(pl.col("customer") != UNKNOWN).first().fill_null(UNKNOWN)
    sold = sums.filter(~pl.col("is_return")).with_columns(buyer.over("order"))
    orders = sold.group_by("order", maintain_order=True).agg(
        pl.col("customer").first(), pl.col("time").min(), pl.col("amount").sum()
    )
    bought = sold.select("customer", "item").explode("item").drop_nulls()
    return Ledger(
        columns=columns,
        orders=orders.drop("order"),
        returns=sums.filter("is_return").select("customer", "time", "amount"),
        customers=keys.values if columns.customer else None,
        items=different_items(bought, len(keys.values)),
        is_dated=bool(times and times.is_dated),
    )


def _sums(
    part: AnyPart,
    columns: OrderColumns,
    reading: BasketReading,
    vocabulary: Vocabulary,
    excluded: set[int],
) -> pl.DataFrame:
    """Give the amount and the different items of each order, and of its returns, in one part."""
    lines = _lines(completed(part.table(), columns), columns, reading)
    codes = {name: vocabulary.find(name.strip()) for name in lines["item"].unique()}
    item = pl.col("item").replace_strict(codes, default=None, return_dtype=pl.Int32).cast(pl.Int32)
    is_kept = ~pl.col("item").is_in(list(excluded)).fill_null(False)
    return (
        lines.with_columns(item)
        .group_by("order", "is_return", "customer", "time", maintain_order=True)
        .agg(pl.col("amount").filter(is_kept).sum(), pl.col("item").filter(is_kept).unique())
    )


def _lines(table: Table, columns: OrderColumns, reading: BasketReading) -> pl.DataFrame:
    """Read the lines that sell or return an item."""
    cells, fold = table.cells, table.is_file and not reading.keep_case
    ids = pl.DataFrame([identifiers(cells[name], fold).cast(pl.String) for name in columns.basket])
    blank = pl.Series([None]).new_from_index(0, len(cells))
    amounts = np.zeros(len(cells))
    if money := columns.amount or columns.price:
        amounts, _ = amounts_of(table, money, columns.amount is None, columns.quantity, reading)
    units = np.where(amounts < 0, -1.0, 1.0)
    if columns.quantity:
        units, _ = amounts_of(table, columns.quantity, False, None, reading)
    lines = {
        "order": ids.select(pl.concat_str(pl.all(), separator="\x1f")).to_series(),
        "item": identifiers(cells[columns.item], fold=False).cast(pl.String),
        "customer": identifiers(cells[columns.customer], fold=False)
        if columns.customer
        else blank.cast(pl.Int64),
        "time": cells[columns.time] if columns.time else blank,
        "amount": amounts,
        "is_return": units < 0,
    }
    counts = pl.col("is_return") | (pl.col("order").is_not_null() & pl.Series(units > 0))
    return pl.DataFrame(lines).filter(counts, pl.col("item").is_not_null())
