"""Posts a confirmed notice, or stores it and posts it when it falls due."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from sqlalchemy import Connection

from adapters import keys
from adapters.messages import Chat, File, Outgoing, ReminderDue
from graph.context.announcing import NOTICE, to_class
from graph.context.ids import new_id
from graph.context.replies import CONSOLE
from graph.context.turn import Run, Turn
from graph.daily.push import LATE_SECONDS
from graph.flow import Flow
from graph.notices import receipts, wording
from graph.notices.state import NoticeState
from graph.state import DAY
from graph.texts import Texts, moment, shorten
from memory import tables
from memory.messaging import undelivered, uploads
from memory.messaging.uploads import Upload
from memory.people import roster
from memory.people.credentials import OPERATOR
from memory.people.roster import Class, Profile
from schedules.notices import notice_store, timing
from schedules.notices.types import Draft, Notice
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import local_day
from schedules.timers.recurrence import next_time

# After an outage, a notice that is later than this is not posted, and its tutor is told.
TOO_LATE_SECONDS, REPEAT_TOO_LATE_SECONDS = DAY, DAY / 2


async def save_notice(state: NoticeState, runtime: Run) -> None:
    """Time has passed since it was drafted, so rights are checked again."""
    turn, draft, texts = runtime.context, state["notice"], runtime.context.texts
    author, groups, replaced, files = await turn.services.database.read(
        _load, state.get("notice_by", turn.student.id), draft
    )
    turn.write(uploads.discard, draft["uploads"])
    if not all(_may_post(turn, author, group) for group in groups):
        _tell(turn, texts("tutors_only"))
        return
    if len(replaced) < len(draft["replaces"]) or len(files) < len(draft["attached"]):
        _tell(turn, texts("notice_gone"))
        return
    turn.write(notice_store.remove, draft["replaces"])
    at, schedule, batch = draft["at"] or turn.now, draft["schedule"], new_id()
    waits = bool(schedule) or at > turn.now
    if waits:
        turn.write(notice_store.keep_files, batch, author.id, files)
    for group in groups:
        notice = Notice(
            id=new_id(),
            batch=batch,
            class_id=group.id,
            topic=draft["topic"] if len(groups) == 1 else "",
            person_id=author.id,
            made_in="" if "notice_by" in state else turn.chat.key,
            text=draft["text"],
            attached=draft["attached"],
            everyone=draft["everyone"],
            got_it=draft["got_it"],
            due_at=at,
            schedule=schedule,
            timezone=draft["timezone"],
        )
        if waits:
            turn.write(notice_store.add, notice, group)
        else:
            _post(turn, notice, author, group, files, turn.now)
    if waits:
        first = wording.when(texts, wording.first_due(draft, groups), schedule, draft["timezone"])
        _tell(turn, texts("notice_set", classes=wording.titles(texts, groups), when=first))
    elif turn.chat.private:
        key = "notice_sent_counting" if draft["got_it"] else "notice_sent"
        _tell(turn, texts(key, classes=wording.titles(texts, groups)))


def _load(
    sql: Connection, author_id: str, draft: Draft
) -> tuple[Profile, list[Class], list[Notice], list[Upload]]:
    groups = list(filter(None, (roster.get_class(sql, each) for each in draft["class_ids"])))
    old = (notice_store.get(sql, each) for each in draft["replaces"])
    replaced = [each for each in old if each and each.sent_at is None]
    files = [each for each in uploads.get(sql, draft["uploads"]) if each.data is not None]
    if replaced and draft["attached"] and not draft["uploads"]:
        files = notice_store.files_of(sql, replaced[0].batch)
    return roster.profile(sql, author_id), groups, replaced, files


def _may_post(turn: Turn, author: Profile, group: Class) -> bool:
    return not group.guest and (author.id == OPERATOR or turn.services.teaches(author, group.id))


def _tell(turn: Turn, text: str) -> None:
    """The console shows the result itself."""
    if not turn.event.event_id.startswith(CONSOLE):
        turn.say(text)


async def notice_due(state: NoticeState, runtime: Run) -> None:
    turn, event, read = (
        runtime.context,
        runtime.context.event,
        runtime.context.services.database.read,
    )
    assert isinstance(event, ReminderDue)
    notice, group = (
        await read(notice_store.get, event.reminder_id),
        await read(roster.get_class, event.chat.key),
    )
    if not (notice and group):  # It was cancelled just now, or its author was erased.
        turn.write(notice_store.remove, [event.reminder_id])
        return
    author, due = await read(roster.profile, notice.person_id), event.due_at
    if not _may_post(turn, author, group):
        turn.write(notice_store.remove, [notice.id])
        for tutor in await read(roster.tutors, group, turn.services.tutors):
            _report(turn, await read(roster.profile, tutor), "notice_stopped", notice, group, due)
        return
    private_id = (await read(roster.private_ids, group.id)).get(author.id)
    reader = await read(roster.profile, private_id) if private_id else author
    if schedule := notice.schedule:
        zone, daily = notice.timezone, timing.every_day(schedule)
        # After an outage, the event is for the first day that was missed.
        first = local_day(due, zone)
        while (following := next_time(daily, zone, due)) <= turn.now:
            due = following
        day = local_day(due, zone)
        days = timing.days_between(schedule, group, first, day)
        on_time = day in days and turn.now - due <= REPEAT_TOO_LATE_SECONDS
        if len(days) > on_time:
            _report(turn, reader, "notice_skipped", notice, group, event.due_at)
        is_over = bool(schedule["until"]) and day >= schedule["until"]
    else:
        on_time = is_over = turn.now - due <= TOO_LATE_SECONDS
        if not on_time:
            _report(turn, reader, "notice_missed", notice, group, due)
    if on_time:
        # While a platform is down, only the latest of a repeating notice waits for it.
        earlier = await read(notice_store.posted_by, notice)
        turn.write(undelivered.withdraw, tables.outbox.c.prompt_id.in_(earlier))
        files = await read(notice_store.files_of, notice.batch)
        _post(turn, replace(notice, id=new_id()), author, group, files, due)
    if is_over:
        turn.write(notice_store.remove, [notice.id])


def _report(turn: Turn, to: Profile, key: str, notice: Notice, group: Class, due: float) -> None:
    if to.id != OPERATOR:
        texts, chat = Texts(to.language or group.language), Chat.private_with(to.id)
        text = texts(
            key,
            text=shorten(notice.text or texts.series(notice.attached), 60),
            group=group.title or group.id,
            when=moment(due, notice.timezone),
        )
        turn.on_behalf_of(to, chat, texts.language).send(Outgoing(chat, text))


def _post(
    turn: Turn, notice: Notice, author: Profile, group: Class, files: Sequence[Upload], due: float
) -> None:
    texts = Texts(group.language)
    lines: list[str] = [texts("notice_words", text=notice.text)]
    lines += [texts("notice_signed", name=author.name)] * bool(author.name)
    if turn.now - due > LATE_SECONDS:
        lines.append(texts("late", due=moment(due, notice.timezone)))
    message = to_class(
        group, "\n".join(lines), everyone=notice.everyone, files=[*map(_file, files)]
    )
    room, prompt = replace(message.chat, topic=notice.topic), receipts.prompt_for(notice, texts)
    message = replace(message, chat=room, choices=receipts.choices_for(notice, texts))
    turn.on_behalf_of(author, room, texts.language).send(message, name=f"{NOTICE}{notice.id}")
    turn.write(notice_store.add, replace(notice, due_at=due, sent_at=turn.now), group)
    # The prompt is nobody's, so that nothing that its author does later closes it.
    nobody = Profile(keys.make(group.platform, notice_store.SENDER))
    turn.staged.handed_over.append((nobody, room, NoticeState(flow="ask_receipts", prompt=prompt)))


def _file(upload: Upload) -> File:
    if upload.kind == "photo":
        return File.of(
            "photo", upload.name if PurePath(upload.name).suffix else "1.jpg", upload.data
        )
    return File.of("file", upload.name or "file", upload.data)


FLOW = Flow(
    nodes={"save_notice": save_notice, "notice_due": notice_due},
    timers={Purpose.NOTICE: "notice_due"},
    state=NoticeState,
)
