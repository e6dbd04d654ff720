"""Stores and finds traces, each with the student's rating of its turn."""

from typing import Any

from sqlalchemy import Connection, Row, Select, insert, select, update

from memory.learner.session import WINDOW, Exchange, since_fresh_start
from memory.tables import inbox, members, people, turns
from memory.tables.tracing import traces

SLOW_SECONDS = 10
_INSERT = insert(traces)


def add(sql: Connection, row: dict[str, Any]) -> None:
    sql.execute(_INSERT, row)


def is_erased(sql: Connection, person_id: str) -> bool:
    return sql.scalar(select(people.c.id).filter_by(id=person_id)) is None


def shorten(sql: Connection, seconds: float) -> None:
    """Bring stored traces' expiry forward, in case the retention time has been lowered."""
    latest = traces.c.created_at + seconds
    sql.execute(update(traces).where(traces.c.expires_at > latest + 1).values(expires_at=latest))


def get(sql: Connection, event_key: str) -> Row[Any] | None:
    return sql.execute(_rated().where(traces.c.event_key == event_key).limit(1)).first()


def recent(
    sql: Connection, only: str, class_id: str, limit: int, before: int = 0
) -> list[Row[Any]]:
    """Newest first. `only` is "unhelpful", "failed", "slow" or ""; `before` is a row's id."""
    query = _rated().limit(limit)
    if only == "unhelpful":
        query = query.where(turns.c.helpful.is_(False))
    elif only == "failed":
        query = query.where(traces.c.status == "failed")
    elif only == "slow":
        query = query.where(traces.c.seconds >= SLOW_SECONDS)
    if class_id:
        # A private turn is stored under only one of its person's classes, and belongs to each.
        enrolled = select(members.c.person_id).filter_by(class_id=class_id)
        private = select(inbox.c.key).where(
            inbox.c.key == traces.c.event_key, inbox.c.event["chat", "private"].as_boolean()
        )
        elsewhere = traces.c.person_id.in_(enrolled) & private.exists()
        query = query.where((traces.c.class_id == class_id) | elsewhere)
    if before:
        query = query.where(traces.c.id < before)
    return list(sql.execute(query))


def history(sql: Connection, conversation: str, before: float) -> list[Exchange]:
    """The conversation's recent turns as they were at the time `before`."""
    rows = sql.execute(
        select(turns.c.event_key, turns.c.intent, turns.c.said, turns.c.replied)
        .filter_by(conversation=conversation, status="done")
        .where(turns.c.created_at < before)
        .order_by(turns.c.id.desc())
        .limit(WINDOW)
    ).all()
    return since_fresh_start(
        [
            Exchange(event_key=key, intent=intent, said=said, replied=replied)
            for key, intent, said, replied in reversed(rows)
        ]
    )


def _rated() -> Select[Any]:
    joined = traces.outerjoin(turns, turns.c.event_key == traces.c.event_key).outerjoin(
        people, people.c.id == traces.c.person_id
    )
    query = select(traces, turns.c.helpful, people.c.name).select_from(joined)
    return query.order_by(traces.c.id.desc())
