"""A saved model over HTTP."""

import secrets
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, cast

from fastapi import FastAPI, Request, Response, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import (
    BaseModel,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    ValidationError,
)
from pydantic_core import PydanticSerializationError, to_json
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

import bateia
from bateia.errors import BateiaError, InputError, LimitError
from bateia.results.offers import unknown_items
from bateia.results.recommender import Recommender
from bateia.results.rules import Rules, offer_as_json
from bateia.results.segmentation import Segmentation
from bateia.runtime.limits import Limits, passed
from bateia.text import Message, say

Served = Segmentation | Rules | Recommender
Whole = Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)]

_OPEN_PATHS = ("/health", "/docs", "/openapi.json")
# Less work than this is done at once: handing it to a thread would take longer.
_SMALL = 50


class Rows(BaseModel):
    rows: list[dict[str, Whole | StrictFloat | StrictStr | StrictBool | None]]


class Basket(BaseModel):
    basket: list[StrictStr | StrictInt]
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
    app.router.route_class = _DirectRoute
    app.add_middleware(_Gate, limits=limits, token=token)
    not_text = UnicodeError, PydanticSerializationError
    for kind in (BateiaError, RequestValidationError, HTTPException, *not_text):
        app.add_exception_handler(kind, lambda _, error: _refusal(error))
    # The gate checks the token; this only tells the documentation about it.
    guarded = [Security(HTTPBearer(auto_error=False))] if token else []
    description = _describe(model)

    async def answer(
        size: int, work: Callable[[], tuple[dict[str, Any], list[Message]]]
    ) -> Response:
        if size > limits.request_rows:
            raise passed(limits, "request_rows", found=size)
        facts, notes = work() if size <= _SMALL else await run_in_threadpool(work)
        reply = facts | ({"notes": list(map(str, notes))} if notes else {})
        return Response(to_json(reply), media_type="application/json")

    @app.get("/health", summary=say("server.health"))
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/model", summary=say("server.model"), dependencies=guarded)
    async def describe() -> dict[str, Any]:
        return description

    @app.post(
        "/predict", summary=say("server.predict"), response_model=Labels, dependencies=guarded
    )
    async def predict(body: Rows) -> Response:
        if not isinstance(model, Segmentation):
            raise InputError(Message("store.not_groups"))
        return await answer(len(body.rows), lambda: _labels(model, body.rows))

    @app.post(
        "/recommend", summary=say("server.recommend"), response_model=Offers, dependencies=guarded
    )
    async def recommend(body: Basket) -> Response:
        if isinstance(model, Segmentation):
            raise InputError(Message("store.not_baskets"))
        return await answer(max(len(body.basket), body.n), lambda: _offers(model, body))

    return app


def _labels(
    model: Segmentation, rows: list[dict[str, Any]]
) -> tuple[dict[str, Any], list[Message]]:
    if not rows:
        return {"labels": []}, []
    labels, notes = model._predict(rows, {})
    return {"labels": labels.tolist()}, [note for note in notes if note.key != "predict.reordered"]


def _offers(model: Rules | Recommender, body: Basket) -> tuple[dict[str, Any], list[Message]]:
    offers = [offer_as_json(offer) for offer in model.recommend(body.basket, body.n)]
    return {"recommendations": offers}, unknown_items(model, body.basket)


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


def _refusal(error: Exception) -> JSONResponse:
    status, detail, headers = 413 if isinstance(error, LimitError) else 422, str(error), None
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        detail = say("server.bad_body", place=list(first["loc"]), cause=first["msg"])
    elif isinstance(error, HTTPException):
        status = 422 if error.status_code == 400 else error.status_code
        detail, headers = error.detail, error.headers
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


class _DirectRoute(APIRoute):
    """A valid body goes straight to its endpoint: FastAPI's general handler takes longer than a
    prediction. Anything else goes through it, for its errors."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual = super().get_route_handler()
        shape: Any = self.endpoint.__annotations__.get("body")

        async def handle(request: Request) -> Response:
            if request.headers.get("content-type") != "application/json":
                return await usual(request)
            try:
                body = shape.model_validate_json(await request.body())
            except (ValidationError, ClientDisconnect):
                return await usual(request)
            return cast(Response, await self.endpoint(body))

        return handle if shape else usual


class _Gate:
    """Turns away a request without the token, or with too large a body, before it is parsed."""

    def __init__(self, app: ASGIApp, limits: Limits, token: str | None) -> None:
        self._app, self._limits = app, limits
        self._token = token.encode() if token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, limit, received = Headers(scope=scope), self._limits.request_bytes, 0
        if scope["path"] not in _OPEN_PATHS and not self._is_allowed(headers):
            error = HTTPException(401, say("server.no_token"), {"WWW-Authenticate": "Bearer"})
            return await _refusal(error)(scope, receive, send)
        if int(headers.get("content-length", 0)) > limit:
            return await _refusal(passed(self._limits, "request_bytes"))(scope, receive, send)

        async def counting() -> Any:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise HTTPException(413, str(passed(self._limits, "request_bytes")))
            return message

        return await self._app(scope, counting, send)

    def _is_allowed(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return self._token is None or (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.encode("latin-1"), self._token)
        )
