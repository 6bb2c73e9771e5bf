"""Which columns take part, as numbers or as categories, and why the others do not."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, cast

import polars as pl

from bateia.errors import BateiaError, InputError
from bateia.runtime.limits import Limits, limit_error
from bateia.tables.grid import Table
from bateia.tables.inference import dates
from bateia.tables.inference.codes import CodeFinding, judge_codes, stray_rows, twin_of
from bateia.tables.inference.columns import CODE, Column, as_text
from bateia.tables.inference.loading import Loaded
from bateia.tables.names import Names, resolve_all, sounds_like_id
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.tick_boxes import TickBoxes
from bateia.text import Message

# These limits are judgements. Past the first, dummies would swamp the other columns.
MOST_CATEGORIES = 100
_FEW_CODES = 30
_LONG_TEXT = 50
_SPACES_IN_PROSE = 4
# A few units in the last place of a float.
_ROUNDING = 1e-15


# Why a column is ignored. The catalog words each in its section "role".
Cause = Literal[
    "excluded",
    "not_chosen",
    "index",
    "other",
    "date",
    "id",
    "code",
    "twin",
    "constant",
    "free_text",
    "many_categories",
    "empty",
    "mostly_empty",
    "email",
    "row_weights",
]


@dataclass(frozen=True)
class Role:
    """How a column takes part, and why. `values` are Float64 if numeric or ordered, else text."""

    column: Column
    role: Literal["numeric", "category", "ordered", "multiple", "ignored"]
    reason: Message
    values: pl.Series
    asked_for: bool = False
    day_first: bool | None = None
    notes: list[Message] = field(default_factory=list)
    cause: Cause | None = None
    """Why the column is ignored, if it is. `reason` says it in words."""
    answers: AnswerOrder | TickBoxes | None = None
    is_declared: bool = False
    """Whether `answers` came from the user's own arguments."""
    no_answers: list[str] = field(default_factory=list)
    """The cells, such as "Don't know", that count as missing."""
    may_be_codes: bool = False
    """Whether it is in doubt that the numbers are codes, whichever way they were taken."""

    @property
    def name(self) -> str:
        """The column's name."""
        return self.column.name

    @property
    def left_out_by_user(self) -> bool:
        """Whether `exclude`, `columns` or `row_weights` is why the column is ignored."""
        return self.cause in ("excluded", "not_chosen", "row_weights")


def assign_roles(
    loaded: Loaded,
    limits: Limits,
    columns: Names | None = None,
    exclude: Names | None = None,
    categories: Names | None = None,
    answered: Mapping[str, Role] | None = None,
) -> list[Role]:
    """Decide for each column whether it takes part, and how. The user's choices come first.

    `answered` has the roles of a survey's columns, which are decided together.
    """
    names = [column.name for column in loaded.columns]
    chosen, excluded, coded = (
        resolve_all(given, names) for given in (columns, exclude, categories)
    )
    roles, index = [], loaded.table.index_columns
    for column in loaded.columns:
        known = (answered or {}).get(column.name)
        if known and known.cause == "row_weights":
            roles.append(known)
        elif column.name in excluded:
            roles.append(_ignored(column, "excluded"))
        elif columns is not None and column.name not in chosen:
            roles.append(_ignored(column, "not_chosen"))
        elif known:
            roles.append(_answered(known, known.asked_for or column.name in chosen))
        elif column.name in index and column.name not in chosen + coded:
            roles.append(_ignored(column, "index"))
        else:
            asked_for = column.name in chosen or column.name in coded
            role = _role(column, loaded, asked_for, column.name in coded, limits)
            roles.append(replace(role, asked_for=asked_for))
    if all(role.role == "ignored" for role in roles):
        # Better the last column that looks like an id than no column at all.
        ids = [
            at
            for at, role in enumerate(roles)
            if role.cause in ("id", "code") and role.column.kind == "number"
        ]
        if ids:
            roles[ids[-1]] = _role(roles[ids[-1]].column, loaded, True, False, limits)
    return _without_twins(roles, loaded.table)


