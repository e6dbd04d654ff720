"""The outbox: messages waiting to be sent, and the record of how each was delivered."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, literal, select, update

from adapters import keys
from adapters.keys import Key
from memory.db.database import ignoring_duplicates, lookup, prepared
from memory.tables import inbox, outbox, prompts

# A message whose key ends with this is blanked once it has been sent.
SECRET = "secret"
# Ends the key of any other message from a turn whose text is left out of traces.
UNTRACED = "untraced"
WITHDRAWN = "out of date before it could be sent"


class Priority(IntEnum):
    """The order of a chat's waiting messages. Among equals, replies go before reminders."""

    # A reaction or a tally, which may be lost.
    SPARE = -2
    DRAFT = -1
    USUAL = 0
    # A notice that answers are coming is of no use behind them.
    NOTICE = 1
    URGENT = 2


@dataclass(frozen=True, slots=True)
class Item:
    id: int
    key: str
    action: str
    message: dict[str, Any]
    fallback: dict[str, Any] | None
    prompt_id: str | None
    bulk: bool
    message_ids: list[str]
    replaces: str | None
    priority: int = Priority.USUAL
    doubts: list[int] = field(default_factory=list)
    person_id: str | None = None

    @property
    def urgent(self) -> bool:
        return self.priority == Priority.URGENT


_IN_CHAT = outbox.c.chat_key == bindparam("chat")
_FIRST = (
    select(*(outbox.c[name] for name in Item.__slots__))
    .where(outbox.c.status == "pending", _IN_CHAT)
    .order_by(outbox.c.priority.desc(), outbox.c.bulk, outbox.c.id)
    .limit(1)
)
_KEPT_BACK = (
    select(outbox.c.id, outbox.c.status, outbox.c.message, prompts.c.status)
    .outerjoin(prompts, prompts.c.id == outbox.c.prompt_id)
    .where(outbox.c.status.in_([literal("held"), literal("blocked")]), _IN_CHAT)
)
_LATEST = (
    select(outbox.c.id, outbox.c.key, outbox.c.bulk, outbox.c.created_at, outbox.c.message)
    .where(outbox.c.action == "send", outbox.c.status + "" != "failed")
    .where(outbox.c.created_at > bindparam("since"))
    .order_by(outbox.c.id.desc())
    .limit(16)
)
_LATEST_IN = _LATEST.where(_IN_CHAT)
# `+ ""` keeps SQLite from using the chat's index, so that it uses the person's.
_LATEST_FOR = _LATEST.where(
    outbox.c.person_id == bindparam("who"), outbox.c.chat_key + "" == bindparam("chat")
)
_SECRET_IDS = select(outbox.c.message_ids).where(
    _IN_CHAT, outbox.c.key.endswith(f"/{SECRET}") | outbox.c.key.endswith(f"-{UNTRACED}")
)
_REPLIES = select(outbox.c.key).where(
    outbox.c.status == "pending",
    _IN_CHAT,
    outbox.c.priority.in_([literal(int(Priority.USUAL)), literal(int(Priority.URGENT))]),
    outbox.c.action == "send",
    ~outbox.c.bulk,
)
_OF_TIMERS = (
    select(prompts.c.prompt, *(outbox.c[name] for name in Item.__slots__))
    .join_from(outbox, prompts, prompts.c.id == outbox.c.prompt_id)
    .where(_IN_CHAT, outbox.c.prompt_id > "", outbox.c.offered_to.is_(None), outbox.c.bulk)
    .where(outbox.c.status + "" != "failed", outbox.c.created_at > bindparam("since"))
    .order_by(outbox.c.id + 0)
)
_NOT_FAILED = select(outbox.c.key).where(
    outbox.c.key.in_(bindparam("keys")), outbox.c.status + "" != "failed"
)
_CHANGE = update(outbox).where(outbox.c.id == bindparam("item"))
_BLANK_SECRET = _CHANGE.where(outbox.c.key.endswith(f"/{SECRET}")).values(message={})


def add(
    sql: Connection,
    key: str,
    chat_key: str,
    message: dict[str, Any],
    now: float,
    *,
    prompt_id: str | None = None,
    fallback: dict[str, Any] | None = None,
    bulk: bool = False,
    closes: str = "",
    replaces: str | None = None,
    action: str = "send",
    person_id: str | None = None,
    offered_to: str | None = None,
) -> None:
    """Queue a message, or with `closes` the removal of that sent message's buttons."""
    sql.execute(
        prepared(sql, outbox, ignoring_duplicates),
        {
            "key": key,
            "chat_key": chat_key,
            "action": "close" if closes else action,
            "replaces": replaces,
            "message": message,
            "fallback": fallback,
            "prompt_id": prompt_id,
            "bulk": bulk,
            "status": "pending",
            "message_ids": [closes] if closes else [],
            "note": "",
            "created_at": now,
            "person_id": person_id,
            "offered_to": offered_to,
            "priority": int(_priority(message, action)),
        },
    )


