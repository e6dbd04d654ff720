"""A tutor's direct edits to a plan's tasks, and how one calendar differs from another."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from schedules.study_plans.catch_up import find_place, room_on
from schedules.study_plans.layout import MAX_TOPICS, Day, Task, lay_out, violations
from schedules.study_plans.plan_store import Plan


class Edit(TypedDict):
    day: str
    # The task's place in that day, from 0. Without it, a task is added.
    index: NotRequired[int]
    title: NotRequired[str]
    minutes: NotRequired[int]
    move_to: NotRequired[str]
    remove: NotRequired[bool]


@dataclass(frozen=True, slots=True)
class DayChange:
    date: str
    removed: list[Task]
    added: list[Task]


def applied(plan: Plan, edits: Sequence[Edit]) -> Plan:
    """The plan with edits that `problems` has passed.

    Practice is tied to its lesson by title. So a new title for a topic's first lesson renames the
    topic, and any other task with a title of its own becomes a lesson, which is never dropped.
    """
    new = deepcopy(plan)
    days = {day["date"]: day for day in new["days"]}
    was = {day["date"]: list(day["tasks"]) for day in new["days"]}
    tasks = [task for day in new["days"] for task in day["tasks"]]
    lessons = {_key(task): task for task in reversed(tasks) if task["kind"] == "learn"}
    known = {task["title"]: task.copy() for task in lessons.values()}
    for edit in edits:
        if "index" in edit:
            task = was[edit["day"]][edit["index"]]
            title = edit.get("title", task["title"])
            if title != plan_task(plan, edit)["title"] and not edit.get("remove"):
                if lessons.get(_key(task)) is task and title not in known:
                    _rename(new, _key(task), title)
                else:
                    _retitle(task, title, known)
            if edit.get("remove") or edit.get("move_to", edit["day"]) != edit["day"]:
                own = days[edit["day"]]
                own["tasks"] = [other for other in own["tasks"] if other is not task]
        else:
            task = Task(
                kind="practise", subject=plan["subjects"][0], title="", source="", minutes=0
            )
            _retitle(task, edit["title"], known)
        task["minutes"] = edit.get("minutes", task["minutes"])
        if not edit.get("remove"):
            when = edit.get("move_to", edit["day"])
            day = days.setdefault(when, _new_day(plan, when))
            if not any(other is task for other in day["tasks"]):
                # A lesson that is put off must still come before the day's practice of it.
                early = task["kind"] == "learn" and when > edit["day"]
                day["tasks"].insert(0 if early else len(day["tasks"]), task)
    new["days"] = [days[when] for when in sorted(days) if days[when]["tasks"]]
    return new


def plan_task(plan: Plan, edit: Edit) -> Task:
    """The task that an edit is about. Raises LookupError if there is none."""
    return {day["date"]: day["tasks"] for day in plan["days"]}[edit["day"]][edit["index"]]


def problems(plan: Plan, edits: Sequence[Edit], today: str, busy: dict[str, int]) -> list[str]:
    """Why these edits cannot be made, in sentences that each start with a date."""
    found, seen = [], set()
    touched = {when for edit in edits for when in (edit["day"], edit.get("move_to", edit["day"]))}
    for edit in edits:
        if "index" not in edit:
            if not {"title", "minutes"} <= edit.keys():
                found.append(f"{edit['day']} has a new task without a title or minutes")
            continue
        try:
            plan_task(plan, edit)
        except LookupError:
            found.append(f"{edit['day']} has no such task")
        if (edit["day"], edit["index"]) in seen:
            found.append(f"{edit['day']} has two edits to one task")
        seen.add((edit["day"], edit["index"]))
    found += [f"{when} has begun or is over" for when in sorted(touched) if when <= today]
    if found:
        return found
    new, limits = applied(plan, edits), plan["limits"].copy()
    limits["busy"] = busy
    if not any(day["date"] > today for day in new["days"]):
        return [f"{max(touched)} had the last task; a plan needs at least one"]
    # What was already amiss on another day is not this edit's doing, and approval mends it.
    before = set(violations(plan["days"], limits, plan["topics"]))
    return [
        line
        for line in dict.fromkeys(violations(new["days"], limits, new["topics"]))
        if line not in before or (line[:10] in touched and " minutes, over " in line)
    ]


def by_hand(plan: Plan) -> bool:
    """Whether laying a new plan out afresh would lose something."""
    return plan["days"] != lay_out(plan["topics"][:MAX_TOPICS], plan["limits"])["days"]


def carried(plan: Plan, first: str) -> Plan:
    """The same tasks from `first` on, moved only as far as lost days and other plans demand."""
    limits = plan["limits"].copy()
    limits["start"] = max(limits["start"], first)
    if not violations(plan["days"], limits):
        return {**plan, "limits": limits}
    work = [
        (day["date"] if day["date"] >= first else "", task)
        for day in plan["days"]
        for task in day["tasks"]
    ]
    room = {when: max(free, 0) for when, free in room_on(limits, {}, first, {}).items()}
    placed, owed = find_place(work, room, [], keep_mocks=True)
    days = [
        Day(date=when, phase=_new_day(plan, when)["phase"], tasks=tasks)
        for when, tasks in placed.items()
        if tasks
    ]
    return {**plan, "limits": limits, "days": days, "owed": owed}


def differences(old: Plan, new: Plan) -> list[DayChange]:
    before, after = ({day["date"]: day["tasks"] for day in plan["days"]} for plan in (old, new))
    changes = []
    for when in sorted(before.keys() | after.keys()):
        was, now = before.get(when, []), after.get(when, [])
        change = DayChange(when, _without(was, now), _without(now, was))
        if change.removed or change.added:
            changes.append(change)
    return changes


def _without(tasks: list[Task], others: list[Task]) -> list[Task]:
    spare = Counter((task["kind"], task["title"], task["minutes"]) for task in others)
    left = []
    for task in tasks:
        shown = task["kind"], task["title"], task["minutes"]
        spare[shown] -= 1
        if spare[shown] < 0:
            left.append(task)
    return left


def _key(task: Task) -> tuple[str, str]:
    return task["subject"], task["title"]


def _new_day(plan: Plan, when: str) -> Day:
    phases = [day["phase"] for day in plan["days"] if day["date"] <= when]
    return Day(date=when, phase=phases[-1] if phases else "learn", tasks=[])


def _rename(plan: Plan, key: tuple[str, str], title: str) -> None:
    for task in (task for day in plan["days"] for task in day["tasks"]):
        if _key(task) == key and task["kind"] != "mock":
            task["title"] = title
    for topic in (*plan["topics"], *plan["left_out"]):
        if (topic["subject"], topic["title"]) == key:
            topic["title"] = title
        if "after" in topic:
            topic["after"] = [title if name == key[1] else name for name in topic["after"]]


def _retitle(task: Task, title: str, known: dict[str, Task]) -> None:
    task["title"], task["source"] = title, ""
    task.pop("detail", None)
    task.pop("outcome", None)
    if title in known:
        task["subject"], task["source"] = known[title]["subject"], known[title]["source"]
    elif task["kind"] != "mock":
        task["kind"] = "learn"
