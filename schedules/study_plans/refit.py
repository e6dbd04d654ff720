"""Moves a running plan's coming work into new limits, with no new layout."""

from collections import Counter

from schedules.study_plans.catch_up import (
    Busy,
    Outcomes,
    first_open,
    lay_again,
    minutes_of,
    room_on,
)
from schedules.study_plans.layout import free_minutes
from schedules.study_plans.phases import LONGEST_TASK
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.topic_order import Key, key
from schedules.study_plans.tracks import SHORTEST_LESSON
from schedules.study_plans.types import MIN_MINUTES, Day, Limits, Phase, Task, free_on, is_open

_SITTING = 45  # minutes


def refit(plan: Plan, limits: Limits, outcomes: Outcomes, today: str, busy: Busy) -> Plan:
    """The same tasks, in the same order, on the days that `limits` leave.

    Days that are over or answered stay. Lessons that find no room are the result's `owed`.
    Minutes that the old limits did not have go to practice.
    """
    first = first_open(outcomes, today)
    moved = lay_again({**plan, "limits": limits}, [], first, busy, strict=True)
    before = {str(day): minutes for day, minutes in free_minutes(plan["limits"]).items()}
    room = room_on(limits, {}, first, busy)
    now = {str(day): min(n, room.get(str(day), 0)) for day, n in free_minutes(limits).items()}
    return _practised(moved, {day: n for day, n in now.items() if n > before.get(day, 0)})


def fits(plan: Plan, limits: Limits, first: str) -> bool:
    """Whether each of its days from `first` is within the minutes that `limits` give it."""
    ahead = (day for day in plan["days"] if day["date"] >= first)
    return all(minutes_of(day["tasks"]) <= free_on(limits, day["date"]) for day in ahead)


def _practised(plan: Plan, longer: dict[str, int]) -> Plan:
    """The plan with the `longer` days filled up with the topics that have had least time."""
    topics = {key(topic): topic for topic in plan["topics"]}
    by_date = {day["date"]: day for day in plan["days"]}
    spent: Counter[Key] = Counter()
    days: list[Day] = []
    phase: Phase = "learn"
    for when in sorted(by_date.keys() | longer.keys()):
        tasks = list(by_date[when]["tasks"]) if when in by_date else []
        phase = by_date[when]["phase"] if when in by_date else phase
        for task in tasks:
            if task["kind"] != "mock" and (task["subject"], task["title"]) in topics:
                spent[task["subject"], task["title"]] += task["minutes"]
        spare = longer.get(when, 0) - minutes_of(tasks)
        if spare >= (SHORTEST_LESSON if tasks else MIN_MINUTES):
            begun = [name for name in spent if is_open(plan["limits"], name[0], when)]
            chosen = sorted(begun, key=spent.__getitem__)[: max(spare // _SITTING, 1)]
            for name in chosen:
                topic, minutes = topics[name], min(spare // len(chosen) // 5 * 5, LONGEST_TASK)
                task = Task(
                    kind="practise",
                    subject=topic["subject"],
                    title=topic["title"],
                    source=topic["source"],
                    minutes=minutes,
                )
                if topic.get("task"):
                    task["detail"] = topic["task"]
                tasks.append(task)
                spent[name] += minutes
        if tasks:
            days.append(Day(date=when, phase=phase, tasks=tasks))
    return {**plan, "days": days}
