"""A scikit-learn style clusterer or pipeline, adapted to prepared rows."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import issparse
from sklearn.base import OutlierMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from bateia.clustering.partition import size_order
from bateia.clustering.quality.agreement import agreement
from bateia.errors import InputError
from bateia.explanation.inputs import Grouping
from bateia.explanation.own_groups import stored_labels_fit
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.tables.preparing.preparation import Prepared
from bateia.tables.reading.frames import for_user, is_pandas
from bateia.text import Message

_HELD_CONSTANT = Message("explain.held_constant")
_MODEL_ERRORS = (ValueError, TypeError, LookupError, AttributeError, pl.exceptions.PolarsError)
# Two groupings are the same from this agreement, as in the verdict, and related from the next.
_SAME_GROUPS = 0.9
_RELATED_GROUPS = 0.5


class SklearnAdapter:
    """Takes a fitted model's own groups, or fits a clone. The given model is never touched."""

    landmarks = None

    def __init__(self, model: Any, data: Any, table: Prepared, seed: int) -> None:
        last = _last_step(model)
        self.name = type(last).__name__
        if not _may_cluster(last):
            raise InputError(Message("explain.not_a_model", kind=self.name))
        self._template, self._preparation = clone(model), table.preparation
        parameters = self._template.get_params()
        unseeded = (
            n for n, value in parameters.items() if n.endswith("random_state") and value is None
        )
        self._template.set_params(**dict.fromkeys(unseeded, seed))
        self._as_pandas = is_pandas(data)
        self._takes_columns = _takes_columns(model)
        self.transforms = isinstance(model, Pipeline) and len(model) > 1
        self.notes: list[Message] = []

        in_memory = is_pandas(data) or isinstance(data, pl.DataFrame | np.ndarray)
        self._first_row = np.array(data[:1], object).ravel().tolist() if in_memory else []

        self._fitted, space, found = self._fit(table.rows)
        self.predicts = hasattr(self._fitted, "predict")
        self._is_users = _is_fitted(model)
        if self._is_users:
            self._fitted = deepcopy(model)
            space, found = self._users_groups(data, table.rows, Grouping(space, found))
        if found.max() < 0:
            raise InputError(Message("explain.all_noise", model=self.name))
        own, codes = np.unique(found[found >= 0], return_inverse=True)
        if not self._is_users:
            own = own[size_order(codes.astype(np.int32))]
        elif own[-1] >= len(own):
            self.notes.append(
                Message("explain.renumbered", numbers=own.tolist(), last=len(own) - 1)
            )
        self._numbers = {label: number for number, label in enumerate(own.tolist())}
        self.grouping = Grouping(space, self._numbered(found))

    def assign(self, rows: Floats, workers: Workers) -> Codes:
        given = self._users_input(rows) if self._is_users else self._input(rows)
        return self._numbered(self._fitted.predict(given))

    def _numbered(self, found: np.ndarray) -> Codes:
        return np.array([self._numbers.get(label, -1) for label in found.tolist()], np.int32)

    def _users_groups(self, data: Any, rows: Floats, refit: Grouping) -> Grouping:
        """The fitted model's groups of these rows, under its own labels."""
        model = self._fitted
        space = refit.space
        placed = predicted = None
        # A model may want columns that Bateia cannot rebuild. Its stored labels then serve.
        with suppress(*_MODEL_ERRORS):
            if self.transforms:
                space = _dense(model[:-1].transform(self._users_input(rows)))
            placed = predicted = np.asarray(model.predict(self._users_input(rows)))
        with suppress(*_MODEL_ERRORS):
            if is_pandas(data) or isinstance(data, pl.DataFrame):
                predicted = np.asarray(model.predict(data[list(model.feature_names_in_)]))
        stored = np.asarray(getattr(_last_step(model), "labels_", ()))
        if len(stored) == len(rows) and (
            (predicted is None and agreement(stored, refit.labels) >= _RELATED_GROUPS)
            or stored_labels_fit(rows, stored, predicted)
        ):
            found = stored
        elif predicted is not None:
            found = predicted
        else:
            raise InputError(Message("explain.other_rows", model=self.name))
        self.notes.append(Message("explain.fitted", model=self.name))
        if self.predicts and (
            placed is None or np.mean((placed == found) | (found < 0)) < _SAME_GROUPS
        ):
            self.predicts = False
            self.notes.append(Message("explain.other_space", model=self.name))
        if (alike := agreement(found, refit.labels)) < _SAME_GROUPS:
            self.notes.append(Message("explain.refit_differs", model=self.name, agreement=alike))
        return Grouping(space, found)

    def _users_input(self, rows: Floats) -> Any:
        """The columns that the user's model was fitted on, even those that were not prepared."""
        columns = [step.column for step in self._preparation.steps]
        names = getattr(self._fitted, "feature_names_in_", None)
        if names is None and getattr(self._fitted, "n_features_in_", 0) in (0, rows.shape[1]):
            return self._input(rows)
        values = self._preparation.decode(rows)
        unused = zip(columns, self._first_row, strict=False)
        values = values.with_columns(
            pl.Series(name, [cell] * len(rows)) for name, cell in unused if name not in values
        )
        if names is None:
            return values.select(columns).to_numpy()
        return for_user(values.select(list(names)), self._as_pandas)

    def refit(self, rows: Floats, dropped: Sequence[int], workers: Workers) -> Grouping:
        with warnings.catch_warnings():
            # These would be about our resamples, with their repeated rows, not the user's table.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return self._refit(rows, dropped)

    def _refit(self, rows: Floats, dropped: Sequence[int]) -> Grouping:
        if not (dropped and self._takes_columns):
            try:
                _, space, found = self._fit(np.delete(rows, dropped, axis=1))
                return Grouping(space, _codes(found))
            except InputError:
                if not dropped:
                    raise
        # The model counts on its columns, so this one stays but says nothing.
        if _HELD_CONSTANT not in self.notes:
            self.notes.append(_HELD_CONSTANT)
        flat = rows.copy()
        flat[:, dropped] = rows[0, dropped]
        _, space, found = self._fit(flat)
        return Grouping(space, _codes(found))

    def _fit(self, rows: Floats) -> tuple[Any, Floats, np.ndarray]:
        """The fitted clone, the rows as its last step saw them, and its own labels."""
        model, given = clone(self._template), self._input(rows)
        last = _last_step(model)
        try:
            space = model[:-1].fit_transform(given) if self.transforms else given
            if hasattr(last, "fit_predict"):
                found = np.asarray(last.fit_predict(space))
            else:
                found = np.asarray(getattr(last.fit(space), "labels_", None))
        except _MODEL_ERRORS as error:
            raise InputError(
                Message("explain.failed", model=self.name, cause=str(error))
            ) from error
        if found.shape != (len(rows),) or found.dtype.kind not in "iu":
            raise InputError(Message("explain.not_a_model", kind=self.name))
        return model, _dense(space), found

    def _input(self, rows: Floats) -> Any:
        if self._takes_columns:
            return for_user(self._preparation.decode(rows), self._as_pandas)
        return rows.copy()  # a model may scale in place


