"""A notice as it is asked for and as it is stored, and its limits."""

from dataclasses import dataclass
from typing import TypedDict

from schedules.timers.recurrence import Repeat

MAX_TEXT = 4000
# In one class.
MAX_WAITING = 50
# All of a notice's files together.
MAX_MEGABYTES = 20


class Schedule(TypedDict):
    repeat: Repeat
    # Its last date, or "" to go on until it is cancelled.
    until: str
    # False to follow the class's calendar: not on days off, and on make-up days as on weekdays.
    on_holidays: bool


class Draft(TypedDict):
    """A notice that is not confirmed yet."""

    text: str
    class_ids: list[str]
    topic: str
    # When it is first due. None for as soon as it is confirmed.
    at: float | None
    schedule: Schedule | None
    timezone: str
    everyone: bool
    got_it: bool
    # The keys of its files among the uploads, and their names.
    uploads: list[str]
    attached: list[str]
    # The ids of the waiting notices that it takes the place of. With no uploads, it keeps their
    # files.
    replaces: list[str]


@dataclass(frozen=True, slots=True)
class Notice:
    """One row of the `notices` table."""

    id: str
    batch: str
    class_id: str
    topic: str
    person_id: str
    made_in: str
    text: str
    attached: list[str]
    everyone: bool
    got_it: bool
    due_at: float
    schedule: Schedule | None
    timezone: str
    sent_at: float | None = None


def new_draft(text: str, timezone: str) -> Draft:
    return Draft(
        text=text,
        class_ids=[],
        topic="",
        at=None,
        schedule=None,
        timezone=timezone,
        everyone=False,
        got_it=False,
        uploads=[],
        attached=[],
        replaces=[],
    )


def schedule_of(repeat: Repeat | None, old: Schedule | None = None) -> Schedule | None:
    """A schedule with this repeat, and otherwise like the old one."""
    if repeat is None:
        return None
    return {**(old or Schedule(repeat=repeat, until="", on_holidays=False)), "repeat": repeat}
