"""Baskets given as Python objects, which are taken as they are."""

import functools
import operator
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, cast

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.forks import require_polars_threads
from bateia.tables.baskets.coding import CodedBaskets, bounds_of, code_baskets, code_lists, renamed
from bateia.tables.baskets.in_python.numbered_lists import from_numbered_lists
from bateia.text import Message


def from_lists(data: Any) -> CodedBaskets:
    """Code an iterable of baskets, each an iterable of text or of integers."""
    require_polars_threads()
    if not isinstance(data, Iterable):
        raise InputError(Message("baskets.not_baskets", kind=type(data).__name__))
    baskets = list(data.values() if isinstance(data, Mapping) else data)
    if (numbered := from_numbered_lists(baskets)) is not None:
        return numbered
    if not set(map(type, baskets)) <= {list, tuple, set, frozenset}:
        baskets = [_as_list(basket) for basket in baskets]
    bounds = bounds_of(np.fromiter(map(len, baskets), np.int64, len(baskets)))
    items: list[Any] = functools.reduce(operator.iadd, baskets, [])
    coded = code_baskets(_as_series(items), bounds)
    names = coded.vocabulary.names
    if names.dtype == pl.String and (blank := names.str.strip_chars() == "").any():
        return renamed(coded, names.set(blank, None))
    return coded


def from_list_column(lists: pl.Series) -> CodedBaskets:
    """Code a column of lists. Integers never become Python objects on the way."""
    if not isinstance(lists.dtype, pl.List) or not lists.dtype.inner.is_signed_integer():
        return from_lists(lists.to_list())
    return code_lists(lists.cast(pl.List(pl.Int64)))


def _as_list(basket: Any) -> list[Any]:
    if isinstance(basket, str | bytes):
        raise InputError(Message("baskets.string", value=basket))
    if is_blank(basket):
        return []
    if not isinstance(basket, Iterable):
        raise InputError(Message("baskets.not_basket", value=basket))
    return list(basket)


def _as_series(items: list[Any]) -> pl.Series:
    with suppress(TypeError, ValueError, OverflowError):
        return pl.Series(
            items, dtype=pl.String if items and isinstance(items[0], str) else pl.Int64
        )
    present = [None if is_blank(item) else item for item in items]
    first = next((item for item in present if item is not None), "")
    for item in present:
        if item is not None and not (
            isinstance(item, str) if isinstance(first, str) else is_integer(item)
        ):
            raise InputError(Message("baskets.item_types", first=first, other=item))
    if isinstance(first, str):
        return pl.Series(present, dtype=pl.String)
    return pl.Series([None if item is None else int(item) for item in present], dtype=pl.Int64)


def is_integer(item: Any) -> bool:
    """Whether an item is a whole number that fits 64 bits.

    Whole floats count: pandas turns a column of integers with a blank into floats.
    """
    return isinstance(item, Real) and item % 1 == 0 and -(2**63) <= cast(int, item) < 2**63


def is_blank(item: Any) -> bool:
    """Whether an item is None, NaN, pandas' NA or text of spaces alone."""
    if isinstance(item, str):
        return not item.strip()
    return (
        item is None
        or type(item).__name__ in ("NAType", "NaTType")
        or (isinstance(item, Real) and item != item)
    )
