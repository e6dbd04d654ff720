"""Timers in SQL: what is due, for whom and where. `purposes.py` lists the kinds."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select, update

from memory.db.database import lookup, upsert
from memory.tables import members, reminders
from schedules.timers.purposes import Purpose
from schedules.timers.recurrence import Repeat, next_time


@dataclass(frozen=True, slots=True)
class Reminder:
    """A timer of any purpose: one row of the `reminders` table. Make one with `new`."""

    id: str
    person_id: str
    chat_key: str
    origin: dict[str, Any]
    text: str
    plan_id: str | None
    repeat: Repeat | None
    timezone: str
    due_at: float | None
    cancelled: bool
    created_at: float
    # The value of a `Purpose`.
    purpose: str = Purpose.REGULAR.value


@dataclass(frozen=True, slots=True)
class Addressee:
    """Whose timer it is, and where it fires."""

    person_id: str
    chat_key: str
    # The chat and the sender of the event that the timer becomes, as in `Turn.origin`.
    origin: dict[str, Any]
    timezone: str


def new(
    purpose: Purpose,
    to: Addressee,
    *,
    id: str,
    due_at: float | None,
    created_at: float,
    text: str = "",
    plan_id: str | None = None,
    repeat: Repeat | None = None,
) -> Reminder:
    """A timer that is not stored yet."""
    return Reminder(
        id=id,
        person_id=to.person_id,
        chat_key=to.chat_key,
        origin=to.origin,
        text=text,
        plan_id=plan_id,
        repeat=repeat,
        timezone=to.timezone,
        due_at=due_at,
        cancelled=False,
        created_at=created_at,
        purpose=str(purpose),
    )


# Every tick or push runs these queries, and building one takes longer than running it.
_AT, _ALL = reminders.c.due_at, select(reminders)
_BY_ID = _ALL.where(reminders.c.id.in_(bindparam("ids")))
_DUE = _ALL.where(bindparam("now") >= _AT).order_by(_AT).limit(bindparam("most"))
_REGULAR = reminders.c.purpose == Purpose.REGULAR
_PUSHES = _ALL.where(_AT.is_not(None), reminders.c.plan_id.is_not(None), _REGULAR)
_DAILY = _PUSHES.where(reminders.c.person_id.in_(bindparam("ids")))
# By way of the group's members, since timers have an index by person and none by chat.
_MEMBERS = select(members.c.person_id).where(members.c.class_id == bindparam("chat"))
_IN_GROUP = reminders.c.person_id.in_(_MEMBERS) & (reminders.c.chat_key == bindparam("chat"))
_DAILY_IN = _PUSHES.where(_IN_GROUP)
_COMING = (
    _PUSHES.where(_AT.between(bindparam("at"), bindparam("until")))
    .where((bindparam("at") < _AT) | (reminders.c.id > bindparam("key")))
    .order_by(_AT, reminders.c.id)
    .limit(bindparam("most"))
)


def add(sql: Connection, reminder: Reminder) -> None:
    sql.execute(insert(reminders), asdict(reminder))


def add_once(sql: Connection, several: list[Reminder]) -> None:
    """Add those whose id is not taken."""
    rows = [{name: getattr(each, name) for name in Reminder.__slots__} for each in several]
    sql.execute(upsert(sql, reminders).on_conflict_do_nothing(), rows)


def get_all(sql: Connection, ids: Collection[str]) -> dict[str, Reminder]:
    return {row.id: Reminder(*row) for row in sql.execute(_BY_ID, {"ids": list(ids)})}


def daily(sql: Connection, person_ids: Collection[str]) -> dict[str, Reminder]:
    """The daily push of each of these students' plans, by plan id."""
    return {row.plan_id: Reminder(*row) for row in sql.execute(_DAILY, {"ids": list(person_ids)})}


def daily_in(sql: Connection, chat_key: str) -> list[Reminder]:
    """The daily pushes of the plans that were made in a group."""
    return [Reminder(*row) for row in sql.execute(_DAILY_IN, {"chat": chat_key})]


