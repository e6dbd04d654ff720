"""Reminds those who have not handed work in: each in private, and the rest together in the group.

Each private copy is stored with the group's message as its fallback. When the last copy is settled,
that goes once, for all whose copy failed.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace

from sqlalchemy import Connection, select

from adapters.messages import Chat, Outgoing, Person, ReminderDue, load_outgoing
from graph.context.announcing import to_class
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.daily import group_day, work_due
from graph.daily.push import MAX_MENTIONS
from graph.flow import Flow
from graph.homework.setting import timers
from graph.state import CommonState
from graph.texts import Texts
from memory import tables
from memory.messaging import outbox
from memory.people import roster
from memory.people.roster import Class, Profile
from schedules.assignments import assignment_store, collecting
from schedules.assignments.types import Assignment
from schedules.school_year import excuses
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import Purpose

# Reminders that are due within this time of each other are one.
TOGETHER = 3 * push_policy.HOUR
# Starts the outbox key of a private copy. Its batch, the batch's size and its own number follow.
COPY = "work-reminder/"


async def when_due(state: CommonState, runtime: Run) -> None:
    turn, event, read = (
        runtime.context,
        runtime.context.event,
        runtime.context.services.database.read,
    )
    assert isinstance(event, ReminderDue)
    fired = await read(timer_store.get, event.reminder_id)
    if fired and fired.text:
        several = await read(assignment_store.get_all, fired.text.split())
        await remind(turn, several, fired.created_at, event.due_at)
        return
    found = await read(assignment_store.open_in, [turn.chat.key])
    waiting = {timers.timer_id(Purpose.WORK_DUE, w.id): w for w in found if not w.reminded_at}
    own = await read(timer_store.get_all, waiting)
    if any(timer.due_at is None for timer in own.values()):
        soon = [
            waiting[key]
            for key, timer in own.items()
            if timer.due_at is None
            or (timer.due_at <= turn.now + TOGETHER and turn.now - timer.created_at >= timers.FRESH)
        ]
        await remind(turn, sorted(soon, key=lambda work: work.due_at), turn.now)


async def remind(turn: Turn, several: Sequence[Assignment], since: float, at: float = 0) -> int:
    """Returns how many students are missing. Those in quiet hours at `since` are reminded later.

    With `at`, it is that later time, and only those whose quiet hours end then are written to.
    """
    read, count = turn.services.database.read, 0
    several = [
        each for each in several if each.status == "open" and timers.closing_time(each) > turn.now
    ]
    lacking: dict[str, dict[str, list[Assignment]]] = defaultdict(lambda: defaultdict(list))
    for collected in await read(collecting.of, several, turn.services.tutors):
        work = collected.assignment
        turn.write(assignment_store.change, work.id, reminded_at=since)
        for student in collected.missing:
            lacking[work.class_id][student.person_id].append(work)
    for class_id, by_student in lacking.items():
        if (group := await read(roster.get_class, class_id)) is None or group.guest:
            continue
        by_time = defaultdict(list)
        for profile in (await read(roster.profiles, by_student)).values():
            zone = profile.timezone or group.timezone
            allowed = push_policy.first_allowed(profile.options, zone, since)
            away = excuses.excused_days(profile.options, class_id)
            if push_policy.local_day(allowed, zone) not in away:
                by_time[allowed].append(profile)
                count += 1
        await _send(turn, group, [(p, by_student[p.id]) for p in by_time.pop(at or since, [])])
        ids = " ".join(each.id for each in several if each.class_id == class_id)
        for later in () if at else by_time:
            timer = timers.new(Purpose.WORK_DUE, group, new_id(), later, since, ids)
            turn.write(timer_store.add, timer)
    return count


async def _send(turn: Turn, group: Class, readers: list[tuple[Profile, list[Assignment]]]) -> None:
    private = await turn.services.database.read(roster.private_ids, group.id)
    # The group's message is the same for all, so it does not say who lacks which.
    shared = list({w.id: w for _, own in readers for w in own if w.for_everyone}.values())
    for_group = _text(turn, Texts(group.language), "assign_reminder_group", shared, group.timezone)
    batch = f"{COPY}{new_id()}/{len(readers)}"
    for number, (student, own) in enumerate(readers):
        chat = Chat.private_with(private.get(student.id, student.id))
        texts, zone = Texts(student.language or group.language), student.timezone or group.timezone
        message = Outgoing(chat, _text(turn, texts, "assign_reminder", own, zone))
        mention = (Person.from_key(student.id, student.name),)
        instead = replace(to_class(group, for_group), mentions=mention)
        turn.write(
            outbox.add,
            f"{batch}/{number}",
            chat.key,
            asdict(message),
            turn.now,
            fallback=asdict(instead) if any(work.for_everyone for work in own) else None,
            bulk=True,
            person_id=student.id,
        )
        turn.replies.chats.add(chat.key)


def _text(turn: Turn, texts: Texts, heading: str, several: list[Assignment], zone: str) -> str:
    return f"{texts(heading)}\n{work_due.listing(texts, several, turn.now, zone)}"


def after_copy(sql: Connection, item: outbox.Item, now: float) -> list[str]:
    """Called when any message is settled. Returns the group's chat if it is now written to."""
    if not item.key.startswith(COPY):
        return []
    batch, rows = item.key.rpartition("/")[0], tables.outbox.c
    keys = [f"{batch}/{number}" for number in range(int(batch.rpartition("/")[2]))]
    if sql.scalar(select(rows.status).filter_by(id=item.id)) in ("blocked", "held"):
        # It must not arrive days later, when they next write.
        outbox.record(sql, item.id, status="failed")
    # Lock one row, or two copies that end at once would each see the other as pending.
    sql.execute(
        select(tables.classes.c.id).order_by(tables.classes.c.id).limit(1).with_for_update()
    )
    copies = select(rows.fallback).where(rows.key.in_(keys)).order_by(rows.id)
    if sql.execute(copies.where(rows.status == "pending").limit(1)).first():
        return []
    failed = filter(None, sql.scalars(copies.where(rows.status == "failed")))
    if not (instead := list(map(load_outgoing, failed))):
        return []
    people = tuple(person for each in instead for person in each.mentions)
    notice = replace(instead[0], mentions=people if len(people) <= MAX_MENTIONS else ())
    day = group_day.load(sql, notice.chat.key, now)
    # It is their only reminder, so it goes even if the day's messages are used up.
    [slot] = day.free(group_day.EXTRA) or day.free(group_day.EVENING) or [day.slot(batch)]
    group_day.add_notice(sql, slot, notice, now)
    return [notice.chat.key]


FLOW = Flow(nodes={"remind_of_work": when_due}, timers={Purpose.WORK_DUE: "remind_of_work"})
