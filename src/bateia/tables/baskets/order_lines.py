"""A long table: one line for each item of each basket."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Floats
from bateia.tables.baskets import packed
from bateia.tables.baskets.coding import CodedBaskets, bounds_of, code_baskets
from bateia.tables.baskets.detail_lines import WantedDetails, read_details
from bateia.tables.baskets.lines import in_one_spelling
from bateia.tables.grid import Table
from bateia.tables.inference.columns import reading_notes, typed_columns
from bateia.tables.names import Names, resolve, resolve_all, sounds_like_quantity
from bateia.tables.options import Reading
from bateia.tables.orders.exports import opens_orders
from bateia.tables.orders.line_values import identifiers
from bateia.tables.spelling import tidy
from bateia.text import Count, Message


@dataclass(frozen=True)
class LongColumns:
    """Names the columns of order lines, as the user gave them."""

    basket: Names
    item: str
    quantity: str | None
    label: str | None
    item_separator: str | None = None
    details: WantedDetails | None = None


class Orders(NamedTuple):
    """Baskets of items as they were typed."""

    baskets: CodedBaskets
    ids: pl.DataFrame
    labels: pl.DataFrame | None
    """The `len` of lines on which each `name` has each `label`."""
    emptied: pl.DataFrame
    """The ids of the orders whose lines were all left out."""


def from_order_lines(
    table: Table, named: LongColumns, reading: Reading, keep_case: bool
) -> CodedBaskets:
    """Gather order lines into baskets, with spellings merged and labels applied."""
    baskets, _, labels, emptied = orders_in(table, named, reading, keep_case)
    baskets = replace(baskets, notes=baskets.notes + emptied_notes(len(emptied)))
    if table.is_file:
        baskets = in_one_spelling(baskets, keep_case)
    return baskets if labels is None else labelled(baskets, labels)


def emptied_notes(count: int) -> list[Message]:
    """Give a note on the orders whose lines were all left out, if there are any."""
    return [Message("baskets.emptied", rows=count)] if count else []


def orders_in(table: Table, named: LongColumns, reading: Reading, keep_case: bool) -> Orders:
    """Group the lines by order, leaving out those with no id, no item or no sale."""
    names = table.cells.columns
    id_columns, item = resolve_all(named.basket, names), resolve(named.item, names)
    if not id_columns or item in id_columns:
        raise InputError(Message("baskets.same_column"))
    fold = table.is_file and not keep_case
    ids = pl.DataFrame([identifiers(table.cells[name], fold) for name in id_columns])
    ids, notes = _unmerged(ids, table)
    cells = table.cells[item]
    separator = packed.separator_in_orders(ids, cells, named.item_separator)
    details = named.details and read_details(table, named.details, reading)
    if separator or cells.dtype == pl.List:
        lists = packed.split(cells, separator) if separator else cells
        rows = np.repeat(np.arange(len(ids)), lists.list.len().fill_null(0).clip(1).to_numpy())
        table, ids, cells = table.take(rows), ids[rows], lists.explode()
        details = details and details.spread_over(rows)
        notes += packed.split_notes(separator)
    items = identifiers(cells, fold=False)

    has_id = ids.select(pl.all_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    checks = {"baskets.no_id": has_id, "baskets.no_item": items.is_not_null().to_numpy()}
    is_return = np.zeros(len(items), np.bool_)
    if named.quantity is not None:
        units = _quantities(table, resolve(named.quantity, names), reading, notes)
        checks["baskets.no_quantity"], is_return = units > 0, units < 0
    elif unused := [name for name in names if sounds_like_quantity(name) and name != item]:
        notes.append(Message("baskets.quantity_unused", column=unused[0]))
    if named.quantity is None and details and details.amounts is not None:
        is_return = details.amounts < 0
        checks["details.refunds"] = ~is_return
    keep = np.ones(len(items), np.bool_)
    for key, passes in checks.items():
        if failing := int((keep & ~passes).sum()):
            notes.append(Message(key, lines=Count(failing)))
        keep &= passes

    kept = ids.rename(dict(zip(id_columns, map(str, range(len(id_columns))), strict=True)))
    orders = (
        kept.with_row_index("line")
        .filter(keep)
        .group_by(kept.columns, maintain_order=True)
        .agg("line")
    )
    emptied = kept.filter(has_id & ~keep).unique().join(orders, kept.columns, "anti")
    groups, labels = orders["line"], None
    order = groups.explode() if len(groups) else pl.Series(dtype=pl.UInt32)
    coded = code_baskets(items.gather(order), bounds_of(groups.list.len().to_numpy()))
    if named.label is not None:
        shown = table.cells[resolve(named.label, names)].gather(order).cast(pl.String)
        labels = pl.DataFrame({"name": coded.items, "label": shown}).group_by("name", "label").len()
        labels = labels.with_columns(name=coded.vocabulary.names.gather(labels["name"]))
    if details:
        ids, is_return = orders.drop("line"), is_return & checks["baskets.no_item"]
        ids.columns = id_columns
        gathered, said = details.of_baskets(ids, order.to_numpy(), coded.bounds, items, is_return)
        coded, notes = replace(coded, details=gathered), notes + said
    return Orders(
        replace(coded, notes=notes, item_separator=separator), orders.drop("line"), labels, emptied
    )


def _unmerged(ids: pl.DataFrame, table: Table) -> tuple[pl.DataFrame, list[Message]]:
    """Give a workbook's merged order number to each of its lines. In other files, point it out."""
    first = ids.to_series()
    # One blank under an id may be a slip.
    if not first.null_count() or not opens_orders(first, at_least=2):
        return ids, []
    if table.origin != "workbook":
        return ids, [Message("orders.not_filled", column=first.name)]
    return ids.fill_null(strategy="forward"), [Message("orders.filled_down", columns=ids.columns)]


