"""Turns a finished turn into its stored trace, leaving out all text if the turn was secret."""

import logging
import zlib
from dataclasses import replace

from pydantic_core import PydanticSerializationError, from_json, to_json
from sqlalchemy import Connection

from adapters.messages import MessageReceived
from graph.context.turn import Turn
from graph.models import Call
from graph.traces.spans import Record
from memory.messaging import traces
from memory.privacy import ownership

log = logging.getLogger(__name__)


def record(turn: Turn, status: str) -> Record:
    event, steps, now = turn.event, turn.log.trace.steps, turn.now
    started = steps[0].started if steps else now
    # The clock may have been set back meanwhile.
    seconds = max([now - started, *(step.seconds for step in steps)])
    made = Record(event.key, event.kind, status, started, seconds, steps, turn.log.trace.error)
    made.background = turn.staged.background
    if turn.log.unlogged or turn.log.trace.secret or event.sender.anonymous:
        made.steps = [replace(step, changed={}, calls=_textless(step.calls)) for step in steps]
        return made
    made.event, made.chat, made.language = event, turn.chat, turn.language
    made.heard, made.shown, made.detail = (
        turn.incoming.voice_text,
        turn.incoming.file_text,
        turn.log.detail,
    )
    made.replies = list(dict.fromkeys(turn.replies.sent))
    made.answer = "\n\n".join(turn.replies.said)
    return made


def store(sql: Connection, turn: Turn, made: Record) -> None:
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
        "class_id": next(iter(turn.classes.ids), None) if turn.chat.private else turn.chat.key,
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


def _is_shared(turn: Turn) -> bool:
    event, first = turn.event, turn.log.trace.steps[0].changed if turn.log.trace.steps else {}
    if event.person_key != turn.student.id or event.kind not in ("message", "press"):
        return True
    if '"each_of"' in (first.get("prompt") or "") or (
        isinstance(event, MessageReceived) and event.quoted
    ):
        return True
    intent = turn.log.intent or from_json(turn.log.trace._state.get("intent", '""'))
    return bool(turn.taught) and intent not in ownership.OWN_INTENTS


def _textless(calls: list[Call]) -> list[Call]:
    return [replace(call, detail="") if call.kind == "tool" else call for call in calls]
