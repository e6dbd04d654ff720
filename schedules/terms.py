"""What a plan is made of: topics, limits, days and tasks."""

from typing import Literal, NotRequired, TypedDict

MAX_DAYS = 730
MIN_MINUTES = 10
MAX_MINUTES = 720
MAX_TOPICS = 60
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
    minutes: int
    rest_days: list[int]  # Monday is 0
    blocked: list[str]
    exam: bool
    # The minutes, by date, that other plans already take out of `minutes`.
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


def share_learned(limits: Limits, topic: Topic) -> float:
    return limits.get("learned", {}).get(topic["subject"], {}).get(topic["title"], 0.0)
