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
    """Turns lists of items into a one-hot matrix, with a column for each item in sorted order.

    None, NaN and pandas' NA are not items, and one in the place of a basket is an empty basket.

    Attributes:
        columns_: The items, in the order of their columns, once fitted.
        columns_mapping_: The column of each item, once fitted.
    """

    def fit(self, X: Transactions) -> Self:
        """Learn which items there are.

        Args:
            X: The baskets, each a list of items.

        Returns:
            This encoder.

        Raises:
            InputError: If `X` is no list of baskets, or its items cannot be sorted together.

        Examples:
            >>> encoder = bateia.compat.TransactionEncoder().fit([["milk", "bread"], ["jam"]])
            >>> encoder.columns_
            ['bread', 'jam', 'milk']
        """
        items, _ = _items(_baskets(X))
        try:
            self.columns_ = sorted(set(items))
        except TypeError as error:
            raise WrongTypeError(Message("compat.not_items", cause=str(error))) from None
        self.columns_mapping_ = {item: column for column, item in enumerate(self.columns_)}
        return self

    def transform(self, X: Transactions, sparse: bool = False) -> Any:
        """Encode baskets as the rows of a one-hot matrix.

        Args:
            X: The baskets, each a list of items.
            sparse: Whether to give a SciPy CSR matrix, rather than a NumPy array.

        Returns:
            A boolean matrix with a row for each basket, and a column for each of `columns_`.

        Raises:
            InputError: If `X` is no list of baskets. It is also a `KeyError` if a basket has an
                item that the encoder was not fitted on.
            NotFittedError: If the encoder has not been fitted.

        Examples:
            >>> encoder = bateia.compat.TransactionEncoder().fit([["milk", "bread"], ["jam"]])
            >>> encoder.transform([["milk", "jam"]]).tolist()
            [[False, True, True]]
        """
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
        """Learn which items there are, and encode the same baskets.

        Args:
            X: The baskets, each a list of items.
            sparse: Whether to give a SciPy CSR matrix, rather than a NumPy array.

        Returns:
            A boolean matrix with a row for each basket, and a column for each of `columns_`.

        Raises:
            InputError: If `X` is no list of baskets, or its items cannot be sorted together.

        Examples:
            >>> baskets = [["milk", "bread"], ["milk"]]
            >>> bateia.compat.TransactionEncoder().fit_transform(baskets).tolist()
            [[True, True], [False, True]]
        """
        baskets = _baskets(X)
        return self.fit(baskets).transform(baskets, sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        """Turn the rows of a one-hot table back into baskets.

        Args:
            array: A dense or sparse table with a column for each of `columns_`. A blank cell holds
                no item.

        Returns:
            The items of each row, in sorted order.

        Raises:
            InputError: If the table has another number of columns.
            NotFittedError: If the encoder has not been fitted.

        Examples:
            >>> encoder = bateia.compat.TransactionEncoder().fit([["milk", "bread"], ["jam"]])
            >>> encoder.inverse_transform([[True, False, True]])
            [['bread', 'milk']]
        """
        check_is_fitted(self)
        cells = array.toarray() if hasattr(array, "toarray") else np.asarray(array)
        if len(cells) and cells.shape[1:] != (len(self.columns_),):
            raise InputError(Message("compat.width", columns=len(self.columns_)))
        rows = np.where(pd.isna(cells), False, cells)
        return [[self.columns_[column] for column in np.flatnonzero(row)] for row in rows]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Name the columns of the one-hot matrix, as scikit-learn's `set_output` needs.

        Args:
            input_features: Has no effect.

        Returns:
            The items of `columns_`, as a NumPy array of objects.

        Raises:
            NotFittedError: If the encoder has not been fitted.

        Examples:
            >>> encoder = bateia.compat.TransactionEncoder().fit([["milk", "bread"], ["jam"]])
            >>> encoder.get_feature_names_out().tolist()
            ['bread', 'jam', 'milk']
        """
        check_is_fitted(self)
        return np.fromiter(self.columns_, object)


def _baskets(X: Any) -> list[tuple[Any, ...]]:
    """Check the baskets, and read each into a tuple."""
    # Iterating over a data frame gives its columns or their names, and not its rows.
    if hasattr(X, "columns") or isinstance(X, str) or not isinstance(X, Iterable):
        raise WrongTypeError(Message("compat.not_baskets", kind=type(X).__name__))
    return [_basket(basket, position) for position, basket in enumerate(X)]


def _basket(basket: Any, position: int) -> tuple[Any, ...]:
    """Read one basket into a tuple. A blank is an empty basket, and text is refused."""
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
    """Lay the baskets end to end without their blanks, and give the bounds between them."""
    cells = np.fromiter(chain.from_iterable(baskets), object)
    filled = ~pd.isna(cells)
    bounds = bounds_of(np.fromiter(map(len, baskets), np.int64))
    return cells[filled].tolist(), bounds_of(filled)[bounds]
