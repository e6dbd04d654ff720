"""Runs a stored turn again, from any of its nodes, where it can send and store nothing."""

import json
import types
import typing
from dataclasses import replace
from typing import Any, Literal, NoReturn, cast

from adapters.messages import MessageReceived, clean
from graph.context.quotas import Quotas
from graph.engine.runner import Runner
from graph.intent.entry import MAX_MESSAGE
from graph.state import State
from graph.texts import language_of
from graph.tools.mcp import McpServers
from graph.traces import spans as tracing
from graph.traces.live import Watchers
from graph.traces.spans import Record, Tracing
from graph.turn import Services, Turn, new_id
from memory.learner.session import Sessions
from memory.messaging import traces
from memory.people import roster

MAX_QUESTION = MAX_MESSAGE
MAX_STATE = 200_000
# For a fork with no model. A model is waited for as long as it writes.
SECONDS = 120
_LIBRARY_READS = "search named_questions topics documents text_of parse keywords_only recollections"


class BadFork(ValueError):
    """Its arguments are the cause, in English and in Chinese."""


class StoppedBeforeWriting(Exception):
    """A node tried to change something at once, not by staging it."""


class _Only:
    """A store with all but the named attributes taken away, so a new way to write is shut too."""

    def __init__(self, real: object, names: str, **replaced: object) -> None:
        vars(self).update({name: getattr(real, name) for name in names.split()} | replaced)

    def __getattr__(self, name: str) -> NoReturn:
        raise StoppedBeforeWriting(name)


def sandbox(services: Services) -> Services:
    """Models and search are real. MCP tools are left out, as any may have side effects."""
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
    """Start at step `index`. An empty `question` or `edited` state leaves that as it was."""
    event, chat = original.event, original.chat
    if not (event and chat and 0 <= index < len(original.steps)):
        raise BadFork("This turn cannot be run from there.", "无法从该节点重新运行。")
    node, state = original.steps[index].name, original.state_at(index)
    if edited.strip():
        state = _validated(edited, state)
    question = clean(question).replace("\r\n", "\n").strip()
    if len(question) > MAX_MESSAGE:
        raise BadFork(
            f"A question may have {MAX_MESSAGE} characters.", f"问题最多 {MAX_MESSAGE} 个字符。"
        )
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
            turn.heard, turn.shown = original.heard, original.shown
        if original.steps[0].name == "route":
            turn.history = await services.database.read(
                traces.history, event.conversation, original.started
            )
    if node != "route":
        state["flow"] = node
    runner = Runner(turn.services)
    try:
        async with services.clock.timeout(None if services.models.endpoints else SECONDS):
            await runner.run(turn, new_id(), cast(State, state))
    except Exception as error:
        turn.trace.error = tracing.cause(error)
    made = tracing.record(turn, "failed" if turn.trace.error else "done")
    if node != "route" and made.steps[1:]:
        # `route` only passed it on.
        passed, first, *rest = made.steps
        made.steps = [replace(first, changed=passed.changed | first.changed), *rest]
    return made


def _validated(edited: str, before: dict[str, Any]) -> dict[str, Any]:
    if len(edited) > MAX_STATE:
        raise BadFork(
            f"The state may have {MAX_STATE} characters.", f"状态最多 {MAX_STATE} 个字符。"
        )
    try:
        state = json.loads(edited)
        json.dumps(state, ensure_ascii=False, allow_nan=False).encode()
    except json.JSONDecodeError as error:
        raise BadFork(
            f"The state is not valid JSON at line {error.lineno}, column {error.colno}.",
            f"状态不是有效的 JSON：第 {error.lineno} 行，第 {error.colno} 列。",
        ) from None
    except (ValueError, RecursionError):
        state = None
    if not isinstance(state, dict):
        raise BadFork("The state must be a JSON object of plain data.", "状态必须是 JSON 对象。")
    shapes = typing.get_type_hints(State)
    for key, value in state.items():
        if key in before and value == before[key]:
            continue
        if key not in shapes or key == "flow":
            raise BadFork(f'"{key[:40]}" is no key that can be set.', f"不能设置“{key[:40]}”。")
        if not _fits(value, shapes[key]):
            raise BadFork(f'"{key}" has the wrong type or fields.', f"“{key}”的类型或字段不对。")
    return state


def _fits(value: Any, shape: Any) -> bool:
    """Pydantic refuses the standard library's TypedDict before Python 3.12."""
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
