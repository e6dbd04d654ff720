"""Stores a tutor's edits to a running plan as a version, and tells its student or its class."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing, Person
from graph.context.services import Services
from graph.documents import plan_summary
from graph.plans.approving.tutor_changes import who_edited
from graph.plans.running import class_approval, class_copies, class_members
from graph.texts import Texts
from memory.messaging import outbox
from memory.people import roster
from memory.people.roster import Class
from schedules.study_plans import class_plans, manual_edits, plan_store, versions
from schedules.study_plans.manual_edits import Edit
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.timers import timer_store

# With the plan's id and the version's number, the key of the message that tells of an edit.
EDITED = "edit/"
MAX_DAYS_TOLD = 3


class Outdated(Exception):
    """The plan is no longer as its editor saw it."""


def as_it_runs(saved: SavedPlan, today: str) -> Plan:
    return class_plans.as_of(saved.plan, today) if saved.is_class_plan else saved.plan


def save(
    sql: Connection,
    services: Services,
    group: Class,
    seen: SavedPlan,
    edits: Sequence[Edit],
    *,
    today: str,
    by: str,
    by_name: str,
) -> str:
    """`edits` were checked against `seen`. Returns the key of the chat that is told."""
    plan_store.lock_with_copies(sql, seen.id)
    saved, history = versions.with_plan(sql, seen.id)
    if not saved or not saved.live or saved.version != seen.version:
        raise Outdated
    old, now = as_it_runs(saved, today), services.clock.now()
    moved = manual_edits.differences(as_it_runs(seen, today), old)
    if moved or any(each.status == "waiting" for each in history):
        raise Outdated
    new = manual_edits.applied(old, edits)
    line = who_edited(Texts(group.language), by_name, old, new)
    number = versions.add_decided(sql, saved, new, [line], by, now)
    if saved.is_class_plan:
        holders = [each.person_id for each in class_plans.copies(sql, saved.id)]
        students = class_copies.load(sql, group, saved.id, holders, now)
        copies = list(class_copies.changed_copies(old, new, students))
        class_approval.store_copies(sql, number, copies, now)
        text = _news(Texts(group.language), "edit_class_news", by_name, old, new)
        told, reader = Outgoing(class_members.room_of(group), text), None
    else:
        student, reader = roster.profile(sql, saved.person_id), saved.person_id
        chat = Chat.private_with(reader)
        if saved.chat_key == group.id and not outbox.has_reached(sql, chat.key):
            chat = home_of(sql, saved, group)
        text = _news(Texts(student.language or group.language), "edit_news", by_name, old, new)
        mentions = () if chat.private else (Person.from_key(reader, student.name),)
        told = Outgoing(chat, text, mentions=mentions)
    key = f"{EDITED}{saved.id}/{number}"
    outbox.add(sql, key, told.chat.key, asdict(told), now, person_id=reader)
    return told.chat.key


def home_of(sql: Connection, saved: SavedPlan, group: Class) -> Chat:
    """The chat, and the topic, where the plan began."""
    pushes = timer_store.upcoming(sql, saved.person_id)
    if push := next((each for each in pushes if each.plan_id == saved.id), None):
        return Chat(**push.origin["chat"])
    in_group = saved.chat_key == group.id
    return class_members.room_of(group) if in_group else Chat.private_with(saved.person_id)


def _news(texts: Texts, key: str, tutor: str, old: Plan, new: Plan) -> str:
    dates = [change.date for change in manual_edits.differences(old, new)]
    subjects, days = texts.series(new["subjects"]), {day["date"]: day for day in new["days"]}
    blocks: list[str] = [
        texts(key, tutor=tutor, subjects=subjects, days=plan_summary.dates(texts, dates))
    ]
    for when in dates if len(dates) <= MAX_DAYS_TOLD else ():
        tasks = plan_summary.tasks(texts, days[when]) if when in days else texts("edit_day_free")
        blocks.append(f"**{texts.day(when)}**\n{tasks}")
    return "\n\n".join(blocks)
