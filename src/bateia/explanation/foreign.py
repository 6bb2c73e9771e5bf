"""A scikit-learn style clusterer or pipeline, adapted to prepared rows."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import OutlierMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from bateia.clustering.partition import size_order
from bateia.errors import InputError
from bateia.explanation.study import Grouping
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.tables.frames import for_user
from bateia.tables.preparation import Prepared
from bateia.text import Message

_HELD_CONSTANT = Message("explain.held_constant")


class Foreign:
    """Fits a clone at once. The model that was given is never touched."""

    def __init__(self, model: Any, table: Prepared, as_pandas: bool, seed: int) -> None:
        last = model[-1] if isinstance(model, Pipeline) else model
        self.name = type(last).__name__
        if not _may_cluster(last):
            raise InputError(Message("explain.not_a_model", kind=self.name))
        self._template, self._preparation = clone(model), table.preparation
        parameters = self._template.get_params()
        unseeded = (
            n for n, value in parameters.items() if n.endswith("random_state") and value is None
        )
        self._template.set_params(**dict.fromkeys(unseeded, seed))
        self._as_pandas = as_pandas
        self._takes_columns = any(
            isinstance(part, ColumnTransformer | OneHotEncoder | OrdinalEncoder)
            for part in parameters.values()
        )
        self.transforms = isinstance(model, Pipeline) and len(model) > 1
        self.notes: list[Message] = []

        self._fitted, space, self._own_labels, labels = self._fit(table.rows)
        if labels.max() < 0:
            raise InputError(Message("explain.all_noise", model=self.name))
        self._numbers = np.argsort(size_order(labels[labels >= 0])).astype(np.int32)
        self.grouping = Grouping(space, np.where(labels < 0, labels, self._numbers[labels]))

    @property
    def predicts(self) -> bool:
        return hasattr(self._fitted, "predict")

    def assign(self, rows: Floats, workers: Workers) -> Codes:
        numbers = dict(zip(self._own_labels, self._numbers, strict=True))
        found = self._fitted.predict(self._input(rows))
        return np.array([numbers.get(label, -1) for label in found], np.int32)

    def refit(self, rows: Floats, dropped: Sequence[int], workers: Workers) -> Grouping:
        with warnings.catch_warnings():
            # These would be about our resamples, with their repeated rows, not the user's table.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return self._refit(rows, dropped)

    def _refit(self, rows: Floats, dropped: Sequence[int]) -> Grouping:
        if not (dropped and self._takes_columns):
            try:
                _, space, _, labels = self._fit(np.delete(rows, dropped, axis=1))
                return Grouping(space, labels)
            except InputError:
                if not dropped:
                    raise
        # The model counts on its columns, so this one stays but says nothing.
        if _HELD_CONSTANT not in self.notes:
            self.notes.append(_HELD_CONSTANT)
        flat = rows.copy()
        flat[:, dropped] = rows[0, dropped]
        _, space, _, labels = self._fit(flat)
        return Grouping(space, labels)

    def _fit(self, rows: Floats) -> tuple[Any, Floats, np.ndarray, Codes]:
        """The fitted clone, the rows as its last step saw them, its own labels, and their codes."""
        model, given = clone(self._template), self._input(rows)
        last = model[-1] if isinstance(model, Pipeline) else model
        try:
            space = model[:-1].fit_transform(given) if self.transforms else given
            if hasattr(last, "fit_predict"):
                found = np.asarray(last.fit_predict(space))
            else:
                found = np.asarray(getattr(last.fit(space), "labels_", None))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(
                Message("explain.failed", model=self.name, cause=str(error))
            ) from error
        if found.shape != (len(rows),) or found.dtype.kind not in "iu":
            raise InputError(Message("explain.not_a_model", kind=self.name))
        own, labels = np.unique(found[found >= 0]), np.full(len(rows), -1, np.int32)
        labels[found >= 0] = np.searchsorted(own, found[found >= 0])
        return (
            model,
            frozen_floats(np.asarray(space.toarray() if issparse(space) else space, float)),
            own,
            labels,
        )

    def _input(self, rows: Floats) -> Any:
        if self._takes_columns:
            return for_user(self._preparation.decode(rows), self._as_pandas)
        return rows.copy()  # a model may scale in place


def _may_cluster(model: Any) -> bool:
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "get_params")):
        return False
    # An outlier detector's 1 and -1 would pass for one group and noise.
    return not isinstance(model, OutlierMixin)
