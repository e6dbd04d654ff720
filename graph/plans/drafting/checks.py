"""Checks on the dates, times and minutes that a model gives for a plan. Each raises `Refusal`."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Annotated

from pydantic import BeforeValidator

from graph.actions.arguments import Refusal
from graph.texts import Texts, shorten
from schedules.school_year.class_calendar import dates
from schedules.study_plans.types import MAX_DAYS, MAX_MINUTES, MIN_MINUTES

_RANGE = re.compile(r"(\d{4}-\d\d-\d\d)\s*(?:/|\.\.+|[-–~到至]|to)\s*(\d{4}-\d\d-\d\d)")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

# Models also send one item for a list, a number for a mark, and a list for weekdays.
Several = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Mark = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, int | float) else v)]
Weekdays = Annotated[
    str, BeforeValidator(lambda v: (" ".join(map(str, v)) or "none") if isinstance(v, list) else v)
]


def checked_date(texts: Texts, given: str, today: date) -> str:
    try:
        day = date.fromisoformat(given)
    except ValueError:
        raise Refusal(texts("no_such_date", text=shorten(given, 40))) from None
    if day < today:
        raise Refusal(texts("date_past", date=day))
    if (day - today).days > MAX_DAYS:
        raise Refusal(texts("date_far", date=day, limit=MAX_DAYS))
    return str(day)


def checked_days(texts: Texts, given: str, today: date) -> list[str]:
    """One date, or every date of a range such as 2027-02-06/2027-02-12 that is still to come."""
    if not (span := _RANGE.fullmatch(given)):
        return [checked_date(texts, given, today)]
    last = checked_date(texts, span[2], today)
    first = checked_date(texts, max(span[1], str(today)), today)
    if first > last:
        raise Refusal(texts("range_backwards", first=first, last=last))
    return list(dates(first, last))


def checked_weekdays(texts: Texts, given: str) -> list[int]:
    """The weekdays in "Sat, Sun", "all" or "none". Monday is 0."""
    found: set[int] = set()
    for word in re.findall(r"[^\s,;、，]+", given.casefold()):
        if word == "all":
            found.update(range(7))
        elif word.isalpha() and word[:3] in _WEEKDAYS:
            found.add(_WEEKDAYS.index(word[:3]))
        elif word not in ("and", "none"):
            raise Refusal(texts("no_such_weekday", text=shorten(word, 40)))
    return sorted(found)


def weekday_names(days: Iterable[int]) -> str:
    """Weekdays as a model reads and writes them."""
    return ", ".join(_WEEKDAYS[day].title() for day in days) or "none"


def checked_time(texts: Texts, given: str) -> str:
    found = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::00)?", given)
    if not found:
        raise Refusal(texts("no_such_push_time", text=shorten(given, 40)))
    return f"{found[1]:0>2}:{found[2]}"


def checked_minutes(texts: Texts, minutes: int) -> int:
    if not MIN_MINUTES <= minutes <= MAX_MINUTES:
        raise Refusal(texts("minutes_range", low=MIN_MINUTES, high=MAX_MINUTES))
    return minutes


def checked_week(texts: Texts, week: list[int]) -> list[int]:
    if len(week) != 7:
        raise Refusal(texts("week_of_seven"))
    if not any(week):
        raise Refusal(texts("week_empty"))
    return [minutes and checked_minutes(texts, minutes) for minutes in week]