def fitted_columns(model: Any) -> list[str] | None:
    """The columns that a fitted model knows by name, unless it chooses among them itself."""
    if not _may_cluster(_last_step(model)) or not _is_fitted(model) or _takes_columns(model):
        return None
    return list(getattr(model, "feature_names_in_", ())) or None


def _last_step(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def _is_fitted(model: Any) -> bool:
    """By scikit-learn's convention, a fit leaves attributes whose names end in an underscore."""
    return any(name.endswith("_") and name[0] != "_" for name in vars(_last_step(model)))


def _takes_columns(model: Any) -> bool:
    parts = model.get_params().values()
    return any(isinstance(one, ColumnTransformer | OneHotEncoder | OrdinalEncoder) for one in parts)


def _codes(found: np.ndarray) -> Codes:
    """A model's labels, counted from 0 with no gaps. Noise stays -1."""
    own = np.unique(found[found >= 0])
    return np.where(found < 0, -1, np.searchsorted(own, found)).astype(np.int32)


def _dense(space: Any) -> Floats:
    return frozen_floats(np.asarray(space.toarray() if issparse(space) else space, float))


def _may_cluster(model: Any) -> bool:
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "get_params")):
        return False
    # An outlier detector's 1 and -1 would pass for one group and noise.
    return not isinstance(model, OutlierMixin)