def next_nudge_in(sql: Connection, chat_key: str, now: float) -> tuple[float | None, int]:
    """The coming time at which most of a group's students are to be nudged, and how many."""
    students = func.count(reminders.c.person_id.distinct())
    query = select(_AT, students).where(_IN_GROUP, reminders.c.purpose == Purpose.NUDGE)
    query = query.where(now < _AT + 0).group_by(_AT).order_by(students.desc(), _AT.desc())
    row = sql.execute(query, {"chat": chat_key}).first()
    return (row[0], row[1]) if row else (None, 0)


@lookup
def get(sql: Connection, reminder_id: str) -> Reminder | None:
    return get_all(sql, [reminder_id]).get(reminder_id)


def upcoming(sql: Connection, person_id: str) -> list[Reminder]:
    """A person's own reminders and daily pushes, soonest first."""
    mine = (reminders.c.person_id == person_id) & reminders.c.due_at.is_not(None) & _REGULAR
    rows = sql.execute(select(reminders).where(mine).order_by(reminders.c.due_at, reminders.c.id))
    return [Reminder(*row) for row in rows]


def due(sql: Connection, now: float, limit: int) -> list[Reminder]:
    return [Reminder(*row) for row in sql.execute(_DUE, {"now": now, "most": limit})]


def coming(sql: Connection, after: tuple[float, str], until: float, limit: int) -> list[Reminder]:
    """Plans' daily pushes, in order of time and id, from the one that follows `after`."""
    values = {"at": after[0], "key": after[1], "until": until, "most": limit}
    return [Reminder(*row) for row in sql.execute(_COMING, values)]


def postpone(sql: Connection, reminder_id: str, at: float) -> None:
    sql.execute(update(reminders).filter_by(id=reminder_id).values(due_at=at))


def due_with(sql: Connection, now: float, some: list[Reminder]) -> list[Reminder]:
    """`some`, plus the due pushes that share a chat or a student, and so a message, with them."""
    pushes = [each for each in some if each.plan_id]
    chats, people = {each.chat_key for each in pushes}, {each.person_id for each in pushes}
    near = reminders.c.chat_key.in_(chats) | reminders.c.person_id.in_(people)
    query = select(reminders).where(reminders.c.due_at <= now, reminders.c.plan_id.is_not(None))
    more = [Reminder(*row) for row in sql.execute(query.where(near))]
    return list({each.id: each for each in [*some, *more]}.values())


def advance(sql: Connection, fallen: list[Reminder], now: float) -> None:
    """Set each timer to its first repeat after `now`, if any. Missed repeats fire only once."""
    rows = [
        {
            "which": each.id,
            "was": each.due_at,
            "following": each.repeat and next_time(each.repeat, each.timezone, now),
        }
        for each in fallen
    ]
    unchanged = (reminders.c.id == bindparam("which")) & (reminders.c.due_at == bindparam("was"))
    if rows:
        sql.execute(update(reminders).where(unchanged).values(due_at=bindparam("following")), rows)


def cancel(sql: Connection, reminder_id: str) -> None:
    sql.execute(
        update(reminders).where(reminders.c.id == reminder_id).values(due_at=None, cancelled=True)
    )


def move(sql: Connection, reminder_id: str, repeat: Repeat, zone: str, now: float) -> None:
    """Give a repeating reminder a new time of day or zone."""
    sql.execute(
        update(reminders)
        .where(reminders.c.id == reminder_id, reminders.c.due_at.is_not(None))
        .values(repeat=repeat, timezone=zone, due_at=next_time(repeat, zone, now))
    )


def cancel_in_chat(sql: Connection, person_id: str, chat_key: str) -> None:
    here = (reminders.c.person_id == person_id) & (reminders.c.chat_key == chat_key)
    sql.execute(update(reminders).where(here).values(due_at=None, cancelled=True))