def _quantities(table: Table, quantity: str, reading: Reading, notes: list[Message]) -> Floats:
    # Only the sign matters, so "1,000" needs no decimal mark to be settled.
    alone = table.select([quantity])
    (column,) = typed_columns(alone, reading, [quantity], usual_decimal=",")
    if column.kind != "number" or not column.values.count():
        raise InputError(Message("baskets.bad_quantity", column=quantity))
    notes += reading_notes([column], reading)
    return column.values.cast(pl.Float64).fill_null(0).to_numpy()


def labelled(baskets: CodedBaskets, labels: pl.DataFrame) -> CodedBaskets:
    """Show each item under its commonest label. Items that share one keep their code beside it."""
    codes = baskets.vocabulary.names
    found = [
        baskets.vocabulary.find(name.strip() if isinstance(name, str) else name)
        for name in labels["name"]
    ]
    commonest = (
        labels.with_columns(item=pl.Series(found, dtype=pl.Int64), label=tidy(labels["label"]))
        .filter(pl.col("label") != "", pl.col("item").is_not_null())
        .group_by("item", "label")
        .agg(pl.col("len").sum())
        .sort("len", "label", descending=[True, False])
        .unique("item", keep="first", maintain_order=True)
    )
    label, code = pl.col("label").fill_null(pl.col("code")), pl.col("code")
    shown = (
        pl.DataFrame({"item": np.arange(len(codes)), "code": codes.cast(pl.String)})
        .join(commonest, on="item", how="left", maintain_order="left")
        .with_columns(
            name=pl.when(label.is_duplicated()).then(label + " (" + code + ")").otherwise(label)
        )
        .sort("name", "item")
    )
    new_codes = np.argsort(shown["item"].to_numpy()).astype(np.int32)
    vocabulary = replace(
        baskets.vocabulary,
        names=shown["name"],
        product_codes=shown["code"],
        numbered=codes.dtype.is_integer(),
    )
    return replace(baskets, items=new_codes[baskets.items], vocabulary=vocabulary)
