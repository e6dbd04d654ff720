"""Replays a stored turn from any of its nodes, without sending or storing anything."""

import json
import types
import typing
from dataclasses import replace
from typing import Any, Literal, NoReturn, cast

from adapters.messages import MessageReceived, clean
from graph.build import STATE_KEYS
from graph.context.ids import new_id
from graph.context.quotas import Quotas
from graph.context.services import Services
from graph.context.turn import Turn
from graph.engine import trace_record
from graph.engine.runner import Runner
from graph.intent.entry import MAX_MESSAGE
from graph.state import CommonState
from graph.texts import language_of
from graph.tools.mcp import McpServers
from graph.traces import spans
from graph.traces.live import Watchers
from graph.traces.spans import Record, Tracing
from knowledge.errors import Reason
from memory.learner.session import Sessions
from memory.messaging import traces
from memory.people import roster

MAX_QUESTION = MAX_MESSAGE
MAX_STATE = 200_000
# The time limit for a replay with no model. With a model, there is none.
SECONDS = 120
_LIBRARY_READS = "search named_questions topics documents text_of parse keywords_only readers"


class BadFork(ValueError):
    """Its arguments are the cause, in English and in Chinese."""


class StoppedBeforeWriting(Exception):
    """A node tried to change something at once, not by staging it."""


class _Only:
    """A view of a store with only the named attributes, so even a newly added write is blocked."""

    def __init__(self, real: object, names: str, **replaced: object) -> None:
        vars(self).update({name: getattr(real, name) for name in names.split()} | replaced)

    def __getattr__(self, name: str) -> NoReturn:
        raise StoppedBeforeWriting(name)


def sandbox(services: Services) -> Services:
    """Read-only services for a replay.

    Models and search are real. MCP tools are left out, as any of them may have side effects.
    """
    database: Any = _Only(services.database, "read embedded")
    recollections = _Only(services.library.recollections, "near embed")
    library: Any = _Only(services.library, _LIBRARY_READS, recollections=recollections)
    return replace(
        services,
        database=database,
        library=library,
        sessions=Sessions(database),
        mcp=McpServers(None),
        quotas=Quotas(),
        deliver=lambda _: None,
        streams=frozenset(),
        watchers=Watchers(),
        tracing=Tracing(),
    )


def question_at(original: Record, index: int) -> str:
    """The words that a node works on; empty if it has none to change."""
    if not isinstance(original.event, MessageReceived):
        return ""
    state = original.state_at(index)
    if original.steps[index].name == "route" and "flow" not in state:
        return original.said
    return str(state.get("question") or state.get("text", "")) if "answer" not in state else ""


async def fork(
    services: Services,
    person_id: str,
    original: Record,
    index: int,
    question: str,
    edited: str,
) -> Record:
    """Replay from step `index`. An empty `question` or `edited` state keeps the original's."""
    event, chat = original.event, original.chat
    if not (event and chat and 0 <= index < len(original.steps)):
        raise BadFork(*Reason.of("console_fork_cannot_start"))
    node, state = original.steps[index].name, original.state_at(index)
    if edited.strip():
        state = _validated(edited, state)
    question = clean(question).replace("\r\n", "\n").strip()
    if len(question) > MAX_MESSAGE:
        raise BadFork(*Reason.of("console_fork_long_question", limit=MAX_MESSAGE))
    student = await services.database.read(roster.profile, person_id)
    turn = Turn(sandbox(services), event, student, chat, original.language)
    if isinstance(event, MessageReceived):
        if question and question != question_at(original, index).strip():
            state |= {key: question for key in ("text", "question", "query") if key in state}
            turn.event = replace(event, text=question, attachments=())
            turn.language = language_of(question) or turn.language
        elif index == 0 and event.attachments:
            # The files are gone by now, and what was read from them stands in.
            turn.event = replace(event, text=original.said, attachments=())
        else:
            turn.incoming.voice_text, turn.incoming.file_text = original.heard, original.shown
        if original.steps[0].name == "route":
            turn.history = await services.database.read(
                traces.history, event.conversation, original.started
            )
    if node != "route":
        state["flow"] = node
    runner = Runner(turn.services)
    try:
        async with services.clock.timeout(None if services.models.endpoints else SECONDS):
            await runner.run(turn, new_id(), cast(CommonState, state))
    except Exception as error:
        turn.log.trace.error = spans.cause(error)
    made = trace_record.record(turn, "failed" if turn.log.trace.error else "done")
    if node != "route" and made.steps[1:]:
        # Drop the `route` step, which only jumped to the chosen node.
        passed, first, *rest = made.steps
        made.steps = [replace(first, changed=passed.changed | first.changed), *rest]
    return made


def _validated(edited: str, before: dict[str, Any]) -> dict[str, Any]:
    if len(edited) > MAX_STATE:
        raise BadFork(*Reason.of("console_fork_long_state", limit=MAX_STATE))
    try:
        state = json.loads(edited)
        json.dumps(state, ensure_ascii=False, allow_nan=False).encode()
    except json.JSONDecodeError as error:
        raise BadFork(
            *Reason.of("console_fork_bad_json", line=error.lineno, column=error.colno)
        ) from None
    except (ValueError, RecursionError):
        state = None
    if not isinstance(state, dict):
        raise BadFork(*Reason.of("console_fork_no_object"))
    for key, value in state.items():
        if key in before and value == before[key]:
            continue
        if key not in STATE_KEYS or key == "flow":
            raise BadFork(*Reason.of("console_fork_unknown_key", name=key[:40]))
        if not _fits(value, STATE_KEYS[key]):
            raise BadFork(*Reason.of("console_fork_wrong_type", name=key))
    return state


def _fits(value: Any, shape: Any) -> bool:
    """Whether a value matches a type hint.

    Checked by hand, as Pydantic refuses the standard library's TypedDict before Python 3.12.
    """
    origin, inner = typing.get_origin(shape), typing.get_args(shape)
    if typing.is_typeddict(shape):
        fields = typing.get_type_hints(shape)
        whole = isinstance(value, dict) and shape.__required_keys__ <= value.keys() <= fields.keys()
        return whole and all(_fits(item, fields[key]) for key, item in value.items())
    if origin in (types.UnionType, typing.Union):
        return any(_fits(value, each) for each in inner)
    if origin is Literal:
        return value in inner
    if origin is list:
        return isinstance(value, list) and all(_fits(item, inner[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, inner[1]) for item in value.values())
    return shape is Any or type(value) is shape or (shape is float and type(value) is int)