def _priority(message: dict[str, Any], action: str) -> Priority:
    if message.get("urgent"):
        return Priority.URGENT
    if message.get("minor"):
        return Priority.NOTICE
    if action in ("react", "tally"):
        return Priority.SPARE
    return Priority.DRAFT if action == "draft" else Priority.USUAL


def draft(sql: Connection, key: str, chat_key: str, message: dict[str, Any], now: float) -> None:
    """Queue the latest wording of an answer that is being written, unless its drafts failed."""
    add(sql, key, chat_key, message, now, action="draft")
    live = (outbox.c.key == key) & (outbox.c.status != "failed")
    sql.execute(update(outbox).where(live).values(message=message, status="pending"))


def recount(sql: Connection, key: str, chat_key: str, message: dict[str, Any], now: float) -> None:
    """Queue a tally. However often that is done before its turn comes, it is counted once."""
    add(sql, key, chat_key, message, now, action="tally", bulk=True)
    # Even if it is pending: this locks the row, so that it is not counted before this commit.
    sql.execute(update(outbox).filter_by(key=key).values(status="pending", created_at=now))


def reword(sql: Connection, sent: Item, message: dict[str, Any]) -> None:
    """Store what a message shows after an edit, unless its words have been erased meanwhile."""
    unchanged = outbox.c.message["text"].as_string() == sent.message["text"]
    sql.execute(update(outbox).where(outbox.c.id == sent.id, unchanged).values(message=message))


def end_draft(sql: Connection, key: str) -> None:
    unsent = (outbox.c.key == key) & (outbox.c.status == "pending")
    sql.execute(update(outbox).where(unsent).values(status="sent"))


def message_id(sql: Connection, key: str) -> str:
    """The platform's id for a draft, or "" if it was never shown."""
    ids = sql.scalar(select(outbox.c.message_ids).where(outbox.c.key == key))
    return str(ids[0]) if ids else ""


def is_secret(sql: Connection, chat_key: str, platform_id: str) -> bool:
    """Whether the message that a platform knows by this id came from a secret flow."""
    return any(platform_id in ids for ids in sql.scalars(_SECRET_IDS, {"chat": chat_key}))


def last_to(sql: Connection, chat_key: str, topic: str, person_id: str | None) -> int:
    """The row id of the last message here from a person's flows (None: anyone's), or 0."""
    rows = _latest_for(sql, chat_key, topic, person_id, 0)
    return int(rows[0].id) if rows else 0


def unprompted(
    sql: Connection, chat_key: str, topic: str, person_id: str, since: float
) -> list[tuple[float, str]]:
    """The times and texts of what a timer, or someone else's answer, sent to a person here."""
    rows = _latest_for(sql, chat_key, topic, person_id, since)
    causes = {row.id: row.key.rpartition("/")[0] for row in rows if not row.bulk}
    query = select(inbox.c.key).where(inbox.c.key.in_(causes.values()))
    own = inbox.c.conversation.endswith(f"/{Key.parse(person_id).id}", autoescape=True)
    others = set(sql.scalars(query.where(~own))) if causes else set()
    news = (row for row in rows if row.bulk or causes[row.id] in others)
    return [(row.created_at, row.message["text"]) for row in news]


def _latest_for(
    sql: Connection, chat_key: str, topic: str, person_id: str | None, since: float
) -> list[Row[Any]]:
    """The latest messages in a chat and topic, newest first, without progress notices."""
    query = _LATEST_FOR if person_id else _LATEST_IN
    rows = sql.execute(query, {"chat": chat_key, "who": person_id, "since": since})
    whole = (row for row in rows if row.message and not row.message.get("minor"))
    return [row for row in whole if row.message["chat"]["topic"] == topic]


def is_blocked(sql: Connection, chat_key: str) -> bool:
    query = select(outbox.c.id).where(outbox.c.status == "blocked", outbox.c.chat_key == chat_key)
    return sql.scalar(query.limit(1)) is not None


def has_reached(sql: Connection, chat_key: str) -> bool:
    """Whether a chat has taken a message, and has not shut the bot out since."""
    sent = select(outbox.c.id).filter_by(chat_key=chat_key, status="sent", action="send")
    return sql.scalar(sent.limit(1)) is not None and not is_blocked(sql, chat_key)


def release(sql: Connection, chat_key: str, sender_id: str) -> bool:
    """Requeue the messages that waited for this person to write, except stale or repeated ones."""
    rows = sorted(sql.execute(_KEPT_BACK, {"chat": chat_key}), key=lambda row: -row.id)
    seen = set()
    for item_id, status, message, prompt_status in rows:
        readers = tuple(person["id"] for person in message["mentions"])
        if status == "held" and readers and sender_id not in readers:
            continue
        content = readers, message["text"], *(file["encoded"] for file in message.get("files", ()))
        if prompt_status in ("expired", "superseded") or content in seen:
            record(sql, item_id, status="failed", note=WITHDRAWN)
        else:
            record(sql, item_id, status="pending")
        seen.add(content)
    return bool(seen)


