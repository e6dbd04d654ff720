"""Makes the timer of a plan's daily push, and moves it to another time of day."""

from datetime import date, datetime, time
from uuid import uuid4
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from schedules.study_plans.plan_store import Plan
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import local_day
from schedules.timers.recurrence import Repeat, next_time
from schedules.timers.timer_store import Addressee, Reminder


def new(to: Addressee, plan_id: str, plan: Plan, title: str, now: float) -> Reminder:
    repeat, zone = _daily(plan["remind_at"]), to.timezone
    opening = datetime.combine(date.fromisoformat(plan["days"][0]["date"]), time(), ZoneInfo(zone))
    return timer_store.new(
        Purpose.REGULAR,
        to,
        id=uuid4().hex,
        due_at=next_time(repeat, zone, max(opening.timestamp() - 1, now)),
        created_at=now,
        text=title,
        plan_id=plan_id,
        repeat=repeat,
    )


def move(sql: Connection, push: Reminder, clock: str, now: float) -> None:
    """If today's push is still to come and the new time has passed, it comes at the old one."""
    zone = push.timezone
    timer_store.move(sql, push.id, _daily(clock), zone, now)
    following = next_time(_daily(clock), zone, now)
    if push.due_at and local_day(push.due_at, zone) < local_day(following, zone):
        timer_store.postpone(sql, push.id, push.due_at)


def _daily(clock: str) -> Repeat:
    return Repeat(time=clock, weekdays=list(range(7)))
