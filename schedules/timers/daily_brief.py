"""The timer that sends each tutor their daily brief."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, select

from adapters import keys
from adapters.keys import Key
from memory.people import roster
from memory.people.roster import PersonOptions
from memory.tables import members, reminders
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.recurrence import Repeat, next_time
from schedules.timers.timer_store import Addressee, Reminder

# Before lessons, and after the last evening's deadlines.
USUAL_TIME = "07:45"


def time_of(options: PersonOptions) -> str:
    """As HH:MM, or "" if they want no brief."""
    return options.get("brief", USUAL_TIME)


def set_time(
    sql: Connection, person_id: str, time: str, configured: Collection[str], now: float
) -> None:
    """Also for the private chat that stands for them, where a platform gives that its own id."""
    private = select(members.c.person_id).filter_by(stands_for=person_id)
    for each in {person_id, *sql.scalars(private)}:
        roster.change_own_options(sql, each, {"brief": time})
    ensure(sql, configured, now)


def ensure(sql: Connection, configured: Collection[str], now: float) -> None:
    """Give each tutor one timer, at their own time and in their own zone, and nobody else any."""
    zones = {
        tutor: group.timezone
        for group in reversed(roster.real_classes(sql))
        for tutor in roster.tutors(sql, group, configured)
    }
    wanted = [
        _timer(tutor.id, tutor.name, time, tutor.timezone or zones[tutor.id], now)
        for tutor in roster.profiles(sql, zones).values()
        if (time := time_of(tutor.options))
    ]
    when = {each.id: (each.repeat, each.timezone) for each in wanted}
    for row in sql.execute(select(reminders).filter_by(purpose=Purpose.BRIEF)).all():
        if row.due_at is None or when.get(row.id) != (row.repeat, row.timezone):
            sql.execute(delete(reminders).filter_by(id=row.id))
    if wanted:
        timer_store.add_once(sql, wanted)


def _timer(person_id: str, name: str, time: str, zone: str, now: float) -> Reminder:
    platform, own_id, _ = Key.parse(person_id)
    origin = {
        "chat": {"platform": platform, "id": own_id, "private": True},
        "sender": {"id": own_id, "name": name},
    }
    repeat = Repeat(time=time, weekdays=list(range(7)))
    return timer_store.new(
        Purpose.BRIEF,
        Addressee(person_id, keys.private_chat(person_id), origin, zone),
        id=f"{Purpose.BRIEF}/{person_id}",
        due_at=next_time(repeat, zone, now),
        created_at=now,
        repeat=repeat,
    )
