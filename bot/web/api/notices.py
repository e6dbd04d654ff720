"""A class's notices: sending, changing and cancelling them. The Notices page does the same."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field

from adapters.messages import Chat, clean
from bot.app import Homeroom
from bot.web import decisions
from bot.web.access import App, Bearer, Viewer
from bot.web.api.spec import Page, Paging, problems
from bot.web.rendering import language
from graph.notices import receipts, wording
from graph.notices.state import NoticeState
from graph.texts import Texts
from memory.people.roster import Class
from schedules.notices import notice_store, timing
from schedules.notices.types import MAX_TEXT, Draft, Notice, Schedule, new_draft
from schedules.timers.recurrence import Repeat, next_time, on_wall_clock

router = APIRouter(prefix="/classes", tags=["classes"])

POSTED_LISTED = 30


class NewNotice(BaseModel):
    """Its day and time are in the class's zone. With neither, it goes now."""

    model_config = ConfigDict(extra="forbid")

    text: str = Field(max_length=MAX_TEXT)
    day: dt.date | None = Field(None, description="Its first day, if it repeats. Default: today.")
    time: str | None = Field(None, pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$", examples=["21:00"])
    weekdays: list[Annotated[int, Field(ge=0, le=6)]] = Field([], description="Monday is 0.")
    until: dt.date | None = None
    on_holidays: bool = False
    everyone: bool = Field(False, description="Mention everyone, where the platform allows it.")
    got_it: bool = Field(False, description="Ask for an acknowledgement, and count those.")


class ListedNotice(BaseModel):
    id: str
    text: str
    files: list[str]
    due_at: float = Field(description="When it goes next, or was due.")
    sent_at: float | None
    weekdays: list[int]
    everyone: bool
    got_it: bool
    acknowledged: list[str] = Field(description="Students' names, once it is posted.")
    missing: list[str]


class NoticeTaken(BaseModel):
    outcome: decisions.Outcome


@router.get("/{class_id}/notices", responses=problems(404))
async def list_notices(
    class_id: str, viewer: Bearer, app: App, window: Paging
) -> Page[ListedNotice]:
    """Those that wait, and then the 30 that were posted last."""
    group, services = viewer.require(class_id), app.services
    waiting = await services.database.read(notice_store.waiting, [group.id])
    posted = await services.database.read(notice_store.posted, [group.id], POSTED_LISTED)
    counts = await services.database.read(receipts.tallies, posted, services.tutors)
    items = [
        ListedNotice(
            id=each.id,
            text=each.text,
            files=each.attached,
            due_at=each.due_at
            if each.sent_at
            else timing.next_due(each, group, services.clock.now()),
            sent_at=each.sent_at,
            weekdays=each.schedule["repeat"]["weekdays"] if each.schedule else [],
            everyone=each.everyone,
            got_it=each.got_it,
            acknowledged=counts[each.id].got if each.sent_at else [],
            missing=counts[each.id].missing if each.sent_at else [],
        )
        for each in window.of([*waiting, *posted])
    ]
    return Page(items=items, total=len(waiting) + len(posted))


@router.post("/{class_id}/notices", responses=problems(400, 404, 409))
async def send_notice(
    request: Request, class_id: str, given: NewNotice, viewer: Bearer, app: App
) -> NoticeTaken:
    group = viewer.require(class_id)
    draft = await checked(request, app, given, [group], [])
    return NoticeTaken(outcome=await send(request, app, viewer, draft, group))


@router.put("/{class_id}/notices/{notice_id}", responses=problems(400, 404, 409))
async def replace_notice(
    request: Request, class_id: str, notice_id: str, given: NewNotice, viewer: Bearer, app: App
) -> NoticeTaken:
    """Puts this in place of one that waits. It keeps that one's files, and gets a new id."""
    group = viewer.require(class_id)
    draft = await checked(request, app, given, [group], [await _waiting(app, group, notice_id)])
    return NoticeTaken(outcome=await send(request, app, viewer, draft, group))


@router.delete("/{class_id}/notices/{notice_id}", status_code=204, responses=problems(404))
async def cancel_notice(class_id: str, notice_id: str, viewer: Bearer, app: App) -> None:
    notice = await _waiting(app, viewer.require(class_id), notice_id)
    await app.services.database.write(notice_store.remove, [notice.id])


async def _waiting(app: Homeroom, group: Class, notice_id: str) -> Notice:
    for notice in await app.services.database.read(notice_store.waiting, [group.id]):
        if notice.id == notice_id:
            return notice
    raise HTTPException(404, "No such notice is waiting.")


async def checked(
    request: Request,
    app: Homeroom,
    given: NewNotice,
    groups: Sequence[Class],
    replaced: Sequence[Notice],
    attached: Sequence[str] | None = None,
) -> Draft:
    """Raises 422 if it cannot be sent. Its times are in the first class's zone."""
    texts, now, zone = Texts(language(request)), app.services.clock.now(), groups[0].timezone
    draft = new_draft(clean(given.text).replace("\r\n", "\n").strip(), zone)
    draft["class_ids"], draft["replaces"] = [e.id for e in groups], [e.id for e in replaced]
    draft["everyone"], draft["got_it"] = given.everyone, given.got_it
    if replaced:
        draft["topic"], draft["attached"] = replaced[0].topic, replaced[0].attached
    if attached is not None:
        draft["attached"] = list(attached)
    if not (draft["text"] or draft["attached"]):
        raise HTTPException(422, texts.plain("notice_ask_words"))
    if given.time:
        today = dt.datetime.fromtimestamp(now, ZoneInfo(zone)).date()
        # Far enough for `problem` to refuse, and near enough to compute with.
        day = min(max(given.day or today, dt.date(2000, 1, 1)), dt.date(3000, 1, 1))
        at = on_wall_clock(day, dt.time.fromisoformat(given.time), ZoneInfo(zone)).timestamp()
        draft["at"] = at
        if given.weekdays:
            repeat = Repeat(time=given.time, weekdays=sorted(set(given.weekdays)))
            until = str(given.until or "")
            draft["schedule"] = Schedule(repeat=repeat, until=until, on_holidays=given.on_holidays)
            draft["at"] = next_time(repeat, zone, max(now, at - 1))
    elif given.day or given.weekdays:
        raise HTTPException(422, texts.plain("console_notices_needs_time"))
    waiting = await app.services.database.read(notice_store.waiting, draft["class_ids"])
    if problem := wording.problem(texts, draft, groups, waiting, now):
        raise HTTPException(422, problem)
    return draft


async def send(
    request: Request, app: Homeroom, viewer: Viewer, draft: Draft, group: Class
) -> decisions.Outcome:
    room = Chat(group.platform, group.chat_id, title=group.title)
    state = NoticeState(flow="save_notice", notice=draft, notice_by=viewer.id)
    sender = decisions.person_in(room, viewer, viewer.name)
    work = await decisions.start_flow(app, room, sender, group.language, state)
    return await decisions.carried_out(request, app, work)
