"""On which days a repeating notice goes, by its class's calendar."""

from datetime import date

from memory.people.roster import Class
from schedules.notices.types import Notice, Schedule
from schedules.school_year.class_calendar import dates, days_of, shifted
from schedules.timers.push_policy import local_day
from schedules.timers.recurrence import Repeat, next_time

# Longer than any vacation.
_DAYS_AHEAD = 130


def every_day(schedule: Schedule) -> Repeat:
    """Its timer's repeat. A make-up day can be any day of the week."""
    return Repeat(time=schedule["repeat"]["time"], weekdays=[*range(7)])


def days_between(schedule: Schedule, group: Class, first: str, last: str) -> list[str]:
    last = min(last, schedule["until"] or last)
    calendar = {} if schedule["on_holidays"] else days_of(group, first, last)
    weekdays = set(schedule["repeat"]["weekdays"])

    def goes(day: str) -> bool:
        entry, usually = calendar.get(day), date.fromisoformat(day).weekday() in weekdays
        if entry and entry["kind"] == "makeup":
            return usually or entry.get("weekday") in weekdays or weekdays >= {*range(5)}
        return usually and not (entry and entry["kind"] in ("holiday", "vacation"))

    return list(filter(goes, dates(first, last)))


def first_from(schedule: Schedule, group: Class, zone: str, start: float) -> float | None:
    """When it first goes, at `start` or later. None if it never will."""
    at = next_time(every_day(schedule), zone, start - 1)
    first = local_day(at, zone)
    for day in days_between(schedule, group, first, shifted(first, _DAYS_AHEAD))[:1]:
        while local_day(at, zone) < day:
            at = next_time(every_day(schedule), zone, at)
        return at
    return None


def next_due(notice: Notice, group: Class, now: float) -> float:
    """In the past if it was missed, or its schedule has run out."""
    if notice.schedule is None:
        return notice.due_at
    start = max(now + 1, notice.due_at)
    return first_from(notice.schedule, group, notice.timezone, start) or notice.due_at
