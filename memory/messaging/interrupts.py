"""Stored prompts: questions put to a person, each with the checkpoint of its paused flow."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    insert,
    literal,
    select,
    update,
)

from memory.db.database import upsert
from memory.tables import outbox, prompts


@dataclass(frozen=True, slots=True)
class StoredPrompt:
    id: str
    thread_id: str
    interrupt_id: str
    prompt: Any
    owner_id: str
    origin: dict[str, Any]
    class_id: str | None
    created_at: float
    expires_at: float
    status: str = "open"
    answer: Any = None


@dataclass(frozen=True, slots=True)
class ShownPrompt:
    """One copy of a prompt in one chat."""

    stored: StoredPrompt
    topic: str
    message_ids: list[str]
    at: float
    # The id of its outbox row.
    row: int = 0


_ON_SCREEN = ("pending", "sent", "unknown")
_COLUMNS = [prompts.c[name] for name in StoredPrompt.__slots__]
_ADD = insert(prompts)
_CLOSED_BY = select(*_COLUMNS).filter_by(closed_by_event=bindparam("event"))
_CLOSED_BY = _CLOSED_BY.order_by(prompts.c.created_at)
# `+ ""` keeps SQLite from using the index on status, which spans every chat.
_SHOWN = (
    select(outbox.c.message, outbox.c.message_ids, outbox.c.created_at, outbox.c.id, *_COLUMNS)
    .join(prompts, prompts.c.id == outbox.c.prompt_id)
    .where(outbox.c.chat_key == bindparam("chat"), outbox.c.prompt_id > "")
    .where((outbox.c.status + "").in_([literal(status) for status in _ON_SCREEN]))
)
_OPEN = prompts.c.status + "" == "open"
_RECENT = outbox.c.created_at >= bindparam("since")
_ALL_SHOWN = _SHOWN.where(_OPEN | _RECENT)
_AWAITED = _ALL_SHOWN.where(outbox.c.offered_to.is_(None))
_OFFERED = _SHOWN.where(outbox.c.offered_to == bindparam("who"), _OPEN, _RECENT)
_OFFERED = _OFFERED.order_by((outbox.c.id + 0).desc())


def add(sql: Connection, stored: StoredPrompt, checkpoint: bytes) -> None:
    row = {name: getattr(stored, name) for name in StoredPrompt.__slots__}
    sql.execute(_ADD, {**row, "checkpoint": checkpoint})


def get(sql: Connection, prompt_id: str) -> StoredPrompt | None:
    return next(iter(_find(sql, prompts.c.id == prompt_id)), None)


def several(sql: Connection, prompt_ids: Sequence[str]) -> dict[str, StoredPrompt]:
    return {each.id: each for each in _find(sql, prompts.c.id.in_(prompt_ids))}


def closed_by(sql: Connection, event_key: str) -> StoredPrompt | None:
    row = sql.execute(_CLOSED_BY, {"event": event_key}).first()
    return StoredPrompt(*row) if row else None


def open_in_classes(sql: Connection, class_ids: list[str]) -> list[StoredPrompt]:
    return _find(sql, (prompts.c.status == "open") & prompts.c.class_id.in_(class_ids))


def claimed_in(sql: Connection, class_ids: Sequence[str], now: float) -> list[StoredPrompt]:
    """The prompts in which a tutor of these classes is writing the reply to a student."""
    ours = prompts.c.prompt["as_tutor_of"].as_string().in_(class_ids)
    found = _find(sql, (prompts.c.status == "open") & (prompts.c.expires_at > now) & ours)
    return [each for each in found if "claimed" in each.prompt]


def open_cards(sql: Connection) -> list[str]:
    """The ids of the open prompts of all classes' tutors."""
    query = select(prompts.c.id).where(prompts.c.status == "open", prompts.c.class_id.is_not(None))
    return list(sql.scalars(query))


def open_for(sql: Connection, owner_id: str) -> list[StoredPrompt]:
    """The open prompts of a person's flows, whether or not they were delivered."""
    return _find(sql, _OPEN & (prompts.c.owner_id == owner_id))


