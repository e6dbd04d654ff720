"""What a plan is made of: topics, limits, days and tasks."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal, NotRequired, TypedDict

MAX_DAYS = 730
MIN_MINUTES = 10
MAX_MINUTES = 720
MAX_TOPICS = 96
MAX_AIM = 120  # characters
MAX_MOCK_EXAMS = 24
MOCK_WINDOW = 21  # days before the exam
# A plan of more days than this has a weekly rest day, unless the student declines it.
LONG_PLAN = 28
# Minutes a day for all of a student's plans together, until they choose their own.
DAILY_LIMIT = 240
TEST_EVERY = 28  # days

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
    # The heading in `source` that a model named for it, if that is not its title.
    section: NotRequired[str]
    # The titles of the topics that must be learned first.
    after: NotRequired[list[str]]


class Goal(TypedDict, total=False):
    """What a student wants of one subject. Marks are text, since "B" and "grade 5" are marks."""

    present: str
    target: str
    # Topics, in the student's words.
    stress: list[str]
    skip: list[str]


class MockExam(TypedDict):
    """An exam on the way to the last one, such as a school's mock or a first paper."""

    date: str
    name: str
    subjects: list[str]


class Limits(TypedDict):
    start: str
    end: str  # the last exam's date if `exam`, else the last study day
    minutes: int  # of the longest day
    rest_days: list[int]  # Monday is 0
    blocked: list[str]
    exam: bool
    # The minutes of each weekday, Monday first, where study days differ. See `week_of`.
    weekday_minutes: NotRequired[list[int]]
    # By subject, its minutes in an average day. Longer and shorter days keep the proportions.
    subject_minutes: NotRequired[dict[str, int]]
    # By subject, the date of its last exam. A subject with none runs to `end`.
    exams: NotRequired[dict[str, str]]
    mock_exams: NotRequired[list[MockExam]]
    # The weekdays on which a past paper is sat.
    paper_days: NotRequired[list[int]]
    # The weekdays that may not be made the rest day. With all seven, the student has declined one.
    no_rest_on: NotRequired[list[int]]
    # The days between one subject's practice tests. With none, they come only near an exam.
    test_every: NotRequired[int]
    # Every lesson comes before this date, which leaves the days from it for practice.
    learn_by: NotRequired[str]
    # From the class's calendar: its days off, and the dates that have the minutes of another
    # weekday, such as a Sunday that is a school day.
    holidays: NotRequired[list[str]]
    as_weekday: NotRequired[dict[str, int]]
    # The class's holidays on which this plan goes on. They are never among its `holidays`.
    days_on: NotRequired[list[str]]
    # The minutes, by date, that the student's other plans take.
    busy: NotRequired[dict[str, int]]
    # The most that this plan and `busy` may come to in a day. With none, it is the day's minutes.
    daily_limit: NotRequired[int]
    # By date, the most that this plan may take: in a lighter week, or after a tutor's cut.
    caps: NotRequired[dict[str, int]]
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
    # The id of its questions, once its week is filled in, and how many they are.
    work: NotRequired[str]
    questions: NotRequired[int]
    # A tutor added, moved or changed it, so it is never dropped and outlives a new layout.
    pinned: NotRequired[bool]
    # A tutor worded it, so nothing else may.
    edited: NotRequired[bool]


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


def minutes_by_day(limits: Limits, days: Iterable[date]) -> dict[str, int]:
    """The plan's minutes on each date, before other plans are allowed for."""
    week, like = week_of(limits), limits.get("as_weekday", {})
    off = {*limits["blocked"], *limits.get("holidays", ())}
    found = {}
    for day in days:
        name, own = day.isoformat(), week[day.weekday()]
        # A rest day stays one, whatever the school does.
        if own and name in like:
            own = week[like[name]] or own
        found[name] = 0 if name in off else own
    return found


def minutes_on(limits: Limits, day: str) -> int:
    return minutes_by_day(limits, [date.fromisoformat(day)])[day]


def free_of(limits: Limits, minutes: dict[str, int], busy: Mapping[str, int]) -> dict[str, int]:
    """What the plan may use of `minutes_by_day`. Other plans take `busy`, or what `limits` say."""
    reserved, caps = limits.get("busy", {}), limits.get("caps", {})
    most, free = limits.get("daily_limit"), {}
    for day, whole in minutes.items():
        left = (most or whole) - max(busy.get(day, 0), reserved.get(day, 0), 0)
        free[day] = max(min(whole, caps.get(day, whole), left), 0)
    return free


def free_on(limits: Limits, day: str, busy: int = 0) -> int:
    return free_of(limits, {day: minutes_on(limits, day)}, {day: busy})[day]


def dates_from(limits: Limits, first: str = "") -> Iterable[date]:
    """The plan's dates from `first` on, days off included."""
    start = date.fromisoformat(max(first, limits["start"])).toordinal()
    stop = date.fromisoformat(limits["end"]).toordinal() + (not limits["exam"])
    return map(date.fromordinal, range(start, stop))


def mock_dates(limits: Limits, subject: str) -> list[str]:
    """The dates of the subject's exams on the way."""
    mocks = limits.get("mock_exams", ())
    return sorted({each["date"] for each in mocks if subject in (each["subjects"] or [subject])})


def exam_of(limits: Limits, subject: str) -> str | None:
    """The date of the subject's last exam."""
    return limits.get("exams", {}).get(subject) or (limits["end"] if limits["exam"] else None)


def exams_by_date(limits: Limits, subjects: Iterable[str]) -> dict[str, list[str]]:
    """The subjects whose last exam is on each date, the earliest first."""
    found: dict[str, list[str]] = {}
    for subject in subjects:
        if day := exam_of(limits, subject):
            found.setdefault(day, []).append(subject)
    return dict(sorted(found.items()))


def is_open(limits: Limits, subject: str, day: str) -> bool:
    """Whether the subject's exams let it be studied on that date."""
    exam = exam_of(limits, subject)
    return (not exam or day < exam) and day not in mock_dates(limits, subject)


def with_rest_day(limits: Limits) -> Limits:
    """A long plan with no rest day gets one: Sunday, or else the last of its shortest days."""
    week = week_of(limits)
    span = (date.fromisoformat(limits["end"]) - date.fromisoformat(limits["start"])).days
    possible = set(range(7)) - set(limits.get("no_rest_on", ()))
    if span <= LONG_PLAN or not all(week) or not possible:
        return limits
    kept = limits.get("paper_days", [])
    week[min(possible, key=lambda day: (day in kept, week[day], -day))] = 0
    return with_week(limits, week)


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
