"""Pauses, resumes and re-times a class plan, and with it every student's copy.

A copy is paused while either the class's pause or the student's own lasts. Ending one leaves the
other.
"""

from datetime import date

from sqlalchemy import Connection, select

from memory.tables import reminders
from schedules.study_plans import class_plans, plan_store
from schedules.study_plans.plan_store import OPEN, Pause, SavedPlan
from schedules.timers import plan_push, push_policy, timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import local_day
from schedules.timers.timer_store import Reminder


def pause(sql: Connection, plan_id: str, today: str, until: str, now: float) -> None:
    """Pause the class from today. With `until` today, its pause ends."""
    plan_store.lock_with_copies(sql, plan_id)
    plan = plan_store.locked(sql, plan_id)
    held = bool(class_plans.paused_until(plan, today))
    if held:
        since = plan["pause"]["since"]
    else:
        plan, since = class_plans.as_of(plan, today), today
    plan_store.amend(sql, plan_id, {**plan, "pause": Pause(since=since, until=until)})
    for copy, push in _with_pushes(sql, plan_id):
        own = copy.plan.get("own_pause", "") if held else _end_of_pause(sql, copy)
        hold(sql, push, own, until, now)


def pause_own(sql: Connection, push: Reminder, copy_of: str | None, until: str, now: float) -> None:
    """Pause one student's plan, which may be a copy. With no `until`, their own pause ends."""
    if copy_of:
        hold(sql, push, until, held_until(sql, copy_of, local_day(now, push.timezone)), now)
    else:
        _pause_until(sql, push, until, now)


def held_until(sql: Connection, copy_of: str | None, today: str) -> str:
    """The end of the class's pause that holds a copy, or ""."""
    shared = plan_store.get(sql, copy_of) if copy_of else None
    return class_plans.paused_until(shared.plan, today) if shared else ""


def hold(sql: Connection, push: Reminder, own: str, shared: str, now: float) -> None:
    """Keep a copy paused until the later of two dates, each of which may be "" or `OPEN`."""
    _pause_until(sql, push, max(own, shared), now)
    plan_store.amend(sql, push.plan_id or "", {"own_pause": own})


def is_held(saved: SavedPlan, today: str) -> bool:
    """Whether a copy is paused only because its class is."""
    return saved.status == "paused" and saved.plan.get("own_pause", OPEN) <= today


def _pause_until(sql: Connection, push: Reminder, until: str, now: float) -> None:
    today = local_day(now, push.timezone)
    if until > today:
        push_policy.pause(sql, push, None if until == OPEN else date.fromisoformat(until), now)
    else:
        push_policy.resume(sql, push.plan_id or "", today)


def retime(sql: Connection, plan_id: str, clock: str, now: float) -> None:
    """Students who chose a time of their own keep it."""
    plan_store.lock_with_copies(sql, plan_id)
    plan_store.amend(sql, plan_id, {"remind_at": clock, "retimed_at": now})
    for copy, push in _with_pushes(sql, plan_id):
        if not copy.plan.get("own_time"):
            plan_push.move(sql, push, clock, now)
            plan_store.amend(sql, copy.id, {"remind_at": clock, "retimed_at": now})


def _with_pushes(sql: Connection, plan_id: str) -> list[tuple[SavedPlan, Reminder]]:
    copies = class_plans.copies(sql, plan_id)
    pushes = timer_store.daily(sql, [copy.person_id for copy in copies])
    return [(copy, pushes[copy.id]) for copy in copies if copy.id in pushes]


def _end_of_pause(sql: Connection, copy: SavedPlan) -> str:
    if copy.status != "paused":
        return ""
    query = select(reminders.c.due_at, reminders.c.timezone).filter_by(
        person_id=copy.person_id, plan_id=copy.id, purpose=Purpose.RESUME
    )
    timer = sql.execute(query.where(reminders.c.due_at.is_not(None))).first()
    return local_day(timer.due_at, timer.timezone) if timer else OPEN
