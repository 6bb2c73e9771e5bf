"""What a request must pass before its body is parsed, and the reply to one that is refused."""

import re
import secrets

from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from bateia.errors import BateiaError, InputError, LimitError
from bateia.runtime.limits import Limits, limit_error
from bateia.server.outline import SPARE_VALUES, require_outline
from bateia.text import Message, say

_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")
_SHAPES = {
    "/predict": '{"rows": [{"column": value, ...}, ...]}',
    "/recommend": '{"basket": ["item", ...], "n": 5}',
    "/next-order": '{"customers": [id, ...], "n": 5}',
}
_CAUSES = {
    "cell": "server.bad_cell",
    "item": "server.bad_item",
    "customer": "next_order.not_an_id",
    "bool_type": "row_scores.not_a_flag",
}
_JSON_TYPE = re.compile(r"application/([^;]+\+)?json\s*(;|$)", re.IGNORECASE)


class Gate:
    """Turns away a request without the token, or with a body of the wrong type, size or outline."""

    def __init__(self, app: ASGIApp, limits: Limits, token: str | None) -> None:
        self._app = app
        self._limits = limits
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            if scope["path"] not in _OPEN_PATHS and not has_token(request.headers, self._token):
                raise HTTPException(401, say("server.no_token"), {"WWW-Authenticate": "Bearer"})
            if request.method == "POST" and scope["path"] in _SHAPES:
                receive = _replaying(await self._checked_body(request), receive)
        except (BateiaError, HTTPException) as error:
            return await refusal(request, error)(scope, receive, send)
        except ClientDisconnect:
            return None
        return await self._app(scope, receive, send)

    async def _checked_body(self, request: Request) -> bytes:
        """Read a JSON body, and refuse it as soon as its type, size or outline is wrong."""
        limits = self._limits
        if int(request.headers.get("content-length", 0)) > limits.request_bytes:
            raise limit_error(limits, "request_bytes")
        content_type = request.headers.get("content-type")
        if not content_type:
            raise InputError(Message("server.no_type"))
        if not _JSON_TYPE.match(content_type):
            raise InputError(Message("server.wrong_type", found=content_type))

        received = bytearray()
        async for chunk in request.stream():
            received += chunk
            if len(received) > limits.request_bytes:
                raise limit_error(limits, "request_bytes")
        body = bytes(received)
        if len(body) > SPARE_VALUES:
            await run_in_threadpool(require_outline, body, limits, _SHAPES[request.scope["path"]])
        return body


def has_token(headers: Headers, token: str | None) -> bool:
    """Whether a request has the token, if one is set. They are compared in constant time."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return not token or (
        scheme.lower() == "bearer"
        and secrets.compare_digest(given.encode("latin-1"), token.encode())
    )


def refusal(request: Request, error: Exception) -> JSONResponse:
    """Make the reply for an error that is the client's to put right."""
    status = 413 if isinstance(error, LimitError) else 422
    detail = str(error)
    headers = None
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = say(_CAUSES[first["type"]]) if first["type"] in _CAUSES else first["msg"]
        shape = _SHAPES[request.scope["path"]]
        detail = say("server.bad_body", place=place, cause=cause, shape=shape)
    elif isinstance(error, HTTPException):
        status = 422 if error.status_code == 400 else error.status_code
        detail = error.detail
        headers = error.headers
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def _replaying(body: bytes, receive: Receive) -> Receive:
    """Give the application a body that was already read, and then the connection's events."""
    waiting = [{"type": "http.request", "body": body}]

    async def replay() -> Event:
        return waiting.pop() if waiting else await receive()

    return replay
