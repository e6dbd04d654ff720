"""Lays missed work out again, within the limits that a tutor approved."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from operator import itemgetter

from schedules.study_plans.layout import MAX_DAYS, MAX_MINUTES, MIN_MINUTES, Day, Limits, Task
from schedules.study_plans.phases import joined
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.topic_order import Key
from schedules.study_plans.types import (
    dates_from,
    exam_of,
    free_of,
    minutes_by_day,
    mock_dates,
    week_of,
    with_week,
)

Outcomes = Mapping[str, str]
# By date, the tasks that the student named as done.
TasksDone = Mapping[str, list[Task]]
Busy = Mapping[str, int]
# A task, and the date that it was meant for. "" is for work that is already overdue.
_Dated = tuple[str, Task]
_Lesson = tuple[str, Key, Task]
# A kind of work on a topic. Of each, only one waits for room.
_Sort = tuple[str, Key]
# The date of a subject's last exam, and those of its mock exams.
_Exams = tuple[str, tuple[str, ...]]
_NEVER = str(date.max)
_MINUTES = itemgetter("minutes")


def catch_up(
    plan: Plan, outcomes: Outcomes, today: str, busy: Busy, done: TasksDone | None = None
) -> Plan:
    """The plan with what was left undone before today moved to the days ahead.

    Past days stay as history. Lessons keep their order and push practice and review aside;
    those that find no room are the result's `owed`. With nothing to move, it is `plan` itself.
    """
    undone = [
        task
        for day in plan["days"]
        if plan.get("caught_up", "") <= day["date"] < today
        for task in left_of(day, outcomes.get(day["date"]), (done or {}).get(day["date"]))
    ]
    if not undone:
        return plan
    moved = lay_again(plan, undone, first_open(outcomes, today), busy)
    moved["caught_up"] = today
    return moved


def stretch(plan: Plan, outcomes: Outcomes, today: str, busy: Busy) -> Plan | None:
    """The least change that makes room for what is owed: a later end, or else longer days."""
    first = first_open(outcomes, today)
    for limits in _wider(plan["limits"]):
        wider = lay_again({**plan, "limits": limits}, [], first, busy)
        if not wider["owed"]:
            wider.pop("tutor_asked", None)
            return wider
    return None


def missed(days: list[Day], outcomes: Outcomes, today: str) -> int:
    """How many study days in a row, up to today, had no answer."""
    past = [day["date"] for day in reversed(days) if day["date"] < today]
    return next((count for count, day in enumerate(past) if day in outcomes), len(past))


def first_open(outcomes: Outcomes, today: str) -> str:
    answered = outcomes.get(today, "paused") != "paused"
    return str(date.fromisoformat(today) + timedelta(answered))


def without(tasks: list[Task], done: list[Task]) -> list[Task]:
    """Of two tasks that are alike, doing one leaves the other."""
    left = list(tasks)
    for task in done:
        if task in left:
            left.remove(task)
    return left


def left_of(day: Day, outcome: str | None, done: list[Task] | None) -> list[Task]:
    if done and outcome != "done":
        return without(day["tasks"], done)
    if outcome == "partly":
        # Nobody says which part, so every task gets half of its time again.
        return [
            {**task, "minutes": min(task["minutes"], max(task["minutes"] // 10 * 5, MIN_MINUTES))}
            for task in day["tasks"]
        ]
    return [] if outcome == "done" else day["tasks"]


def _wider(limits: Limits) -> Iterator[Limits]:
    if not limits["exam"]:
        start, end = date.fromisoformat(limits["start"]), date.fromisoformat(limits["end"])
        for more in range(7, MAX_DAYS - (end - start).days, 7):
            yield {**limits, "end": str(end + timedelta(more))}
    # More than twice the day that the student chose would not be kept either.
    week = week_of(limits)
    for more in range(5, min(max(week), MAX_MINUTES - max(week)) + 1, 5):
        yield with_week(limits, [minutes + min(more, minutes) for minutes in week])


def lay_again(
    plan: Plan, undone: list[Task], first: str, busy: Busy, *, strict: bool = False
) -> Plan:
    """The plan with `undone`, and what it owes, worked into the days from `first`.

    A day keeps the minutes that were approved for it, unless `strict` holds it to the limits.
    """
    history = [day for day in plan["days"] if day["date"] < first]
    ahead = {day["date"]: day for day in plan["days"] if day["date"] >= first}
    work = [("", task) for task in undone]
    work += [(when, task) for when, day in ahead.items() for task in day["tasks"]]
    work += [("", task) for task in plan.get("owed", [])]
    room = room_on(plan["limits"], {} if strict else ahead, first, busy)
    for keep_mocks in (True, False):
        placed, owed = find_place(work, room, history, keep_mocks, plan["limits"])
        if not owed:
            break
    # Once a subject's exam is over, its lessons are not worth asking more time for.
    exams = plan["limits"].get("exams", {})
    owed = [task for task in owed if exams.get(task["subject"], _NEVER) > first]
    return {**plan, "days": history + days_of(placed, ahead), "owed": owed}


def days_of(placed: dict[str, list[Task]], ahead: dict[str, Day]) -> list[Day]:
    """The days that got tasks, each in the phase that it had."""
    return [
        {"date": when, "phase": ahead[when]["phase"] if when in ahead else "learn", "tasks": tasks}
        for when, tasks in placed.items()
        if tasks
    ]


def room_on(limits: Limits, ahead: dict[str, Day], first: str, busy: Busy) -> dict[str, int]:
    """The minutes of each day that is left. A day never loses what was approved for it."""
    whole = minutes_by_day(limits, dates_from(limits, first))
    room = free_of(limits, {when: minutes for when, minutes in whole.items() if minutes}, busy)
    for when in room.keys() & ahead.keys():
        room[when] = max(room[when], minutes_of(ahead[when]["tasks"]))
    return room


def find_place(
    work: list[_Dated],
    room: dict[str, int],
    history: list[Day],
    keep_mocks: bool,
    limits: Limits | None = None,
) -> tuple[dict[str, list[Task]], list[Task]]:
    """Each day's tasks, and the lessons for which there is no room.

    A tutor's own task counts as a lesson. With `limits`, each subject keeps to its own exams, and
    the lessons for the nearest go first.
    """
    subjects = {task["subject"] for _, task in work}
    exams = {name: _exams(limits, name) for name in subjects}
    queues: dict[_Exams, deque[_Lesson]] = {each: deque() for each in sorted({*exams.values()})}
    mocks: defaultdict[str, list[Task]] = defaultdict(list)
    others: defaultdict[str, list[tuple[_Sort, Task]]] = defaultdict(list)
    last: dict[_Sort, str] = {}
    for when, task in work:
        topic = task["subject"], task["title"]
        if task["kind"] == "learn" or "pinned" in task:
            queues[exams[task["subject"]]].append((when, topic, task))
        elif task["kind"] == "mock":
            mocks[when].append(task)
        else:
            sort: _Sort = task["kind"], topic
            others[when].append((sort, task))
            if when >= last.get(sort, ""):
                last[sort] = when
    learned = set(lesson_minutes(task for day in history for task in day["tasks"]))
    for name, own in limits.get("learned", {}).items() if limits else ():
        learned.update((name, title) for title in own)
    waiting, placed = dict(others[""]), {}
    for when, free in room.items():
        shut = [each for each in queues if when >= each[0] or when in each[1]]
        tests = [task for task in mocks.get(when, ()) if exams[task["subject"]] not in shut]
        reserved = minutes_of(tests)
        tasks: list[Task] = []
        for each, lessons in queues.items():
            if lessons and each not in shut:
                taken = _take_lessons(lessons, when, free - reserved * keep_mocks, learned)
                tasks += taken
                free -= minutes_of(taken)
        if reserved <= free:
            tasks += tests
            free -= reserved
        # Work that the plan never comes back to goes before the day's own, and the rest after it.
        queue = [item for item in waiting.items() if last[item[0]] < when]
        queue += others.get(when, ())
        queue += [item for item in waiting.items() if last[item[0]] > when]
        unready = _overdue(queues.values(), when) if free else ()
        for sort, task in queue:
            fits = free >= MIN_MINUTES or free >= task["minutes"]
            ready = fits and sort[1] in learned and sort[1] not in unready
            if ready and exams[task["subject"]] not in shut:
                tasks.append({**task, "minutes": min(task["minutes"], free)})
                free -= tasks[-1]["minutes"]
                waiting.pop(sort, None)
            else:
                waiting[sort] = task
        placed[when] = joined(tasks) if len(tasks) > 1 else tasks
    return placed, [task for lessons in queues.values() for _, _, task in lessons]


def _exams(limits: Limits | None, subject: str) -> _Exams:
    if limits is None:
        return _NEVER, ()
    return exam_of(limits, subject) or _NEVER, tuple(mock_dates(limits, subject))


def _overdue(queues: Iterable[deque[_Lesson]], when: str) -> set[Key]:
    """The topics with a lesson that should have been had by that day."""
    return {topic for lessons in queues for meant, topic, _ in lessons if meant <= when}


def _take_lessons(
    lessons: deque[_Lesson], when: str, minutes: int, learned: set[Key]
) -> list[Task]:
    """The next lessons that are due, the last of them split if both parts are worth sitting."""
    tasks: list[Task] = []
    while lessons and lessons[0][0] <= when:
        meant, topic, task = lessons[0]
        length = task["minutes"]
        if length <= minutes:
            lessons.popleft()
        else:
            length = min(minutes, length - MIN_MINUTES)
            if length < MIN_MINUTES:
                break
            lessons[0] = meant, topic, {**task, "minutes": task["minutes"] - length}
        tasks.append({**task, "minutes": length})
        if task["kind"] == "learn":
            learned.add(topic)
        minutes -= length
    return tasks


def minutes_of(tasks: list[Task]) -> int:
    return sum(map(_MINUTES, tasks))


def lesson_minutes(tasks: Iterable[Task]) -> Counter[Key]:
    minutes: Counter[Key] = Counter()
    for task in tasks:
        if task["kind"] == "learn":
            minutes[task["subject"], task["title"]] += task["minutes"]
    return minutes
