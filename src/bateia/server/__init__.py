"""A saved model over HTTP."""

from typing import Annotated, Any

from fastapi import FastAPI, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import (
    BaseModel,
    Field,
    GetPydanticSchema,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
)
from pydantic_core import PydanticSerializationError, core_schema, to_json
from starlette.exceptions import HTTPException

import bateia
from bateia.errors import BateiaError, InputError
from bateia.results.offers import unknown_items
from bateia.results.recommender import Recommender
from bateia.results.rules import Rules, offer_as_json
from bateia.results.segmentation import Segmentation
from bateia.runtime.limits import Limits, limit_error
from bateia.server.gate import Gate, refusal
from bateia.text import Message, say

Served = Segmentation | Rules | Recommender
Whole = Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)]


def _failing_as(kind: str) -> GetPydanticSchema:
    """Make a union fail with one error of this kind, and not with one for each of its types."""
    return GetPydanticSchema(
        lambda union, schema_of: core_schema.custom_error_schema(
            schema_of(union), kind, custom_error_message=kind
        )
    )


Cell = Annotated[Whole | StrictFloat | StrictStr | StrictBool | None, _failing_as("cell")]
Item = Annotated[StrictStr | StrictInt, _failing_as("item")]


class Rows(BaseModel):
    rows: Annotated[list[dict[str, Cell]], Field(fail_fast=True)]


class Basket(BaseModel):
    basket: Annotated[list[Item], Field(fail_fast=True)]
    n: Annotated[StrictInt, Field(ge=0)] = 5


class Labels(BaseModel):
    labels: list[int]
    notes: list[str] = []


class Offer(BaseModel):
    item: str | int
    score: float
    because: list[dict[str, Any]]


class Offers(BaseModel):
    recommendations: list[Offer]
    notes: list[str] = []


def application(model: Served, limits: Limits, token: str | None) -> FastAPI:
    app = FastAPI(title="Bateia", version=bateia.__version__, redoc_url=None)
    app.add_middleware(Gate, limits=limits, token=token)
    not_text = UnicodeError, PydanticSerializationError
    for kind in (BateiaError, RequestValidationError, HTTPException, *not_text):
        app.add_exception_handler(kind, refusal)
    # The gate checks the token; this only tells the documentation about it.
    guarded = [Security(HTTPBearer(auto_error=False))] if token else []
    description = _describe(model)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", summary=say("server.health"))
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/model", summary=say("server.model"), dependencies=guarded)
    async def describe() -> dict[str, Any]:
        return description

    # Not being async, these two run on threads, which leaves the server free to answer others.
    @app.post(
        "/predict", summary=say("server.predict"), response_model=Labels, dependencies=guarded
    )
    def predict(body: Rows) -> Response:
        if not isinstance(model, Segmentation):
            raise InputError(Message("store.not_groups"))
        return _labels(model, body.rows, limits)

    @app.post(
        "/recommend",
        summary=say("server.recommend"),
        response_model=Offers,
        dependencies=guarded,
    )
    def recommend(body: Basket) -> Response:
        if isinstance(model, Segmentation):
            raise InputError(Message("store.not_baskets"))
        return _offers(model, body, limits)

    return app


def _labels(model: Segmentation, rows: list[dict[str, Any]], limits: Limits) -> Response:
    if not rows:
        return _reply({"labels": []}, [])
    _require_table(model, rows, limits)
    labels, notes = model._predict(rows, {})
    notes = [note for note in notes if note.key != "predict.reordered"]
    return _reply({"labels": labels.tolist()}, notes)


def _require_table(model: Segmentation, rows: list[dict[str, Any]], limits: Limits) -> None:
    """Refuse rows that would make too large a table: each row gets a cell for every name."""
    if len(rows) > limits.request_rows:
        raise limit_error(limits, "request_rows", found=len(rows))
    names = set[str]().union(*rows)
    if len(names) > limits.columns:
        raise limit_error(limits, "columns", found=len(names))
    unknown = names - {step.column for step in model._model.preparation.steps}
    if len(rows) * len(unknown) * len('"a":1,') > limits.request_bytes:
        raise InputError(Message("server.scattered", columns=len(unknown)))


def _offers(model: Rules | Recommender, body: Basket, limits: Limits) -> Response:
    if (size := max(len(body.basket), body.n)) > limits.request_rows:
        raise limit_error(limits, "request_rows", found=size)
    offers = [offer_as_json(offer) for offer in model.recommend(body.basket, body.n)]
    return _reply({"recommendations": offers}, unknown_items(model, body.basket))


def _reply(facts: dict[str, Any], notes: list[Message]) -> Response:
    reply = facts | ({"notes": list(map(str, notes))} if notes else {})
    return Response(to_json(reply), media_type="application/json")


def _describe(model: Served) -> dict[str, Any]:
    """Also runs the model once, so that no request waits for the compiler."""
    about = {"kind": type(model).__name__.lower(), "summary": repr(model)}
    if isinstance(model, Segmentation):
        preparation = model._model.preparation
        model._model.place(preparation.decode(model._model.landmarks.points[:1]))
        columns = [
            {"column": s.column, "role": s.role} for s in preparation.steps if s.role != "ignored"
        ]
        figures = {
            name: getattr(model, name) for name in ("k", "method", "verdict", "sizes", "names")
        }
        return about | figures | {"columns": columns, "notes": model.notes}
    model.recommend(model._vocabulary.names[:20].to_list())
    if isinstance(model, Recommender):
        return about | model.to_dict()
    return about | {"baskets": model._mined.baskets, "rules": len(model), "notes": model.notes}
