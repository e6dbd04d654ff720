"""A tutor's direct edits to a plan's tasks, and how one calendar differs from another."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict

from schedules.study_plans.catch_up import find_place, minutes_of, room_on
from schedules.study_plans.layout import MAX_TOPICS, Day, Task, free_minutes, lay_out, violations
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Limits


class Edit(TypedDict):
    day: str
    # The task's place in that day, from 0. Without it, a task is added.
    index: NotRequired[int]
    title: NotRequired[str]
    detail: NotRequired[str]
    minutes: NotRequired[int]
    move_to: NotRequired[str]
    remove: NotRequired[bool]


@dataclass(frozen=True, slots=True)
class DayChange:
    date: str
    removed: list[Task]
    added: list[Task]
    # Each task as it was and as it is, where it got a new title or a tutor's new instruction.
    renamed: list[tuple[Task, Task]] = field(default_factory=list)


def applied(plan: Plan, edits: Sequence[Edit]) -> Plan:
    """The plan with edits that `problems` has passed.

    Practice is tied to its lesson by title. So a new title for a topic's first lesson renames the
    topic. Every other edit pins its task, and a day that loses minutes is held to those left.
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
            old = plan_task(plan, edit)
            title = edit.get("title", old["title"])
            if title != old["title"] and not edit.get("remove"):
                if lessons.get(_key(task)) is task and title not in known:
                    _rename(new, _key(task), title)
                else:
                    _retitle(task, title, known)
            if edit.get("detail", old.get("detail", "")) != old.get("detail", ""):
                _reword(task, edit["detail"])
            place = edit.get("move_to", edit["day"]), edit.get("minutes", old["minutes"])
            if place != (edit["day"], old["minutes"]):
                task["pinned"] = True
            if edit.get("remove") or edit.get("move_to", edit["day"]) != edit["day"]:
                own = days[edit["day"]]
                own["tasks"] = [other for other in own["tasks"] if other is not task]
        else:
            task = Task(
                kind="practise", subject=plan["subjects"][0], title="", source="", minutes=0
            )
            _retitle(task, edit["title"], known)
            _reword(task, edit.get("detail", ""))
        task["minutes"] = edit.get("minutes", task["minutes"])
        if not edit.get("remove"):
            when = edit.get("move_to", edit["day"])
            day = days.setdefault(when, _new_day(plan, when))
            if not any(other is task for other in day["tasks"]):
                # A lesson that is put off must still come before the day's practice of it.
                early = task["kind"] == "learn" and when > edit["day"]
                day["tasks"].insert(0 if early else len(day["tasks"]), task)
    new["days"] = [days[when] for when in sorted(days) if days[when]["tasks"]]
    _cap(new["limits"], plan, days)
    return new


def _cap(limits: Limits, old: Plan, days: dict[str, Day]) -> None:
    """Otherwise catching up, or a new layout, would fill the time that the tutor freed."""
    before = {day["date"]: minutes_of(day["tasks"]) for day in old["days"]}
    caps = limits.pop("caps", {})
    for when, day in days.items():
        minutes, was = minutes_of(day["tasks"]), before.get(when, 0)
        if minutes < was or (minutes > was and when in caps):
            caps[when] = minutes
    if caps:
        limits["caps"] = caps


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
    new = applied(plan, edits)
    new["limits"]["busy"] = busy
    if not any(day["date"] > today for day in new["days"]):
        return [f"{max(touched)} had the last task; a plan needs at least one"]
    # What was already amiss on another day is not this edit's doing, and approval mends it.
    before = set(_violations({**plan, "limits": {**plan["limits"], "busy": busy}}))
    return [
        line
        for line in dict.fromkeys(_violations(new))
        if line not in before or (line[:10] in touched and " minutes, over " in line)
    ]


def _violations(plan: Plan) -> list[str]:
    """A tutor may add any task, but is told when one of the plan's topics is out of order."""
    topics = {(topic["subject"], topic["title"]) for topic in plan["topics"]}
    days = deepcopy(plan["days"])
    for task in (task for day in days for task in day["tasks"]):
        if _key(task) in topics and task["kind"] != "mock":
            task.pop("pinned", None)
    return violations(days, plan["limits"], plan["topics"])


def laid_out(plan: Plan) -> Plan:
    """The plan laid out afresh from its start, around the tasks that a tutor pinned.

    A task that stays where and as it was keeps the work that it was filled in with.
    """
    topics, limits = plan["topics"], plan["limits"]
    subjects = {topic["subject"] for topic in topics}
    pinned = [each for each in _pinned(plan, limits["start"]) if each[1]["subject"] in subjects]
    layout = lay_out(topics[:MAX_TOPICS], limits, pinned)
    filled = {
        (day["date"], task["subject"], *_shown(task)): task
        for day in plan["days"]
        for task in day["tasks"]
        if "work" in task and "pinned" not in task
    }
    for day in layout["days"] if filled else ():
        day["tasks"] = [
            task
            if "pinned" in task
            else filled.pop((day["date"], task["subject"], *_shown(task)), task)
            for task in day["tasks"]
        ]
    new: Plan = {**plan, "days": layout["days"]}
    new["left_out"] = layout["left_out"] + topics[MAX_TOPICS:]
    if "owed" in plan:
        new["owed"] = []
    return new


