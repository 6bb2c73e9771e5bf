"""Typed columns to a matrix, remembering which matrix columns came from which input column."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Floats, Ints, frozen_floats
from bateia.runtime.blocks import spans
from bateia.runtime.forks import require_polars_threads
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.grid import require_cells
from bateia.tables.inference.outcomes import OutcomeColumns
from bateia.tables.inference.roles import Role
from bateia.tables.names import Names, resolve
from bateia.tables.preparing.features import Feature, NumericFeature, fit_feature
from bateia.tables.preparing.scaling import CLIP
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.raters import RowCentering, columns_to_center, fit_centering
from bateia.tables.surveys.tick_boxes import TickBoxes
from bateia.text import Count, Message

# A judgement: squared, such a weight still leaves the other columns some digits of a float.
_HEAVIEST = 1e6
# A judgement: 4 MB of floats for each thread.
_CELLS_AT_ONCE = 500_000
# A column's weight falls from 1 to 0 as its blanks go from 40% to 50% of the rows.
_FADING_SHARE = 0.1


@dataclass(frozen=True)
class Step:
    """What was done with one input column."""

    column: str
    role: str
    actions: list[Message]
    asked_for: bool
    is_filled: bool | None = None
    """Whether blanks were filled in. A model of format version 1 has None."""


@dataclass(frozen=True)
class Preparation:
    """Holds the fitted features, what was done with each column, and the file's decimal mark."""

    features: list[Feature]
    steps: list[Step]
    decimal: str | None
    centering: RowCentering | None = None

    @property
    def width(self) -> int:
        """How many columns the matrix has."""
        return sum(feature.width for feature in self.features)

    def centered(self, values: pl.DataFrame) -> pl.DataFrame:
        """Give the values as the features take them: less each row's own mean, if asked."""
        return self.centering.apply(values) if self.centering else values

    def matrix_columns(self) -> dict[str, range]:
        """Map each input column to its matrix columns. One asked for but unusable has none."""
        bounds = pairwise(accumulate((feature.width for feature in self.features), initial=0))
        used = {
            feature.name: range(*ends) for feature, ends in zip(self.features, bounds, strict=True)
        }
        listed = (step.column for step in self.steps if step.asked_for or step.column in used)
        return {name: used.get(name, range(0)) for name in listed}

    def matrix(self, values: pl.DataFrame, limits: Limits, workers: Workers) -> Floats:
        """Encode typed columns as the matrix that is clustered."""
        require_polars_threads()
        width = self.width
        require_cells(len(values), width, limits)
        matrix, values = np.empty((len(values), width)), self.centered(values)

        def fill(span: slice) -> None:
            parts = [feature.encode(values[feature.name][span]) for feature in self.features]
            matrix[span] = np.concatenate(parts).T

        workers.map(fill, spans(len(values), max(4096, _CELLS_AT_ONCE // width)))
        return frozen_floats(matrix)

    def with_features(
        self, features: list[Feature], blanks: pl.DataFrame, scale: str
    ) -> "Preparation":
        """Swap in refitted features. `blanks` is one row that counts each column's blanks."""
        steps = {step.column: step for step in self.steps}
        for one in features:
            steps[one.name] = _with_actions(steps[one.name], one, blanks[one.name][0], scale)
        return replace(self, features=features, steps=list(steps.values()))

    def decode(self, rows: Floats, like: pl.DataFrame | None = None) -> pl.DataFrame:
        """The values that come nearest to these matrix rows, for a rater as high as row `like`."""
        columns = self.matrix_columns()
        values = pl.DataFrame(
            {
                feature.name: feature.decode(rows[:, columns[feature.name]])
                for feature in self.features
            }
        )
        if self.centering is None:
            return values
        mean = self.centering.usual_mean if like is None else self.centering.mean_of(like)
        return values.with_columns(values[name] + mean for name in self.centering.columns)


@dataclass(frozen=True)
class Prepared:
    """Holds a preparation together with the rows that it was fitted on."""

    preparation: Preparation
    values: pl.DataFrame
    """The columns in use, in the user's units."""
    left_out: pl.DataFrame
    """Usable columns that the user left out."""
    rows: Floats
    notes: list[Message]
    answers: dict[str, AnswerOrder | TickBoxes] = field(default_factory=dict)
    """What the values of a survey's columns mean, whether in use or left out."""
    row_weights: Floats | None = None
    blank_rows: Ints | None = None
    """Where the input has rows with nothing usable, if they were left out of these."""
    ids: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The unused columns that may hold ids, for every input row. They are never saved."""
    outcomes: OutcomeColumns | None = None


def fit_preparation(
    roles: list[Role],
    scale: str,
    weights: Mapping[Any, float] | None,
    workers: Workers,
    center_rows: Names | None = None,
) -> tuple[Preparation, pl.DataFrame]:
    """Fit the preparation, and give it with the columns that it uses, in the user's units."""
    factors = _checked_weights(weights, roles)
    used = [role for role in roles if role.role != "ignored" and factors.get(role.name, 1) > 0]
    if not used:
        reasons = [
            Message("common.because", name=role.name, reason=role.reason)
            for role in roles
            if role.role == "ignored"
        ]
        raise InputError(
            Message("columns.none_usable", reasons=reasons or [Message("role.no_weight")])
        )
    if scale == "auto":
        factors = {role.name: _fading(role) for role in used} | factors
    centering, centered = (
        (None, pl.DataFrame())
        if center_rows is None
        else fit_centering(columns_to_center(center_rows, roles), used)
    )

    def fit(role: Role) -> Feature:
        own = centered.get_column(role.name, default=None)
        return fit_feature(role, scale, factors.get(role.name, 1.0), own)

    features = workers.map(fit, used)
    by_name = {feature.name: feature for feature in features}
    steps = [_step(role, by_name.get(role.name), scale) for role in roles]
    for step in steps:
        if step.column in centered.columns:
            step.actions.insert(0, Message("action.centered"))
    decimal = next((role.column.decimal for role in used if role.column.decimal), None)
    return Preparation(features, steps, decimal, centering), pl.DataFrame(
        {role.name: role.values for role in used}
    )


def _fading(role: Role) -> float:
    """The weight of a column that is nearly half empty, and would be set aside if it were more."""
    rows = len(role.values)
    room = (rows // 2 + 1 - role.values.null_count()) / (_FADING_SHARE * rows)
    return 1.0 if role.asked_for else min(1.0, float(f"{room:.2g}"))


def fading_notes(roles: list[Role], preparation: Preparation) -> list[Message]:
    """Give a note on the columns that weigh less for being nearly half empty."""
    weights = {feature.name: feature.weight for feature in preparation.features}
    faded = [role.name for role in roles if weights.get(role.name) == _fading(role) < 1]
    return [Message("prepared.faded", columns=faded)] if faded else []


def _checked_weights(weights: Mapping[Any, float] | None, roles: list[Role]) -> dict[str, float]:
    if weights is None:
        return {}
    if not isinstance(weights, Mapping):
        raise InputError(Message("argument.weights"))
    by_name = {role.name: role for role in roles}
    factors: dict[str, float] = {}
    for given, weight in weights.items():
        name = resolve(given, list(by_name))
        if not isinstance(weight, Real) or not (
            weight == 0 or 1 / _HEAVIEST <= weight <= _HEAVIEST
        ):
            raise InputError(Message("argument.weight", column=name, value=weight))
        role = by_name[name]
        if weight and role.cause not in (None, "constant"):
            raise InputError(Message("argument.weight_unused", column=name, reason=role.reason))
        factors[name] = float(weight)
    return factors


def _step(role: Role, feature: Feature | None, scale: str) -> Step:
    if feature is None:
        reason = role.reason if role.role == "ignored" else Message("role.no_weight")
        asked_for = role.asked_for or role.role != "ignored"
        return Step(role.name, "ignored", [reason], asked_for, is_filled=False)
    step = Step(role.name, role.role, [], role.asked_for)
    return _with_actions(step, feature, role.values.null_count(), scale)


def _with_actions(step: Step, feature: Feature, missing: int, scale: str) -> Step:
    actions = feature.steps(scale)
    if missing:
        key = "action.median" if isinstance(feature, NumericFeature) else "action.shares"
        actions.insert(0, Message(key, cells=missing))
    if feature.weight != 1:
        actions.append(Message("action.weight", weight=feature.weight))
    return replace(step, actions=actions, is_filled=missing > 0)


def missing_notes(blanks: pl.DataFrame, preparation: Preparation) -> list[Message]:
    """Say which blanks were filled in. `blanks` is one row that counts each column's."""
    notes = []
    for key, of_numbers in (("prepared.median", True), ("prepared.shares", False)):
        counts = [
            Message("common.counted", name=feature.name, count=count)
            for feature in preparation.features
            if isinstance(feature, NumericFeature) == of_numbers
            and (count := blanks[feature.name][0])
        ]
        if counts:
            notes.append(Message(key, columns=counts))
    return notes


def reshaping_notes(preparation: Preparation, matrix: Floats) -> list[Message]:
    """Say which columns were reshaped for their skew, and how many cells were clipped."""
    numeric = [feature for feature in preparation.features if isinstance(feature, NumericFeature)]
    notes = []
    reshaped = [feature for feature in numeric if feature.scaling.log_unit is not None]
    if logged := [feature.name for feature in reshaped if not feature.scaling.power]:
        notes.append(Message("prepared.logged", columns=logged))
    if powered := [feature.name for feature in reshaped if feature.scaling.power]:
        notes.append(Message("prepared.powered", columns=powered))
    if clipped := clipped_cells(preparation, matrix):
        cells = Count(sum(clipped.values()))
        notes.append(Message("prepared.clipped", cells=cells, columns=list(clipped), clip=CLIP))
    return notes


def clipped_cells(preparation: Preparation, matrix: Floats) -> dict[str, int]:
    """How many cells were clipped, in each column that has any."""
    columns = preparation.matrix_columns()
    bounds = np.full(matrix.shape[1], np.inf)
    for feature in preparation.features:
        if isinstance(feature, NumericFeature) and feature.scaling.clip:
            bounds[columns[feature.name].start] = CLIP * feature.weight
    if np.isinf(bounds).all():
        return {}
    counts = np.zeros(len(bounds), np.int64)
    for span in spans(len(matrix), 4096):
        beyond = np.flatnonzero(np.abs(matrix[span]) >= bounds)
        counts += np.bincount(beyond % len(bounds), minlength=len(bounds))
    return {name: count for name, own in columns.items() if (count := int(counts[own].sum()))}
