"""Sending, changing, cancelling and listing notices, as actions."""

from datetime import date, datetime
from typing import cast

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal, tagged
from graph.actions.declaration import Action, Step
from graph.context.turn import Turn
from graph.daily.actions import Weekdays, occasion_of
from graph.flow import Flow
from graph.interrupts import waiting
from graph.interrupts.actions import answering
from graph.notices import drafting, listing
from graph.notices.state import NoticeState
from graph.state import CommonState
from schedules.notices.types import MAX_TEXT, Draft, Notice, new_draft, schedule_of
from schedules.parsing.notice_request import read_notice

_NOW = "now"


class _Notice(Arguments):
    text: str = Field("", description="What the class reads: the tutor's own words")
    at: str = Field("", description="When to SEND it, not when its event is. Default: now")
    weekdays: Weekdays | None = Field(None, description="To repeat; 1 is Monday")
    until: date | None = None
    on_holidays: bool | None = None
    everyone: bool | None = Field(None, description="@ all: if they ask to, or to remind everyone")
    got_it: bool | None = Field(None, description="Count who acknowledges (收到)")
    classes: str = Field("", description="Names, or all. Default: this one")
    id: str = Field("", description="A notice's or its open prompt's, to change or cancel it")
    cancel: bool = False


async def _send_notice(turn: Turn, given: _Notice) -> list[Step]:
    """The flow asks for confirmation itself, as its prompt also offers changes."""
    read, draft, steps = turn.services.database.read, new_draft("", turn.zone), list[Step]()
    asked = waiting.questions(await read(waiting.shown_here, turn))
    asked = [each for each in asked if "notice" in each.prompt]
    # With no words of its own, a call can only be about the draft that is open.
    if revised := [e for e in asked if tagged(given.id, e.id) or not (given.id or given.text)][:1]:
        [open_prompt] = revised
        if given.cancel:
            return [Step(answering(turn, open_prompt.id, "cancel", ""), targets=[open_prompt.id])]
        draft = cast(Draft, dict(open_prompt.prompt["notice"]))
        dropping = CommonState(flow="drop_prompt", prompt_id=open_prompt.id)
        steps.append(Step(dropping, targets=[open_prompt.id]))
    elif given.id or given.cancel:
        rows = await _named(turn, given)
        if given.cancel:
            ids = [each.id for each in rows]
            return [Step(NoticeState(flow="cancel_notice", notice_ids=ids), targets=ids)]
        draft = listing.as_draft(rows, listing.classes_of(turn, rows)[0], turn.now)
    if len(given.text) > MAX_TEXT:
        raise Refusal(turn.texts("too_long", length=len(given.text), limit=MAX_TEXT))
    if given.classes:
        draft["class_ids"] = [each.id for each in drafting.classes_named(turn, given.classes)]
    draft["text"] = given.text or draft["text"]
    draft["everyone"] = draft["everyone"] if given.everyone is None else given.everyone
    draft["got_it"] = draft["got_it"] if given.got_it is None else given.got_it
    _set_time(turn, draft, given)
    return [*steps, Step(NoticeState(flow="notice", notice=draft), targets=draft["replaces"])]


async def _named(turn: Turn, given: _Notice) -> list[Notice]:
    found = await turn.services.database.read(listing.waiting_for, turn)
    named = [rows for rows in found if tagged(given.id, rows[0].batch)]
    words = (given.id or given.text).casefold()
    named = named or [rows for rows in found if words in rows[0].text.casefold()]
    if len(named) != 1:
        raise Refusal(turn.texts("notice_several" if named else "notice_no_match"))
    return named[0]


def _set_time(turn: Turn, draft: Draft, given: _Notice) -> None:
    old = draft["schedule"]
    if given.at.casefold() == _NOW and not given.weekdays:
        draft["at"], draft["schedule"] = None, None
    elif given.at or given.weekdays or (old and given.weekdays is not None):
        kept = [day + 1 for day in old["repeat"]["weekdays"]] if old else []
        due = draft["at"] and datetime.fromtimestamp(draft["at"], turn.local_now.tzinfo)
        written = given.at or (f"{due:%Y-%m-%d %H:%M}" if due else "")
        if written == f"{turn.local_now:%Y-%m-%d %H:%M}" and not (given.weekdays or old):
            draft["at"] = None
            return
        occasion = occasion_of(turn, written, kept if given.weekdays is None else given.weekdays)
        draft["at"], draft["timezone"] = occasion["at"], turn.zone
        draft["schedule"] = schedule_of(occasion["repeat"], old)
    if schedule := draft["schedule"]:
        holidays = schedule["on_holidays"] if given.on_holidays is None else given.on_holidays
        until = str(given.until or schedule["until"])
        draft["schedule"] = {**schedule, "until": until, "on_holidays": holidays}
    elif given.until:
        raise Refusal(turn.texts("call_unclear"), "`until` needs `weekdays`.")


def _reads_notice(turn: Turn, text: str) -> bool:
    asked = read_notice(text, turn.local_now, command=True)
    return not asked.later or asked.is_whole


FLOW = Flow(
    actions=(
        Action(
            name="send_notice",
            node="notice",
            description="Tell or remind a class: now, later or repeating. Attached files go too.",
            arguments=_Notice,
            prepare=_send_notice,
            commands=("notice", "通知", "公告"),
            takes_text=True,
            reads=_reads_notice,
            role="tutors",
            intent="planning",
        ),
        Action(
            name="list_notices",
            node="notices",
            description="",
            commands=("notices", "通知列表"),
            takes_text=True,
            keywords=True,
            reads=lambda _turn, text: text.isdecimal(),
            role="tutors",
            intent="planning",
        ),
        Action(
            name="who_missed_notice",
            node="notice_receipts",
            description="some of its words, if not the latest",
            takes_text=True,
            role="tutors",
            private=True,
        ),
    ),
)
