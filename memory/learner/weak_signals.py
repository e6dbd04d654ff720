"""Weak signals that no model read: who sent one and when, and never their words."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, func, select, update

from memory.db.database import upsert
from memory.tables.care import weak_signals

# How long a weak signal is kept, and shown to tutors.
KEPT_DAYS = 7


@dataclass(frozen=True, slots=True)
class WeakSignal:
    id: str
    # None for someone in no class. No tutor sees that row: it only spaces out the gentle line.
    class_id: str | None
    person_id: str
    created_at: float
    offered_help: bool


@dataclass(frozen=True, slots=True)
class Summary:
    """One student's weak signals in one class."""

    class_id: str
    person_id: str
    count: int
    latest_at: float


def add(sql: Connection, signal: WeakSignal) -> None:
    sql.execute(upsert(sql, weak_signals).on_conflict_do_nothing(), asdict(signal))


def offered_help_since(sql: Connection, person_id: str, since: float) -> bool:
    rows = weak_signals.c
    query = select(rows.id).where(
        rows.person_id == person_id, rows.created_at > since, rows.offered_help
    )
    return sql.scalar(query.limit(1)) is not None


def open_in(sql: Connection, class_ids: Collection[str], now: float) -> list[Summary]:
    """These classes' recent signals that no tutor has cleared, the latest first."""
    rows, latest = weak_signals.c, func.max(weak_signals.c.created_at)
    query = (
        select(rows.class_id, rows.person_id, func.count(), latest)
        .where(rows.class_id.in_(class_ids), rows.cleared_at.is_(None))
        .where(rows.created_at > now - KEPT_DAYS * 24 * 3600)
        .group_by(rows.class_id, rows.person_id)
        .order_by(latest.desc(), rows.person_id)
    )
    return [Summary(*row) for row in sql.execute(query)]


def clear(sql: Connection, class_id: str, person_id: str, until: float, now: float) -> None:
    """Clear a student's signals up to `until`, the latest that the tutor was shown."""
    theirs = update(weak_signals).filter_by(class_id=class_id, person_id=person_id)
    sql.execute(theirs.where(weak_signals.c.created_at <= until).values(cleared_at=now))