def with_edits_between(old: Plan, new: Plan, own: Plan, first: str) -> Plan:
    """`own`, ready to be laid out with what a tutor pinned, or unpinned, from `old` to `new`."""
    was, now = ({(when, _shown(t)): t for when, t in _pinned(plan, first)} for plan in (old, new))
    gone = {shown for _, shown in was.keys() - now.keys()}

    def kept(tasks: list[Task]) -> list[Task]:
        return [task for task in tasks if not ("pinned" in task and _shown(task) in gone)]

    days = {
        day["date"]: Day(date=day["date"], phase=day["phase"], tasks=kept(day["tasks"]))
        if day["date"] >= first
        else day
        for day in own["days"]
    }
    # A task that is longer than any of the student's days would find no place.
    longest = max(free_minutes(own["limits"]).values(), default=0)
    for key, task in now.items():
        if key not in was:
            day = days.setdefault(key[0], _new_day(own, key[0]))
            day["tasks"].append({**task, "minutes": min(task["minutes"], longest)})
    ordered = [days[when] for when in sorted(days) if days[when]["tasks"]]
    return {**own, "days": ordered, "owed": kept(own.get("owed", []))}


def overdue(version: Plan, to_come: list[Task], first: str) -> list[Task]:
    """The pinned tasks that the version has only before `first`, and that are still to be done."""
    passed = (task for day in version["days"] if day["date"] < first for task in day["tasks"])
    names = {_worded(task) for task in passed if "pinned" in task}
    names -= {_worded(task) for _, task in _pinned(version, first)}
    return [task for task in to_come if "pinned" in task and _worded(task) in names]


def by_hand(plan: Plan) -> bool:
    """Whether laying a new plan out afresh would change it."""
    return plan["days"] != laid_out(plan)["days"]


def lost(old: Plan, new: Plan) -> list[Task]:
    """The tasks that a tutor pinned, and that the new version has no place for."""
    first = new["limits"]["start"]
    was, now = ([task for _, task in _pinned(plan, first)] for plan in (old, new))
    return _without(was, now)


def _pinned(plan: Plan, first: str) -> list[tuple[str, Task]]:
    coming = (day for day in plan["days"] if day["date"] >= first)
    tasks = [(day["date"], task) for day in coming for task in day["tasks"]]
    tasks += [(first, task) for task in plan.get("owed", [])]
    return [(when, task) for when, task in tasks if "pinned" in task]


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
    room = room_on(limits, {}, first, {})
    placed, owed = find_place(work, room, [], keep_mocks=True, limits=limits)
    days = [
        Day(date=when, phase=_new_day(plan, when)["phase"], tasks=tasks)
        for when, tasks in placed.items()
        if tasks
    ]
    return {**plan, "limits": limits, "days": days, "owed": owed}


def differences(old: Plan, new: Plan) -> list[DayChange]:
    before, after = ({day["date"]: day["tasks"] for day in plan["days"]} for plan in (old, new))
    titles, changes = _renamed_topics(old, new), []
    for when in sorted(before.keys() | after.keys()):
        was, now = before.get(when, []), after.get(when, [])
        change = DayChange(when, _without(was, now), _without(now, was))
        for task in list(change.added):
            if earlier := _earlier(task, change.removed, titles):
                change.removed.remove(earlier)
                change.added.remove(task)
                change.renamed.append((earlier, task))
        if change.removed or change.added or change.renamed:
            changes.append(change)
    return changes


def _renamed_topics(old: Plan, new: Plan) -> dict[str, str]:
    """By its new title, the old title of each topic that is otherwise the same."""
    if len(old["topics"]) != len(new["topics"]):
        return {}
    return {
        now["title"]: was["title"]
        for was, now in zip(old["topics"], new["topics"], strict=True)
        if {**was, "title": "", "after": []} == {**now, "title": "", "after": []}
    }


def _earlier(task: Task, removed: list[Task], titles: dict[str, str]) -> Task | None:
    """The removed task of which this is a new wording."""
    for each in (each for each in removed if each["kind"] == task["kind"]):
        reworded = "edited" in task and _shown(each)[3] != _shown(task)[3]
        retitled = each["title"] != task["title"]
        if retitled and titles.get(task["title"]) == each["title"]:
            return each
        if "edited" in task and each["minutes"] == task["minutes"] and (retitled or reworded):
            return each
    return None


def _shown(task: Task) -> tuple[str, str, int, str]:
    """What tells two tasks apart. Filling a week in changes none of it."""
    detail = task.get("detail", "") if "edited" in task else ""
    return task["kind"], task["title"], task["minutes"], detail


def _worded(task: Task) -> tuple[str, str, int, str]:
    """The same for the parts of a task that was split."""
    return _shown({**task, "minutes": 0})


def _without(tasks: list[Task], others: list[Task]) -> list[Task]:
    spare = Counter(map(_shown, others))
    left = []
    for task in tasks:
        spare[_shown(task)] -= 1
        if spare[_shown(task)] < 0:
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
    learned = plan["limits"].get("learned", {}).get(key[0], {})
    if key[1] in learned:
        learned[title] = learned.pop(key[1])
    for topic in (*plan["topics"], *plan["left_out"]):
        if (topic["subject"], topic["title"]) == key:
            topic["title"] = title
        if "after" in topic:
            topic["after"] = [title if name == key[1] else name for name in topic["after"]]


def _retitle(task: Task, title: str, known: dict[str, Task]) -> None:
    task["title"], task["source"] = title, ""
    task.pop("outcome", None)
    _reword(task, "")
    if title in known:
        task["subject"], task["source"] = known[title]["subject"], known[title]["source"]


def _reword(task: Task, detail: str) -> None:
    """The questions go with the instruction that they were chosen for."""
    task["pinned"] = task["edited"] = True
    task.pop("work", None)
    task.pop("questions", None)
    task.pop("detail", None)
    if detail:
        task["detail"] = detail
