"""Puts an approved plan in force, for one student or for a whole class."""

import asyncio
from dataclasses import asdict, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from adapters.messages import Chat, Outgoing, Person
from graph.interrupts import console_replies as from_console
from graph.plans.draft import from_tomorrow, laid_out
from graph.turn import Turn, new_id
from memory.people import roster
from memory.people.roster import Profile
from memory.tables import members
from schedules.study_plans import carry_over as amending
from schedules.study_plans import catch_up as catching_up
from schedules.study_plans import manual_edits as retouching
from schedules.study_plans import plan_store as plans
from schedules.study_plans import versions
from schedules.study_plans.plan_store import Plan, Saved
from schedules.timers import timer_store as reminders
from schedules.timers.recurrence import Repeat, next_time
from schedules.timers.timer_store import Reminder


async def up_to_date(turn: Turn, saved: Saved, version: Plan) -> Plan:
    """With the time that other plans now take, and what has been learned under this one."""
    return (await turn.services.database.read(_catch_up, saved, version, turn.local_now.date()))[0]


async def as_of_today(turn: Turn, saved: Saved, approved: Plan) -> Plan | None:
    """Days may have passed and other plans begun while it waited. None if no day is left."""
    today = turn.local_now.date()
    plan, running = await turn.services.database.read(_catch_up, saved, approved, today)
    if saved.status == "waiting":
        plan = await asyncio.to_thread(_fitted, approved, plan["limits"]["busy"], today)
        return plan if plan["days"] else None
    if not await asyncio.to_thread(retouching.by_hand, approved):
        plan["limits"]["start"] = max(plan["limits"]["start"], str(today + timedelta(1)))
        plan = await asyncio.to_thread(laid_out, plan)
    return await asyncio.to_thread(amending.joined, plan, running, str(today))


def _catch_up(sql: Connection, saved: Saved, version: Plan, today: date) -> tuple[Plan, Plan]:
    """The version with today's limits, and the plan that is in force."""
    busy = plans.busy(sql, saved.person_id, saved.id)
    if saved.status == "waiting":
        return {**version, "limits": {**version["limits"], "busy": busy}}, saved.plan
    outcomes = plans.outcomes(sql, saved.id)
    running = catching_up.catch_up(saved.plan, outcomes, str(today), busy)
    return amending.continued(version, running, outcomes, str(today), busy), running


def _fitted(approved: Plan, busy: dict[str, int], today: date) -> Plan:
    """Laid around `busy` from tomorrow on. Tasks that a tutor edited are moved, never redrawn."""
    plan: Plan = {**approved, "limits": {**approved["limits"], "busy": busy}}
    if retouching.by_hand(approved):
        return retouching.carried(plan, str(today + timedelta(1)))
    crowded = busy != approved["limits"].get("busy", {})
    return from_tomorrow(laid_out(plan) if crowded else plan, today)


async def put_in_force(turn: Turn, saved: Saved, version: int, plan: Plan) -> float:
    """Returns the time of the next push. A changed plan keeps the chat that it began in."""
    mine = await turn.services.database.read(reminders.upcoming, saved.person_id)
    push = _push(turn, saved, plan, turn.origin, turn.zone)
    for old in (each for each in mine if each.plan_id == saved.id):
        push = replace(push, id=old.id, origin=old.origin)
    turn.write(versions.adopt, saved.id, version, plan, asdict(push))
    return push.due_at or 0


async def assign(turn: Turn, template: Saved, version: int, by: str) -> None:
    """Give each student a copy of their own, laid around their other plans."""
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
        plan = await asyncio.to_thread(_fitted, template.plan, busy, today)
        lost = plan.get("owed") or len(plan["left_out"]) > len(template.plan["left_out"])
        if not plan["days"] or (busy and lost):
            crowded.append(student.name)
            continue
        own = Saved(new_id(), student.id, group.id, room.key, "waiting", 1, plan)
        origin: dict[str, object] = {
            "chat": asdict(room),
            "sender": asdict(Person(student.id.partition(":")[2], student.name)),
        }
        turn.write(versions.propose, own, [], None, turn.now)
        turn.write(versions.decide, own.id, 1, "approved", by, turn.now)
        turn.write(reminders.add, _push(turn, own, plan, origin, zone))
        given += 1
    turn.write(versions.decide, template.id, version, "assigned", by, turn.now)
    if given:
        news = texts(
            "class_plan_news",
            subjects=texts.series(template.plan["subjects"]),
            time=template.plan["remind_at"],
        )
        turn.send(Outgoing(room, news))
    lines = [texts("class_plan_given", count=given)]
    if crowded:
        # Their other plans may have been asked for in private.
        key = "class_plan_crowded" if turn.event.chat.private else "class_plan_crowded_count"
        lines.append(texts(key, names=texts.series(crowded), count=len(crowded)))
    if from_console.came(turn):
        lines.insert(0, texts("decided_for_class", tutor=turn.event.sender.name))
        turn.say("\n".join(lines))  # A class's plan is always a tutor's own flow.
    else:
        turn.send(turn.to_sender("\n".join(lines)))


def _students(sql: Connection, class_id: str) -> list[tuple[Profile, dict[str, int]]]:
    ids = sql.scalars(select(members.c.person_id).filter_by(class_id=class_id)).all()
    return [(roster.profile(sql, person_id), plans.busy(sql, person_id)) for person_id in ids]


def _push(turn: Turn, saved: Saved, plan: Plan, origin: dict[str, object], zone: str) -> Reminder:
    repeat = Repeat(time=plan["remind_at"], weekdays=list(range(7)))
    opening = datetime.combine(date.fromisoformat(plan["days"][0]["date"]), time(), ZoneInfo(zone))
    return Reminder(
        id=new_id(),
        person_id=saved.person_id,
        chat_key=saved.chat_key,
        origin=origin,
        text=turn.texts.series(plan["subjects"]),
        plan_id=saved.id,
        repeat=repeat,
        timezone=zone,
        due_at=next_time(repeat, zone, max(opening.timestamp() - 1, turn.now)),
        cancelled=False,
        created_at=turn.now,
    )
