"""The front page and the OpenAPI description. Without the token, neither holds the model."""

import json
import re
import secrets
import shlex
from copy import deepcopy
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse

from bateia.report.rendering import render
from bateia.server.forms import Examples, Form
from bateia.server.gate import has_token
from bateia.text import say

_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_PLAIN_HOST = re.compile(r"[\w.:\[\]-]+", re.ASCII)


def add_front(app: FastAPI, form: Form, token: str | None) -> None:
    """Add the page at `/` and `/docs`, its content at `/form`, and `/openapi.json`."""

    def html(template: str, request: Request, shown: Form | None) -> HTMLResponse:
        nonce = secrets.token_urlsafe()
        calls = _calls(shown.examples, _address(request), bool(token)) if shown else {}
        text = render(template, form=shown, calls=calls, nonce=nonce)
        policy = {"Content-Security-Policy": _POLICY.format(nonce=nonce)}
        return HTMLResponse(text, headers=_HEADERS | policy)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    @app.api_route("/docs", methods=["GET", "HEAD"], include_in_schema=False)
    def page(request: Request) -> HTMLResponse:
        return html("server/page.html", request, None if token else form)

    @app.get("/form", include_in_schema=False)
    def content(request: Request) -> HTMLResponse:
        return html("server/form.html", request, form)

    @app.api_route("/openapi.json", methods=["GET", "HEAD"], include_in_schema=False)
    def description(request: Request) -> JSONResponse:
        schema = app.openapi()
        if has_token(request.headers, token):
            schema = _with_examples(schema, form.examples)
        return JSONResponse(schema, headers=_HEADERS)


def _with_examples(general: dict[str, Any], examples: Examples) -> dict[str, Any]:
    """Fit the description to the model: each route gets its example, or says that it has none."""
    schema = deepcopy(general)
    if "/next-order" not in examples:
        del schema["paths"]["/next-order"]
    posts = {route: ways["post"] for route, ways in schema["paths"].items() if "post" in ways}
    for route, post in posts.items():
        if route in examples:
            post["requestBody"]["content"]["application/json"]["example"] = examples[route]
        else:
            post["description"] = say("front.other_model")
    return schema


def _address(request: Request) -> str:
    """Give the server's address as the reader reached it."""
    host = request.headers.get("host", "")
    return f"{request.scope['scheme']}://{host if _PLAIN_HOST.fullmatch(host) else 'localhost'}"


def _calls(examples: Examples, address: str, needs_token: bool) -> dict[str, dict[str, str]]:
    """Write each route's example for a shell and for Python. The token itself is never shown."""
    return {
        route: {
            "curl": _curl(address + route, body, needs_token),
            "Python": _python(address + route, body, needs_token),
        }
        for route, body in examples.items()
    }


def _curl(url: str, body: dict[str, Any], needs_token: bool) -> str:
    lines = [f"curl {shlex.quote(url)}", "-H 'Content-Type: application/json'"]
    if needs_token:
        lines.append('-H "Authorization: Bearer $BATEIA_TOKEN"')
    lines.append(f"-d {shlex.quote(json.dumps(body, ensure_ascii=False))}")
    return " \\\n  ".join(lines)


def _python(url: str, body: dict[str, Any], needs_token: bool) -> str:
    token = 'headers["Authorization"] = b"Bearer " + os.environ["BATEIA_TOKEN"].encode()\n'
    return (
        f"import json{', os' if needs_token else ''}\n"
        "from urllib.request import Request, urlopen\n\n"
        f"body = {body!r}\n"
        'headers = {"Content-Type": "application/json"}\n'
        f"{token if needs_token else ''}"
        f'request = Request("{url}", json.dumps(body).encode(), headers)\n'
        "print(json.load(urlopen(request)))"
    )
