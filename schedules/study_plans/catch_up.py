"""Lays missed work out again, within the limits that a tutor approved."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from operator import itemgetter

from schedules.study_plans.layout import MAX_DAYS, MAX_MINUTES, MIN_MINUTES, Day, Limits, Task
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.topic_order import Key
from schedules.study_plans.types import week_of, with_week

Outcomes = Mapping[str, str]
# By date, the tasks that the student named as done.
TasksDone = Mapping[str, list[Task]]
Busy = Mapping[str, int]
# A task, and the date that it was meant for. "" is for work that is already overdue.
_Dated = tuple[str, Task]
_Lesson = tuple[str, Key, Task]
# A kind of work on a topic. Of each, only one waits for room.
_Sort = tuple[str, Key]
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
        for task in _left_of(day, outcomes.get(day["date"]), (done or {}).get(day["date"]))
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


def _left_of(day: Day, outcome: str | None, done: list[Task] | None) -> list[Task]:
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


def lay_again(plan: Plan, undone: list[Task], first: str, busy: Busy) -> Plan:
    """The plan with `undone`, and what it owes, worked into the days from `first`."""
    history = [day for day in plan["days"] if day["date"] < first]
    ahead = {day["date"]: day for day in plan["days"] if day["date"] >= first}
    work = [("", task) for task in undone]
    work += [(when, task) for when, day in ahead.items() for task in day["tasks"]]
    work += [("", task) for task in plan.get("owed", [])]
    room = room_on(plan["limits"], ahead, first, busy)
    for keep_mocks in (True, False):
        placed, owed = find_place(work, room, history, keep_mocks)
        if not owed:
            break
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
    start = date.fromisoformat(max(first, limits["start"])).toordinal()
    stop = date.fromisoformat(limits["end"]).toordinal() + (not limits["exam"])
    reserved, week, room = limits.get("busy", {}), week_of(limits), {}
    for day in map(date.fromordinal, range(start, stop)):
        when = day.isoformat()
        if week[day.weekday()] and when not in limits["blocked"]:
            taken = max(busy.get(when, 0), reserved.get(when, 0))
            own = minutes_of(ahead[when]["tasks"]) if when in ahead else 0
            room[when] = max(week[day.weekday()] - taken, own)
    return room


def find_place(
    work: list[_Dated], room: dict[str, int], history: list[Day], keep_mocks: bool
) -> tuple[dict[str, list[Task]], list[Task]]:
    """Each day's tasks, and the lessons for which there is no room."""
    lessons: deque[_Lesson] = deque()
    mocks: defaultdict[str, list[Task]] = defaultdict(list)
    others: defaultdict[str, list[tuple[_Sort, Task]]] = defaultdict(list)
    last: dict[_Sort, str] = {}
    for when, task in work:
        topic = task["subject"], task["title"]
        if task["kind"] == "learn":
            lessons.append((when, topic, task))
        elif task["kind"] == "mock":
            mocks[when].append(task)
        else:
            sort: _Sort = task["kind"], topic
            others[when].append((sort, task))
            if when >= last.get(sort, ""):
                last[sort] = when
    learned = set(lesson_minutes(task for day in history for task in day["tasks"]))
    waiting, placed = dict(others[""]), {}
    for when, free in room.items():
        tests = mocks.get(when)
        reserved = minutes_of(tests) if tests else 0
        tasks = _take_lessons(lessons, when, free - reserved * keep_mocks, learned)
        free -= minutes_of(tasks)
        if tests and reserved <= free:
            tasks += tests
            free -= reserved
        # Work that the plan never comes back to goes before the day's own, and the rest after it.
        queue = [item for item in waiting.items() if last[item[0]] < when]
        queue += others.get(when, ())
        queue += [item for item in waiting.items() if last[item[0]] > when]
        unready = {topic for meant, topic, _ in lessons if meant <= when} if free else ()
        for sort, task in queue:
            fits = free >= MIN_MINUTES or free >= task["minutes"]
            if fits and sort[1] in learned and sort[1] not in unready:
                tasks.append({**task, "minutes": min(task["minutes"], free)})
                free -= tasks[-1]["minutes"]
                waiting.pop(sort, None)
            else:
                waiting[sort] = task
        placed[when] = tasks
    return placed, [task for _, _, task in lessons]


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