def roles_if_used(
    roles: list[Role],
    loaded: Loaded,
    limits: Limits,
    categories: Names | None,
    answered: Mapping[str, Role],
) -> list[Role]:
    """Give the roles that the columns left out by the user would have, to describe groups."""
    coded, found = resolve_all(categories, [role.name for role in roles]), []
    for role in roles:
        if role.left_out_by_user and role.name in answered:
            found.append(_answered(answered[role.name], True))
        elif role.left_out_by_user:
            # A column may have been left out for the very fault that would raise an error.
            with suppress(BateiaError):
                usual = _role(role.column, loaded, False, role.name in coded, limits)
                # An outcome is often known for few rows, and is worth describing all the same.
                if usual.cause == "mostly_empty":
                    usual = _role(role.column, loaded, True, role.name in coded, limits)
                found.append(usual)
    return found


def _answered(role: Role, asked_for: bool) -> Role:
    """Set a survey's column aside if it is too empty, or all its answers are the same."""
    if role.answers is None:
        return role
    if unusable := _too_empty(role.column, role.values, asked_for):
        return replace(unusable, asked_for=asked_for)
    choices = role.answers.words if isinstance(role.answers, AnswerOrder) else role.answers.options
    if not choices or role.values.min() == role.values.max():
        return replace(_ignored(role.column, "constant"), asked_for=asked_for)
    return replace(role, asked_for=asked_for)


def _role(
    column: Column, loaded: Loaded, asked_for: bool, is_category: bool, limits: Limits
) -> Role:
    if column.kind == "other":
        return _ignored(column, "other")
    if column.kind == "date" and not is_category:
        if not asked_for:
            return _ignored(column, "date")
        days, day_first = dates.as_days(column.values)
        return replace(_numeric(column, days, "role.days", loaded, asked_for), day_first=day_first)
    if column.kind == "code" and not is_category and (asked_for or _has_few_codes(column)):
        values = column.values.str.strip_chars().cast(pl.Float64, strict=False)
        column = replace(column, kind="number", values=values)
    if column.kind != "number" or is_category:
        return _category(column, asked_for, limits)
    may_be_codes = not asked_for and loaded.table.origin != "array" and are_whole(column.values)
    if may_be_codes and (found := judge_codes(column.values.alias(column.name), loaded.table)):
        return _of_codes(column, found, loaded, limits)
    return _numeric(column, column.values.cast(pl.Float64), "role.numbers", loaded, asked_for)


def _of_codes(column: Column, found: CodeFinding, loaded: Loaded, limits: Limits) -> Role:
    if found.kind == "amount":
        role = _numeric(column, column.values.cast(pl.Float64), "role.numbers", loaded, False)
    elif found.kind == "code" and column.values.n_unique() <= _FEW_CODES:
        role = _category(replace(column, kind="code"), False, limits)
    else:
        role = _ignored(column, found.kind)
    is_moot = role.cause not in (None, found.kind)
    return replace(role, may_be_codes=found.is_doubtful and not is_moot)


def _without_twins(roles: list[Role], table: Table) -> list[Role]:
    """Set aside the codes whose labels take part, or the one thing would count twice."""
    used = {role.name for role in roles if role.role != "ignored"}
    return [
        _ignored(role.column, "twin")
        if role.column.kind == "code"
        and role.name in used
        and not role.asked_for
        and twin_of(role.values.alias(role.name), table) in used
        else role
        for role in roles
    ]


def _has_few_codes(column: Column) -> bool:
    """Whether only a stray cell, such as 05 among amounts, made the column look like codes."""
    cells = column.values.drop_nulls()
    are_plain = cells.str.strip_chars().cast(pl.Float64, strict=False).null_count() == 0
    is_stray = cells.str.contains(CODE).sum() <= min(2, stray_rows(len(cells)))
    return are_plain and is_stray and not sounds_like_id(column.name)


