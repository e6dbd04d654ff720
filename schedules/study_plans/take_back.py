"""Takes work off the days ahead when a student reports, after it has moved, that it was done."""

from collections import Counter, defaultdict
from itertools import accumulate

from sqlalchemy import Connection

from schedules.study_plans import catch_up, plan_store
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Day, Task

# Practice that found no room within this many study days is not told from the plan's own.
PRACTICE_DAYS = 7

_Likeness = tuple[str, str, str, str]


def before_recording(
    sql: Connection, plan_id: str, day: str, outcome: str, done: list[Task] | None, today: str
) -> None:
    """Call it with what `plan_store.record` is about to be given."""
    plan_store.lock_with_copies(sql, plan_id)
    saved = plan_store.get(sql, plan_id)
    if saved is None or saved.plan.get("caught_up", "") <= day:
        return
    outcomes, ticks = plan_store.outcomes(sql, plan_id), plan_store.tasks_done(sql, [plan_id])
    past = next((each for each in saved.plan["days"] if each["date"] == day), None)
    # If today is done, so is whatever moved to it.
    if past is None or outcomes.get(today) == "done":
        return
    named = ticks[plan_id].get(day)
    moved = minutes(catch_up.left_of(past, outcomes.get(day), named))
    freed = moved - minutes(catch_up.left_of(past, outcome, done or named))
    if freed := freed - minutes(ticks[plan_id].get(today, [])):
        busy = plan_store.busy(sql, saved.person_id, plan_id)
        plan = without(saved.plan, freed, today, catch_up.first_open(outcomes, today), busy)
        plan_store.amend(sql, plan_id, {"days": plan["days"], "owed": plan["owed"]})


def without(
    plan: Plan, freed: Counter[_Likeness], today: str, first: str, busy: catch_up.Busy
) -> Plan:
    """The plan less the earliest `freed` minutes from today. Only days from `first` move."""
    history = [day for day in plan["days"] if day["date"] < today]
    before, freed = plan["days"][len(history) :], freed.copy()
    after: list[Day] = [
        {**day, "tasks": _less(day["tasks"], freed, practice=at < PRACTICE_DAYS)}
        for at, day in enumerate(before)
    ]
    owed = _less(plan.get("owed", []), freed, practice=False)
    if owed or not all(day["tasks"] for day in after):
        # The moved work had pushed other lessons back.
        after = _lessons_forward(before, after, first)
        plan = {**plan, "days": history + after, "owed": owed}
        plan = catch_up.lay_again(plan, [], first, busy, strict=True)
        return {**plan, "days": [day for day in plan["days"] if day["tasks"]]}
    return {**plan, "days": history + after, "owed": owed}


def _less(tasks: list[Task], freed: Counter[_Likeness], *, practice: bool) -> list[Task]:
    kept: list[Task] = []
    for task in tasks:
        taken = min(freed[_likeness(task)], task["minutes"])
        taken *= practice or task["kind"] == "learn"
        freed[_likeness(task)] -= taken
        if taken < task["minutes"]:
            kept.append({**task, "minutes": task["minutes"] - taken})
    return kept


def _lessons_forward(before: list[Day], after: list[Day], first: str) -> list[Day]:
    """Each subject's remaining lessons take, in order, the places that its lessons had."""
    places, lessons = _lessons(before, first), _lessons(after, first)
    arriving: defaultdict[str, list[Task]] = defaultdict(list)
    for subject, own in lessons.items():
        ends = list(accumulate(task["minutes"] for _, task in places[subject]))
        starts = accumulate((task["minutes"] for _, task in own), initial=0)
        for (_, task), start in zip(own, starts, strict=False):
            arriving[places[subject][sum(end <= start for end in ends)][0]].append(task)
    return [
        day
        if day["date"] < first
        else {
            **day,
            "tasks": arriving[day["date"]] + [t for t in day["tasks"] if t["kind"] != "learn"],
        }
        for day in after
    ]


def _lessons(days: list[Day], first: str) -> dict[str, list[tuple[str, Task]]]:
    found = defaultdict(list)
    for day in days:
        for task in day["tasks"]:
            if task["kind"] == "learn" and day["date"] >= first:
                found[task["subject"]].append((day["date"], task))
    return found


def minutes(tasks: list[Task]) -> Counter[_Likeness]:
    total: Counter[_Likeness] = Counter()
    for task in tasks:
        total[_likeness(task)] += task["minutes"]
    return total


def _likeness(task: Task) -> _Likeness:
    """A topic's lesson minutes are one amount, however they are cut. Practice goes by its work."""
    work = "" if task["kind"] == "learn" else task.get("work", "")
    return task["kind"], task["subject"], task["title"], work
