"""Runs Homeroom on temporary data, so that a suite can write to it as a student."""

import asyncio
import contextlib
import itertools
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters.base import Adapter, Part, Sink
from adapters.messages import Chat, Choices, MessageReceived, Outgoing, Person
from bot.app import Homeroom, running
from bot.settings import Settings
from graph.models import Call, metering


class _Listener(Adapter):
    platform = "rehearsal"
    shows_maths = True

    def __init__(self) -> None:
        self.heard: list[Part] = []

    async def run(self, sink: Sink) -> None:
        await asyncio.Event().wait()

    async def render(self, message: Outgoing) -> Sequence[Part]:
        part = Part(message.text, plain=message.body, choices=message.choices)
        return [] if message.minor else [part]

    async def send(self, chat: Chat, part: Part) -> str:
        self.heard.append(part)
        return str(len(self.heard))


@dataclass(frozen=True, slots=True)
class Response:
    text: str
    choices: Choices | None
    calls: list[Call]
    seconds: float
    # The text without its closing notes.
    body: str = ""


def tokens(calls: Sequence[Call]) -> int:
    return sum(call.tokens_in + call.tokens_out for call in calls)


class Harness:
    def __init__(self, app: Homeroom, listener: _Listener) -> None:
        self.app = app
        self._listener = listener
        self._numbers = itertools.count()

    async def say(self, student: str, text: str) -> Response:
        """Write in private as a student with no class, and wait for all that follows."""
        chat, heard = Chat(_Listener.platform, student, private=True), self._listener.heard
        message = MessageReceived(
            event_id=str(next(self._numbers)),
            chat=chat,
            sender=Person(student, "Student"),
            text=text,
        )
        before, started = len(heard), time.perf_counter()
        with metering() as calls:
            await self.app.intake.accept(message)
            await self.app.settle()
        parts = heard[before:]
        choices = parts[-1].choices if parts else None
        text = "\n".join(part.text for part in parts)
        body = "\n".join(part.plain for part in parts)
        return Response(text, choices, calls, time.perf_counter() - started, body)


@contextlib.asynccontextmanager
async def open_harness(settings: Settings) -> AsyncIterator[Harness]:
    with tempfile.TemporaryDirectory() as folder:
        bare = {"embedding_model": "none", "rerank_model": "", "limits": "off"}
        own = settings.apart(Path(folder)).model_copy(update=bare)
        listener = _Listener()
        async with running(own, [listener]) as app:
            yield Harness(app, listener)
