"""Safety alerts: what a student said, how it went out to tutors, and who has seen it."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field

from sqlalchemy import ColumnElement, Connection, insert, select, update

from memory.db.database import upsert
from memory.tables import outbox
from memory.tables.care import alert_marks, alerts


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


@dataclass(frozen=True, slots=True)
class Mark:
    """Someone marked an alert as seen, or undid that."""

    by: str
    at: float
    seen: bool


def add(sql: Connection, alert: Alert) -> None:
    sql.execute(upsert(sql, alerts).on_conflict_do_nothing(), asdict(alert))


def open_in(sql: Connection, class_ids: Collection[str]) -> list[Alert]:
    """These classes' alerts that no tutor has marked as seen, oldest first."""
    return _where(sql, alerts.c.class_id.in_(class_ids), alerts.c.seen_at.is_(None))


def mark_seen(
    sql: Connection, alert_id: str, class_ids: Collection[str], by: str, now: float
) -> bool:
    """Record who saw an alert. False if it is outside `class_ids`, or was seen already."""
    return _mark(sql, alert_id, class_ids, Mark(by, now, seen=True))


def mark_unseen(
    sql: Connection, alert_id: str, class_ids: Collection[str], by: str, now: float
) -> bool:
    """Open an alert again. False if it is outside `class_ids`, or is open already."""
    return _mark(sql, alert_id, class_ids, Mark(by, now, seen=False))


def seen_in(sql: Connection, class_ids: Collection[str], most: int, skip: int = 0) -> list[Alert]:
    """These classes' alerts that have been marked as seen, the latest marked first."""
    query = select(alerts).where(alerts.c.class_id.in_(class_ids), alerts.c.seen_at.is_not(None))
    query = query.order_by(alerts.c.seen_at.desc(), alerts.c.id).limit(most).offset(skip)
    return [Alert(*row) for row in sql.execute(query)]


def marks_on(sql: Connection, alert_ids: Collection[str]) -> dict[str, list[Mark]]:
    """Each alert's marks, oldest first."""
    found: dict[str, list[Mark]] = {alert_id: [] for alert_id in alert_ids}
    query = select(alert_marks).where(alert_marks.c.alert_id.in_(found)).order_by(alert_marks.c.id)
    for row in sql.execute(query):
        found[row.alert_id].append(Mark(row.marked_by, row.marked_at, row.seen))
    return found


def sent_since(sql: Connection, person_id: str, since: float) -> list[Alert]:
    return _where(sql, alerts.c.person_id == person_id, alerts.c.sent_at > since)


def unsent(sql: Connection, person_id: str) -> list[Alert]:
    return _where(sql, alerts.c.person_id == person_id, alerts.c.sent_at.is_(None))


def mark_sent(sql: Connection, ids: Collection[str], copies: list[str], now: float) -> None:
    sql.execute(update(alerts).where(alerts.c.id.in_(ids)).values(sent_at=now, copies=copies))


def delivery(sql: Connection, copies: Collection[str]) -> set[str]:
    """The outbox statuses of these copies."""
    return set(sql.scalars(select(outbox.c.status).where(outbox.c.key.in_(copies))))


def _mark(sql: Connection, alert_id: str, class_ids: Collection[str], mark: Mark) -> bool:
    changes = alerts.c.seen_at.is_(None) if mark.seen else alerts.c.seen_at.is_not(None)
    person_id = sql.scalar(
        update(alerts)
        .where(alerts.c.id == alert_id, alerts.c.class_id.in_(class_ids), changes)
        .values(seen_by=mark.by if mark.seen else None, seen_at=mark.at if mark.seen else None)
        .returning(alerts.c.person_id)
    )
    if person_id is None:
        return False
    row = {"marked_by": mark.by, "marked_at": mark.at, "seen": mark.seen}
    sql.execute(insert(alert_marks).values(alert_id=alert_id, person_id=person_id, **row))
    return True


def _where(sql: Connection, *conditions: ColumnElement[bool]) -> list[Alert]:
    query = select(alerts).where(*conditions).order_by(alerts.c.created_at, alerts.c.id)
    return [Alert(*row) for row in sql.execute(query)]
