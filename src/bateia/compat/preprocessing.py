"""Lists of items to a one-hot matrix, and back."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin

from bateia.compat.errors import UnknownKeyError
from bateia.tables.baskets.coding import bounds_of
from bateia.text import Message

Transactions = Iterable[Iterable[Any]]


class TransactionEncoder(TransformerMixin, BaseEstimator):
    """A column for each item, in sorted order. `columns_` lists them once fitted."""

    def fit(self, X: Transactions) -> Self:
        self.columns_ = sorted(set(chain.from_iterable(X)))
        self.columns_mapping_ = {item: column for column, item in enumerate(self.columns_)}
        return self

    def transform(self, X: Transactions, sparse: bool = False) -> Any:
        """A boolean array with a row for each basket, or a CSR matrix if `sparse`."""
        baskets = list(map(tuple, X))
        bounds = bounds_of(np.fromiter(map(len, baskets), np.int64))
        try:
            columns = np.fromiter(map(self.columns_mapping_.__getitem__, chain(*baskets)), np.int64)
        except KeyError as error:
            raise UnknownKeyError(Message("compat.unseen", item=error.args[0])) from None
        shape = len(baskets), len(self.columns_)
        matrix = csr_matrix((np.ones(len(columns), np.bool_), columns, bounds), shape)
        matrix.sum_duplicates()
        return matrix if sparse else matrix.toarray()

    def fit_transform(self, X: Transactions, sparse: bool = False) -> Any:
        baskets = list(map(tuple, X))
        return self.fit(baskets).transform(baskets, sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        rows = array.toarray() if hasattr(array, "toarray") else np.asarray(array)
        return [[self.columns_[column] for column in np.flatnonzero(row)] for row in rows]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return np.fromiter(self.columns_, object)
