"""Stores assignments, and says whom each is for."""

from collections.abc import Collection
from dataclasses import asdict

from sqlalchemy import Connection, insert, select

from memory.people import students
from memory.people.students import ClassStudent
from memory.tables import assigned, assignments
from schedules.assignments.types import Assignment


def add(sql: Connection, assignment: Assignment, person_ids: Collection[str] = ()) -> None:
    """`person_ids` are those whom it is for, unless it is for everyone."""
    sql.execute(insert(assignments).values(asdict(assignment)))
    if person_ids:
        rows = [{"assignment_id": assignment.id, "person_id": each} for each in person_ids]
        sql.execute(insert(assigned), rows)


def get(sql: Connection, assignment_id: str) -> Assignment | None:
    row = sql.execute(select(assignments).filter_by(id=assignment_id)).mappings().first()
    return Assignment(**row) if row else None


def of_classes(
    sql: Connection, class_ids: Collection[str], due_after: float = 0
) -> list[Assignment]:
    """Those that are not cancelled, earliest deadline first."""
    query = select(assignments).where(
        assignments.c.class_id.in_(class_ids),
        assignments.c.status != "cancelled",
        assignments.c.due_at > due_after,
    )
    rows = sql.execute(query.order_by(assignments.c.due_at, assignments.c.id)).mappings()
    return [Assignment(**row) for row in rows]


def students_of(
    sql: Connection, assignment: Assignment, tutors: Collection[str]
) -> list[ClassStudent]:
    everyone = students.of_class(sql, assignment.class_id, tutors)
    if assignment.for_everyone:
        return everyone
    chosen = set(sql.scalars(select(assigned.c.person_id).filter_by(assignment_id=assignment.id)))
    return [each for each in everyone if each.person_id in chosen]