def overdue(sql: Connection, now: float) -> list[StoredPrompt]:
    return _find(sql, (prompts.c.status == "open") & (prompts.c.expires_at <= now))


def shown_in(
    sql: Connection, chat_key: str, closed_since: float | None = None
) -> list[ShownPrompt]:
    """The open prompts in a chat, newest first, and those shown since `closed_since` too."""
    return _shown(sql.execute(_ALL_SHOWN, _within(chat_key, closed_since)))


def shown_to_person(
    sql: Connection,
    chat_key: str,
    topic: str,
    person_id: str,
    offered_since: float,
    closed_since: float | None,
) -> list[ShownPrompt]:
    """Like `shown_in` for one topic, but with at most one optional prompt.

    That is this person's latest, if it was shown after `offered_since`. Every answer leaves an
    optional prompt, so a busy group has hundreds.
    """
    rows = list(sql.execute(_AWAITED, _within(chat_key, closed_since)))
    with sql.execute(_OFFERED, {**_within(chat_key, offered_since), "who": person_id}) as own:
        rows += islice((row for row in own if row[0]["chat"]["topic"] == topic), 1)
    return [copy for copy in _shown(rows) if copy.topic == topic]


def _within(chat_key: str, since: float | None) -> dict[str, object]:
    return {"chat": chat_key, "since": sys.float_info.max if since is None else since}


def _shown(rows: Iterable[Sequence[Any]]) -> list[ShownPrompt]:
    return [
        ShownPrompt(StoredPrompt(*row[4:]), row[0]["chat"]["topic"], row[1], row[2], row[3])
        for row in sorted(rows, key=lambda row: -row[3])
    ]


def close(sql: Connection, prompt_id: str, event_key: str, status: str, answer: object) -> bool:
    """Mark a prompt answered or expired. Of all who try, exactly one gets True."""
    statement = update(prompts).where(prompts.c.id == prompt_id, prompts.c.status == "open")
    changes = statement.values(status=status, closed_by_event=event_key, answer=answer)
    return sql.execute(changes).rowcount == 1


def branch(sql: Connection, shared: StoredPrompt, name: str) -> str:
    """Copy a shared prompt, to be answered while the original stays open. Returns the new id."""
    own = f"{shared.id}/{name}"
    saved = sql.scalar(select(prompts.c.checkpoint).where(prompts.c.id == shared.id))
    row = {field: getattr(shared, field) for field in StoredPrompt.__slots__}
    prompt = {**shared.prompt, "text": "", "mentions": [], "resumes_on_expiry": False}
    row |= {"id": own, "thread_id": own, "prompt": prompt}
    sql.execute(upsert(sql, prompts).on_conflict_do_nothing(), {**row, "checkpoint": saved})
    return own


def reopen(sql: Connection, event_key: str) -> None:
    """Let a prompt be answered again, because the turn that answered it failed."""
    branches = (prompts.c.closed_by_event == event_key) & prompts.c.id.contains("/")
    sql.execute(delete(prompts).where(branches))
    sql.execute(
        update(prompts)
        .where(prompts.c.closed_by_event == event_key, prompts.c.status == "answered")
        .values(status="open", closed_by_event=None, answer=None)
    )


def checkpoint(sql: Connection, prompt_id: str) -> bytes:
    saved: bytes = sql.execute(
        select(prompts.c.checkpoint).where(prompts.c.id == prompt_id)
    ).scalar_one()
    return saved


def drop_checkpoint(sql: Connection, prompt_id: str) -> None:
    sql.execute(update(prompts).where(prompts.c.id == prompt_id).values(checkpoint=None))


def _find(sql: Connection, condition: ColumnElement[bool]) -> list[StoredPrompt]:
    rows = sql.execute(select(*_COLUMNS).where(condition).order_by(prompts.c.created_at))
    return [StoredPrompt(*row) for row in rows]
