"""Which day a student means, and their plans on it. Late at night it is the day just ended."""

from datetime import date, timedelta

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.daily import agenda, push_options
from graph.daily.agenda import RunningPlan
from graph.interrupts import waiting
from schedules.timers import push_policy

# Before this hour even "today" is the day just ended.
NIGHT_ENDS = 5
NOON = 12


def running(sql: Connection, turn: Turn, day: str, *, as_listed: bool = True) -> list[RunningPlan]:
    """Their plans on that day. With `as_listed`, today has the missed work in it, saved or not."""
    courses = agenda.load(sql, turn.student.id, day)
    return agenda.caught_up(courses) if as_listed and day == today(turn) else courses


def active_here(turn: Turn, courses: list[RunningPlan]) -> list[RunningPlan]:
    return [
        each
        for each in courses
        if may_show(turn.chat, each.saved.chat_key) and each.saved.status == "active"
    ]


def today(turn: Turn) -> str:
    return str(turn.local_now.date())


def yesterday(turn: Turn) -> str:
    return str(date.fromisoformat(today(turn)) - timedelta(1))


def meant(sql: Connection, turn: Turn, said: str = "") -> str:
    """The day of a check-in. `said` is "today" or "yesterday", if they named one.

    It is yesterday until they have been shown the new day's tasks, or noon at the latest.
    """
    now, before, hour = today(turn), yesterday(turn), turn.local_now.hour
    if said == "yesterday":
        return before
    if hour >= (NIGHT_ENDS if said else NOON):
        return now
    courses = active_here(turn, agenda.load(sql, turn.student.id, before))
    # At night a second check-in must not count for the new day. An early riser's first one does.
    ended = [each for each in courses if each.day and (hour < NIGHT_ENDS or each.left)]
    if not ended or any(each.outcomes.get(now) in ("done", "partly") for each in courses):
        return now
    if push_policy.already_sent(sql, {each.saved.id: now for each in courses}):
        return now
    listed = (c.at for c in waiting.shown_here(sql, turn) if push_options.is_push(c.stored.prompt))
    return now if any(push_policy.local_day(at, turn.zone) == now for at in listed) else before
