"""Carries out the approval of a class plan, or of a change to one, and tells the class once."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from adapters.messages import Outgoing
from graph.context.services import Services
from graph.context.turn import Turn
from graph.interrupts import console_replies
from graph.plans.drafting.differences import differences
from graph.plans.running import class_copies, class_members
from graph.plans.running.class_copies import Student
from graph.texts import Markdown
from knowledge.threads import PLANNING
from memory.people import roster
from memory.people.roster import Class
from schedules.study_plans import class_plans, plan_store, versions
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.timers import plan_push, timer_store
from schedules.timers.push_policy import local_day

_Copies = Sequence[tuple[Student, Plan | None]]


async def approve(turn: Turn, saved: SavedPlan, version: int, plan: Plan, by: str) -> None:
    group = await turn.services.database.read(roster.get_class, saved.class_id or "")
    assert group is not None
    kept = replace(saved, version=version, plan=plan)
    turn.write(versions.decide, saved.id, version, "assigned", by, turn.now)
    turn.write(class_plans.keep, saved, version, plan)
    if saved.status == "waiting":
        await _give(turn, group, kept, by)
    else:
        await _change(turn, group, saved.plan, kept)


def announce(turn: Turn, group: Class, news: str, receipt: str) -> None:
    """One message for the class. A tutor who acted elsewhere gets the receipt there."""
    from_console = console_replies.is_from_console(turn)
    if turn.event.chat.key == group.id:
        turn.send(Outgoing(turn.event.chat, f"{news}\n\n{receipt}".strip()))
        return
    turn.send(Outgoing(class_members.room_of(group), news))
    # From the console, the flow is still that of the tutor who drafted it.
    turn.send(turn.to_student(receipt) if from_console else turn.replies.to_sender(receipt))


async def _give(turn: Turn, group: Class, saved: SavedPlan, by: str) -> None:
    services, texts, plan = turn.services, turn.texts, saved.plan
    await services.read_admins([group])
    students = await services.database.read(_students, services, group, saved.id)
    copies = await PLANNING.run(lambda: list(class_copies.new_copies(plan, students)))
    turn.write(class_members.give, services, group, saved, copies, by)
    crowded = [student for student, own in copies if own is None]
    turn.write(
        lambda sql: turn.replies.chats.update(
            class_members.tell_of_no_room(sql, services, group, saved.id, crowded)
        )
    )
    news = texts("class_plan_news", subjects=texts.series(plan["subjects"]), time=plan["remind_at"])
    lines = [texts("class_plan_given", count=len(copies) - len(crowded))]
    if crowded:
        lines.append(texts("class_plan_crowded_count", count=len(crowded)))
    lines.append(texts("class_plan_newcomers"))
    announce(turn, group, news, _receipt(turn, lines))


async def _change(turn: Turn, group: Class, stored: Plan, saved: SavedPlan) -> None:
    services, texts, new = turn.services, turn.texts, saved.plan
    today = local_day(turn.now, group.timezone)
    old = class_plans.as_of(stored, today)
    everyone = await services.database.read(_students, services, group, saved.id)
    students = [each for each in everyone if each.copy]
    copies = await PLANNING.run(lambda: list(class_copies.changed_copies(old, new, students)))
    turn.write(_store_changed, group, old, saved, copies, turn.now)
    changes = differences(texts, old, new, class_plans.day_after(today))
    listed = Markdown("".join(f"\n- {line}" for line in changes))
    news = texts("class_plan_changed_news", subjects=texts.series(new["subjects"]), changes=listed)
    lines = [texts("class_plan_changed", count=sum(own is not None for _, own in copies))]
    if short := sum(
        own is None or len(own.get("owed", [])) > len(new.get("owed", [])) for _, own in copies
    ):
        lines.append(texts("class_plan_changed_short", count=short))
    announce(turn, group, news, _receipt(turn, lines))


def _receipt(turn: Turn, lines: Sequence[str]) -> str:
    if console_replies.is_from_console(turn):
        lines = [turn.texts("decided_for_class", tutor=turn.event.sender.name), *lines]
    return "\n".join(lines)


def _students(sql: Connection, services: Services, group: Class, plan_id: str) -> list[Student]:
    ids = class_members.students_of(sql, services, group.id)
    return class_copies.load(sql, group, plan_id, ids, services.clock.now())


def _store_changed(
    sql: Connection, group: Class, old: Plan, saved: SavedPlan, copies: _Copies, now: float
) -> None:
    """A copy that was given or changed since `copies` were worked out is worked out again."""
    plan_store.lock_with_copies(sql, saved.id)
    known = {student.profile.id: (student, plan) for student, plan in copies}
    holders = [each.person_id for each in class_plans.copies(sql, saved.id)]
    current: list[tuple[Student, Plan | None]] = []
    for student in class_copies.load(sql, group, saved.id, holders, now):
        if (found := known.get(student.profile.id)) and found[0] == student:
            current.append(found)
        else:
            current += class_copies.changed_copies(old, saved.plan, [student])
    store_copies(sql, saved.version, current, now)


def store_copies(sql: Connection, version: int, copies: _Copies, now: float) -> None:
    pushes = timer_store.daily(sql, [student.profile.id for student, _ in copies])
    changed: dict[str, Plan] = {}
    for student, plan in copies:
        if plan and (copy := student.copy):
            changed[copy.id] = {**plan, "class_version": version}
            if plan["remind_at"] != copy.plan["remind_at"] and copy.id in pushes:
                plan_push.move(sql, pushes[copy.id], plan["remind_at"], now)
    plan_store.replace_all(sql, changed)
