"""Finds a reply in the outbox, and queues new wording for it."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from memory.messaging import outbox as mail
from memory.tables import outbox, prompts


@dataclass(frozen=True, slots=True)
class Sent:
    id: int
    key: str
    message: dict[str, Any]
    prompt_id: str | None
    # How many messages the platform shows it as; 0 if it has not all gone yet.
    parts: int


def reply_to(
    sql: Connection, event_key: str, chat_key: str, person_id: str, words: str
) -> Sent | None:
    """The reply to an event that holds these words, or else its first. None if it failed."""
    rows = sql.execute(
        select(outbox)
        .filter_by(person_id=person_id, chat_key=chat_key, action="send")
        .where(outbox.c.key.startswith(f"{event_key}/", autoescape=True))
        .where(outbox.c.status != "failed", outbox.c.priority != mail.Priority.NOTICE)
        .order_by(outbox.c.id)
    ).all()
    found = [row for row in rows if words in row.message.get("text", "")] or rows
    if not found:
        return None
    row = found[0]
    parts = len(row.message_ids) if row.status == "sent" else 0
    return Sent(row.id, row.key, row.message, row.prompt_id, parts)


def edit(sql: Connection, reply: Sent, message: dict[str, Any], person_id: str, now: float) -> None:
    """Queue an edit. The reply's own row takes the new words too, as that is what is read back."""
    mail.record(sql, reply.id, message=message)
    if sql.scalar(select(prompts.c.status).filter_by(id=reply.prompt_id)) != "open":
        message = {**message, "choices": None}
    chat_key = sql.execute(select(outbox.c.chat_key).filter_by(id=reply.id)).scalar()
    if chat_key:
        more: dict[str, Any] = {"replaces": reply.key, "action": "edit", "person_id": person_id}
        mail.add(sql, f"{reply.key}/edit", chat_key, message, now, **more)
