"""Lays missed work out again, within the limits that a tutor approved."""

from collections import deque
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from schedules.layout import MAX_DAYS, MAX_MINUTES, MIN_MINUTES, Day, Limits, Task
from schedules.plans import Plan

Outcomes = Mapping[str, str]
Busy = Mapping[str, int]
# A task, and the date that it was meant for. "" is for work that is already overdue.
_Dated = tuple[str, Task]


def catch_up(plan: Plan, outcomes: Outcomes, today: str, busy: Busy) -> Plan:
    """The plan with what was left undone before today moved to the days ahead.

    Past days stay as history. Lessons keep their order and push practice and review aside;
    those that find no room are the result's `owed`. With nothing to move, it is `plan` itself.
    """
    undone = [
        task
        for day in plan["days"]
        if plan.get("caught_up", "") <= day["date"] < today
        for task in _left_of(day, outcomes.get(day["date"]))
    ]
    if not undone:
        return plan
    moved = _lay(plan, undone, first_open(outcomes, today), busy)
    moved["caught_up"] = today
    return moved


def stretch(plan: Plan, outcomes: Outcomes, today: str, busy: Busy) -> Plan | None:
    """The least change that makes room for what is owed: a later end, or else longer days."""
    first = first_open(outcomes, today)
    for limits in _wider(plan["limits"]):
        wider = _lay({**plan, "limits": limits}, [], first, busy)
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


def _left_of(day: Day, outcome: str | None) -> list[Task]:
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
    for minutes in range(limits["minutes"] + 5, min(2 * limits["minutes"], MAX_MINUTES) + 1, 5):
        yield {**limits, "minutes": minutes}


def _lay(plan: Plan, undone: list[Task], first: str, busy: Busy) -> Plan:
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
    days = [
        Day(date=when, phase=ahead[when]["phase"] if when in ahead else "learn", tasks=tasks)
        for when, tasks in placed.items()
        if tasks
    ]
    return {**plan, "days": history + days, "owed": owed}


def room_on(limits: Limits, ahead: dict[str, Day], first: str, busy: Busy) -> dict[str, int]:
    """The minutes of each day that is left. A day never loses what was approved for it."""
    start = date.fromisoformat(max(first, limits["start"]))
    span = (date.fromisoformat(limits["end"]) - start).days + (not limits["exam"])
    room = {}
    for day in (start + timedelta(offset) for offset in range(span)):
        when = str(day)
        if day.weekday() not in limits["rest_days"] and when not in limits["blocked"]:
            taken = max(busy.get(when, 0), limits.get("busy", {}).get(when, 0))
            own = minutes_of(ahead[when]["tasks"]) if when in ahead else 0
            room[when] = max(limits["minutes"] - taken, own)
    return room


def find_place(
    work: list[_Dated], room: dict[str, int], history: list[Day], keep_mocks: bool
) -> tuple[dict[str, list[Task]], list[Task]]:
    lessons = deque(item for item in work if item[1]["kind"] == "learn")
    others: dict[str, list[Task]] = {}
    last: dict[tuple[str, str, str], str] = {}
    for when, task in work:
        if task["kind"] != "learn":
            others.setdefault(when, []).append(task)
            last[_sort(task)] = max(when, last.get(_sort(task), ""))
    learned = {_topic(task) for day in history for task in day["tasks"] if task["kind"] == "learn"}
    waiting = {_sort(task): task for task in others.get("", []) if task["kind"] != "mock"}
    placed = {}
    for when, minutes in room.items():
        own = others.get(when, [])
        mocks = [task for task in own if task["kind"] == "mock"]
        kept = mocks if keep_mocks else []
        tasks = _take_lessons(lessons, when, minutes - minutes_of(kept))
        learned |= set(map(_topic, tasks))
        ready = learned - {_topic(task) for meant, task in lessons if meant <= when}
        tasks += [mock for mock in mocks if minutes_of([*tasks, *mocks]) <= minutes]
        # Work that the plan never comes back to goes before the day's own, and the rest after it.
        late = list(waiting.values())
        queue = [task for task in late if last[_sort(task)] < when]
        queue += [task for task in own if task["kind"] != "mock"]
        queue += [task for task in late if last[_sort(task)] > when]
        free = minutes - minutes_of(tasks)
        for task in queue:
            length = min(task["minutes"], free)
            if _topic(task) in ready and length >= min(task["minutes"], MIN_MINUTES):
                tasks.append({**task, "minutes": length})
                free -= length
                waiting.pop(_sort(task), None)
            else:
                waiting[_sort(task)] = task
        placed[when] = tasks
    return placed, [task for _, task in lessons]


def _take_lessons(lessons: deque[_Dated], when: str, minutes: int) -> list[Task]:
    """The next lessons that are due, the last of them split if both parts are worth sitting."""
    tasks: list[Task] = []
    while lessons and lessons[0][0] <= when:
        meant, task = lessons[0]
        length = task["minutes"]
        if length <= minutes:
            lessons.popleft()
        else:
            length = min(minutes, length - MIN_MINUTES)
            if length < MIN_MINUTES:
                break
            lessons[0] = meant, {**task, "minutes": task["minutes"] - length}
        tasks.append({**task, "minutes": length})
        minutes -= length
    return tasks


def minutes_of(tasks: list[Task]) -> int:
    return sum(task["minutes"] for task in tasks)


def _topic(task: Task) -> tuple[str, str]:
    return task["subject"], task["title"]


def _sort(task: Task) -> tuple[str, str, str]:
    return task["kind"], *_topic(task)
