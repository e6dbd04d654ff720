"""A form that a double tap sends twice is carried out once, and both taps get its answer."""

import asyncio
import hashlib

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# How long the answer to a form that succeeded is kept for a repeat.
KEPT_SECONDS = 60


class SentOnce:
    """Covers forms with the `once` field, which `parts.csrf()` adds, and no files."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._answers: dict[bytes, asyncio.Task[list[Message]]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _is_form(request := Request(scope, receive)):
            await self._app(scope, receive, send)
            return
        body = await request.body()
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def read_again() -> Message:
            return unread.pop() if unread else await receive()

        if b"&once=" not in body:
            await self._app(scope, read_again, send)
            return
        # With the cookies in the key, only the browser that sent a form can have its answer.
        sent = repr((str(request.url), request.headers.get("cookie"), body))
        key = hashlib.sha256(sent.encode()).digest()
        if key not in self._answers:
            self._answers[key] = asyncio.create_task(self._answer(key, scope, read_again))
        for message in await self._answers[key]:
            await send(dict(message))

    async def _answer(self, key: bytes, scope: Scope, receive: Receive) -> list[Message]:
        answer: list[Message] = []

        async def keep(message: Message) -> None:
            answer.append(message)

        try:
            await self._app(scope, receive, keep)
        finally:
            seconds = KEPT_SECONDS if answer and answer[0]["status"] < 400 else 0
            asyncio.get_running_loop().call_later(seconds, self._answers.pop, key)
        return answer


def _is_form(request: Request) -> bool:
    encoded = request.headers.get("content-type") == "application/x-www-form-urlencoded"
    return encoded and request.method == "POST" and not request.url.path.startswith("/api/")
