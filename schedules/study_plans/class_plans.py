"""Class plans in SQL, and their students' copies.

A class plan is a row of `plans` with the status "assigned". Once approved it belongs to the class,
and so outlives its author. It has no push and no progress. Each student has an ordinary plan whose
`copy_of` names it.
"""

from collections.abc import Collection
from datetime import date, timedelta

from sqlalchemy import Connection, select, update

from memory.people.roster import IS_STUDENT
from memory.tables import members, plans, reminders
from schedules.study_plans import catch_up, plan_store
from schedules.study_plans.plan_store import CLASS_OWNER, COLUMNS, LIVE, Plan, SavedPlan


def running(sql: Connection, class_ids: Collection[str], today: str = "") -> list[SavedPlan]:
    """These classes' plans, oldest first. With `today`, only those that have not run out."""
    owners = [CLASS_OWNER + class_id for class_id in class_ids]
    query = select(*COLUMNS).where(plans.c.person_id.in_(owners), plans.c.status == "assigned")
    found = (SavedPlan(*row) for row in sql.execute(query.order_by(plans.c.created_at)))
    return [saved for saved in found if saved.plan["limits"]["end"] >= today]


def copies(sql: Connection, plan_id: str) -> list[SavedPlan]:
    """The copies that are active or paused."""
    query = select(*COLUMNS).where(plans.c.copy_of == plan_id, plans.c.status.in_(LIVE))
    return [SavedPlan(*row) for row in sql.execute(query.order_by(plans.c.person_id))]


def holders(sql: Connection, plan_id: str) -> dict[str, str]:
    """By student, the status of their copy, whether or not it still runs."""
    query = select(plans.c.person_id, plans.c.status).where(plans.c.copy_of == plan_id)
    return {row.person_id: row.status for row in sql.execute(query)}


def students(sql: Connection, class_id: str, tutors: Collection[str]) -> list[str]:
    """The class's known members, other than its own tutors and `tutors`."""
    query = select(members.c.person_id).where(members.c.class_id == class_id, IS_STUDENT)
    return sorted(set(sql.scalars(query)).difference(tutors))


def keep(sql: Connection, saved: SavedPlan, version: int, plan: Plan) -> None:
    """Make an approved version the class's plan."""
    owner = f"{CLASS_OWNER}{saved.class_id}"
    values = {"person_id": owner, "chat_key": saved.class_id, "version": version, "plan": plan}
    sql.execute(update(plans).filter_by(id=saved.id, status="assigned").values(values))


def stop(sql: Connection, plan_id: str) -> None:
    """Stop a class plan, its copies and their pushes."""
    own = select(plans.c.id).where(plans.c.copy_of == plan_id)
    timers = update(reminders).where(reminders.c.plan_id.in_(own))
    sql.execute(timers.values(due_at=None, cancelled=True))
    live = (plans.c.copy_of == plan_id) & plans.c.status.in_(LIVE)
    sql.execute(update(plans).where(live).values(status="stopped"))
    plan_store.end(sql, plan_id, "stopped")


def take_back(sql: Connection, class_id: str) -> None:
    """Stop and untie the copies of those who have become the class's tutors."""
    tutors = select(members.c.person_id).where(members.c.class_id == class_id, ~IS_STUDENT)
    own = plans.c.person_id.in_(tutors) & (plans.c.class_id == class_id)
    own &= plans.c.copy_of.is_not(None) & plans.c.status.in_(LIVE)
    if sql.scalar(select(plans.c.id).where(own).limit(1)) is None:
        return
    timers = update(reminders).where(reminders.c.plan_id.in_(select(plans.c.id).where(own)))
    sql.execute(timers.values(due_at=None, cancelled=True))
    sql.execute(update(plans).where(own).values(status="stopped", copy_of=None))


def paused_until(plan: Plan, today: str) -> str:
    """The first day after the class's pause, or "" if it is not paused."""
    pause = plan.get("pause")
    return pause["until"] if pause and today < pause["until"] else ""


def outcomes(plan: Plan, today: str) -> dict[str, str]:
    """The days before today, as they went for a student who did all that the class was set."""
    since, until = (plan["pause"]["since"], plan["pause"]["until"]) if "pause" in plan else ("", "")
    past = (day["date"] for day in plan["days"] if day["date"] < today)
    return {day: "paused" if since <= day < until else "done" for day in past}


def as_of(plan: Plan, today: str) -> Plan:
    """Where the class is today: the work of the days that it paused has moved to later ones."""
    if "pause" not in plan:
        return plan
    back = min(today, plan["pause"]["until"])
    return catch_up.catch_up(plan, outcomes(plan, back), back, {})


def day_after(day: str) -> str:
    return str(date.fromisoformat(day) + timedelta(1))
