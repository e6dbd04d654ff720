"""When an assignment's students are reminded and when it closes, and the timers for both."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, delete

from adapters import keys
from graph.state import DAY
from memory import tables
from memory.people.roster import Class
from schedules.assignments.types import LATE_DAYS, Assignment
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import HOUR
from schedules.timers.recurrence import on_wall_clock
from schedules.timers.timer_store import Addressee, Reminder

# The reminder comes this long before the deadline, or else at the end of these hours.
AHEAD = 3 * HOUR
EARLIEST, LATEST = time(9), time(20)
# Work that was set more recently than this needs no reminder.
FRESH = HOUR
# Nobody has this id. A class's timers share it, so they run one after another.
_SENDER = "#homework"


def reminder_time(due_at: float, zone: str, now: float) -> float | None:
    """If the usual time comes too soon after `now`, it is half way to the deadline."""
    usual = datetime.fromtimestamp(due_at - AHEAD, ZoneInfo(zone))
    if not EARLIEST <= usual.time() <= LATEST:
        day = usual.date() - timedelta(usual.time() < EARLIEST)
        usual = on_wall_clock(day, LATEST, ZoneInfo(zone))
    if usual.timestamp() - now >= FRESH:
        return usual.timestamp()
    half_way = push_policy.first_allowed({}, zone, (now + due_at) / 2)
    return half_way if due_at - now >= FRESH and half_way < due_at else None


def closing_time(work: Assignment) -> float:
    return work.due_at + LATE_DAYS * DAY


def timer_id(purpose: Purpose, assignment_id: str) -> str:
    return f"{purpose}/{assignment_id}"


def new(
    purpose: Purpose, group: Class, key: str, at: float, now: float, text: str = ""
) -> Reminder:
    origin = {"chat": {"platform": group.platform, "id": group.chat_id}, "sender": {"id": _SENDER}}
    to = Addressee(keys.make(group.platform, _SENDER), group.id, origin, group.timezone)
    return timer_store.new(purpose, to, id=key, due_at=at, created_at=now, text=text)


def reset(sql: Connection, work: Assignment, group: Class, now: float) -> None:
    """Give an assignment the timers that its deadline and status call for, and no others."""
    times = {
        Purpose.WORK_DUE: reminder_time(work.due_at, group.timezone, now),
        Purpose.WORK_CLOSES: closing_time(work),
    }
    ids = [timer_id(purpose, work.id) for purpose in times]
    sql.execute(delete(tables.reminders).where(tables.reminders.c.id.in_(ids)))
    for key, (purpose, at) in zip(ids, times.items(), strict=True):
        if at and work.status == "open":
            timer_store.add(sql, new(purpose, group, key, at, now))
