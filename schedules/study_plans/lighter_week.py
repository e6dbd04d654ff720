"""A lighter week: fewer minutes for seven days, and the lessons moved later within the limits."""

from datetime import date, timedelta

from sqlalchemy import Connection

from schedules.study_plans import plan_store
from schedules.study_plans.catch_up import (
    Busy,
    Outcomes,
    days_of,
    find_place,
    first_open,
    minutes_of,
    room_on,
)
from schedules.study_plans.layout import MIN_MINUTES
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import minutes_on

DAYS = 7
# Of the approved minutes. The first that costs no lesson is taken.
SHARES = (0.5, 0.75)


def lighten(plan: Plan, outcomes: Outcomes, today: str, busy: Busy) -> Plan | None:
    """None if the week cannot be made lighter without losing a lesson. Mock exams stay whole."""
    first, limits = first_open(outcomes, today), plan["limits"]
    history = [day for day in plan["days"] if day["date"] < first]
    ahead = {day["date"]: day for day in plan["days"] if day["date"] >= first}
    work = [(when, task) for when, day in ahead.items() for task in day["tasks"]]
    work += [("", task) for task in plan.get("owed", [])]
    for share in SHARES:
        room, caps = room_on(limits, ahead, first, busy), dict(limits.get("caps", {}))
        for when in room.keys() & _week(first):
            whole = minutes_on(limits, when)
            cap = max(int(whole * share) // 5 * 5, MIN_MINUTES)
            tasks = ahead[when]["tasks"] if when in ahead else []
            mocks = minutes_of([task for task in tasks if task["kind"] == "mock"])
            room[when] = min(minutes_of(tasks), max(cap, mocks))
            # So that catching up does not fill the day again.
            caps[when] = room[when]
        placed, owed = find_place(work, room, history, keep_mocks=True, limits=limits)
        lighter: Plan = {**plan, "days": history + days_of(placed, ahead), "owed": owed}
        lighter["limits"] = {**limits, "caps": caps}
        saved = week_minutes(plan, outcomes, today) - week_minutes(lighter, outcomes, today)
        if saved > 0 and minutes_of(owed) <= minutes_of(plan.get("owed", [])):
            return lighter
    return None


def week_minutes(plan: Plan, outcomes: Outcomes, today: str) -> int:
    week = _week(first_open(outcomes, today))
    return sum(minutes_of(day["tasks"]) for day in plan["days"] if day["date"] in week)


def preview(sql: Connection, plan_id: str, today: str) -> tuple[Plan, int, int] | None:
    """An active plan made lighter, with its week's minutes before and after."""
    saved = plan_store.get(sql, plan_id)
    if saved is None or saved.status != "active":
        return None
    outcomes = plan_store.outcomes(sql, plan_id)
    lighter = lighten(
        saved.plan, outcomes, today, plan_store.busy(sql, saved.person_id, but=plan_id)
    )
    if lighter is None:
        return None
    before, after = (week_minutes(each, outcomes, today) for each in (saved.plan, lighter))
    return lighter, before, after


def apply(sql: Connection, plan_id: str, today: str) -> None:
    """Worked out afresh under the plan's lock, so that no other change is overwritten."""
    plan_store.amend(sql, plan_id, {})
    if found := preview(sql, plan_id, today):
        plan_store.amend(sql, plan_id, dict(found[0]))


def _week(first: str) -> set[str]:
    return {str(date.fromisoformat(first) + timedelta(offset)) for offset in range(DAYS)}
