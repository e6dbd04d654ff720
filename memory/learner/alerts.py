"""Safety alerts: what a student said, how it went out to tutors, and who has seen it."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field

from sqlalchemy import ColumnElement, Connection, select, update

from memory.db.database import upsert
from memory.tables import outbox
from memory.tables.care import alerts


@dataclass(frozen=True, slots=True)
class Alert:
    id: str
    class_id: str
    person_id: str
    created_at: float
    kind: str
    text: str
    sent_at: float | None = None
    copies: list[str] = field(default_factory=list)
    seen_by: str | None = None
    seen_at: float | None = None


def add(sql: Connection, alert: Alert) -> None:
    sql.execute(upsert(sql, alerts).on_conflict_do_nothing(), asdict(alert))


def open_in(sql: Connection, class_ids: Collection[str]) -> list[Alert]:
    """These classes' alerts that no tutor has marked as seen, oldest first."""
    return _where(sql, alerts.c.class_id.in_(class_ids), alerts.c.seen_at.is_(None))


def mark_seen(
    sql: Connection, alert_id: str, class_ids: Collection[str], by: str, now: float
) -> bool:
    """Record who saw an alert. False if it is outside `class_ids`, or was seen already."""
    unseen = alerts.c.class_id.in_(class_ids) & alerts.c.seen_at.is_(None)
    statement = update(alerts).where(alerts.c.id == alert_id, unseen)
    return bool(sql.execute(statement.values(seen_by=by, seen_at=now)).rowcount)


def sent_since(sql: Connection, person_id: str, since: float) -> list[Alert]:
    return _where(sql, alerts.c.person_id == person_id, alerts.c.sent_at > since)


def unsent(sql: Connection, person_id: str) -> list[Alert]:
    return _where(sql, alerts.c.person_id == person_id, alerts.c.sent_at.is_(None))


def mark_sent(sql: Connection, ids: Collection[str], copies: list[str], now: float) -> None:
    sql.execute(update(alerts).where(alerts.c.id.in_(ids)).values(sent_at=now, copies=copies))


def delivery(sql: Connection, copies: Collection[str]) -> set[str]:
    """The outbox statuses of these copies."""
    return set(sql.scalars(select(outbox.c.status).where(outbox.c.key.in_(copies))))


def _where(sql: Connection, *conditions: ColumnElement[bool]) -> list[Alert]:
    query = select(alerts).where(*conditions).order_by(alerts.c.created_at, alerts.c.id)
    return [Alert(*row) for row in sql.execute(query)]