def close_buttons(sql: Connection, prompt_id: str, now: float) -> list[str]:
    """Queue the removal of a prompt's buttons wherever it was shown, and return those chats."""
    shown = sql.execute(
        select(outbox).where(outbox.c.prompt_id == prompt_id, outbox.c.status == "sent")
    ).all()
    for row in shown:
        if row.message_ids and row.message_ids[-1] and row.message["choices"]["options"]:
            message = {"chat": row.message["chat"], "text": ""}
            add(sql, f"{row.key}/close", row.chat_key, message, now, closes=row.message_ids[-1])
    return [row.chat_key for row in shown]


def waiting_chats(sql: Connection) -> list[str]:
    query = select(outbox.c.chat_key).where(outbox.c.status == "pending").distinct()
    return list(sql.scalars(query))


def waiting_replies(sql: Connection, chat_key: str) -> set[str]:
    """The keys of the events whose replies have yet to be sent to a chat."""
    return {key.rpartition("/")[0] for key in sql.scalars(_REPLIES, {"chat": chat_key})}


def written_to(sql: Connection, platform: str, limit: int = 200) -> list[str]:
    """The keys of the platform's chats that last got a message, latest first."""
    reached = (outbox.c.status == "sent") & outbox.c.chat_key.startswith(keys.prefix(platform))
    query = select(outbox.c.chat_key).where(reached).group_by(outbox.c.chat_key)
    return list(sql.scalars(query.order_by(func.max(outbox.c.id).desc()).limit(limit)))


@lookup
def first(sql: Connection, chat_key: str) -> Item | None:
    """A chat's next message: the oldest of those with the highest priority."""
    row = sql.execute(_FIRST, {"chat": chat_key}).first()
    return Item(*row) if row else None


def record(sql: Connection, /, item_id: int, **changes: object) -> None:
    sql.execute(_CHANGE, {"item": item_id, **changes})
    if changes.get("status") in ("sent", "unknown", "failed"):
        sql.execute(_BLANK_SECRET, {"item": item_id})


def reached_nobody(sql: Connection, prompt_id: str) -> bool:
    """Whether every copy of a prompt has failed."""
    # Lock the prompt, or two copies that fail at once would each see the other as pending.
    sql.execute(select(prompts.c.id).where(prompts.c.id == prompt_id).with_for_update())
    query = select(outbox.c.id).where(outbox.c.prompt_id == prompt_id, outbox.c.status != "failed")
    return sql.scalar(query.limit(1)) is None


def of_timers(sql: Connection, chat_key: str, since: float) -> list[tuple[Item, Any]]:
    """What timers have sent to a chat, or are about to, each with its prompt. Oldest first."""
    rows = sql.execute(_OF_TIMERS, {"chat": chat_key, "since": since})
    return [(Item(*row[1:]), row[0]) for row in rows]


def unsent(sql: Connection, key: str) -> Item | None:
    query = select(*(outbox.c[name] for name in Item.__slots__))
    row = sql.execute(query.filter_by(key=key, status="pending").with_for_update()).first()
    return Item(*row) if row else None


def not_failed(sql: Connection, some_keys: list[str]) -> set[str]:
    """Those of these keys whose message has been sent, or may yet be."""
    return set(sql.scalars(_NOT_FAILED, {"keys": some_keys}))


def blocked_among(sql: Connection, chat_keys: list[str]) -> set[str]:
    query = select(outbox.c.chat_key).filter_by(status="blocked")
    return set(sql.scalars(query.where(outbox.c.chat_key.in_(chat_keys))))


def last_was_refused(sql: Connection, chat_key: str) -> bool:
    """A message that was withdrawn was never tried, so it says nothing of its chat."""
    query = select(outbox.c.status).filter_by(chat_key=chat_key, action="send")
    query = query.where(outbox.c.note.is_distinct_from(WITHDRAWN))
    last = sql.scalar(query.order_by((outbox.c.id + 0).desc()).limit(1))
    return last in ("blocked", "held", "failed")


def copies(sql: Connection, prompt_id: str) -> dict[str, str]:
    """The status of each copy of a prompt, or `WITHDRAWN`, by the person whose flow sent it."""
    # Lock the prompt, or two copies that end at once would each see the other as pending.
    sql.execute(select(prompts.c.id).where(prompts.c.id == prompt_id).with_for_update())
    query = select(outbox.c.person_id, outbox.c.status, outbox.c.note)
    rows = sql.execute(query.filter_by(prompt_id=prompt_id))
    return {row.person_id: row.note if row.note == WITHDRAWN else row.status for row in rows}
