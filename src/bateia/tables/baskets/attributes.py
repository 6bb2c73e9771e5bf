"""An ordinary table as baskets of `column=value` items."""

from dataclasses import replace

import numpy as np
import polars as pl

from bateia.runtime.arrays import Floats
from bateia.runtime.limits import Limits
from bateia.tables.baskets.coding import CodedBaskets, bounds_of, code_baskets
from bateia.tables.inference.columns import reading_notes
from bateia.tables.inference.loading import Loaded
from bateia.tables.inference.roles import Role, assign_roles, role_notes
from bateia.tables.names import Names
from bateia.tables.options import Reading
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.questions import SurveyOptions, survey_notes, survey_roles
from bateia.text import Message

# Up to five values, as of a rating, are an item each. Others go in quartiles. Both are judgements.
BINS = 4
_VALUES_KEPT_APART = 5


def from_attributes(
    loaded: Loaded,
    reading: Reading,
    limits: Limits,
    columns: Names | None,
    exclude: Names | None,
    categories: Names | None,
) -> CodedBaskets:
    """Make each row a basket of `column=value` items, with numbers in quantile bins."""
    roles = assign_roles(
        loaded, limits, columns, exclude, categories, _worded_scales(loaded, limits, categories)
    )
    used = [role for role in roles if role.role != "ignored"]
    rows = len(loaded.table.cells)
    cells = [role.name + "=" + _values(role) for role in used]
    items = (
        pl.concat([pl.Series(dtype=pl.String), *cells]).gather(
            np.arange(rows * len(used)).reshape(-1, rows).T.ravel()
        )
        if rows
        else pl.Series(dtype=pl.String)
    )
    notes = reading_notes([role.column for role in used], reading) + role_notes(roles)
    notes += survey_notes(used, SurveyOptions())
    if binned := [
        role.name for role in used if role.role != "category" and _needs_bins(role.values)
    ]:
        notes.append(Message("baskets.binned", columns=binned, bins=BINS))
    column_of = {
        item: role.name
        for role, column in zip(used, cells, strict=True)
        for item in column.drop_nulls().unique()
    }
    coded = code_baskets(items, bounds_of(np.full(rows, len(used))))
    return replace(coded, notes=notes, columns=column_of)


def _worded_scales(loaded: Loaded, limits: Limits, categories: Names | None) -> dict[str, Role]:
    """Find the ordered answers that mix numbers and words, as in "4" and "5 - very good".

    Read as numbers they would lose their worded answers. Those all in words are categories.
    """
    mixed = {one.name for one in loaded.columns if one.kind != "text" and one.has_words}
    if not mixed:
        return {}
    _, found = survey_roles(loaded, limits, list(mixed), None, categories, SurveyOptions())
    return {name: role for name, role in found.items() if name in mixed and role.role == "ordered"}


def _needs_bins(values: pl.Series) -> bool:
    return values.drop_nulls().n_unique() > _VALUES_KEPT_APART


def _values(role: Role) -> pl.Series:
    if role.role == "category":
        return role.values
    distinct = role.values.drop_nulls().unique().sort().to_numpy()
    tops = _bin_tops(role.values.drop_nulls().to_numpy()) if _needs_bins(role.values) else distinct
    bottoms = distinct[np.concatenate([[0], np.searchsorted(distinct, tops[:-1], side="right")])]
    word = role.answers.word if isinstance(role.answers, AnswerOrder) else _plain
    names = [
        word(low) if low == high else f"{word(low)}..{word(high)}"
        for low, high in zip(bottoms, tops, strict=True)
    ]
    return pl.Series([*names, None]).gather(np.searchsorted(tops, role.values.to_numpy()))


def _bin_tops(values: Floats) -> Floats:
    """Find the largest value of each quantile bin.

    Each bin ends on a value of the column, so that equal values share a bin.
    """
    tops = np.unique(np.quantile(values, np.arange(1, BINS + 1) / BINS, method="inverted_cdf"))
    return tops if len(tops) > 1 else np.array([values[values < tops[0]].max(), tops[0]])


def _plain(value: float) -> str:
    return f"{value:.15g}"
