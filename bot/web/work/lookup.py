"""Finds the assignments that a tutor may see, and the names of their students."""

from collections.abc import Collection
from typing import Annotated

from fastapi import Depends, HTTPException
from sqlalchemy import Connection, func, select

from adapters.messages import clean
from bot.app import Homeroom
from bot.web.access import App, Bearer, Signed, Viewer
from memory.people import roster, students
from memory.tables import assignments, hand_ins
from schedules.assignments import assignment_store
from schedules.assignments.types import Assignment, AssignmentStatus


async def find(app: Homeroom, viewer: Viewer, assignment_id: str) -> Assignment:
    found = await app.services.database.read(assignment_store.get, clean(assignment_id))
    if not found or found.class_id not in viewer.class_ids:
        raise HTTPException(404, "There is no such assignment.")
    return found


async def _for_page(app: App, viewer: Signed, assignment_id: str) -> Assignment:
    return await find(app, viewer, assignment_id)


async def _for_api(app: App, viewer: Bearer, assignment_id: str) -> Assignment:
    return await find(app, viewer, assignment_id)


PageWork = Annotated[Assignment, Depends(_for_page)]
ApiWork = Annotated[Assignment, Depends(_for_api)]


def latest(
    sql: Connection,
    class_ids: Collection[str],
    statuses: Collection[AssignmentStatus],
    offset: int,
    limit: int,
) -> tuple[list[Assignment], int]:
    """Some of them, latest deadline first, and how many there are."""
    among = assignments.c.class_id.in_(class_ids) & assignments.c.status.in_(statuses)
    query = select(assignments).where(among).order_by(assignments.c.due_at.desc(), assignments.c.id)
    rows = sql.execute(query.offset(offset).limit(limit)).mappings()
    found = [Assignment(**row) for row in rows]
    return found, sql.scalar(select(func.count()).where(among)) or 0


def unreturned(sql: Connection, class_ids: Collection[str]) -> dict[str, int]:
    """How many hand-ins wait, by the id of each assignment that has any."""
    query = select(assignments.c.id, func.count()).where(
        hand_ins.c.assignment_id == assignments.c.id,
        hand_ins.c.status.in_(["handed", "proposed"]),
        assignments.c.class_id.in_(class_ids),
        assignments.c.status != "cancelled",
    )
    return {row[0]: row[1] for row in sql.execute(query.group_by(assignments.c.id))}


def names(
    sql: Connection, class_id: str, tutors: Collection[str], others: Collection[str] = ()
) -> dict[str, str]:
    """By each student's `key`. `others` are ids of people who may have left the class."""
    labels = students.labels(students.of_class(sql, class_id, tutors))
    gone = roster.profiles(sql, set(others) - labels.keys())
    return labels | {key: each.name or key for key, each in gone.items()}


def twins(sql: Connection, viewer: Viewer, work: Assignment) -> list[Assignment]:
    """The same work in the viewer's other classes."""
    query = select(assignments).filter_by(title=work.title, due_at=work.due_at, status=work.status)
    query = query.where(assignments.c.class_id.in_(set(viewer.class_ids) - {work.class_id}))
    found = [Assignment(**row) for row in sql.execute(query.order_by("class_id")).mappings()]
    return [each for each in found if each.questions == work.questions]