def _numeric(
    column: Column, values: pl.Series, reason: str, loaded: Loaded, asked_for: bool
) -> Role:
    if unusable := _too_empty(column, values, asked_for):
        return unusable
    require_finite(column.name, values, loaded.table)
    low, high = cast(float, values.min()), cast(float, values.max())
    if high - low <= _ROUNDING * max(-low, high):
        # Whole numbers can differ in digits that a float does not hold, as long codes do.
        is_code = column.values.dtype.is_integer() and column.values.drop_nulls().n_unique() > 1
        return _ignored(column, "code" if is_code else "constant")
    return Role(column, "numeric", Message(reason), values)


def require_finite(name: str, values: pl.Series, table: Table) -> None:
    """Refuse a column with an infinite value, and say where the first one is."""
    if len(infinite := values.is_infinite().arg_true()):
        raise InputError(Message("columns.infinite", column=name, place=table.place(infinite[0])))


def _category(column: Column, asked_for: bool, limits: Limits) -> Role:
    values, merged = as_text(column)
    if unusable := _too_empty(column, values, asked_for):
        return unusable
    present = values.drop_nulls()
    distinct = present.n_unique()
    if distinct == 1:
        return _ignored(column, "constant")
    if not asked_for:
        if distinct > 10 and cast(float, present.str.len_chars().mean()) > _LONG_TEXT:
            return _ignored(column, "free_text")
        if distinct > 2 and distinct > len(present) * (0.5 if distinct > _FEW_CODES else 0.85):
            spaces = cast(float, present.head(1000).str.count_matches(" ").mean())
            return _ignored(column, "free_text" if spaces > _SPACES_IN_PROSE else "id")
        if column.kind == "code" and distinct > _FEW_CODES:
            return _ignored(column, "code")
        if distinct > MOST_CATEGORIES:
            return _ignored(column, "many_categories", most=MOST_CATEGORIES)
    if distinct > limits.categories:
        raise limit_error(limits, "categories", column=column.name, found=distinct)
    notes = [Message("columns.merged", column=column.name, names=merged)] if merged else []
    reason = Message(
        "role.few_codes" if column.kind == "code" else "role.categories", count=distinct
    )
    return Role(column, "category", reason, values, notes=notes)


def _too_empty(column: Column, values: pl.Series, asked_for: bool) -> Role | None:
    if not values.count():
        return _ignored(column, "empty")
    if not asked_for and values.null_count() > len(values) / 2:
        return _ignored(column, "mostly_empty")
    return None


def are_whole(values: pl.Series) -> bool:
    """Whether every value is a whole number."""
    return values.dtype.is_integer() or all(
        (part % 1 == 0).all() for part in (values.head(20), values)
    )


def _ignored(column: Column, cause: Cause, **details: object) -> Role:
    return Role(column, "ignored", Message(f"role.{cause}", **details), column.values, cause=cause)


def role_notes(roles: list[Role]) -> list[Message]:
    """One note for each reason to set columns aside, other than the user's own choice."""
    by_reason: dict[Cause, list[Role]] = {}
    for role in roles:
        if role.cause and not role.left_out_by_user:
            by_reason.setdefault(role.cause, []).append(role)
    notes = [
        Message("columns.ignored", columns=[role.name for role in same], reason=same[0].reason)
        for same in by_reason.values()
    ]
    doubtful = [role for role in roles if role.may_be_codes]
    if names := [role.name for role in doubtful if role.role != "numeric"]:
        notes.append(Message("columns.taken_for_codes", columns=names))
    if names := [role.name for role in doubtful if role.role == "numeric"]:
        notes.append(Message("columns.taken_for_amounts", columns=names))
    return notes + [note for role in roles for note in role.notes]
