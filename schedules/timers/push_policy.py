"""When a plan's tasks may be sent: quiet hours, snoozes, nudges, pauses and retries."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any, NotRequired, TypedDict
from uuid import uuid4
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, delete, select, update

from adapters import keys
from adapters.keys import Key
from memory.people import roster
from memory.people.roster import PersonOptions
from memory.tables import progress
from memory.tables import reminders as table
from schedules.school_year import excuses
from schedules.study_plans import plan_store
from schedules.timers import timer_store
from schedules.timers.purposes import FollowUp, Purpose, PushPayload, when_delayed
from schedules.timers.recurrence import Repeat, next_time, on_wall_clock
from schedules.timers.timer_store import Reminder

# Most students are minors, so the night is quiet unless they say otherwise.
QUIET = ["22:00", "06:00"]
NUDGE_AT = time(20)
HOUR = 3600.0
# The least time between a push and its nudge.
NUDGE_GAP = 2 * HOUR
# For each of these purposes, the students of one chat who are due together share one message.
SENT_TOGETHER = (Purpose.REGULAR, Purpose.RETRY, Purpose.SNOOZE, Purpose.NUDGE, Purpose.ENDED)
# The one-off timers that are deleted some days after they have fired.
_PRUNED = (
    Purpose.RETRY,
    Purpose.SNOOZE,
    Purpose.NUDGE,
    Purpose.ENDED,
    Purpose.REPLAN,
    Purpose.WORK_DUE,
    Purpose.WORK_CLOSES,
)


class Recipient(TypedDict):
    """One student in a push, with what is needed to schedule it again for them."""

    person_id: str
    reminder_id: str
    zone: str
    day: str
    plan_ids: list[str]
    due_at: float


class PushConditions(TypedDict):
    """When a push may still be sent. Stored in its prompt, as it can go stale in the outbox."""

    # The value of a `Purpose`. An enum member here would be stored in checkpoints by its class.
    purpose: str
    readers: list[Recipient]
    # After this time the push is written again, to say that it is late or to drop its nudge.
    on_time_until: float | None
    # A message for the student's group, in case their private chat is closed.
    unreachable: dict[str, Any] | None
    # In a group: which of its few messages of the day this is. See `graph/daily/group_day.py`.
    slots: NotRequired[list[str]]
    # Only if each reader has a copy in private: whether their group hears from us afterwards.
    then_in_group: NotRequired[bool]


def local_day(at: float, zone: str) -> str:
    return str(datetime.fromtimestamp(at, ZoneInfo(zone)).date())


def day_before(day: str) -> str:
    return str(date.fromisoformat(day) - timedelta(1))


def private_key(push: Reminder) -> str:
    """The key of the private chat with a timer's student."""
    student = Key.parse(push.person_id)
    return keys.make(student.platform, student.id, True)


def quiet_hours(options: PersonOptions) -> list[str]:
    return options.get("quiet", QUIET)


def is_quiet(options: PersonOptions, clock: str) -> bool:
    if not (hours := quiet_hours(options)):
        return False
    start, end = hours
    return start <= clock < end if start < end else not end <= clock < start


def first_allowed(options: PersonOptions, zone: str, at: float) -> float:
    """`at`, or the end of the quiet hours that it falls in."""
    if not is_quiet(options, f"{datetime.fromtimestamp(at, ZoneInfo(zone)):%H:%M}"):
        return at
    end = next_time(Repeat(time=quiet_hours(options)[1], weekdays=list(range(7))), zone, at)
    # In an hour that the clocks repeat, the end can come a second time.
    again = datetime.fromtimestamp(at, ZoneInfo(zone))
    hour, minute = map(int, quiet_hours(options)[1].split(":"))
    second = again.replace(hour=hour, minute=minute, second=0, microsecond=0).timestamp()
    return second if again.fold and at < second < end else end


def once(push: Reminder, purpose: Purpose, at: float | None, since: float) -> Reminder:
    """A one-off timer for the same plan and chat as `push`. `since` is when it was first due."""
    return replace(
        push,
        id=uuid4().hex,
        purpose=str(purpose),
        repeat=None,
        due_at=at,
        created_at=PushPayload(first_due=since).created_at,
        cancelled=False,
    )


def already_sent(sql: Connection, days: dict[str, str]) -> set[str | None]:
    """Which of these plans have had their push for the day given with each."""
    receipts = timer_store.get_all(sql, [_receipt(plan_id, day) for plan_id, day in days.items()])
    return {each.plan_id for each in receipts.values()}


def nudge_for(push: Reminder, options: PersonOptions, now: float) -> Reminder:
    """The day's nudge. Its row, even with no due time, records that the day's push was sent."""
    day = local_day(now, push.timezone)
    at = on_wall_clock(date.fromisoformat(day), NUDGE_AT, ZoneInfo(push.timezone)).timestamp()
    hours = (at - earlier * HOUR for earlier in range(4))
    allowed = next((at for at in hours if first_allowed(options, push.timezone, at) == at), 0)
    due_at = allowed if allowed - now >= NUDGE_GAP else None
    nudge = once(push, Purpose.NUDGE, due_at, due_at or now)
    return replace(nudge, id=_receipt(push.plan_id or "", day))


