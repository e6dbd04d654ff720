"""Stores assignments, and says whom each is for."""

from collections.abc import Collection
from dataclasses import asdict

from sqlalchemy import Connection, exists, insert, select, update

from memory.people import students
from memory.people.roster import GUEST_STANDINGS, IS_STUDENT
from memory.people.students import ClassStudent
from memory.tables import assigned, assignments, classes, hand_ins, members
from schedules.assignments.types import Assignment

_IN_ORDER = (assignments.c.due_at, assignments.c.created_at, assignments.c.id)
_OPEN_FOR = (
    select(members.c.person_id, assignments.c.id)
    .join(assignments, assignments.c.class_id == members.c.class_id)
    .join(classes, classes.c.id == members.c.class_id)
    .where(IS_STUDENT, assignments.c.status == "open", classes.c.standing.not_in(GUEST_STANDINGS))
    .where(
        assignments.c.for_everyone
        | exists().where(
            assigned.c.assignment_id == assignments.c.id,
            assigned.c.person_id == members.c.person_id,
        )
    )
    .order_by(*_IN_ORDER)
)
_HANDED = exists().where(
    hand_ins.c.assignment_id == assignments.c.id,
    hand_ins.c.person_id == members.c.person_id,
    hand_ins.c.status != "started",
)


def add(sql: Connection, assignment: Assignment, person_ids: Collection[str] = ()) -> None:
    """`person_ids` are those whom it is for, unless it is for everyone."""
    sql.execute(insert(assignments).values(asdict(assignment)))
    if person_ids:
        rows = [{"assignment_id": assignment.id, "person_id": each} for each in person_ids]
        sql.execute(insert(assigned), rows)


def change(sql: Connection, assignment_id: str, /, **values: object) -> None:
    sql.execute(update(assignments).filter_by(id=assignment_id).values(values))


def close_if_still_due(sql: Connection, assignment_id: str, due_at: float) -> None:
    """Does nothing if a tutor has moved its deadline or cancelled it meanwhile."""
    unchanged = update(assignments).filter_by(id=assignment_id, due_at=due_at, status="open")
    sql.execute(unchanged.values(status="closed"))


def get(sql: Connection, assignment_id: str) -> Assignment | None:
    row = sql.execute(select(assignments).filter_by(id=assignment_id)).mappings().first()
    return Assignment(**row) if row else None


def get_all(sql: Connection, ids: Collection[str]) -> list[Assignment]:
    """Earliest deadline first."""
    query = select(assignments).where(assignments.c.id.in_(ids)).order_by(*_IN_ORDER)
    return [Assignment(**row) for row in sql.execute(query).mappings()] if ids else []


def open_in(sql: Connection, class_ids: Collection[str]) -> list[Assignment]:
    """Earliest deadline first."""
    query = select(assignments).filter_by(status="open").order_by(*_IN_ORDER)
    rows = sql.execute(query.where(assignments.c.class_id.in_(class_ids))).mappings()
    return [Assignment(**row) for row in rows]


def to_do(sql: Connection, person_ids: Collection[str]) -> dict[str, list[Assignment]]:
    """What each of these students can hand in and has not, earliest deadline first."""
    rows = sql.execute(_OPEN_FOR.where(members.c.person_id.in_(person_ids), ~_HANDED)).all()
    by_id = {each.id: each for each in get_all(sql, {row.id for row in rows})}
    found: dict[str, list[Assignment]] = {person_id: [] for person_id in person_ids}
    for row in rows:
        found[row.person_id].append(by_id[row.id])
    return found


def of_classes(
    sql: Connection, class_ids: Collection[str], due_after: float = 0
) -> list[Assignment]:
    """Those that are not cancelled, earliest deadline first."""
    query = select(assignments).where(
        assignments.c.class_id.in_(class_ids),
        assignments.c.status != "cancelled",
        assignments.c.due_at > due_after,
    )
    rows = sql.execute(query.order_by(*_IN_ORDER)).mappings()
    return [Assignment(**row) for row in rows]


def students_of(
    sql: Connection, assignment: Assignment, tutors: Collection[str]
) -> list[ClassStudent]:
    everyone = students.of_class(sql, assignment.class_id, tutors)
    if assignment.for_everyone:
        return everyone
    chosen = set(sql.scalars(select(assigned.c.person_id).filter_by(assignment_id=assignment.id)))
    return [each for each in everyone if each.person_id in chosen]
