"""What the outbox remembers of the messages that a platform refused.

It is kept in each message's own row, so it is erased and expires with the message.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

from sqlalchemy import ColumnElement, Connection, select, update

from memory.tables import inbox, outbox, prompts

# What a message was for. A `reply` is a tutor's, and a `decision` tells a student what a tutor did
# with their plan. A `file` was asked for in a group and sent in private, as is a sign-in link.
Kind = Literal[
    "alert",
    "help_lines",
    "reply",
    "decision",
    "question",
    "plan",
    "answer",
    "file",
    "push",
    "reminder",
    "notice",
]
# The statuses of an outbox row that did not arrive, or may not have.
Reason = Literal["blocked", "held", "failed", "unknown"]
WAITING = ("blocked", "held")
REASONS = (*WAITING, "failed", "unknown")
# How far a message has got. One that is `waiting` goes when someone next writes in its chat.
Progress = Literal["delivered", "sending", "waiting", "refused", "unconfirmed"]

# Ends the key of a message that reports a refusal.
REPORT = "undelivered"
# With the id of a question's card, ends the key of a tutor's reply to that question.
REPLY_TO = "reply-to-"

# From the worst to the best.
_PROGRESS: dict[str, Progress] = {
    "failed": "refused",
    "unknown": "unconfirmed",
    "blocked": "waiting",
    "held": "waiting",
    "pending": "sending",
    "sent": "delivered",
}


class Refusal(TypedDict):
    """The `refusal` column. It holds no words and no person's id."""

    kind: Kind
    reason: Reason
    at: float
    # The classes whose tutors are shown it.
    class_ids: list[str]
    dismissed: NotRequired[bool]


@dataclass(frozen=True, slots=True)
class Row:
    id: int
    chat_key: str
    # Whose flow sent it.
    person_id: str | None
    status: str
    # The platform's own words.
    note: str
    refusal: Refusal | None


_IS_REPORT = outbox.c.key.endswith(f"/{REPORT}")
_ROWS = select(*(outbox.c[name] for name in Row.__slots__))


def get(sql: Connection, key: str) -> Row | None:
    row = sql.execute(_ROWS.where(outbox.c.key == key)).first()
    return Row(*row) if row else None


def since(sql: Connection, oldest: float) -> list[Row]:
    """The messages that are still undelivered, oldest first. A card counts while it is open."""
    others = outbox.alias()
    shown = select(others.c.id).filter_by(prompt_id=outbox.c.prompt_id, status="sent").exists()
    waits = select(prompts.c.id).filter_by(id=outbox.c.prompt_id, status="open").exists()
    is_card = outbox.c.refusal["kind"].as_string().in_(("question", "plan"))
    query = _ROWS.where(outbox.c.status.in_(REASONS), outbox.c.refusal.is_not(None))
    query = query.where(outbox.c.created_at > oldest, ~is_card | (waits & ~shown))
    rows = (Row(*row) for row in sql.execute(query.order_by(outbox.c.id)))
    # A status that differs from the reason: it waited, and was then withdrawn.
    return [row for row in rows if row.refusal and row.refusal["reason"] == row.status]


def dismiss(sql: Connection, rows: Collection[Row]) -> None:
    for row in rows:
        refusal = {**(row.refusal or {}), "dismissed": True}
        sql.execute(update(outbox).filter_by(id=row.id).values(refusal=refusal))


def cause(sql: Connection, key: str) -> tuple[str, dict[str, Any]]:
    """The key of the event whose turn queued a message, and that event. Empty if there is none."""
    # The message's key is the event's and a name, and either may hold slashes.
    prefixes = [key[:at] for at, character in enumerate(key) if character == "/"]
    row = sql.execute(select(inbox.c.key, inbox.c.event).where(inbox.c.key.in_(prefixes))).first()
    return (row.key, row.event) if row else ("", {})


def starting_with(sql: Connection, person_id: str, prefix: str) -> list[tuple[str, str]]:
    """The key and chat of each message from a person's flows whose key starts so, but no report."""
    query = select(outbox.c.key, outbox.c.chat_key).filter_by(person_id=person_id)
    query = query.where(outbox.c.key.startswith(prefix, autoescape=True), ~_IS_REPORT)
    return [(row.key, row.chat_key) for row in sql.execute(query)]


def reached_someone(sql: Connection, prompt_id: str) -> bool:
    """Whether any copy of a prompt has been sent, or is about to be."""
    # Lock the prompt, or two copies that fail at once would each see the other as pending.
    sql.execute(select(prompts.c.id).where(prompts.c.id == prompt_id).with_for_update())
    live = select(outbox.c.id).filter_by(prompt_id=prompt_id)
    return sql.scalar(live.where(outbox.c.status.in_(("pending", "sent"))).limit(1)) is not None


def progress(sql: Connection, chat_key: str, key: str) -> Progress | None:
    """How far a chat's messages with this key, or from the event with it, have got.

    That is as far as the worst of them. None if there are none.
    """
    own = (outbox.c.key == key) | outbox.c.key.startswith(f"{key}/", autoescape=True)
    query = select(outbox.c.status).filter_by(chat_key=chat_key, action="send")
    # One that failed with no refusal was withdrawn, or is only a progress notice.
    counts = (outbox.c.status != "failed") | (outbox.c.refusal["reason"].as_string() == "failed")
    statuses = set(sql.scalars(query.where(own, counts, ~_IS_REPORT)))
    return next((said for status, said in _PROGRESS.items() if status in statuses), None)


def card_answered_by(key: str) -> str:
    """The id of the card that a tutor's reply answers; "" for any other message."""
    name = key.rpartition("/")[2]
    return name.removeprefix(REPLY_TO) if name.startswith(REPLY_TO) else ""


def clear_replies(sql: Connection, person_id: str, card_id: str) -> None:
    """A question is being answered anew, so the replies that were given up need nobody now."""
    earlier = outbox.c.key.endswith(f"/{REPLY_TO}{card_id}", autoescape=True)
    given_up = update(outbox).filter_by(person_id=person_id).where(outbox.c.status.not_in(WAITING))
    sql.execute(given_up.where(earlier).values(refusal=None))


def withdraw(sql: Connection, which: ColumnElement[bool]) -> None:
    """Give up on those of these messages that have not been sent."""
    unsent = update(outbox).where(which, outbox.c.status.in_(("pending", *WAITING)))
    sql.execute(unsent.values(status="failed", note="out of date before it could be sent"))
