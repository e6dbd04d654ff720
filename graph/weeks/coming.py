"""A plan's coming tasks, which of them lack work, and giving them what is stored.

A class plan and its copies are read together, and a copy's task takes the class's work.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from memory.people import roster
from schedules.school_year.class_calendar import shifted
from schedules.study_plans import catch_up, class_plans, plan_store, work_store
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.types import Task
from schedules.timers import push_policy, timer_store

WEEK = 7
# A week is filled in once it starts no more than this many days after the next push.
AHEAD = 1


@dataclass(frozen=True, slots=True)
class Member:
    """One student's plan, or a class plan itself."""

    saved: SavedPlan
    today: str
    # The date of its next push. What was shown before then keeps its wording.
    unsent: str
    answered: frozenset[str]


@dataclass(frozen=True, slots=True)
class Slot:
    date: str
    task: Task
    # The id of the work that it has or is to get, as code would make it.
    work_id: str


def members(sql: Connection, plan_id: str, now: float) -> list[Member]:
    """The plan, then any copies of it. Empty once no student has it and none can get it."""
    saved = plan_store.get(sql, plan_id)
    if saved is None or not saved.live:
        return []
    own = class_plans.copies(sql, plan_id) if saved.is_class_plan else [saved]
    pushes = timer_store.daily(sql, [each.person_id for each in own])
    found = []
    for each in own:
        if push := pushes.get(each.id):
            today = push_policy.local_day(now, push.timezone)
            unsent = max(push_policy.local_day(push.due_at or now, push.timezone), today)
            outcomes = plan_store.outcomes(sql, each.id)
            answered = frozenset(day for day in outcomes if outcomes[day] != "paused")
            answered |= plan_store.tasks_done(sql, [each.id])[each.id].keys()
            found.append(Member(each, today, unsent, answered))
    if saved.is_class_plan and (group := roster.get_class(sql, saved.class_id or "")):
        today = push_policy.local_day(now, group.timezone)
        unsent = min((each.unsent for each in found), default=today)
        if found or today <= saved.plan["limits"]["end"]:
            found.insert(0, Member(saved, today, unsent, frozenset()))
    return found


def caught_up(sql: Connection, member: Member) -> Member:
    """With undone work moved, if today's push is doing that or some of it was never filled in.

    Otherwise it waits, since the student may still report on yesterday.
    """
    saved, plan = member.saved, member.saved.plan
    left = (
        task
        for day in plan["days"]
        if plan.get("caught_up", "") <= day["date"] < member.today
        if day["date"] not in member.answered
        for task in day["tasks"]
    )
    is_pushed = member.unsent > member.today
    if saved.status != "active" or not any(is_pushed or lacks_work(task) for task in left):
        return member
    outcomes, done = plan_store.outcomes(sql, saved.id), plan_store.tasks_done(sql, [saved.id])
    busy = plan_store.busy(sql, saved.person_id, saved.id)
    moved = catch_up.catch_up(plan, outcomes, member.today, busy, done[saved.id])
    return replace(member, saved=replace(saved, plan=moved))


def lacks_work(task: Task) -> bool:
    """Also true of a task that has grown well past the minutes that its work was made for."""
    grown = task["minutes"] * 3 > work_store.minutes_meant(task) * 4
    return not task.get("edited") and ("work" not in task or grown)


def running(everyone: Sequence[Member]) -> list[Member]:
    return [each for each in everyone if each.saved.status == "active"]


def first_unfilled(everyone: Sequence[Member]) -> str | None:
    """The first date within reach on which someone has a task with no work."""
    near = (
        found for each in running(everyone) for found in _open(each, shifted(each.unsent, AHEAD))
    )
    return min((day for day, task in near if lacks_work(task)), default=None)


def first_unwritten(everyone: Sequence[Member]) -> str | None:
    """The first date within reach that no model has written for at least half of the students."""
    students, waiting = running(everyone), Counter[str]()
    for each in students:
        near = _open(each, shifted(each.unsent, AHEAD))
        waiting.update({day for day, task in near if _may_rewrite(each, day, task)})
    return min((day for day in waiting if waiting[day] * 2 >= len(students)), default=None)


