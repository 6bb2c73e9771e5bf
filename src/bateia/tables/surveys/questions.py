"""The roles of a survey's columns. Each is decided on its distinct cells, never row by row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from bateia.errors import InputError
from bateia.runtime.limits import Limits, limit_error
from bateia.tables.blanks import nan_as_blank
from bateia.tables.grid import Table, has_text_form
from bateia.tables.inference.columns import Column, quoted
from bateia.tables.inference.loading import Loaded
from bateia.tables.inference.roles import Role, assign_roles
from bateia.tables.names import Names, resolve, resolve_all
from bateia.tables.spelling import commonest_first, spelled
from bateia.tables.surveys import ordered
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.raters import columns_to_center
from bateia.tables.surveys.tick_boxes import TickBoxes, given_boxes, recognised_boxes
from bateia.tables.surveys.wording import is_no_answer
from bateia.text import Count, Message

# A judgement: enough rows to pass over most columns without reading them whole.
_FIRST_LOOK = 2_000
_EMAIL = r"^\s*[^@\s]+@[^@\s]+\.[^@\s]+\s*$"


@dataclass(frozen=True)
class SurveyOptions:
    """The arguments of `cluster` that are about surveys."""

    ordered: Mapping[Any, Sequence[Any]] | None = None
    multiple: Mapping[Any, str] | None = None
    center_rows: Names | None = None
    row_weights: str | int | None = None


def survey_roles(
    loaded: Loaded,
    limits: Limits,
    columns: Names | None,
    exclude: Names | None,
    categories: Names | None,
    options: SurveyOptions,
) -> tuple[list[Role], dict[str, Role]]:
    """Give every column its role. Also give those of the survey's columns, even if left out."""
    names = [column.name for column in loaded.columns]
    settled = [*resolve_all(categories, names), *loaded.table.index_columns]
    found = _given(loaded, options, settled, limits)
    open_columns = [one for one in loaded.columns if one.name not in (*found, *settled)]
    recognised, doubts = _recognised(open_columns, loaded.table, resolve_all(columns, names))
    found |= recognised
    roles = [
        replace(role, notes=[*role.notes, doubts[role.name]])
        if role.name in doubts and role.role == "category"
        else role
        for role in assign_roles(loaded, limits, columns, exclude, categories, found)
    ]
    return roles, found


def survey_notes(roles: list[Role], options: SurveyOptions) -> list[Message]:
    """Say what was taken for ordered answers or tick boxes, and what is centred or weighted."""
    orders = [r.name for r in roles if isinstance(r.answers, AnswerOrder) and not r.is_declared]
    boxes = [r.name for r in roles if isinstance(r.answers, TickBoxes) and not r.is_declared]
    notes = [Message("survey.ordered", columns=orders)] if orders else []
    notes += [Message("survey.multiple", columns=boxes)] if boxes else []
    if skipped := {role.name: role.no_answers for role in roles if role.no_answers}:
        answers = list(dict.fromkeys(one for some in skipped.values() for one in some))
        notes.append(Message("survey.no_answers", answers=answers, columns=list(skipped)))
    if options.center_rows is not None:
        columns = columns_to_center(options.center_rows, roles)
        notes.append(Message("survey.centered", columns=columns))
    weights = (role.name for role in roles if role.cause == "row_weights")
    return notes + [Message("survey.weighted", column=name) for name in weights]


def _given(
    loaded: Loaded, options: SurveyOptions, settled: list[str], limits: Limits
) -> dict[str, Role]:
    """The roles that the user's own arguments set."""
    by_name, table = {column.name: column for column in loaded.columns}, loaded.table
    orders = _by_column(options.ordered, list(by_name), Message("survey.bad_ordered"))
    separators = _by_column(options.multiple, list(by_name), Message("survey.bad_multiple"))
    weights = [] if options.row_weights is None else [resolve(options.row_weights, list(by_name))]
    named = [*orders, *separators, *weights]
    if twice := [name for name in named if named.count(name) > 1]:
        raise InputError(Message("survey.two_roles", column=twice[0]))
    roles = {}
    for name, listed in orders.items():
        if name not in settled:
            text = _text(table.cells[name])
            order = ordered.given_order(name, listed, cells := list(commonest_first(text)))
            roles[name] = _ordered_role(by_name[name], text, cells, order, table)
    for name, separator in separators.items():
        if not (isinstance(separator, str) and separator):
            raise InputError(Message("survey.bad_multiple"))
        if name not in settled:
            text = _text(table.cells[name])
            boxes = given_boxes(uses := commonest_first(text), separator)
            if len(boxes.options) > limits.categories:
                raise limit_error(limits, "categories", column=name, found=len(boxes.options))
            roles[name] = _multiple_role(by_name[name], text, uses, boxes)
    roles = {name: replace(role, asked_for=True, is_declared=True) for name, role in roles.items()}
    for name in weights:
        column, reason = by_name[name], Message("role.row_weights")
        roles[name] = Role(column, "ignored", reason, column.values, cause="row_weights")
    return roles