def is_stale(sql: Connection, terms: PushConditions, now: float) -> bool:
    """Whether a push that is still unsent is now late, for the wrong day, or in quiet hours, or
    is for a student who no longer has anything to do.
    """
    if now > (terms["on_time_until"] or now) or _has_an_idle_reader(sql, terms):
        return True
    if terms["purpose"] == Purpose.NUDGE:
        # Withdrawing a push deletes its nudge's row, and then the nudge must not be sent either.
        for reader in terms["readers"]:
            receipts = timer_store.get_all(sql, _receipts([reader])).values()
            if all(PushPayload.of(each).first_due != reader["due_at"] for each in receipts):
                return True
    options = roster.options_of(sql, [reader["person_id"] for reader in terms["readers"]])
    return any(
        local_day(now, reader["zone"]) != reader["day"]
        or first_allowed(options.get(reader["person_id"], {}), reader["zone"], now) > now
        for reader in terms["readers"]
    )


def _has_an_idle_reader(sql: Connection, terms: PushConditions) -> bool:
    if terms["purpose"] == Purpose.ENDED:
        return False
    listed = {plan_id: each["day"] for each in terms["readers"] for plan_id in each["plan_ids"]}
    query = select(progress.c.plan_id, progress.c.day).where(
        progress.c.plan_id.in_(listed),
        progress.c.day.in_(set(listed.values())),
        progress.c.outcome.in_(["paused", "done"]),
    )
    return any(listed[plan_id] == day for plan_id, day in sql.execute(query))


def take_back(sql: Connection, terms: PushConditions, now: float) -> None:
    """Make a push that was never sent due again, so that it is checked and written again.

    A nudge is dropped instead, unless it is a group's and still on time.
    """
    purpose = when_delayed(terms["purpose"])
    if purpose == Purpose.NUDGE:
        on_time = terms.get("slots") and now <= (terms["on_time_until"] or now)
        if on_time and _has_an_idle_reader(sql, terms):
            follow_up(sql, uuid4().hex, terms, (), now)
        return
    if purpose == Purpose.RETRY:
        forget_sent(sql, terms["readers"])
    for reader in terms["readers"]:
        if push := timer_store.get(sql, reader["reminder_id"]):
            timer_store.add(sql, once(push, purpose, now, reader["due_at"]))


def follow_up(
    sql: Connection, after: str, terms: PushConditions, reached: Collection[str], now: float
) -> None:
    """Make a message due in the group, for those of its readers who were not `reached`."""
    readers = [each for each in terms["readers"] if local_day(now, each["zone"]) == each["day"]]
    pushes = timer_store.get_all(sql, [each["reminder_id"] for each in readers])
    readers = [each for each in readers if each["reminder_id"] in pushes]
    left: list[tuple[int | None, Recipient]] = [
        (terms["readers"].index(each), each) for each in readers if each["person_id"] not in reached
    ]
    if readers and not left and terms["purpose"] == Purpose.NUDGE:
        left = [(None, readers[0])]
    purpose = when_delayed(terms["purpose"])
    timers = [
        replace(
            once(pushes[each["reminder_id"]], purpose, now, each["due_at"]),
            id=FollowUp(after, number).id,
        )
        for number, each in left
    ]
    if timers:
        timer_store.add_once(sql, timers)


def forget_sent(sql: Connection, readers: list[Recipient]) -> None:
    """Let the day's push go to these students again."""
    sql.execute(delete(table).where(table.c.id.in_(_receipts(readers))))


def nudge_at(sql: Connection, readers: list[Recipient], at: float) -> None:
    """Give a nudge to those of these students who have none coming."""
    none_coming = table.c.id.in_(_receipts(readers)) & table.c.due_at.is_(None)
    sql.execute(update(table).where(none_coming).values(due_at=at, created_at=at))


def pause(sql: Connection, push: Reminder, until: date | None, now: float) -> None:
    """Pause a plan from today. With `until`, it resumes by itself on that day."""
    plan_id = push.plan_id or ""
    resume(sql, plan_id, local_day(now, push.timezone))
    plan_store.pause(sql, plan_id, local_day(now, push.timezone), str(until or date.max), now)
    if until:
        midnight = on_wall_clock(until, time(), ZoneInfo(push.timezone)).timestamp()
        timer_store.add(sql, once(push, Purpose.RESUME, midnight, now))


def resume(sql: Connection, plan_id: str, day: str) -> None:
    plan_store.resume(sql, plan_id, day, excuses.of_plan(sql, plan_id))
    pending = table.c.due_at.is_not(None) & (table.c.purpose == Purpose.RESUME)
    sql.execute(delete(table).where(pending, table.c.plan_id == plan_id))


def prune(sql: Connection, before: float) -> None:
    spent = table.c.due_at.is_(None) & (table.c.created_at < before)
    sql.execute(delete(table).where(spent, table.c.purpose.in_(_PRUNED)))


def _receipt(plan_id: str, day: str) -> str:
    """The id of the day's nudge, whose row shows that the day's push was sent."""
    return f"{Purpose.NUDGE}/{plan_id}/{day}"


def _receipts(readers: list[Recipient]) -> list[str]:
    return [_receipt(plan_id, each["day"]) for each in readers for plan_id in each["plan_ids"]]
