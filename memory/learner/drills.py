"""The drill that a model leads in a conversation: its open item, its score and what it used."""

from typing import Literal, TypedDict

from sqlalchemy import Connection, delete, select

from memory.db.database import upsert
from memory.tables.practice import drills

Kind = Literal["quiz", "spell", "listen", "recite", "roleplay"]


class Asked(TypedDict):
    kind: Kind
    ask: str
    # Forms that are equally right are separated by "/".
    answer: str
    # Only the first try at an item is scored.
    missed: bool


class Drill(TypedDict):
    topic: str
    kind: Kind
    # The language in which it was asked for. Answers in another one do not change it.
    language: str
    # The item that awaits an answer.
    asked: Asked | None
    right: int
    # The names of the items that were missed.
    missed: list[str]
    # The names of the items asked, oldest first. They carry over to the next drill.
    used: list[str]
    ended: bool
    # The event that its latest move answered, and when.
    event_key: str
    at: float


def save(sql: Connection, conversation: str, person_id: str, drill: Drill) -> None:
    changes = {"drill": drill, "updated_at": drill["at"]}
    row = upsert(sql, drills).values(conversation=conversation, person_id=person_id, **changes)
    sql.execute(row.on_conflict_do_update(index_elements=["conversation"], set_=changes))


def latest(sql: Connection, conversation: str) -> Drill | None:
    found: Drill | None = sql.scalar(select(drills.c.drill).filter_by(conversation=conversation))
    return found


def drop(sql: Connection, conversation: str) -> None:
    sql.execute(delete(drills).filter_by(conversation=conversation))
