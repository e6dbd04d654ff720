"""Stores the work that students hand in."""

from collections.abc import Collection
from dataclasses import asdict

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from memory.db.database import upsert
from memory.tables import assignments, hand_ins
from schedules.assignments.types import HandIn

# Questions that were begun after the deadline are collected once they have lain for this long.
IDLE_SECONDS = 3600


def get(sql: Connection, assignment_id: str, person_id: str) -> HandIn | None:
    query = select(hand_ins).filter_by(assignment_id=assignment_id, person_id=person_id)
    row = sql.execute(query).mappings().first()
    return HandIn(**row) if row else None


def of_assignments(sql: Connection, assignment_ids: Collection[str]) -> list[HandIn]:
    query = select(hand_ins).where(hand_ins.c.assignment_id.in_(assignment_ids))
    rows = sql.execute(query.order_by(hand_ins.c.handed_at, hand_ins.c.person_id)).mappings()
    return [HandIn(**row) for row in rows]


def of_people(
    sql: Connection, person_ids: Collection[str], assignment_ids: Collection[str] | None = None
) -> list[HandIn]:
    query = select(hand_ins).where(hand_ins.c.person_id.in_(person_ids))
    if assignment_ids is not None:
        query = query.where(hand_ins.c.assignment_id.in_(assignment_ids))
    return [HandIn(**row) for row in sql.execute(query.order_by(hand_ins.c.handed_at)).mappings()]


def save(sql: Connection, hand_in: HandIn) -> bool:
    """Store it over the version before. False if that has changed or been returned meanwhile."""
    row = asdict(hand_in)
    statement = upsert(sql, hand_ins).values(row)
    unchanged = (hand_ins.c.version == hand_in.version - 1) & (hand_ins.c.status != "returned")
    changing = statement.on_conflict_do_update(
        index_elements=list(hand_ins.primary_key),
        set_={name: statement.excluded[name] for name in row},
        where=unchanged,
    )
    return sql.scalar(changing.returning(hand_ins.c.version)) is not None


def withdraw(sql: Connection, hand_in: HandIn) -> bool:
    """False if it has changed or been returned meanwhile."""
    which = {"assignment_id": hand_in.assignment_id, "person_id": hand_in.person_id}
    statement = delete(hand_ins).filter_by(**which, version=hand_in.version)
    return sql.execute(statement.where(hand_ins.c.status != "returned")).rowcount == 1


def has_unfinished(sql: Connection, now: float) -> bool:
    return sql.scalar(select(hand_ins.c.version).where(_time_is_up(now)).limit(1)) is not None


def collect_unfinished(sql: Connection, now: float) -> None:
    """Hand in half-answered questions as they are, once their time is up."""
    sql.execute(update(hand_ins).where(_time_is_up(now)).values(status="handed"))


def _time_is_up(now: float) -> ColumnElement[bool]:
    due_at, last = assignments.c.due_at, hand_ins.c.handed_at
    over = (due_at < now) & ((last <= due_at) | (last < now - IDLE_SECONDS))
    ended = exists().where(
        assignments.c.id == hand_ins.c.assignment_id, over | (assignments.c.status == "closed")
    )
    return (hand_ins.c.status == "started") & ended
