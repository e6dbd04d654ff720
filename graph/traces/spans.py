"""A turn's spans: gathered as it runs, then stored as one row and handed to the exporter."""

import logging
import traceback
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError, from_json, to_json
from sqlalchemy import Connection

from adapters.messages import Chat, Event, MessageReceived
from graph.models import Call, metering
from memory.messaging import traces
from memory.privacy import ownership as personal
from schedules.app_clock import Clock

if TYPE_CHECKING:
    from graph.turn import Turn

log = logging.getLogger(__name__)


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
        # Written out now, as the node may change what it is given.
        before, self._state = self._state, {key: _json(value) for key, value in state.items()}
        changed: dict[str, str | None] = dict.fromkeys(before.keys() - self._state.keys())
        changed |= {key: value for key, value in self._state.items() if before.get(key) != value}
        with metering() as calls:
            step = Step(name, clock.now(), changed, calls)
            self.steps.append(step)
            try:
                yield step
            except Exception as error:
                step.error = cause(error)
                raise
            finally:
                step.seconds = clock.now() - step.started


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
    # Where the flow began, which a tutor's press may not be.
    chat: Chat | None = None
    language: str = ""
    heard: str = ""
    shown: str = ""
    replies: list[str] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        return sum(step.tokens for step in self.steps)

    @property
    def said(self) -> str:
        """What was written, spoken and shown, or the label of the button that was pressed."""
        if isinstance(self.event, MessageReceived):
            return "\n".join(filter(None, [self.event.text, self.heard, self.shown]))
        return str(self.state_at(0).get("answer", {}).get("text", ""))

    @property
    def passages(self) -> list[dict[str, str]]:
        """Those that the last draft was written from."""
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
    """Its type and place. Its message may hold a key or a student's words."""
    frames = list(traceback.walk_tb(error.__traceback__))[-1:]
    places = [f" ({PurePath(frame.f_code.co_filename).name}:{line})" for frame, line in frames]
    return "".join([type(error).__name__, *places])


def record(turn: "Turn", status: str) -> Record:
    event, steps, now = turn.event, turn.trace.steps, turn.now
    started = steps[0].started if steps else now
    made = Record(event.key, event.kind, status, started, now - started, steps, turn.trace.error)
    if turn.unlogged or turn.trace.secret or event.sender.anonymous:
        made.steps = [replace(step, changed={}, calls=_textless(step.calls)) for step in steps]
        return made
    made.event, made.chat, made.language = event, turn.chat, turn.language
    made.heard, made.shown, made.detail = turn.heard, turn.shown, turn.detail
    made.replies = list(dict.fromkeys(turn.sent))
    return made


def store(sql: Connection, turn: "Turn", made: Record) -> None:
    """In the turn's own commit, after its writes."""
    path, keep = [step.name for step in made.steps], turn.services.tracing.seconds
    if ("take_forgetting" in path and traces.is_erased(sql, turn.student.id)) or not keep:
        return
    try:
        body = zlib.compress(to_json(made), 1)
    except PydanticSerializationError:
        log.warning("The trace of event %s is not plain data, and is not stored.", made.key)
        return
    row = {
        "event_key": made.key,
        "person_id": turn.student.id,
        "class_id": next(iter(turn.class_ids), None) if turn.chat.private else turn.chat.key,
        "shared": _is_shared(turn),
        "status": made.status,
        "path": " ".join(path),
        "seconds": made.seconds,
        "tokens": made.tokens,
        "created_at": made.started,
        "expires_at": made.started + keep,
        "body": body,
    }
    traces.add(sql, row)


def load(body: bytes) -> Record:
    return _reader().validate_json(zlib.decompress(body))


@cache
def _reader() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def _is_shared(turn: "Turn") -> bool:
    event, first = turn.event, turn.trace.steps[0].changed if turn.trace.steps else {}
    if event.person_key != turn.student.id or event.kind not in ("message", "press"):
        return True
    if '"each_of"' in (first.get("prompt") or "") or (
        isinstance(event, MessageReceived) and event.quoted
    ):
        return True
    intent = turn.intent or from_json(turn.trace._state.get("intent", '""'))
    return bool(turn.taught) and intent not in personal.OWN_TALK


def _textless(calls: list[Call]) -> list[Call]:
    return [replace(call, detail="") if call.kind == "tool" else call for call in calls]


def _json(value: object) -> str:
    try:
        return to_json(value).decode()
    except PydanticSerializationError:
        return "null"
