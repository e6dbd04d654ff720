"""Notices in SQL, with their timers, their files and their receipts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict

from sqlalchemy import Connection, delete, insert, select

from adapters import keys
from memory.db.database import upsert
from memory.messaging.uploads import Upload
from memory.people.roster import Class
from memory.tables import notice_files, notice_receipts, notices, reminders
from schedules.notices.timing import every_day
from schedules.notices.types import Notice
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.timer_store import Addressee

# No real person has this id, so the timer is in nobody's /reminders and waits for nobody's turn.
SENDER = "#notice"
_WAITS = notices.c.sent_at.is_(None)


def add(sql: Connection, notice: Notice, group: Class) -> None:
    """Store one that has been posted, or one that waits, with a timer of the same id."""
    sql.execute(insert(notices), asdict(notice))
    if notice.sent_at is None:
        origin = {"chat": {"platform": group.platform, "id": group.chat_id}}
        origin["sender"] = {"id": SENDER}
        timer = timer_store.new(
            Purpose.NOTICE,
            Addressee(keys.make(group.platform, SENDER), group.id, origin, notice.timezone),
            id=notice.id,
            due_at=notice.due_at,
            created_at=notice.due_at,
            repeat=every_day(notice.schedule) if notice.schedule else None,
        )
        timer_store.add(sql, timer)


def remove(sql: Connection, ids: Collection[str]) -> int:
    """Delete those that still wait, and return how many there were."""
    gone = sql.execute(delete(notices).where(notices.c.id.in_(ids), _WAITS)).rowcount
    sql.execute(delete(reminders).filter_by(purpose=Purpose.NOTICE).where(reminders.c.id.in_(ids)))
    needed = select(notices.c.batch).where(_WAITS)
    sql.execute(delete(notice_files).where(notice_files.c.batch.not_in(needed)))
    return gone


def get(sql: Connection, notice_id: str) -> Notice | None:
    row = sql.execute(select(notices).filter_by(id=notice_id)).first()
    return Notice(*row) if row else None


def waiting(sql: Connection, class_ids: Collection[str]) -> list[Notice]:
    query = select(notices).where(notices.c.class_id.in_(class_ids), _WAITS)
    return [Notice(*row) for row in sql.execute(query.order_by(notices.c.due_at, notices.c.id))]


def posted(sql: Connection, class_ids: Collection[str], limit: int) -> list[Notice]:
    """The latest first."""
    query = select(notices).where(notices.c.class_id.in_(class_ids), ~_WAITS)
    query = query.order_by(notices.c.sent_at.desc(), notices.c.id).limit(limit)
    return [Notice(*row) for row in sql.execute(query)]


def posted_by(sql: Connection, notice: Notice) -> list[str]:
    """The ids of the earlier postings of one that repeats."""
    query = select(notices.c.id).filter_by(class_id=notice.class_id, batch=notice.batch)
    return list(sql.scalars(query.where(~_WAITS)))


def keep_files(sql: Connection, batch: str, person_id: str, files: Sequence[Upload]) -> None:
    for position, file in enumerate(files):
        row = {"kind": file.kind, "name": file.name, "data": file.data}
        sql.execute(
            insert(notice_files).values(batch=batch, position=position, person_id=person_id, **row)
        )


def files_of(sql: Connection, batch: str) -> list[Upload]:
    query = select(notice_files).filter_by(batch=batch).order_by(notice_files.c.position)
    return [Upload("", row.kind, row.name, row.data) for row in sql.execute(query)]


def acknowledge(sql: Connection, notice_id: str, person_id: str, now: float) -> None:
    row = {"notice_id": notice_id, "person_id": person_id, "created_at": now}
    sql.execute(upsert(sql, notice_receipts).on_conflict_do_nothing(), row)


def receipts(sql: Connection, notice_ids: Collection[str]) -> dict[str, set[str]]:
    """The ids of the people who have acknowledged each notice."""
    found: dict[str, set[str]] = defaultdict(set)
    query = select(notice_receipts).where(notice_receipts.c.notice_id.in_(notice_ids))
    for row in sql.execute(query):
        found[row.notice_id].add(row.person_id)
    return found
