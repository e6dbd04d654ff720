"""The weekly reminder that has each class's digest sent to its tutors."""

from dataclasses import asdict

from sqlalchemy import Connection, select

from memory import tables
from memory.db.database import upsert
from memory.people import roster
from schedules.timers import timer_store as reminders
from schedules.timers.recurrence import Repeat, next_time

WHEN = Repeat(time="18:00", weekdays=[6])
# No platform gives anyone this id, so the digest is in nobody's list and holds up nobody's turn.
_SENDER = "#digest"


def ensure(sql: Connection, now: float) -> None:
    """Give each class that lacks one a digest, and move those whose class has changed its zone."""
    table = tables.reminders
    rows = sql.execute(select(table.c.id, table.c.timezone).where(table.c.purpose == "digest"))
    zones = {row.id: row.timezone for row in rows}
    for group in roster.all_classes(sql):
        key = f"digest/{group.id}"
        if key not in zones:
            reminder = reminders.Reminder(
                id=key,
                person_id=f"{group.platform}:{_SENDER}",
                chat_key=group.id,
                origin={
                    "chat": {"platform": group.platform, "id": group.chat_id},
                    "sender": {"id": _SENDER},
                },
                text="",
                plan_id=None,
                repeat=WHEN,
                timezone=group.timezone,
                due_at=next_time(WHEN, group.timezone, now),
                cancelled=False,
                created_at=now,
                purpose="digest",
            )
            sql.execute(upsert(sql, table).on_conflict_do_nothing(), asdict(reminder))
        elif zones[key] != group.timezone:
            reminders.move(sql, key, WHEN, group.timezone, now)
