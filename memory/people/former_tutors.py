"""Withdraws what waits in the outbox for someone who is no longer a tutor.

An alert, a card or a digest can wait for weeks, until its reader first writes to the bot.
"""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, literal, select

from adapters import keys
from memory.db.database import lookup
from memory.messaging import outbox as outbox_store
from memory.people import groups, roster
from memory.tables import outbox, prompts

# What other people's flows left in a private chat. A secret flow sends only news of a link.
_ABOUT_OTHERS = (
    select(outbox.c.id, outbox.c.key, outbox.c.person_id, prompts.c.class_id)
    .outerjoin(prompts, prompts.c.id == outbox.c.prompt_id)
    .where(outbox.c.status.in_([literal("held"), literal("blocked")]))
    .where(outbox.c.chat_key == bindparam("chat"), outbox.c.person_id != bindparam("who"))
    .where(~outbox.c.key.endswith(outbox_store.UNTRACED))
)


@lookup
def has_mail(sql: Connection, person_id: str) -> bool:
    return sql.execute(_ABOUT_OTHERS, _values(person_id)).first() is not None


def withdraw_mail(sql: Connection, person_id: str, configured: Collection[str]) -> None:
    """Drop each waiting message that is about a class or student that they no longer teach."""
    running = roster.profile(sql, person_id).admin_of
    real = roster.real_classes(sql)
    taught = {group.id for group in real if group.id in running or person_id in configured}
    for row in sql.execute(_ABOUT_OTHERS, _values(person_id)).all():
        about = {row.class_id} if row.class_id else _classes_of(sql, row.person_id)
        # A digest belongs to no person. Its timer's id, and so its key, holds the class's id.
        if not (about & taught or any(f"/{each}/" in row.key for each in taught)):
            outbox_store.record(sql, row.id, status="failed", note="they are no longer a tutor")


def _classes_of(sql: Connection, person_id: str) -> set[str]:
    return {group.id for group, _ in groups.joined(sql, person_id)}


def _values(person_id: str) -> dict[str, str]:
    return {"chat": keys.private_chat(person_id), "who": person_id}
