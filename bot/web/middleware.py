"""What holds for every request: security headers, a bounded body, and errors in plain words."""

import json
import logging
import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response, params
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.web import access
from bot.web.rendering import language, page, wording
from bot.web.sent_once import SentOnce
from bot.web.throttle import Throttle

log = logging.getLogger(__name__)

MEGABYTE = 2**20
BODY_MEGABYTES = 1
UPLOAD_MEGABYTES = 101
# Uploads whose routes read the form themselves.
_UPLOADS = ("/materials", "/api/v1/materials", "/api/v1/documents/parse")
# The catalogue's key for each type of Pydantic error.
_FIELD_ERRORS = {
    "missing": "console_error_field_required",
    "string_too_short": "console_error_field_too_short",
    "string_too_long": "console_error_field_too_long",
    "greater_than_equal": "console_error_field_too_small",
    "less_than_equal": "console_error_field_too_big",
    "int_parsing": "console_error_field_not_integer",
}

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; media-src 'self'; form-action 'self'; base-uri 'none'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, started = Request(scope), False

        async def guarded(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                own = message.get("headers", [])
                message["headers"] = [*own, *_HEADERS]
            await send(message)

        try:
            if "\0" in scope["path"]:
                await _answer(request, 404, "Not Found")(scope, receive, guarded)
            else:
                await self._app(scope, _bounded(request, receive), guarded)
        except ClientDisconnect:
            return
        except HTTPException as refusal:
            # From `_bounded`, when a form is read before it has reached its route.
            await (await _refusal(request, refusal))(scope, receive, guarded)
        except Exception as error:
            # Log the route's pattern, since the address itself may hold a code or a name.
            route = getattr(scope.get("route"), "path", "a page")
            log.error("A request for %s failed.", route, exc_info=error)
            if not started:
                await _answer(request, 500, "Internal Server Error")(scope, receive, guarded)


def _bounded(request: Request, receive: Receive) -> Receive:
    """Enforce the size limit while reading, since FastAPI parses a body before checking sign-in."""
    megabytes = size = 0

    def check(length: float) -> None:
        if length > megabytes * MEGABYTE:
            raise HTTPException(
                413, wording(request, "console_error_body_too_large", megabytes=megabytes)
            )

    async def bounded() -> Message:
        nonlocal megabytes, size
        if not megabytes:
            megabytes = BODY_MEGABYTES
            if _takes_files(request):
                await access.recognise(request)
                megabytes = UPLOAD_MEGABYTES
            declared = request.headers.get("content-length", "")
            check(float(declared) if declared.isdecimal() else 0)
        message = await receive()
        size += len(message.get("body", b""))
        check(size)
        return message

    return bounded


def _takes_files(request: Request) -> bool:
    if request.scope["path"] in _UPLOADS:
        return True
    dependant = getattr(request.scope.get("route"), "dependant", None)
    fields = dependant.body_params if dependant else []
    return any(isinstance(field.field_info, params.File) for field in fields)


def _wants_page(request: Request) -> bool:
    html = "text/html" in request.headers.get("accept", "")
    return html and not request.scope["path"].startswith("/api/")


def _answer(
    request: Request, status: int, detail: object, headers: Mapping[str, str] | None = None
) -> Response:
    if not _wants_page(request):
        # Escape to ASCII: a lone surrogate from the request cannot be encoded as UTF-8.
        return Response(json.dumps({"detail": detail}), status, headers, "application/json")
    said = str(detail).encode(errors="replace").decode()
    foreign = language(request) == "zh" and not re.search(r"[\u4e00-\u9fff]", said)
    # Drop a detail that only repeats the page's heading, or is English on a Chinese 403 or 404.
    if said == HTTPStatus(status).phrase or (foreign and status in (403, 404)):
        said = ""
    response = page(request, "refusal.html", status=status, detail=said)
    response.headers.update(headers or {})
    return response


async def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return _answer(request, error.status_code, error.detail, error.headers)


async def _invalid(request: Request, error: Exception) -> Response:
    """Says what is wrong with each field, without repeating what was sent."""
    assert isinstance(error, RequestValidationError)
    faults = [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()[:20]]
    if not _wants_page(request):
        return _answer(request, 422, faults)
    lines = (
        f"{str(each['loc'][-1])[:60]}: {_field_error(request, each)}"
        for each in error.errors()[:20]
    )
    return _answer(request, 422, "\n".join(lines))


def _field_error(request: Request, fault: Mapping[str, Any]) -> str:
    """Pydantic's own message in English. Other languages translate its commonest ones."""
    if language(request) == "en":
        return str(fault["msg"])
    key = _FIELD_ERRORS.get(fault["type"], "console_error_field_invalid")
    return wording(request, key, **fault.get("ctx", {}))


def install(web: FastAPI) -> None:
    web.state.throttle = Throttle()
    web.add_middleware(SentOnce)
    web.add_middleware(_Guard)
    web.add_exception_handler(HTTPException, _refusal)
    web.add_exception_handler(RequestValidationError, _invalid)