def _by_column(given: Any, names: list[str], problem: Message) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise InputError(problem)
    return {resolve(name, names): value for name, value in (given or {}).items()}


def _recognised(
    columns: list[Column], table: Table, chosen: list[str]
) -> tuple[dict[str, Role], dict[str, Message]]:
    """The roles that the cells themselves show, and notes on columns that nearly have one."""
    roles, candidates = {}, {}
    for column in columns:
        # "5 or more" among numbers was taken for a slip.
        if column.kind != "text" and not column.has_words:
            continue
        cells = table.cells[column.name]
        sample = _text(cells.gather_every(1 + len(cells) // _FIRST_LOOK))
        seen = commonest_first(sample)
        if isinstance(cells.dtype, pl.Enum):
            held = list(commonest_first(text := _text(cells)))
            order = ordered.typed_order(cells.dtype, held)
            roles[column.name] = _ordered_role(column, text, held, order, table)
        elif ordered.may_be_ordered(list(seen)):
            held = list(commonest_first(_text(cells)))
            if len(held) <= ordered.MOST_ANSWERS and _has_own_words(column, held):
                candidates[column.name] = column, held
        elif column.kind != "text":
            continue
        elif column.name not in chosen and seen and sample.str.contains(_EMAIL).all():
            reason = Message("role.email")
            roles[column.name] = Role(column, "ignored", reason, column.values, cause="email")
        elif recognised_boxes(seen) and (
            boxes := recognised_boxes(uses := commonest_first(column.values))
        ):
            roles[column.name] = _multiple_role(column, column.values, uses, boxes)
    orders, doubts = ordered.recognised_orders({n: held for n, (_, held) in candidates.items()})
    for name, order in orders.items():
        column, held = candidates[name]
        roles[name] = _ordered_role(column, _text(table.cells[name]), held, order, table)
    return roles, doubts


def _has_own_words(column: Column, cells: list[str]) -> bool:
    """Whether the column is more than numbers, with perhaps a few that are missing."""
    if column.kind == "text":
        return not all(cell.strip().isdecimal() for cell in cells)
    return not all(cell.strip().isdecimal() or is_no_answer(cell) for cell in cells)


def _text(cells: pl.Series) -> pl.Series:
    if not has_text_form(cells.dtype):
        raise InputError(Message("survey.not_answers", column=cells.name))
    return spelled(nan_as_blank(cells))


def _ordered_role(
    column: Column, text: pl.Series, cells: list[str], order: AnswerOrder, table: Table
) -> Role:
    values, outside = order.numbers(text)
    if outside:
        cell = quoted(text, outside[0], table)
        raise InputError(Message("survey.outside", column=column.name, cell=cell))
    skipped = [cell.strip() for cell in cells if cell.strip() and order.step(cell) is None]
    reason = Message("role.ordered", count=len(order.words))
    return Role(_as_answers(column), "ordered", reason, values, answers=order, no_answers=skipped)


def _multiple_role(column: Column, text: pl.Series, uses: dict[str, int], boxes: TickBoxes) -> Role:
    values, others = boxes.answered(text)
    kept = set(values.unique())
    skipped = [cell.strip() for cell in uses if cell.strip() and cell not in kept]
    notes = []
    if others:
        count = Count(len(others))
        notes.append(Message("survey.rare", column=column.name, count=count, answers=others))
    reason = Message("role.multiple", count=len(boxes.options))
    return Role(
        _as_answers(column),
        "multiple",
        reason,
        values,
        notes=notes,
        answers=boxes,
        no_answers=skipped,
    )


def _as_answers(column: Column) -> Column:
    """Drop what was said of the column while it was taken for numbers."""
    return Column(column.name, "text", column.values)
