"""High and low raters: which columns are ratings, and taking each row's own mean from them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.tables.inference.roles import Role, are_whole
from bateia.tables.names import Names, resolve_all
from bateia.tables.surveys.order import AnswerOrder
from bateia.text import Message

ALL_RATINGS = "ratings"
_HIGHEST_RATING = 10
# Far above rounding, and far below any real difference between ratings.
_DECIMALS = 12


@dataclass(frozen=True)
class RowCentering:
    """Subtracts each row's own mean over some columns. Plain data, replayed on new rows."""

    columns: tuple[str, ...]
    fills: tuple[float, ...]
    """What a blank becomes in each column: the median of its centred values."""
    usual_mean: float

    def mean_of(self, row: pl.DataFrame) -> float:
        """Give one row's own mean, or the usual one if it has no ratings."""
        mean = row.select(self.columns).mean_horizontal()[0]
        return self.usual_mean if mean is None else float(mean)

    def apply(self, values: pl.DataFrame) -> pl.DataFrame:
        centered = _centered(values.select(self.columns))
        return values.with_columns(map(pl.Series.fill_null, centered, self.fills))


def columns_to_center(wanted: Names, roles: list[Role]) -> list[str]:
    """Find and check the columns that `center_rows` names."""
    known = [role.name for role in roles]
    numbers = {
        role.name: (role.values, role.answers)
        for role in roles
        if role.role in ("numeric", "ordered") and role.column.kind != "date"
    }
    is_all = isinstance(wanted, str) and wanted == ALL_RATINGS and wanted not in known
    names = ratings_among(numbers) if is_all else resolve_all(wanted, known)
    if unfit := [name for name in names if name not in numbers]:
        raise InputError(Message("survey.not_ratings", columns=unfit))
    if len(names) < 2:
        raise InputError(Message("survey.few_ratings"))
    return names


def fit_centering(names: list[str], used: list[Role]) -> tuple[RowCentering, pl.DataFrame]:
    """Fit the centring of these columns, and give them centred, with their blanks."""
    values = {role.name: role.values for role in used}
    if unused := [name for name in names if name not in values]:
        raise InputError(Message("survey.not_ratings", columns=unused))
    ratings = pl.DataFrame({name: values[name] for name in names})
    centered = _centered(ratings)
    if flat := [one.name for one in centered if one.drop_nulls().round(_DECIMALS).n_unique() == 1]:
        raise InputError(Message("survey.flat_ratings", columns=flat))
    usual = cast(float, ratings.mean_horizontal().mean())
    return RowCentering(tuple(names), centered.median().row(0), usual), centered


def ratings_among(columns: Mapping[str, tuple[pl.Series, object]]) -> list[str]:
    """Find the most columns that share a rating scale, from their values and any order."""
    by_scale = defaultdict(list)
    for name, (values, order) in columns.items():
        if isinstance(order, AnswerOrder):
            if order.scale != "bands":
                by_scale[order.scale].append(name)
        elif values.dtype.is_numeric():
            low, high = cast(float, values.min()), cast(float, values.max())
            if 0 <= low < high - 1 and high <= _HIGHEST_RATING and are_whole(values):
                by_scale[str(high)].append(name)
    return max(by_scale.values(), key=len, default=[])


def _centered(ratings: pl.DataFrame) -> pl.DataFrame:
    # Summed in NumPy, column by column, so that a row gets the same bits in any table.
    sums, counts = np.zeros(len(ratings)), np.zeros(len(ratings))
    for column in ratings:
        sums += column.fill_null(0).to_numpy()
        counts += column.is_not_null().to_numpy()
    means = pl.Series(sums / np.maximum(counts, 1))
    return pl.DataFrame([column - means for column in ratings])
