"""The weekly timer that sends each class's digest to its tutors."""

from dataclasses import asdict

from sqlalchemy import Connection, select

from adapters import keys
from memory import tables
from memory.db.database import upsert
from memory.people import roster
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.recurrence import Repeat, next_time
from schedules.timers.timer_store import Addressee

WHEN = Repeat(time="18:00", weekdays=[6])
# No real person has this id, so the timer is in nobody's /reminders and delays nobody's messages.
_SENDER = "#digest"


def ensure(sql: Connection, now: float) -> None:
    """Give every class a digest timer, and keep it in the class's time zone."""
    table = tables.reminders
    rows = sql.execute(select(table.c.id, table.c.timezone).filter_by(purpose=Purpose.DIGEST))
    zones = {row.id: row.timezone for row in rows}
    for group in roster.all_classes(sql):
        key = f"{Purpose.DIGEST}/{group.id}"
        if key not in zones and not group.guest:
            origin = {
                "chat": {"platform": group.platform, "id": group.chat_id},
                "sender": {"id": _SENDER},
            }
            reminder = timer_store.new(
                Purpose.DIGEST,
                Addressee(keys.make(group.platform, _SENDER), group.id, origin, group.timezone),
                id=key,
                due_at=next_time(WHEN, group.timezone, now),
                created_at=now,
                repeat=WHEN,
            )
            sql.execute(upsert(sql, table).on_conflict_do_nothing(), asdict(reminder))
        elif zones.get(key, group.timezone) != group.timezone:
            timer_store.move(sql, key, WHEN, group.timezone, now)
