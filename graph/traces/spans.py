"""The shape of a trace: the nodes that a turn ran, with their inputs, calls and times."""

import traceback
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError, from_json, to_json

from adapters.messages import Chat, Event, MessageReceived
from graph.models import Call, metering
from schedules.app_clock import Clock


@dataclass(slots=True)
class Step:
    """One run of a node."""

    name: str
    started: float
    # The keys of its input that differ from the step before, each as JSON, or None if gone.
    changed: dict[str, str | None] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    seconds: float = 0.0
    goto: str = ""
    error: str = ""

    @property
    def tokens(self) -> int:
        return sum(call.tokens_in + call.tokens_out for call in self.calls)


@dataclass(slots=True)
class Trace:
    """What is gathered while a turn runs."""

    steps: list[Step] = field(default_factory=list)
    error: str = ""
    secret: bool = False
    _state: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def step(self, name: str, state: Mapping[str, object], clock: Clock) -> Iterator[Step]:
        # Serialised now, as the node may change the state that it is given.
        before, self._state = self._state, {key: _json(value) for key, value in state.items()}
        changed: dict[str, str | None] = dict.fromkeys(before.keys() - self._state.keys())
        changed |= {key: value for key, value in self._state.items() if before.get(key) != value}
        with metering() as calls:
            step, started = Step(name, clock.now(), changed, calls), clock.monotonic()
            self.steps.append(step)
            try:
                yield step
            except Exception as error:
                step.error = cause(error)
                raise
            finally:
                step.seconds = clock.monotonic() - started


@dataclass(slots=True)
class Record:
    """A finished turn. Without `event`, it holds nothing that anyone said."""

    key: str
    kind: str
    status: str
    started: float
    seconds: float
    steps: list[Step]
    error: str = ""
    event: Event | None = None
    # The chat where the flow began. A tutor's press may come from another.
    chat: Chat | None = None
    language: str = ""
    heard: str = ""
    shown: str = ""
    replies: list[str] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)
    # The replies in the sender's chat, less their closing notes. Empty in older traces.
    answer: str = ""
    # The keys of the background work that it started.
    background: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return sum(step.tokens for step in self.steps)

    @property
    def said(self) -> str:
        """The message with its voice and file text, or the label of the button that was pressed."""
        if isinstance(self.event, MessageReceived):
            return "\n".join(filter(None, [self.event.text, self.heard, self.shown]))
        return str(self.state_at(0).get("answer", {}).get("text", ""))

    @property
    def passages(self) -> list[dict[str, str]]:
        """The passages that the last draft was written from."""
        found = (from_json(step.changed.get("sources") or "[]") for step in reversed(self.steps))
        return next(filter(None, found), [])

    def state_at(self, index: int) -> dict[str, Any]:
        state: dict[str, str | None] = {}
        for step in self.steps[: index + 1]:
            state |= step.changed
        return {key: from_json(value) for key, value in state.items() if value}


@dataclass(frozen=True, slots=True)
class Tracing:
    # How long a trace is stored; 0 stores none.
    seconds: float = 0.0
    export: Callable[[Record], None] | None = None


def cause(error: BaseException) -> str:
    """An error's type and place, without its message, which may hold a key or a student's words."""
    frames = list(traceback.walk_tb(error.__traceback__))[-1:]
    places = [f" ({PurePath(frame.f_code.co_filename).name}:{line})" for frame, line in frames]
    return "".join([type(error).__name__, *places])


def load(body: bytes) -> Record:
    return _reader().validate_json(zlib.decompress(body))


@cache
def _reader() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def _json(value: object) -> str:
    try:
        return to_json(value).decode()
    except PydanticSerializationError:
        return "null"
