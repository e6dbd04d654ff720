"""What a plan is made of: topics, limits, days and tasks."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NotRequired, TypedDict

MAX_DAYS = 730
MIN_MINUTES = 10
MAX_MINUTES = 720
MAX_TOPICS = 60
MAX_AIM = 120  # characters
MOCK_WINDOW = 21  # days before the exam

Kind = Literal["learn", "practise", "review", "mock"]
Phase = Literal["learn", "practise", "revise"]


class Topic(TypedDict):
    subject: str
    title: str
    source: str
    weight: float
    # What to do, what the student can do afterwards, and the stage that it belongs to.
    task: NotRequired[str]
    outcome: NotRequired[str]
    stage: NotRequired[str]
    # The titles of the topics that must be learned first.
    after: NotRequired[list[str]]


class Limits(TypedDict):
    start: str
    end: str  # the exam's date if `exam`, else the last study day
    minutes: int  # of the longest day
    rest_days: list[int]  # Monday is 0
    blocked: list[str]
    exam: bool
    # The minutes of each weekday, Monday first, where study days differ. See `week_of`.
    weekday_minutes: NotRequired[list[int]]
    # By subject, its minutes in an average day. The subjects share the time in this proportion.
    subject_minutes: NotRequired[dict[str, int]]
    # The minutes, by date, that other plans already take out of the day's.
    busy: NotRequired[dict[str, int]]
    # The first week uses about two thirds of the minutes.
    gentle: NotRequired[bool]
    # By subject and title, the share of a topic's lessons that is done before the start, up to 1.
    learned: NotRequired[dict[str, dict[str, float]]]


class Task(TypedDict):
    kind: Kind
    subject: str
    title: str  # a mock covers a whole subject, and takes its name
    source: str
    minutes: int
    detail: NotRequired[str]
    outcome: NotRequired[str]


class Day(TypedDict):
    date: str
    phase: Phase
    tasks: list[Task]


class Layout(TypedDict):
    days: list[Day]
    left_out: list[Topic]


def week_of(limits: Limits) -> list[int]:
    """The minutes of each weekday, Monday first, with 0 for a rest day."""
    week = limits.get("weekday_minutes") or [limits["minutes"]] * 7
    return [0 if day in limits["rest_days"] else minutes for day, minutes in enumerate(week)]


def minutes_on(limits: Limits, day: str) -> int:
    """All that the student has on that date, for this plan and any others."""
    return 0 if day in limits["blocked"] else week_of(limits)[date.fromisoformat(day).weekday()]


def with_week(limits: Limits, week: Sequence[int]) -> Limits:
    """The limits with these minutes for each weekday, Monday first. 0 makes a rest day."""
    changed = limits.copy()
    changed["minutes"] = max(week)
    changed["rest_days"] = [day for day, minutes in enumerate(week) if not minutes]
    changed.pop("weekday_minutes", None)
    if len(set(week) - {0}) > 1:
        changed["weekday_minutes"] = list(week)
    return changed


def at_least(week: Sequence[int], minutes: int) -> list[int]:
    """The week with its shorter study days made this long."""
    return [own and max(own, minutes) for own in week]


def share_learned(limits: Limits, topic: Topic) -> float:
    return limits.get("learned", {}).get(topic["subject"], {}).get(topic["title"], 0.0)
