"""Lists of items to a one-hot matrix, and back."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from bateia.compat.errors import UnknownKeyError, WrongTypeError
from bateia.errors import InputError
from bateia.runtime.arrays import Ints
from bateia.tables.baskets.coding import bounds_of
from bateia.text import Message

Transactions = Iterable[Iterable[Any]]


class TransactionEncoder(TransformerMixin, BaseEstimator):
    """A column for each item, in sorted order. `columns_` lists them once fitted.

    None, NaN and pandas' NA are not items, and one in the place of a basket is an empty basket.
    """

    def fit(self, X: Transactions) -> Self:
        items, _ = _items(_baskets(X))
        try:
            self.columns_ = sorted(set(items))
        except TypeError as error:
            raise WrongTypeError(Message("compat.not_items", cause=str(error))) from None
        self.columns_mapping_ = {item: column for column, item in enumerate(self.columns_)}
        return self

    def transform(self, X: Transactions, sparse: bool = False) -> Any:
        """A boolean array with a row for each basket, or a CSR matrix if `sparse`."""
        check_is_fitted(self)
        items, bounds = _items(_baskets(X))
        try:
            columns = np.fromiter(map(self.columns_mapping_.__getitem__, items), np.int64)
        except KeyError as error:
            raise UnknownKeyError(Message("compat.unseen", item=error.args[0])) from None
        except TypeError as error:
            raise WrongTypeError(Message("compat.not_items", cause=str(error))) from None
        shape = len(bounds) - 1, len(self.columns_)
        matrix = csr_matrix((np.ones(len(columns), np.bool_), columns, bounds), shape)
        matrix.sum_duplicates()
        return matrix if sparse else matrix.toarray()

    def fit_transform(self, X: Transactions, sparse: bool = False) -> Any:
        baskets = _baskets(X)
        return self.fit(baskets).transform(baskets, sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        """The items of each row of a one-hot table. A blank cell holds no item."""
        check_is_fitted(self)
        cells = array.toarray() if hasattr(array, "toarray") else np.asarray(array)
        if len(cells) and cells.shape[1:] != (len(self.columns_),):
            raise InputError(Message("compat.width", columns=len(self.columns_)))
        rows = np.where(pd.isna(cells), False, cells)
        return [[self.columns_[column] for column in np.flatnonzero(row)] for row in rows]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.fromiter(self.columns_, object)


def _baskets(X: Any) -> list[tuple[Any, ...]]:
    # Iterating over a data frame gives its columns or their names, and not its rows.
    if hasattr(X, "columns") or isinstance(X, str) or not isinstance(X, Iterable):
        raise WrongTypeError(Message("compat.not_baskets", kind=type(X).__name__))
    return [_basket(basket, position) for position, basket in enumerate(X)]


def _basket(basket: Any, position: int) -> tuple[Any, ...]:
    if isinstance(basket, (str, bytes)):
        raise InputError(Message("compat.text_basket", position=position, value=basket))
    try:
        return tuple(basket)
    except TypeError:
        if pd.isna(basket):
            return ()
        raise WrongTypeError(
            Message("compat.not_basket", position=position, value=basket)
        ) from None


def _items(baskets: list[tuple[Any, ...]]) -> tuple[list[Any], Ints]:
    """The baskets end to end without their blanks, and the bounds between them."""
    cells = np.fromiter(chain.from_iterable(baskets), object)
    filled = ~pd.isna(cells)
    bounds = bounds_of(np.fromiter(map(len, baskets), np.int64))
    return cells[filled].tolist(), bounds_of(filled)[bounds]
