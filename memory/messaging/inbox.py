"""The inbox: accepted events, in the order in which each conversation must handle them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, func, select, update

from memory.db.database import Upsert, lookup, prepared
from memory.tables import inbox

_KEYED = inbox.c.key == bindparam("event_key")
_STATUS = select(inbox.c.status).where(_KEYED)
_FIRST = (
    select(inbox.c.key, inbox.c.event, inbox.c.attempts)
    .filter_by(status="pending", conversation=bindparam("conversation"))
    .order_by(inbox.c.urgent.desc(), inbox.c.id)
    .limit(1)
)
_IN_CHAT = select(inbox.c.key).where(
    inbox.c.status == "pending",
    func.substr(inbox.c.conversation, 1, func.length(bindparam("chat"))) == bindparam("chat"),
)
_FINISH = update(inbox).where(_KEYED, inbox.c.status == "pending")
_FINISH_CLAIMED = _FINISH.where(inbox.c.claim == bindparam("held"))


@dataclass(frozen=True, slots=True)
class Item:
    key: str
    event: dict[str, Any]
    # How many times the process has stopped while this event was being handled.
    attempts: int


def add(
    sql: Connection,
    key: str,
    conversation: str,
    event: dict[str, Any],
    now: float,
    *,
    urgent: bool = False,
) -> bool:
    """Store an event. False if its key has been seen before."""
    statement = prepared(sql, inbox, _adding)
    row = {"key": key, "conversation": conversation, "event": event, "received_at": now}
    row |= {"status": "pending", "attempts": 0, "urgent": urgent}
    return sql.scalar(statement, row) is not None


def _adding(statement: Upsert) -> Executable:
    return statement.on_conflict_do_nothing().returning(inbox.c.id)


def status(sql: Connection, key: str) -> str | None:
    found: str | None = sql.scalar(_STATUS, {"event_key": key})
    return found


def received_at(sql: Connection, key: str) -> float | None:
    found: float | None = sql.scalar(select(inbox.c.received_at).where(inbox.c.key == key))
    return found


@lookup
def first(sql: Connection, conversation: str) -> Item | None:
    """A conversation's next event: the oldest that is urgent, or else the oldest."""
    row = sql.execute(_FIRST, {"conversation": conversation}).first()
    return Item(*row) if row else None


def waiting(sql: Connection, conversation: str, status: str = "pending") -> list[Item]:
    rows = sql.execute(
        select(inbox.c.key, inbox.c.event, inbox.c.attempts)
        .where(inbox.c.status == status, inbox.c.conversation == conversation)
        .order_by(inbox.c.id)
    )
    return [Item(*row) for row in rows]


def waiting_in_chat(sql: Connection, chat_key: str) -> set[str]:
    """The keys of the unfinished events of all of a chat's conversations."""
    return set(sql.scalars(_IN_CHAT, {"chat": f"{chat_key}/"}))


def events(sql: Connection, keys: Collection[str]) -> list[dict[str, Any]]:
    return list(sql.scalars(select(inbox.c.event).where(inbox.c.key.in_(keys))))


def waiting_conversations(sql: Connection) -> list[str]:
    query = select(inbox.c.conversation).where(inbox.c.status == "pending").distinct()
    return list(sql.scalars(query))


def has_backlog(sql: Connection, size: int) -> bool:
    """Whether more than so many events are waiting, in all conversations together."""
    waiting = select(inbox.c.id).filter_by(status="pending")
    return sql.scalar(waiting.offset(size).limit(1)) is not None


def merge(sql: Connection, keys: list[str], event: dict[str, Any]) -> None:
    """Replace the first of several events with `event`, and mark the rest done."""
    sql.execute(update(inbox).where(inbox.c.key == keys[0]).values(event=event))
    sql.execute(update(inbox).where(inbox.c.key.in_(keys[1:])).values(status="done"))


def recover(sql: Connection) -> list[Item]:
    """Return all unfinished events, counting an attempt for the first of each conversation."""
    pending = inbox.c.status == "pending"
    running = select(func.min(inbox.c.id)).where(pending)
    running = running.group_by(inbox.c.conversation, inbox.c.urgent)
    sql.execute(update(inbox).where(inbox.c.id.in_(running)).values(attempts=inbox.c.attempts + 1))
    rows = sql.execute(
        select(inbox.c.key, inbox.c.event, inbox.c.attempts).where(pending).order_by(inbox.c.id)
    )
    return [Item(*row) for row in rows]


@dataclass(frozen=True, slots=True)
class Run:
    status: str
    claim: str | None
    worker: str | None


def assign(sql: Connection, key: str, claim: str, crashed: bool) -> int | None:
    """Give `claim` the sole right to commit an event. Returns its attempts, or None if finished."""
    statement = update(inbox).filter_by(key=key, status="pending")
    statement = statement.values(claim=claim, worker=None, attempts=inbox.c.attempts + int(crashed))
    attempts: int | None = sql.scalar(statement.returning(inbox.c.attempts))
    return attempts


def take(sql: Connection, key: str, claim: str, worker: str) -> dict[str, Any] | None:
    """Give an event to the first worker that asks with its current claim. Others get None."""
    statement = update(inbox).filter_by(key=key, status="pending", claim=claim, worker=None)
    event: dict[str, Any] | None = sql.scalar(
        statement.values(worker=worker).returning(inbox.c.event)
    )
    return event


def runs(sql: Connection, keys: list[str]) -> dict[str, Run]:
    query = select(inbox.c.key, inbox.c.status, inbox.c.claim, inbox.c.worker)
    return {row.key: Run(*row[1:]) for row in sql.execute(query.where(inbox.c.key.in_(keys)))}


def finish(sql: Connection, key: str, outcome: str, claim: str = "") -> bool:
    """Mark an event done or failed.

    False if it is already finished or has a newer claim. The caller must then write nothing.
    """
    values = {"event_key": key, "status": outcome} | ({"held": claim} if claim else {})
    return sql.execute(_FINISH_CLAIMED if claim else _FINISH, values).rowcount == 1


def mark(sql: Connection, key: str, status: str) -> None:
    sql.execute(update(inbox).where(inbox.c.key == key).values(status=status))
