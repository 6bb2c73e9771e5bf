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
from bateia.results.baskets.recommender import Recommender
from bateia.results.baskets.rules import Rules
from bateia.results.segmentation import Segmentation, scorer_of
from bateia.runtime.limits import Limits
from bateia.server import groups, offers
from bateia.server.forms import form_of
from bateia.server.front import add_front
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
CustomerId = Annotated[StrictStr | StrictInt | StrictFloat, _failing_as("customer")]


# These are the bodies of requests and replies. A docstring would show, untranslated, in OpenAPI.
class Rows(BaseModel):
    rows: Annotated[list[dict[str, Cell]], Field(fail_fast=True)]
    scores: StrictBool = False


class Basket(BaseModel):
    basket: Annotated[list[Item], Field(fail_fast=True)]
    n: Annotated[StrictInt, Field(ge=0)] = 5
    never: Annotated[list[Item], Field(fail_fast=True)] = []
    reasons: StrictBool = False


class Customers(BaseModel):
    customers: Annotated[list[CustomerId], Field(fail_fast=True)]
    n: Annotated[StrictInt, Field(ge=0)] = 5
    never: Annotated[list[Item], Field(fail_fast=True)] = []
    repeats: StrictBool = True


class RowScores(BaseModel):
    cluster: int
    name: str | None
    probability: float
    runner_up: int | None
    outlier_score: float | None
    odd_column: str | None


class Labels(BaseModel):
    labels: list[int]
    names: list[str | None]
    scores: list[RowScores] = []
    notes: list[str] = []


class Offer(BaseModel):
    item: str | int
    score: float
    because: list[dict[str, Any]]
    label: str | None = None
    reason: str | None = None


class Offers(BaseModel):
    recommendations: list[Offer]
    notes: list[str] = []


class NextOffer(BaseModel):
    customer: str | int | float
    rank: int
    item: str | int
    label: str
    repeat: bool
    because: str


class NextOffers(BaseModel):
    offers: list[NextOffer]
    notes: list[str] = []


def application(model: Served, limits: Limits, token: str | None) -> FastAPI:
    """Build the routes for a model. Given a token, all but the open ones require it."""
    app = FastAPI(title="Bateia", version=bateia.__version__, openapi_url=None)
    app.add_middleware(Gate, limits=limits, token=token)
    not_text = UnicodeError, PydanticSerializationError
    for kind in (BateiaError, RequestValidationError, HTTPException, *not_text):
        app.add_exception_handler(kind, refusal)
    # The gate checks the token; this only tells the documentation about it.
    guarded = [Security(HTTPBearer(auto_error=False))] if token else []
    description = _describe(model)
    scorer = scorer_of(model) if isinstance(model, Segmentation) else None

    @app.head("/health", include_in_schema=False)
    @app.get("/health", summary=say("server.health"))
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/model", summary=say("server.model"), dependencies=guarded)
    async def describe() -> dict[str, Any]:
        return description

    # Not being async, these run on threads, which leaves the server free to answer others.
    @app.post(
        "/predict", summary=say("server.predict"), response_model=Labels, dependencies=guarded
    )
    def predict(body: Rows) -> Response:
        if scorer is None:
            raise InputError(Message("store.not_groups"))
        return _reply(*groups.labels(scorer, body.rows, body.scores, limits))

    @app.post(
        "/recommend",
        summary=say("server.recommend"),
        response_model=Offers,
        dependencies=guarded,
    )
    def recommend(body: Basket) -> Response:
        if isinstance(model, Segmentation):
            raise InputError(Message("store.not_baskets"))
        return _reply(*offers.recommendations(model, limits=limits, **dict(body)))

    @app.post(
        "/next-order",
        summary=say("next_order.route"),
        response_model=NextOffers,
        dependencies=guarded,
    )
    def next_order(body: Customers) -> Response:
        if isinstance(model, Segmentation):
            raise InputError(Message("store.not_baskets"))
        return _reply(*offers.next_orders(model, limits, **dict(body)))

    add_front(app, form_of(model), token)
    return app


def _reply(facts: dict[str, Any], notes: list[Message]) -> Response:
    """Make a JSON reply, which has `notes` only if there are any."""
    reply = facts | ({"notes": list(map(str, notes))} if notes else {})
    return Response(to_json(reply), media_type="application/json")


def _describe(model: Served) -> dict[str, Any]:
    """Give what `/model` says."""
    about = groups.describe(model) if isinstance(model, Segmentation) else offers.describe(model)
    return {"kind": type(model).__name__.lower(), "summary": repr(model)} | about
