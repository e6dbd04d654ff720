"""`Turn` as it was released, with all its fields and methods on the one class."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import make_dataclass
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection

from adapters.messages import Chat, Event, File, Outgoing
from graph import rationing
from graph.context import turn as current
from graph.context.services import Services
from graph.context.visibility import may_show
from graph.interrupts.prompt import new_prompt
from graph.models import Call
from graph.retrieval import recent
from graph.state import DAY, Accepts, CommonState, Prompt
from graph.traces.spans import Trace
from memory.learner.session import Exchange
from memory.people.roster import Profile
from memory.people.usage import Usage


def _now_at(path: str) -> Any:
    """An attribute that reads and writes the one at this path."""
    part, _, name = path.partition(".")
    return property(attrgetter(path), lambda turn, value: setattr(getattr(turn, part), name, value))


class TurnMembers:
    """The members that left `Turn`. The engine's own turns answer to them too."""

    said = _now_at("replies.said")
    sent = _now_at("replies.sent")
    chats = _now_at("replies.chats")
    preface = _now_at("replies.preface")
    postscript = _now_at("replies.notes")
    files = _now_at("replies.files")
    prompt_files = _now_at("replies.prompt_files")
    draft_of = _now_at("replies.draft_of")
    streams = _now_at("replies.streams")
    heard = _now_at("incoming.voice_text")
    shown = _now_at("incoming.file_text")
    keeps_uploads = _now_at("incoming.keeps_uploads")
    intent = _now_at("log.intent")
    detail = _now_at("log.detail")
    unlogged = _now_at("log.unlogged")
    calls = _now_at("log.calls")
    trace = _now_at("log.trace")
    used = _now_at("allowance.used")
    spent = _now_at("allowance.spent")
    rationed = _now_at("allowance.reached")
    afterwards = _now_at("staged.afterwards")
    class_ids = _now_at("classes.ids")
    policy = _now_at("classes.policy")
    quota_day = _now_at("services.quota_day")
    holders: Any = property(rationing.holders)
    _drafted_at = _now_at("replies._drafted_at")
    _writes = _now_at("staged.writes")

    def shelves(self: Any, class_id: str | None) -> list[str]:
        return list(self.classes.material_ids(class_id))

    def may_show(self: Any, chat_key: str) -> bool:
        return may_show(self.chat, chat_key)

    def so_far(self: Any) -> list[tuple[str, str]]:
        return recent.recent_messages(self.history)

    def option(self: Any, key: str) -> tuple[str, str]:
        return key, self.texts.plain(key)

    def prompt(
        self: Any,
        text: str,
        options: Sequence[tuple[str, str]],
        accepts: Accepts = "",
        lasts: float = DAY,
    ) -> Prompt:
        return new_prompt(self, text, options, accepts, lasts)

    def to_sender(self: Any, text: str) -> Outgoing:
        message: Outgoing = self.replies.to_sender(text)
        return message

    async def show(self: Any, text: str, *, at_once: bool = False) -> None:
        await self.replies.show_draft(text, at_once=at_once)

    def apply(self: Any, sql: Connection) -> None:
        self.staged.apply(sql)


class Turn(current.Turn, TurnMembers):
    def __init__(
        self,
        services: Services,
        event: Event,
        student: Profile,
        chat: Chat,
        language: str,
        history: list[Exchange] | None = None,
        said: list[str] | None = None,
        chats: set[str] | None = None,
        heard: str = "",
        shown: str = "",
        preface: list[str] | None = None,
        postscript: list[str] | None = None,
        unlogged: bool = False,
        keeps_uploads: bool = False,
        files: list[File] | None = None,
        prompt_files: dict[str, tuple[File, ...]] | None = None,
        later: list[CommonState] | None = None,
        intent: str = "",
        detail: dict[str, Any] | None = None,
        calls: list[Call] | None = None,
        trace: Trace | None = None,
        sent: list[str] | None = None,
        used: Usage | None = None,
        spent: Usage | None = None,
        rationed: str = "",
        draft_of: str = "",
        afterwards: list[Callable[[], Awaitable[object]]] | None = None,
        _drafted_at: float = 0.0,
        _writes: list[Callable[[Connection], object]] | None = None,
    ) -> None:
        given = dict(locals())
        super().__init__(services, event, student, chat, language)
        for name, value in given.items():
            if name not in ("self", "__class__") and value is not None:
                setattr(self, name, value)
        self.model_off = "model_rationed" if rationed else ""


# `dataclasses.replace` passes a class's fields back to it, so those must be the released ones.
_Released: Any = make_dataclass("Turn", list(inspect.signature(Turn).parameters))
Turn.__dataclass_fields__ = _Released.__dataclass_fields__
