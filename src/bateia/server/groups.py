"""The server's answers for a model of groups."""

from typing import Any

from bateia.clustering.predictors import NO_GROUP
from bateia.errors import InputError
from bateia.models.groups import GroupModel
from bateia.models.scores.scorer import RowScorer
from bateia.results.segmentation import Segmentation, model_of, scorer_of
from bateia.runtime.limits import Limits, limit_error
from bateia.tables.part_notes import ReorderedNote
from bateia.text import Message


def labels(
    scorer: RowScorer, rows: list[dict[str, Any]], scores: bool, limits: Limits
) -> tuple[dict[str, Any], list[Message]]:
    """Give the reply to `/predict`, and its notes."""
    if not rows:
        return {"labels": [], "names": []} | ({"scores": []} if scores else {}), []
    _require_table(scorer.model, rows, limits)
    if scores:
        table, notes = scorer.score_new(rows, {})
        found, more = table["cluster"].to_list(), {"scores": table.to_dicts()}
    else:
        groups, notes = scorer.model.predict(rows, {})
        found, more = groups.tolist(), {}
    names = [None if group == NO_GROUP else scorer.names[group] for group in found]
    notes = [note for note in notes if not isinstance(note, ReorderedNote)]
    return {"labels": found, "names": names} | more, notes


def _require_table(model: GroupModel, rows: list[dict[str, Any]], limits: Limits) -> None:
    """Refuse rows that would make too large a table: each row gets a cell for every name."""
    if len(rows) > limits.request_rows:
        raise limit_error(limits, "request_rows", found=len(rows))
    names = set[str]().union(*rows)
    if len(names) > limits.columns:
        raise limit_error(limits, "columns", found=len(names))
    unknown = names - {step.column for step in model.preparation.steps}
    if len(rows) * len(unknown) * len('"a":1,') > limits.request_bytes:
        raise InputError(Message("server.scattered", columns=len(unknown)))


def describe(result: Segmentation) -> dict[str, Any]:
    """Give what `/model` says. It runs the model too, so that no request waits for the compiler."""
    model = model_of(result)
    preparation = model.preparation
    values = preparation.decode(model.landmarks.points[:1])
    scorer_of(result).score(values, *model.place(values))
    columns = [
        {"column": s.column, "role": s.role} for s in preparation.steps if s.role != "ignored"
    ]
    names = "k", "method", "covariance", "verdict", "sizes", "names"
    figures = {name: getattr(result, name) for name in names}
    return figures | {"columns": columns, "notes": result.notes}
