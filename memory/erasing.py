"""Erases a person from SQL: their own rows, and what other rows say of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    cast,
    delete,
    false,
    or_,
    select,
    union,
    update,
)

from memory import outbox as mail
from memory import personal
from memory.material_tables import material_log
from memory.tables import inbox, members, outbox, plans, prompts, turns
from memory.tutoring_tables import usage

FORGOTTEN = "forgotten"
_UNSENT = ("pending", "held", "blocked")


@dataclass(frozen=True, slots=True)
class Subject:
    ids: list[str]
    # Their names, as messages spell them.
    names: list[str]
    # The tutors of their classes, and those classes.
    tutors: list[str]
    class_ids: list[str]


def tutors_of(sql: Connection, class_ids: list[str], configured: Collection[str]) -> list[str]:
    admins = select(members.c.person_id).where(members.c.class_id.in_(class_ids), members.c.admin)
    return [*configured, *sql.scalars(admins)]


def conversations(sql: Connection, who: Subject) -> list[str]:
    """Those whose working memory holds something of theirs."""
    found = [select(turns.c.conversation).where(_reports(who))]
    for table in personal.tables().values():
        if "conversation" in table.c and (own := personal.theirs(table, who.ids)) is not None:
            found.append(select(table.c.conversation).where(own))
    return list(sql.scalars(union(*found)))


def erase(
    sql: Connection,
    who: Subject,
    event_key: str,
    now: float,
    today: str,
    rewrite: Callable[[bytes], bytes],
) -> set[str]:
    """Return the chats with buttons to take off. `rewrite` takes them out of a checkpoint."""
    _share_no_more(sql, who, rewrite)
    _clear_inbox(sql, who, event_key)
    chats = _clear_outbox(sql, who, now)
    sql.execute(update(turns).where(_reports(who)).values(replied=""))
    uploaded = material_log.c.person_id.in_(who.ids)
    sql.execute(update(material_log).where(uploaded).values(person_id=FORGOTTEN))
    # First, since a profile that is being distilled checks that its turns are still there.
    sql.execute(delete(turns).where(turns.c.person_id.in_(who.ids)))
    # Today's counts stay, or forgetting would be a way around the quota.
    sql.execute(delete(usage).where(usage.c.holder.in_(who.ids), usage.c.day != today))
    for table in sorted(personal.tables().values(), key=lambda table: table is plans):
        own = personal.theirs(table, who.ids)
        if own is not None and table not in (inbox, usage):
            sql.execute(delete(table).where(own))
        for column in table.c:
            if column.name.endswith("_by"):
                sql.execute(update(table).where(column.in_(who.ids)).values({column: FORGOTTEN}))
    return chats


def disown(sql: Connection, person_ids: list[str]) -> None:
    """For the last word to someone who has been erased."""
    sql.execute(update(outbox).where(outbox.c.person_id.in_(person_ids)).values(person_id=None))


def without(value: Any, person_ids: list[str]) -> Any:
    """Plain data, less these people's entries and the text that lists everyone's."""

    def is_theirs(item: Any) -> bool:
        if isinstance(item, dict):
            return item.get("person_id") in person_ids
        return (item[0] if isinstance(item, list) and item else item) in person_ids

    if isinstance(value, list):
        return [without(item, person_ids) for item in value if not is_theirs(item)]
    if not isinstance(value, dict):
        return value
    kept = {key: without(item, person_ids) for key, item in value.items() if key not in person_ids}
    if any(each in person_ids for each in value.get("each_of") or ()):
        kept["text"] = ""
    if value.get("by") in person_ids:
        kept |= {"by": FORGOTTEN, "by_name": "", "text": ""}
    return kept


def _reports(who: Subject) -> ColumnElement[bool]:
    """Tutors' turns in which they were shown something about this person."""
    named = or_(false(), *(turns.c.replied.contains(name, autoescape=True) for name in who.names))
    return turns.c.person_id.in_(who.tutors) & turns.c.intent.not_in(personal.OWN_TALK) & named


