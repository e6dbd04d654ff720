"""A new version of a running plan takes over where the student has got to."""

from datetime import date, timedelta

from schedules.progress.plan_progress import work_done
from schedules.study_plans.catch_up import Busy, Outcomes, TasksDone, lay_again, lesson_minutes
from schedules.study_plans.layout import Task
from schedules.study_plans.plan_store import Plan


def continued(
    version: Plan,
    running: Plan,
    outcomes: Outcomes,
    today: str,
    busy: Busy,
    named: TasksDone | None = None,
) -> Plan:
    """The version, with limits that say what is learned by tomorrow. `running` is caught up.

    Today's lessons count, since catching up brings them back if they are not done.
    """
    done = lesson_minutes(
        task
        for day in running["days"]
        for task in (
            day["tasks"]
            if day["date"] == today
            else work_done(day, outcomes.get(day["date"], ""), (named or {}).get(day["date"]))
        )
    )
    left = lesson_minutes(to_come(running, today))
    learned: dict[str, dict[str, float]] = {}
    for (subject, title), minutes in (+done).items():
        learned.setdefault(subject, {})[title] = minutes / (minutes + left[subject, title])
    limits = version["limits"].copy()
    limits |= {"busy": dict(busy), "learned": learned}
    if (date.fromisoformat(today) - date.fromisoformat(running["limits"]["start"])).days >= 6:
        limits["gentle"] = False  # Its first week is over.
    return {**version, "limits": limits}


def joined(version: Plan, running: Plan, today: str) -> Plan | None:
    """The running plan's days up to today, then the version's. None if it has no day left.

    Lessons that it had put on the days for which it waited are moved on, unless they were had.
    """
    past = [day for day in running["days"] if day["date"] <= today]
    coming = [day for day in version["days"] if day["date"] > today]
    if not coming:
        return None
    limits = version["limits"].copy()
    limits["start"] = min(limits["start"], running["limits"]["start"])
    # What was missed until now is in the new days already, and must not be moved a second time.
    plan: Plan = {**version, "days": [*past, *coming], "limits": limits}
    plan |= {"caught_up": today, "owed": version.get("owed", []), "tutor_asked": False}
    begun = lesson_minutes(task for day in past for task in day["tasks"])
    short = lesson_minutes(to_come(running, today))
    short.subtract(lesson_minutes(to_come(plan, today)))
    passed = [d for d in version["days"] if version.get("caught_up", "") <= d["date"] <= today]
    lost: list[Task] = []
    for task in reversed([t for day in passed for t in day["tasks"] if t["kind"] == "learn"]):
        topic = task["subject"], task["title"]
        minutes = min(task["minutes"], short[topic]) if topic in begun else task["minutes"]
        if minutes > 0:
            lost.insert(0, {**task, "minutes": minutes})
            short[topic] -= minutes
    tomorrow = str(date.fromisoformat(today) + timedelta(1))
    return lay_again(plan, lost, tomorrow, {}) if lost else plan


def to_come(plan: Plan, today: str) -> list[Task]:
    ahead = [task for day in plan["days"] if day["date"] > today for task in day["tasks"]]
    return ahead + plan.get("owed", [])
