"""Starts an approved plan, for one student or for a whole class."""

from dataclasses import asdict, replace
from datetime import date, timedelta
from typing import cast

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.plans.drafting.draft import from_tomorrow
from graph.plans.running import class_approval, class_copies
from graph.weeks.schedule import fill_soon
from knowledge.threads import PLANNING
from memory.people import roster
from schedules.school_year import excuses
from schedules.school_year.class_calendar import with_calendar_kept
from schedules.study_plans import (
    carry_over,
    catch_up,
    class_plans,
    manual_edits,
    plan_store,
    versions,
)
from schedules.study_plans.daily_limit import beside_other_plans, daily_limit
from schedules.study_plans.manual_edits import laid_out
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.refit import fits, refit
from schedules.study_plans.types import Limits, dates_from, free_on
from schedules.timers import plan_push, timer_store
from schedules.timers.timer_store import Addressee

# The limits that can change without a card.
_ROOM = ("holidays", "as_weekday", "busy", "daily_limit")


async def up_to_date(turn: Turn, saved: SavedPlan, version: Plan) -> Plan:
    """`version`, allowing for the time that other plans now take and the lessons already done."""
    return (await turn.services.database.read(_catch_up, saved, version, turn.local_now.date()))[0]


async def as_of_today(turn: Turn, saved: SavedPlan, approved: Plan) -> Plan | None:
    """The plan, refitted for what changed while it awaited approval. None if no day is left."""
    today, read = turn.local_now.date(), turn.services.database.read
    if saved.copy_of:
        approved = await read(_with_class_changes, saved, approved, str(today + timedelta(1)))
    plan, running = await read(_catch_up, saved, approved, today)
    if saved.status == "waiting":
        plan = await PLANNING.run(_fitted, approved, plan["limits"], today)
        return plan if plan["days"] else None
    joined = await PLANNING.run(_taking_over, approved, plan, running, str(today))
    return joined and _with_settings_of(running, joined, saved)


def _taking_over(approved: Plan, plan: Plan, running: Plan, today: str) -> Plan | None:
    """The running plan until today, and then `plan`, which is `approved` with today's limits."""
    first = class_plans.day_after(today)
    missed = manual_edits.overdue(plan, carry_over.to_come(running, today), first)
    if not manual_edits.by_hand(approved):
        plan["limits"]["start"] = max(plan["limits"]["start"], first)
        plan = laid_out({**plan, "owed": [*missed, *plan.get("owed", [])]})
        return carry_over.joined(plan, running, today)
    joined = carry_over.joined(plan, running, today)
    # Joining has brought back the lessons already.
    if joined and (missed := [task for task in missed if task["kind"] != "learn"]):
        joined = catch_up.lay_again(joined, missed, first, {})
    return joined and _in_todays_room(joined, approved["limits"], first)


def _in_todays_room(plan: Plan, then: Limits, first: str) -> Plan:
    """Days that were laid out within `then` follow the holidays and limits that have come since."""
    limits = plan["limits"]
    room = {key: value for key, value in then.items() if key in _ROOM}
    before = cast(Limits, {**limits, **room})
    days = map(str, dates_from(limits, first))
    if fits(plan, limits, first) and all(free_on(limits, d) <= free_on(before, d) for d in days):
        return plan
    return refit({**plan, "limits": before}, limits, {}, first, {})


