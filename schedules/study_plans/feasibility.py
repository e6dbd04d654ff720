"""Whether a goal fits its time, and what would make it fit."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from schedules.study_plans.layout import free_minutes, tracks_for
from schedules.study_plans.phases import room_for
from schedules.study_plans.types import (
    MAX_DAYS,
    MAX_MINUTES,
    MAX_TOPICS,
    Limits,
    Topic,
    at_least,
    week_of,
    with_week,
)

TOPIC_MINUTES = 30


@dataclass(frozen=True, slots=True)
class Shortfall:
    needed: int  # minutes in all
    available: int
    # Each would be enough alone. None if no value that a plan may have is enough.
    minutes: int | None  # on each study day that has fewer, in fives
    end: str | None
    kept: int  # the topics that fit as things are


def options(topics: list[Topic], limits: Limits) -> Shortfall | None:
    """None if every topic has a place, and there are `TOPIC_MINUTES` for each."""
    count = len(topics)
    kept, available = _kept(topics, limits), _available(limits)
    if kept == count:
        return None
    needed = count * TOPIC_MINUTES
    if needed <= available:  # the minutes are there, but too many of them go to revision
        needed = math.ceil(available * count / max(kept, 1))
    week = week_of(limits)
    longer = [
        with_week(limits, at_least(week, minutes))
        for minutes in range(_shortest_day(limits) // 5 * 5 + 5, MAX_MINUTES + 1, 5)
    ]
    start = date.fromisoformat(limits["start"])
    span = (date.fromisoformat(limits["end"]) - start).days
    later: list[Limits] = [
        {**limits, "end": (start + timedelta(days=days)).isoformat()}
        for days in range(max(span + 1, 0), MAX_DAYS)
    ]
    by_minutes = _first_fit(topics, longer)
    # A later end gives nothing to a subject whose own exam, or first round, comes before it.
    by_end = None if limits.get("exams") or "learn_by" in limits else _first_fit(topics, later)
    return Shortfall(
        needed,
        available,
        _shortest_day(by_minutes) if by_minutes else None,
        by_end["end"] if by_end else None,
        kept,
    )


def _shortest_day(limits: Limits) -> int:
    return min(filter(None, week_of(limits)), default=MAX_MINUTES)


def _available(limits: Limits) -> int:
    return sum(free_minutes(limits).values())


def _kept(topics: list[Topic], limits: Limits) -> int:
    return sum(
        min(room_for(each, len(each.topics), limits), sum(each.minutes.values()) // TOPIC_MINUTES)
        for each in tracks_for(topics, limits)
    )


def _first_fit(topics: list[Topic], choices: Sequence[Limits]) -> Limits | None:
    count = len(topics)
    if count > MAX_TOPICS or not choices or _kept(topics, choices[-1]) < count:
        return None
    # Total time only grows along the choices, so those with too little are skipped unseen.
    first = bisect_left(choices, count * TOPIC_MINUTES, key=_available)
    return next((each for each in choices[first:] if _kept(topics, each) == count), None)
