"""Keeps a class plan's copies in step with the class: each student has one, and no tutor does."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, bindparam, exists, insert, literal, select, text

from adapters.messages import Chat, Outgoing, Person
from graph.context.ids import new_id
from graph.context.services import Services
from graph.plans.running import class_copies
from graph.plans.running.class_copies import Student
from graph.texts import Texts, shorten
from memory.db.database import lookup
from memory.messaging import outbox
from memory.people import roster
from memory.people.roster import IS_STUDENT, Class
from memory.tables import members, plan_versions, plans
from schedules.school_year import excuses
from schedules.study_plans import class_plans, plan_store
from schedules.study_plans.plan_store import CLASS_OWNER, LIVE, Plan, SavedPlan
from schedules.timers import class_pushes, plan_push, timer_store
from schedules.timers.push_policy import local_day
from schedules.timers.timer_store import Addressee

MAX_NAMED = 40

_copy = plans.alias("copy")
_theirs = (_copy.c.copy_of == plans.c.id) & (_copy.c.person_id == members.c.person_id)
_OUT_OF_STEP = (
    select(members.c.class_id)
    .join(plans, plans.c.person_id == literal(CLASS_OWNER) + members.c.class_id)
    .where(members.c.person_id == bindparam("who"), plans.c.status == "assigned")
    .where(
        (IS_STUDENT & ~exists().where(_theirs))
        | (~IS_STUDENT & exists().where(_theirs, _copy.c.status.in_(LIVE)))
    )
)
# Raw SQL, as `bot/pipeline/group_filter.py` runs it for every message in a group.
STRANGER = """
SELECT '' FROM classes
WHERE id = :chat AND standing NOT IN ('guest', 'dismissed') AND NOT EXISTS (
    SELECT 1 FROM members JOIN people ON people.id = members.person_id
    WHERE members.class_id = :chat AND members.person_id = :who AND people.name <> ''
)
"""


def room_of(group: Class) -> Chat:
    return Chat(group.platform, group.chat_id, title=group.title)


@lookup
def out_of_step(sql: Connection, person_id: str) -> set[str]:
    """The classes in which this person lacks a class plan, or has one though they are a tutor."""
    return set(sql.scalars(_OUT_OF_STEP, {"who": person_id}))


@lookup
def is_stranger(sql: Connection, class_id: str, person_id: str) -> bool:
    """Whether the group is a class, and this person is not yet known in it by name."""
    return sql.scalar(text(STRANGER), {"chat": class_id, "who": person_id}) is not None


def settle(sql: Connection, services: Services, class_id: str) -> set[str]:
    """Give newcomers the class's plans, and end tutors' copies. Returns the chats written to."""
    group, now, chats = roster.get_class(sql, class_id), services.clock.now(), set[str]()
    if group is None or group.guest:
        return chats
    today = local_day(now, group.timezone)
    class_plans.take_back(sql, class_id)
    for saved in class_plans.running(sql, [class_id]):
        if today > saved.plan["limits"]["end"]:
            plan_store.end(sql, saved.id, "finished")
            continue
        plan_store.locked(sql, saved.id)  # Or two newcomers' turns would both give copies.
        students, holders = students_of(sql, services, class_id), class_plans.holders(sql, saved.id)
        lacking = [key for key in students if key not in holders]
        if lacking and class_plans.as_of(saved.plan, today)["days"][-1]["date"] >= today:
            newcomers = class_copies.load(sql, group, saved.id, lacking, now)
            copies = list(class_copies.new_copies(saved.plan, newcomers))
            give(sql, services, group, saved, copies, None)
            crowded = [student for student, plan in copies if plan is None]
            chats |= tell_of_no_room(sql, services, group, saved.id, crowded)
    return chats


def students_of(sql: Connection, services: Services, class_id: str) -> list[str]:
    in_sandbox = class_id.startswith(roster.SANDBOX_PREFIX)
    return class_plans.students(sql, class_id, () if in_sandbox else services.tutors)


def give(
    sql: Connection,
    services: Services,
    group: Class,
    saved: SavedPlan,
    copies: Sequence[tuple[Student, Plan | None]],
    by: str | None,
) -> None:
    """Store the copies, each with its approved version and its push."""
    now, room = services.clock.now(), room_of(group)
    title = Texts(group.language).series(saved.plan["subjects"])
    common = {"version": 1, "decided_by": by, "decided_at": now, "created_at": now}
    rows, versions, pushes = [], [], []
    for student, laid in copies:
        if laid is None:
            continue
        # A class that falls behind must not bring a card for each student. /class names them.
        plan: Plan = {**laid, "class_version": saved.version, "tutor_asked": True}
        clock = f"{datetime.fromtimestamp(now, ZoneInfo(student.zone)):%H:%M}"
        missed_push = plan["days"][0]["date"] == student.today and clock >= plan["remind_at"]
        if missed_push and not class_plans.paused_until(saved.plan, student.today):
            # They may do today's tasks, but do not start a day behind if they don't.
            plan["caught_up"] = class_plans.day_after(student.today)
        key, plan_id = student.profile.id, new_id()
        row = {"id": plan_id, "person_id": key, "class_id": group.id, "chat_key": room.key}
        rows.append({**common, **row, "plan": plan, "status": "active", "copy_of": saved.id})
        approved = {"plan_id": plan_id, "plan": plan, "changes": [], "status": "approved"}
        versions.append({**common, **approved})
        origin = {
            "chat": asdict(room),
            "sender": asdict(Person.from_key(key, student.profile.name)),
        }
        to = Addressee(key, room.key, origin, student.zone)
        pushes.append(plan_push.new(to, plan_id, plan, title, now))
    if not rows:
        return
    sql.execute(insert(plans), rows)
    sql.execute(insert(plan_versions), versions)
    timer_store.add_once(sql, pushes)
    excuses.apply(sql, [push.person_id for push in pushes], local_day(now, group.timezone), now)
    if until := class_plans.paused_until(saved.plan, local_day(now, group.timezone)):
        for push in pushes:
            class_pushes.hold(sql, push, "", until, now)


def tell_of_no_room(
    sql: Connection, services: Services, group: Class, plan_id: str, students: Sequence[Student]
) -> set[str]:
    """Name them to the tutors, once each. In private, as their other plans may be private."""
    plan = plan_store.locked(sql, plan_id)
    told = plan.get("no_room", [])
    marks = {roster.fingerprint(group.id, each.profile.id): each.profile for each in students}
    if not (new := [mark for mark in marks if mark not in told]):
        return set()
    plan_store.amend(sql, plan_id, {"no_room": [*told, *new]})
    chats, names = set(), [shorten(marks[mark].name or marks[mark].id, 30) for mark in new]
    for tutor in roster.tutors(sql, group, services.tutors):
        texts = Texts(roster.profile(sql, tutor).language or group.language)
        listed = texts.series(names[:MAX_NAMED])
        if len(names) > MAX_NAMED:
            listed = texts.plain("and_more", some=listed, count=len(names) - MAX_NAMED)
        subjects, chat = texts.series(plan["subjects"]), Chat.private_with(tutor)
        notice = texts("class_plan_no_room", subjects=subjects, names=listed)
        key = f"no-room/{new_id()}"
        outbox.add(sql, key, chat.key, asdict(Outgoing(chat, notice)), services.clock.now())
        chats.add(chat.key)
    return chats