def _catch_up(sql: Connection, saved: SavedPlan, version: Plan, today: date) -> tuple[Plan, Plan]:
    """The version with today's limits, and the plan that is running."""
    group, day = roster.get_class(sql, saved.class_id or ""), str(today)
    limits = with_calendar_kept(version["limits"], group, day)
    if saved.is_class_plan:
        limits = {**limits, "daily_limit": daily_limit({}, limits)}
    else:
        limits = beside_other_plans(sql, saved.person_id, limits, saved.id)
    if saved.status != "waiting" and (caps := saved.plan["limits"].get("caps")):
        limits["caps"] = caps | limits.get("caps", {})  # A lighter week needs no card.
    version, busy = {**version, "limits": limits}, limits.get("busy", {})
    if saved.status == "waiting":
        return version, saved.plan
    if saved.is_class_plan:
        running = class_plans.as_of(saved.plan, day)
        plan = carry_over.continued(version, running, class_plans.outcomes(running, day), day, {})
        del plan["limits"]["busy"]
        return plan, running
    outcomes = plan_store.outcomes(sql, saved.id)
    done = plan_store.tasks_done(sql, [saved.id])[saved.id]
    running = catch_up.catch_up(saved.plan, outcomes, day, busy, done)
    return carry_over.continued(version, running, outcomes, day, busy, done), running


def _with_class_changes(sql: Connection, copy: SavedPlan, approved: Plan, first: str) -> Plan:
    """A change to a copy must not undo what its class changed while the card waited."""
    then, now = approved.get("class_version", 0), copy.plan.get("class_version", 0)
    if then == now:
        return approved
    history = {each.version: each.plan for each in versions.of(sql, copy.copy_of or "")}
    plan = class_copies.merged(history[then], history[now], approved)
    plan = manual_edits.with_edits_between(history[then], history[now], plan, first)
    return laid_out({**plan, "class_version": now})


def _with_settings_of(running: Plan, version: Plan, saved: SavedPlan) -> Plan:
    """A class's pause and time, and a copy's, may have been set while the card waited."""
    plan = version.copy()
    if "pause" in running:
        plan["pause"] = running["pause"]
    if "own_pause" in running:
        plan["own_pause"] = running["own_pause"]
    if "no_room" in running:
        plan["no_room"] = running["no_room"]
    if running.get("retimed_at") != version.get("retimed_at"):
        plan |= {"remind_at": running["remind_at"], "retimed_at": running["retimed_at"]}
    if saved.copy_of and (running.get("own_time") or plan["remind_at"] != running["remind_at"]):
        plan["own_time"] = True
    return plan


def _fitted(approved: Plan, limits: Limits, today: date) -> Plan:
    """The plan from tomorrow on, within `limits`. Tasks that a tutor edited are only moved."""
    plan: Plan = {**approved, "limits": limits}
    if manual_edits.by_hand(approved):
        return manual_edits.carried(plan, str(today + timedelta(1)))
    return from_tomorrow(plan if limits == approved["limits"] else laid_out(plan), today)


async def activate_plan(turn: Turn, saved: SavedPlan, version: int, plan: Plan) -> float:
    """Returns the time of the next push. A changed plan keeps the chat that it began in."""
    mine = await turn.services.database.read(timer_store.upcoming, saved.person_id)
    to = Addressee(saved.person_id, saved.chat_key, turn.origin, turn.zone)
    push = plan_push.new(to, saved.id, plan, turn.texts.series(plan["subjects"]), turn.now)
    for old in (each for each in mine if each.plan_id == saved.id):
        push = replace(push, id=old.id, origin=old.origin)
    turn.write(versions.adopt, saved.id, version, plan, asdict(push))
    turn.write(excuses.apply, [saved.person_id], str(turn.local_now.date()), turn.now)
    fill_soon(turn, replace(saved, plan=plan))
    return push.due_at or 0


async def assign(
    turn: Turn, template: SavedPlan, version: int, by: str, approved: Plan | None = None
) -> bool:
    """Give a class its plan, or the `approved` change to it. False if no day is left."""
    owned = replace(template, person_id=f"{plan_store.CLASS_OWNER}{template.class_id}")
    plan = await as_of_today(turn, owned, approved or template.plan)
    if plan is not None:
        await class_approval.approve(turn, owned, version, plan, by)
        fill_soon(turn, replace(owned, plan=plan, status="assigned"))
    return plan is not None
