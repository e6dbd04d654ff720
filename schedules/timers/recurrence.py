"""Weekly recurrence on a student's wall clock."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import TypedDict
from zoneinfo import ZoneInfo


class Repeat(TypedDict):
    time: str  # "HH:MM"
    weekdays: list[int]  # Monday is 0; all seven means daily


def on_wall_clock(day: date, clock: time, zone: tzinfo | None) -> datetime:
    """The first moment at which the clocks of `zone` show this time, or have jumped past it."""
    wall = datetime.combine(day, clock)
    while True:
        moment = wall.replace(tzinfo=zone).astimezone(UTC).astimezone(zone)
        if moment.replace(tzinfo=None) == wall:
            return moment
        wall = wall.replace(second=0, microsecond=0) + timedelta(minutes=1)


def next_moment(repeat: Repeat, zone: tzinfo | None, after: float) -> datetime:
    """Like `next_time`, for a zone that is already loaded."""
    clock = time.fromisoformat(repeat["time"])
    today = datetime.fromtimestamp(after, zone).date()
    # Start from yesterday: if the clocks skipped its time late in the evening, it fires today.
    for offset in range(-1, 9):
        day = today + timedelta(days=offset)
        if day.weekday() in repeat["weekdays"]:
            moment = on_wall_clock(day, clock, zone)
            if moment.timestamp() > after:
                return moment
    raise ValueError("A repeat needs at least one weekday from 0 to 6.")


def next_time(repeat: Repeat, zone: str, after: float) -> float:
    """The first firing strictly after `after`, in epoch seconds.

    When the clocks change, a skipped time fires just after the jump and a repeated time only once.
    """
    return next_moment(repeat, ZoneInfo(zone), after).timestamp()
