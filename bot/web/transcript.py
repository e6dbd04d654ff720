"""What was said in a browser's chat, read back from the inbox and the outbox."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Connection, Row, select

from adapters import keys
from adapters.base import Part
from adapters.messages import (
    Chat,
    Event,
    File,
    MessageReceived,
    Outgoing,
    load_event,
    load_outgoing,
)
from memory.tables import inbox, members, outbox, prompts

# Of each side of the talk, how many of the latest messages a page shows.
SHOWN = 150
# Naming them all lets the query use the inbox's index.
_STATUSES = ("pending", "done", "failed", "halted", "cancelled")

Entry = dict[str, Any]


def history(
    sql: Connection, class_id: str, chat: Chat, recent: Sequence[Part], now: float
) -> tuple[list[Entry], bool]:
    """The entries, oldest first, and whether an answer is on its way."""
    people = sql.scalars(select(members.c.person_id).where(members.c.class_id == class_id))
    talks = [f"{chat.key}//{person.partition(':')[2]}" for person in people]
    heard = sql.execute(
        select(inbox)
        .where(inbox.c.status.in_(_STATUSES), inbox.c.conversation.in_(talks))
        .order_by(inbox.c.id.desc())
        .limit(SHOWN)
    ).all()[::-1]
    said = sql.execute(
        select(outbox)
        .where(outbox.c.chat_key == chat.key, outbox.c.action.in_(("send", "draft")))
        .where(outbox.c.status != "failed")
        .order_by(outbox.c.id.desc())
        .limit(SHOWN)
    ).all()[::-1]
    wanted = {row.prompt_id for row in said} | {row.event.get("prompt_id") for row in heard}
    query = select(prompts.c.id, prompts.c.status, prompts.c.expires_at, prompts.c.prompt)
    asked = {row.id: row for row in sql.execute(query.where(prompts.c.id.in_(wanted - {None})))}
    entries: list[Entry] = []
    names = {}
    for row in heard:
        event = load_event(row.event)
        names[event.event_id] = event.sender.name
        entry = {"id": row.key, "at": row.received_at, "name": event.sender.name}
        entry["part"] = event.sender.id.rpartition("-")[2]
        if isinstance(event, MessageReceived):
            files = [{"name": file.name, "kind": file.kind} for file in event.attachments]
            entries.append(entry | {"kind": "said", "text": event.text, "files": files})
        elif event.kind == "press" and event.prompt_id in asked:
            label = asked[event.prompt_id].prompt["options"][event.option][1]
            entries.append(entry | {"kind": "press", "text": label})
    working = {f"{row.key}/draft" for row in heard if row.status == "pending"}
    for row in said:
        if row.action == "draft" and row.key not in working:
            continue
        message = _message(row, chat, recent)
        prompt = asked.get(row.prompt_id)
        live = prompt and prompt.status == "open" and now < prompt.expires_at
        readers = [person.name for person in message.mentions] or [names.get(message.reply_to, "")]
        entries.append(
            {
                "id": row.replaces or row.key,
                "at": row.created_at,
                "kind": "draft" if row.action == "draft" else "reply",
                "to": ", ".join(readers),
                "text": message.text,
                "files": _files(row, message),
                "choices": asdict(message.choices) if live and message.choices else None,
            }
        )
    # An answer has its draft's id, and takes its place.
    entries = sorted({entry["id"]: entry for entry in entries}.values(), key=lambda e: e["at"])
    for side, column in ((heard, "received_at"), (said, "created_at")):
        if len(side) == SHOWN:
            entries = [entry for entry in entries if entry["at"] >= getattr(side[0], column)]
    return entries, bool(working)


def replies_to(sql: Connection, event: Event, recent: Sequence[Part]) -> list[Entry]:
    """All that the bot said in a room because of an event, for the API."""
    rows = sql.execute(
        select(outbox)
        .where(outbox.c.key.startswith(f"{event.key}/", autoescape=True))
        .where(
            outbox.c.action == "send",
            outbox.c.chat_key.startswith(keys.prefix(event.chat.platform)),
        )
        .order_by(outbox.c.id)
    )
    replies = []
    for row in rows:
        message = _message(row, event.chat, recent)
        if message.minor:
            continue
        prompt = message.choices and {
            "id": message.choices.prompt_id,
            "options": list(message.choices.options),
            "free_text": message.choices.free_text,
        }
        files = [{"name": f.name, "kind": f.kind, "base64": f.encoded} for f in message.files]
        where = {"private": message.chat.private, "same_chat": row.chat_key == event.chat.key}
        replies.append({"text": message.text, **where, "files": files, "prompt": prompt})
    return replies


def file(
    sql: Connection, chat: Chat, item_id: int, index: int, recent: Sequence[Part]
) -> File | None:
    row = sql.execute(select(outbox).filter_by(id=item_id, chat_key=chat.key)).first()
    files = _message(row, chat, recent).files if row else ()
    return files[index] if index < len(files) else None


def stored_event(sql: Connection, key: str) -> Event | None:
    found = sql.scalar(select(inbox.c.event).where(inbox.c.key == key))
    return load_event(found) if found else None


def _message(row: Row[Any], chat: Chat, recent: Sequence[Part]) -> Outgoing:
    if row.message:
        return load_outgoing(row.message)
    secret = Outgoing(replace(chat, private=True), "")
    part = next((part for part in recent if part.key == f"{row.key}/0"), Part(""))
    return replace(secret, text=part.text, files=part.files)


def _files(row: Row[Any], message: Outgoing) -> list[Entry]:
    return [
        {"name": each.name, "kind": each.kind, "path": f"{row.id}/{index}"}
        for index, each in enumerate(message.files)
    ]
