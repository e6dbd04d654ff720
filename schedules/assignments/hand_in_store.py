"""Stores the work that students hand in."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from memory.tables import hand_ins
from schedules.assignments.types import HandIn


def get(sql: Connection, assignment_id: str, person_id: str) -> HandIn | None:
    query = select(hand_ins).filter_by(assignment_id=assignment_id, person_id=person_id)
    row = sql.execute(query).mappings().first()
    return HandIn(**row) if row else None


def of_assignments(sql: Connection, assignment_ids: Collection[str]) -> list[HandIn]:
    query = select(hand_ins).where(hand_ins.c.assignment_id.in_(assignment_ids))
    rows = sql.execute(query.order_by(hand_ins.c.handed_at, hand_ins.c.person_id)).mappings()
    return [HandIn(**row) for row in rows]
