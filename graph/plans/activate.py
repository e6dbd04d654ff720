"""Starts an approved plan, for one student or for a whole class."""

from dataclasses import asdict, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from adapters.messages import Chat, Outgoing, Person
from graph.context.ids import new_id
from graph.context.turn import Turn
from graph.interrupts import console_replies
from graph.plans.draft import from_tomorrow, laid_out
from knowledge.threads import PLANNING
from memory.people import roster
from memory.people.roster import Profile
from memory.tables import members
from schedules.study_plans import (
    carry_over,
    catch_up,
    class_plans,
    manual_edits,
    plan_store,
    versions,
)
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.recurrence import Repeat, next_time
from schedules.timers.timer_store import Addressee, Reminder


async def up_to_date(turn: Turn, saved: SavedPlan, version: Plan) -> Plan:
    """`version`, allowing for the time that other plans now take and the lessons already done."""
    return (await turn.services.database.read(_catch_up, saved, version, turn.local_now.date()))[0]


async def as_of_today(turn: Turn, saved: SavedPlan, approved: Plan) -> Plan | None:
    """The plan, refitted for what changed while it awaited approval. None if no day is left."""
    today = turn.local_now.date()
    plan, running = await turn.services.database.read(_catch_up, saved, approved, today)
    if saved.status == "waiting":
        plan = await PLANNING.run(_fitted, approved, plan["limits"]["busy"], today)
        return plan if plan["days"] else None
    if not await PLANNING.run(manual_edits.by_hand, approved):
        plan["limits"]["start"] = max(plan["limits"]["start"], str(today + timedelta(1)))
        plan = await PLANNING.run(laid_out, plan)
    return await PLANNING.run(carry_over.joined, plan, running, str(today))


def _catch_up(sql: Connection, saved: SavedPlan, version: Plan, today: date) -> tuple[Plan, Plan]:
    """The version with today's limits, and the plan that is running."""
    busy = plan_store.busy(sql, saved.person_id, saved.id)
    if saved.status == "waiting":
        return {**version, "limits": {**version["limits"], "busy": busy}}, saved.plan
    outcomes = plan_store.outcomes(sql, saved.id)
    done = plan_store.tasks_done(sql, [saved.id])[saved.id]
    running = catch_up.catch_up(saved.plan, outcomes, str(today), busy, done)
    return carry_over.continued(version, running, outcomes, str(today), busy, done), running


def _fitted(approved: Plan, busy: dict[str, int], today: date) -> Plan:
    """The plan from tomorrow on, around `busy`. Tasks that a tutor edited are only moved."""
    plan: Plan = {**approved, "limits": {**approved["limits"], "busy": busy}}
    if manual_edits.by_hand(approved):
        return manual_edits.carried(plan, str(today + timedelta(1)))
    crowded = busy != approved["limits"].get("busy", {})
    return from_tomorrow(laid_out(plan) if crowded else plan, today)


async def activate_plan(turn: Turn, saved: SavedPlan, version: int, plan: Plan) -> float:
    """Returns the time of the next push. A changed plan keeps the chat that it began in."""
    mine = await turn.services.database.read(timer_store.upcoming, saved.person_id)
    push = _push(turn, saved, plan, turn.origin, turn.zone)
    for old in (each for each in mine if each.plan_id == saved.id):
        push = replace(push, id=old.id, origin=old.origin)
    turn.write(versions.adopt, saved.id, version, plan, asdict(push))
    return push.due_at or 0


async def assign(turn: Turn, template: SavedPlan, version: int, by: str) -> None:
    """Give each student their own copy of a class's plan, scheduled around their other plans."""
    services, texts = turn.services, turn.texts
    group = await services.database.read(roster.get_class, template.class_id or "")
    assert group is not None
    room = (
        turn.chat
        if not turn.chat.private
        else Chat(group.platform, group.chat_id, title=group.title)
    )
    given, crowded = 0, []
    for student, busy in await services.database.read(_students, group.id):
        if services.teaches(student, group.id):
            continue
        zone = student.timezone or group.timezone
        today = datetime.fromtimestamp(turn.now, ZoneInfo(zone)).date()
        plan = await PLANNING.run(_fitted, template.plan, busy, today)
        lost = plan.get("owed") or len(plan["left_out"]) > len(template.plan["left_out"])
        if not plan["days"] or (busy and lost):
            crowded.append(student.name)
            continue
        own = SavedPlan(new_id(), student.id, group.id, room.key, "waiting", 1, plan, template.id)
        origin: dict[str, object] = {
            "chat": asdict(room),
            "sender": asdict(Person.from_key(student.id, student.name)),
        }
        turn.write(versions.propose, own, [], None, turn.now)
        turn.write(versions.decide, own.id, 1, "approved", by, turn.now)
        turn.write(timer_store.add, _push(turn, own, plan, origin, zone))
        given += 1
    turn.write(versions.decide, template.id, version, "assigned", by, turn.now)
    turn.write(class_plans.keep, template, version, template.plan)
    if given:
        news = texts(
            "class_plan_news",
            subjects=texts.series(template.plan["subjects"]),
            time=template.plan["remind_at"],
        )
        turn.send(Outgoing(room, news))
    lines = [texts("class_plan_given", count=given)]
    if crowded:
        # Name them only in private, as they may have asked for their other plans in private.
        key = "class_plan_crowded" if turn.event.chat.private else "class_plan_crowded_count"
        lines.append(texts(key, names=texts.series(crowded), count=len(crowded)))
    if console_replies.is_from_console(turn):
        lines.insert(0, texts("decided_for_class", tutor=turn.event.sender.name))
        turn.say("\n".join(lines))  # A class's plan runs in the tutor's flow, so this reaches them.
    else:
        turn.send(turn.replies.to_sender("\n".join(lines)))


def _students(sql: Connection, class_id: str) -> list[tuple[Profile, dict[str, int]]]:
    ids = sql.scalars(
        select(members.c.person_id).filter_by(class_id=class_id, stands_for=None)
    ).all()
    return [(roster.profile(sql, person_id), plan_store.busy(sql, person_id)) for person_id in ids]


def _push(
    turn: Turn, saved: SavedPlan, plan: Plan, origin: dict[str, object], zone: str
) -> Reminder:
    repeat = Repeat(time=plan["remind_at"], weekdays=list(range(7)))
    opening = datetime.combine(date.fromisoformat(plan["days"][0]["date"]), time(), ZoneInfo(zone))
    return timer_store.new(
        Purpose.REGULAR,
        Addressee(saved.person_id, saved.chat_key, origin, zone),
        id=new_id(),
        due_at=next_time(repeat, zone, max(opening.timestamp() - 1, turn.now)),
        created_at=turn.now,
        text=turn.texts.series(plan["subjects"]),
        plan_id=saved.id,
        repeat=repeat,
    )
