"""Checks on the dates, times and minutes that a model gives for a plan. Each raises `Refusal`."""

import re
from datetime import date

from graph.actions.arguments import Refusal
from graph.texts import Texts, shorten
from schedules.study_plans.types import MAX_DAYS, MAX_MINUTES, MIN_MINUTES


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