def unwritten(everyone: Sequence[Member], until: str) -> list[Slot]:
    """The work that a model may replace, with that which most students share first."""
    slots: dict[str, Slot] = {}
    shared = Counter[str]()
    for each in running(everyone):
        for day, task in _open(each, until):
            if _may_rewrite(each, day, task) and not lacks_work(task):
                whole: Task = {**task, "minutes": work_store.minutes_meant(task)}
                slots.setdefault(task["work"], Slot(day, whole, task["work"]))
                shared[task["work"]] += 1
    return sorted(slots.values(), key=lambda slot: (-shared[slot.work_id], slot.date))


def slots(everyone: Sequence[Member], until: str) -> dict[str, list[Slot]]:
    """By plan, its tasks up to that date which may get work, or better work."""
    found: dict[str, list[Slot]] = {}
    lead = everyone[0].saved
    of_class: list[Slot] = []
    for each in everyone:
        if each.saved.status != "paused":
            found[each.saved.id] = list(_slots(lead.id, each, of_class, until))
        if each.saved.is_class_plan:
            of_class = [
                Slot(day["date"], task, work_store.plain_id(task["work"]))
                for day in lead.plan["days"]
                for task in day["tasks"]
                if "work" in task and not task.get("edited")
            ]
            of_class += [slot for slot in found[lead.id] if lacks_work(slot.task)]
    return found


def attach(sql: Connection, plan_id: str, until: str, now: float) -> list[Member]:
    """Give each task the best work that is stored for it, as the plans stand at this moment."""
    everyone = [caught_up(sql, each) for each in members(sql, plan_id, now)]
    wanted = slots(everyone, until) if everyone else {}
    ids = {slot.work_id for own in wanted.values() for slot in own}
    stored = work_store.get_all(sql, [*ids, *map(work_store.written_id, ids)])
    for each in everyone:
        for slot in wanted.get(each.saved.id, ()):
            if work := stored.get(work_store.written_id(slot.work_id)) or stored.get(slot.work_id):
                slot.task["work"], slot.task["detail"] = work.id, work.detail
                slot.task["questions"] = len(work.items)
        if wanted.get(each.saved.id):
            plan_store.amend(sql, each.saved.id, dict(each.saved.plan))
    return everyone


def _open(member: Member, until: str) -> Iterator[tuple[str, Task]]:
    for day in member.saved.plan["days"]:
        if member.today <= day["date"] <= until and day["date"] not in member.answered:
            yield from ((day["date"], task) for task in day["tasks"])


def _may_rewrite(member: Member, day: str, task: Task) -> bool:
    by_code = not (task.get("edited") or work_store.is_written(task)) or lacks_work(task)
    return by_code and day >= member.unsent


def _slots(plan_id: str, member: Member, of_class: list[Slot], until: str) -> Iterator[Slot]:
    plan = member.saved.plan
    taken = {work_store.plain_id(task.get("work", "")) for task in tasks_of(plan)}
    for day, task in _open(member, until):
        if lacks_work(task):
            work_id = _shared(day, task, of_class, taken, plan) or _new(
                plan_id, day, task, taken, plan
            )
            taken.add(work_id)
            yield Slot(day, task, work_id)
        elif _may_rewrite(member, day, task):
            yield Slot(day, task, task["work"])


def _shared(day: str, task: Task, of_class: list[Slot], taken: set[str], plan: Plan) -> str:
    """The class's work for a task like this. Lessons keep their order, and the rest their date."""
    alike = [
        slot
        for slot in of_class
        if all(slot.task[key] == task[key] for key in ("kind", "subject", "title"))
        if slot.work_id not in taken and slot.date >= plan["days"][0]["date"]
        if not lacks_work({**task, "work": slot.work_id})
    ]
    alike.sort(key=lambda slot: (task["kind"] != "learn" and slot.date != day, slot.date))
    return alike[0].work_id if alike else ""


def _new(plan_id: str, day: str, task: Task, taken: set[str], plan: Plan) -> str:
    goal, number = plan.get("goals", {}).get(task["subject"]), 0
    while (work_id := work_store.new_id(task, plan_id, day, goal, number)) in taken:
        number += 1
    return work_id


def tasks_of(plan: Plan) -> list[Task]:
    return [*(task for day in plan["days"] for task in day["tasks"]), *plan.get("owed", [])]
