"""Lays topics on a calendar."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from schedules.study_plans import mock_tests
from schedules.study_plans.phases import lay_track, room_for
from schedules.study_plans.tracks import Track, tracks_of
from schedules.study_plans.types import (
    MAX_DAYS,
    MAX_MINUTES,
    MAX_TOPICS,
    MIN_MINUTES,
    Day,
    Kind,
    Layout,
    Limits,
    Phase,
    Task,
    Topic,
    dates_from,
    free_of,
    is_open,
    minutes_by_day,
)
from schedules.study_plans.validate import violations

__all__ = [
    "MAX_DAYS",
    "MAX_MINUTES",
    "MAX_TOPICS",
    "MIN_MINUTES",
    "Day",
    "Kind",
    "Layout",
    "Limits",
    "Phase",
    "Task",
    "Topic",
    "capacity",
    "free_minutes",
    "lay_out",
    "tracks_for",
    "violations",
]

_Fixed = defaultdict[date, list[Task]]


def lay_out(topics: list[Topic], limits: Limits, pinned: Sequence[tuple[str, Task]] = ()) -> Layout:
    """A plan that learns, then practises, then revises. The same input gives the same plan.

    When time is short each subject loses its last topics, so no prerequisite goes missing.
    A topic that is learned already is only practised and reviewed. Each of the `pinned` tasks
    keeps its date, or else has the nearest day with room for it.
    """
    tracks, fixed = _share(topics, limits, pinned)
    tasks = {str(day): own for day, own in fixed.items()}
    left_out: list[Topic] = []
    learning = revising = ""
    for track in tracks:
        layout = lay_track(track, limits)
        if (track.exam or limits["start"]) >= limits["start"] or len(tracks) == 1:
            left_out += layout["left_out"]
        phases: dict[Phase, list[str]] = defaultdict(list)
        for day in layout["days"]:
            tasks.setdefault(day["date"], []).extend(day["tasks"])
            phases[day["phase"]].append(day["date"])
        # The plan learns until every track has learned, and revises when the last track does.
        learning = max([learning, *phases["learn"]])
        revising = min(phases["revise"], default="")
    if len(left_out) == len(topics):
        return Layout(days=[], left_out=list(topics))

    def phase(day: str) -> Phase:
        return "learn" if day <= learning else "revise" if "" < revising <= day else "practise"

    days = [Day(date=day, phase=phase(day), tasks=tasks[day]) for day in sorted(tasks)]
    lost = set(map(id, left_out))
    return Layout(days=days, left_out=[topic for topic in topics if id(topic) in lost])


def tracks_for(topics: list[Topic], limits: Limits) -> list[Track]:
    """The tracks of `lay_out`, with the minutes that tests leave them."""
    return _share(topics, limits, ())[0]


def capacity(topics: int, limits: Limits) -> int:
    """How many of that many topics `lay_out` keeps, if they have all the time and one exam."""
    whole = Track([], limits["end"] if limits["exam"] else None, minutes=free_minutes(limits))
    return room_for(whole, topics, limits)


def free_minutes(limits: Limits) -> dict[date, int]:
    """Each study day, with the minutes that this plan may use."""
    every = free_of(limits, minutes_by_day(limits, dates_from(limits)), {})
    free = {}
    for offset, (day, minutes) in enumerate(every.items()):
        if minutes >= MIN_MINUTES:
            if offset < 7 and limits.get("gentle"):
                minutes = max(round(minutes * 2 / 15) * 5, MIN_MINUTES)
            free[date.fromisoformat(day)] = minutes
    return free


def _share(
    topics: list[Topic], limits: Limits, pinned: Sequence[tuple[str, Task]]
) -> tuple[list[Track], _Fixed]:
    free = free_minutes(limits)
    fixed: _Fixed = defaultdict(list)
    left = dict(free)
    for when, task in pinned:
        if day := _nearest(date.fromisoformat(when), task, limits, left):
            fixed[day].append(task)
            left[day] -= task["minutes"]
    subjects = list(dict.fromkeys(topic["subject"] for topic in topics))
    untouched = {day: minutes for day, minutes in free.items() if day not in fixed}
    for day, test in mock_tests.on_the_way(subjects, limits, untouched).items():
        fixed[day].append(test)
    return tracks_of(topics, limits, free, fixed), fixed


def _nearest(meant: date, task: Task, limits: Limits, left: dict[date, int]) -> date | None:
    """A later day is taken before an earlier one."""
    roomy = (day for day, minutes in left.items() if minutes >= task["minutes"])
    days = (day for day in roomy if is_open(limits, task["subject"], str(day)))
    return min(days, key=lambda day: (day < meant, abs(day - meant)), default=None)