def _share_no_more(sql: Connection, who: Subject, rewrite: Callable[[bytes], bytes]) -> None:
    """Others can still answer a prompt that they shared with this person."""
    holds = [
        cast(column, Text).contains(f'"{each}"', autoescape=True)
        for column in (prompts.c.prompt, prompts.c.answer)
        for each in who.ids
    ]
    query = select(prompts).where(prompts.c.owner_id.not_in(who.ids), or_(*holds))
    for row in sql.execute(query.with_for_update()).all():
        prompt = without(row.prompt, who.ids)
        changes = {"prompt": prompt, "answer": without(row.answer, who.ids)}
        changes["checkpoint"] = row.checkpoint and rewrite(row.checkpoint)
        if row.prompt.get("each_of") and not prompt["each_of"]:
            changes["owner_id"] = who.ids[0]  # It was for them alone, and goes with their own.
        sql.execute(update(prompts).where(prompts.c.id == row.id).values(changes))


def _clear_inbox(sql: Connection, who: Subject, event_key: str) -> None:
    """The key of a platform's event stays, so that a redelivery cannot bring it back."""
    own = personal.theirs(inbox, who.ids)
    assert own is not None
    answering = select(prompts.c.closed_by_event).where(prompts.c.owner_id.in_(who.ids))
    request = sql.execute(select(inbox.c.id).where(inbox.c.key == event_key)).scalar_one()
    # What they wrote after confirming is a new start, and is still answered.
    later = (inbox.c.id > request) & (inbox.c.status == "pending")
    later &= inbox.c.event["kind"].as_string() == "message"
    sql.execute(delete(inbox).where(own, inbox.c.event["kind"].as_string() == "due"))
    gone = (own & ~later) | inbox.c.key.in_(answering)
    sql.execute(update(inbox).where(gone).values(conversation="", event={}, status="cancelled"))
    chats = [*who.class_ids, *personal.private_chats(who.tutors)]
    near = or_(false(), *(inbox.c.conversation.startswith(f"{c}/", autoescape=True) for c in chats))
    quoting = (inbox.c.status != "pending") & (inbox.c.event["quoted"].as_string() != "")
    for key, event in sql.execute(select(inbox.c.key, inbox.c.event).where(near, quoting)).all():
        sql.execute(update(inbox).where(inbox.c.key == key).values(event={**event, "quoted": ""}))


def _clear_outbox(sql: Connection, who: Subject, now: float) -> set[str]:
    asked = select(prompts.c.id).where(prompts.c.owner_id.in_(who.ids))
    private = outbox.c.chat_key.in_(personal.private_chats(who.ids))
    own = outbox.c.person_id.in_(who.ids) | outbox.c.prompt_id.in_(asked) | private
    # A tutor's private chat also holds other students' cards, which must go on working.
    others = select(prompts.c.id).where(prompts.c.status == "open", prompts.c.id.not_in(asked))
    own &= outbox.c.prompt_id.is_(None) | outbox.c.prompt_id.not_in(others)
    sql.execute(update(outbox).where(own).values(person_id=who.ids[0]))
    chats = set()
    for prompt_id in sql.scalars(asked.where(prompts.c.status == "open")).all():
        chats.update(mail.close_buttons(sql, prompt_id, now))
    sql.execute(delete(outbox).where(outbox.c.person_id.in_(who.ids)))
    # Drafts, and what the courier adds, have no owner.
    near = outbox.c.chat_key.in_([*who.class_ids, *personal.private_chats(who.tutors)])
    finished = outbox.c.status.not_in(_UNSENT)
    sql.execute(update(outbox).where(near, finished, outbox.c.action == "draft").values(message={}))
    own_ids = [each.partition(":")[2] for each in who.ids]
    text, mentions = (outbox.c.message[field].as_string() for field in ("text", "mentions"))
    about = or_(
        *(text.contains(name, autoescape=True) for name in who.names),
        *(mentions.contains(f'"{each}"', autoescape=True) for each in own_ids),
    )
    for row in sql.execute(select(outbox).where(near, about)).all():
        staying = [each for each in row.message["mentions"] if each["id"] not in own_ids]
        changes: dict[str, Any] = {"mentions": staying}
        if row.status not in _UNSENT:
            changes |= {"text": "", "files": []}
        elif row.bulk:
            changes["text"] = _unnamed(row.message["text"], who.names, staying) or "…"
        mail.record(sql, row.id, message=row.message | changes)
    return chats


def _unnamed(text: str, names: list[str], staying: list[dict[str, Any]]) -> str:
    """An unsent push or digest, less the paragraphs and lines that are about them alone."""
    for separator in ("\n\n", "\n"):
        text = separator.join(
            part
            for part in text.split(separator)
            if not any(name in part for name in names)
            or any(other["name"][:20] in part for other in staying)
        )
    for name in names:
        if not any(name in other["name"] for other in staying):
            text = text.replace(name, "…")
    return text
