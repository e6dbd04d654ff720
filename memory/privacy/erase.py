"""Erases a person from SQL: their own rows, and what other rows say of them."""

import re
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Text, cast, delete, false, func, or_, select, union, update

from adapters.keys import Key
from memory.messaging import outbox as mail
from memory.people import enrolment
from memory.privacy import ownership
from memory.tables import (
    class_list,
    inbox,
    members,
    outbox,
    people,
    plans,
    prompts,
    reminders,
    turns,
)
from memory.tables.care import alerts
from memory.tables.core import ALERT_PURPOSE
from memory.tables.materials import material_log
from memory.tables.tracing import traces
from memory.tables.tutoring import group_messages, usage

FORGOTTEN = "forgotten"
_UNSENT = ("pending", "held", "blocked")
# Lists cut a name to this many characters.
_NAME = 20
# A message shorter than this many bytes is too common to show who is being quoted.
_OWN_WORDS = 8


@dataclass(frozen=True, slots=True)
class Subject:
    ids: list[str]
    # `names` are their past and present names, as messages spell them. `namesakes` are other
    # people's names that contain one of those.
    names: list[str]
    namesakes: list[str]
    # The tutors of the classes that they are or were in, and those classes.
    tutors: list[str]
    class_ids: list[str]

    def unnamed(self, text: str) -> str:
        """The text with their names blanked: whole words only, and not within another's name."""
        own = (
            rf"(?<![A-Za-z0-9]){re.escape(name)}" + "(?![A-Za-z0-9])" * (len(name) < _NAME)
            for name in self.names
        )
        pattern = "|".join([*map(re.escape, self.namesakes), *own]) or "(?!)"
        return re.sub(pattern, lambda at: at[0] if at[0] in self.namesakes else "…", text)

    def named_in(self, text: str) -> bool:
        return any(name in text for name in self.names) and self.unnamed(text) != text


def subject(
    sql: Connection, ids: list[str], configured: Collection[str], spell: Callable[[str], str]
) -> Subject:
    """Who is to be erased. `spell` writes a name the way that it appears in a stored message."""
    been_in = (
        select(table.c.class_id).where(table.c.person_id.in_(ids), table.c.class_id.is_not(None))
        for table in (members, turns, plans)
    )
    class_ids = list(sql.scalars(union(*been_in)))
    enrolled = select(members.c.person_id).where(members.c.class_id.in_(class_ids))
    called = union(
        select(people.c.name).where(people.c.id.in_(ids)),
        select(members.c.card).where(members.c.person_id.in_(ids)),
        select(class_list.c.name).where(class_list.c.person_id.in_(ids)),
        select(inbox.c.event[("sender", "name")].as_string()).where(ownership.events_of(ids)),
    )
    names = {spell(name[:_NAME].strip()) for name in sql.scalars(called) if name} - {""}
    rest = select(people.c.name).where(people.c.id.in_(enrolled), people.c.id.not_in(ids))
    listed = select(class_list.c.name).where(class_list.c.class_id.in_(class_ids))
    others = {spell(name[:_NAME].strip()) for name in sql.scalars(union(rest, listed))} - names
    return Subject(
        ids,
        sorted(names, key=len, reverse=True),
        [other for other in others if any(name in other for name in names)],
        [*configured, *sql.scalars(enrolled.where(members.c.admin))],
        class_ids,
    )


def conversations(sql: Connection, who: Subject) -> list[str]:
    """The conversations whose working memory holds something about this person."""
    repeats = _repeats(sql, who, _quoting(sql, who))
    about = turns.c.id.in_(_reports(sql, who)) | turns.c.event_key.in_(repeats)
    found = [select(turns.c.conversation).where(about)]
    for table in ownership.tables().values():
        if "conversation" in table.c and (own := ownership.rows_of(table, who.ids)) is not None:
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
    """Returns the chats with buttons to remove. `rewrite` erases the person from a checkpoint."""
    _share_no_more(sql, who, rewrite)
    quoting = _quoting(sql, who)
    repeats = _repeats(sql, who, quoting)
    for key, event in quoting.items():
        sql.execute(update(inbox).filter_by(key=key).values(event={**event, "quoted": ""}))
    _clear_traces(sql, who, list(quoting))
    _clear_replies(sql, repeats)
    chats = _clear_outbox(sql, who, now)
    _clear_inbox(sql, who, event_key)
    _clear_alerts(sql, who)
    reports = turns.c.id.in_(_reports(sql, who))
    sql.execute(update(turns).where(reports).values(replied="", detail={}))
    _drop_confirmations(sql, who)
    uploaded = material_log.c.person_id.in_(who.ids)
    sql.execute(update(material_log).where(uploaded).values(person_id=FORGOTTEN))
    # Turns go first: a summary that is being written is saved only if its turns still exist.
    sql.execute(delete(turns).where(turns.c.person_id.in_(who.ids)))
    sql.execute(delete(members).where(members.c.stands_for.in_(who.ids)))
    for row in sql.execute(select(members).where(members.c.person_id.in_(who.ids))).all():
        enrolment.set_forgotten(sql, row.class_id, row.person_id, True)
    # Today's counts stay, or forgetting would be a way around the quota.
    sql.execute(delete(usage).where(usage.c.holder.in_(who.ids), usage.c.day != today))
    # Other tables' rows are found through these two, so they go last.
    for table in sorted(ownership.tables().values(), key=lambda each: each in (plans, class_list)):
        own = ownership.rows_of(table, who.ids)
        if own is not None and table not in (inbox, usage):
            sql.execute(delete(table).where(own))
        for column in table.c:
            if column.name.endswith("_by"):
                sql.execute(update(table).where(column.in_(who.ids)).values({column: FORGOTTEN}))
    claimed = update(class_list).where(class_list.c.person_id.in_(who.ids))
    sql.execute(claimed.values(person_id=None, match_source=None))
    return chats


def disown(sql: Connection, person_ids: list[str]) -> None:
    """Unlink the outbox from an erased person, so that the final reply does not carry their id."""
    sql.execute(update(outbox).where(outbox.c.person_id.in_(person_ids)).values(person_id=None))


def without(value: Any, person_ids: list[str]) -> Any:
    """A copy of JSON data without these people's entries, or any shared text that lists them."""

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
    if value.get("answerer") in person_ids:
        kept["answerer"] = FORGOTTEN
    return kept


def _reports(sql: Connection, who: Subject) -> list[int]:
    """Tutors' turns in which they were shown something about this person."""
    named = or_(false(), *(turns.c.replied.contains(name, autoescape=True) for name in who.names))
    shown = turns.c.person_id.in_(who.tutors) & turns.c.intent.not_in(ownership.OWN_INTENTS)
    rows = sql.execute(select(turns.c.id, turns.c.replied).where(shown, named))
    return [turn_id for turn_id, replied in rows if who.named_in(replied)]


def _drop_confirmations(sql: Connection, who: Subject) -> None:
    """Their messages stay, without this person's name on any button."""
    prompt_ids = _confirmations(sql, who)
    sql.execute(delete(prompts).where(prompts.c.id.in_(prompt_ids)))
    for row in sql.execute(select(outbox).where(outbox.c.prompt_id.in_(prompt_ids))).all():
        if choices := row.message.get("choices"):
            choices["options"] = list(map(who.unnamed, choices["options"]))
            mail.record(sql, row.id, message=row.message)


def _confirmations(sql: Connection, who: Subject) -> list[str]:
    """The prompts that were put to a tutor, and show this person or hold them in their flow."""
    query = select(prompts.c.id, prompts.c.prompt, prompts.c.checkpoint)
    query = query.where(prompts.c.owner_id.in_(who.tutors))
    found, words = [], [*who.ids, *(name for name in who.names if len(name.encode()) > 3)]
    for row in sql.execute(query.where(prompts.c.prompt["answerer"].as_string() != "")):
        shown = " ".join([row.prompt["text"], *(label for _, label in row.prompt["options"])])
        # In a checkpoint, any byte may come next to a name or an id.
        held = [each.encode() in (row.checkpoint or b"") for each in words]
        if who.named_in(shown) or any(held):
            found.append(row.id)
    return found


def _share_no_more(sql: Connection, who: Subject, rewrite: Callable[[bytes], bytes]) -> None:
    """Remove this person from prompts shared with others, who can still answer them."""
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
        if row.status == "open" and row.prompt["answerer"] in who.ids and prompt.get("optional"):
            # Nobody else may answer it, and its checkpoint may hold what this person wrote.
            changes |= {"status": "expired", "checkpoint": None}
        if row.prompt.get("each_of") and not prompt["each_of"]:
            changes["owner_id"] = who.ids[0]  # Nobody else is left, so delete it with theirs.
        sql.execute(update(prompts).where(prompts.c.id == row.id).values(changes))


def _clear_inbox(sql: Connection, who: Subject, event_key: str) -> None:
    """Blank their events but keep the keys, so that a redelivered event is still dropped."""
    own = ownership.events_of(who.ids)
    answering = select(prompts.c.closed_by_event).where(prompts.c.owner_id.in_(who.ids))
    request = sql.execute(select(inbox.c.id).where(inbox.c.key == event_key)).scalar_one()
    # What they wrote after confirming is a new start, and is still answered.
    later = (inbox.c.id > request) & (inbox.c.status == "pending")
    later &= inbox.c.event["kind"].as_string() == "message"
    sql.execute(delete(inbox).where(own, inbox.c.event["kind"].as_string() == "due"))
    gone = (own & ~later) | inbox.c.key.in_(answering)
    sql.execute(update(inbox).where(gone).values(conversation="", event={}, status="cancelled"))


def _quoting(sql: Connection, who: Subject) -> dict[str, dict[str, Any]]:
    """Others' events that quote their words or messages about them, by key."""
    chats = [*who.class_ids, *ownership.private_chats(who.tutors)]
    said = union(
        select(turns.c.said).where(turns.c.person_id.in_(who.ids), turns.c.class_id.is_not(None)),
        select(group_messages.c.text).where(group_messages.c.person_id.in_(who.ids)),
    )
    words = [text for text in sql.scalars(said) if len(text.encode()) >= _OWN_WORDS]
    sent = select(outbox.c.chat_key, outbox.c.message_ids).where(outbox.c.person_id.in_(who.ids))
    replies = {(chat, each) for chat, ids in sql.execute(sent) for each in ids if each}
    found = {}
    for chat in chats:
        here = inbox.c.conversation.startswith(f"{chat}/", autoescape=True)
        quoting = (inbox.c.status != "pending") & (inbox.c.event["quoted"].as_string() != "")
        for key, event in sql.execute(
            select(inbox.c.key, inbox.c.event).where(here, quoting)
        ).all():
            quoted = event["quoted"]
            theirs = (chat, event["reply_to"]) in replies or any(text in quoted for text in words)
            if theirs or who.named_in(quoted):
                found[key] = event
    return found


def _repeats(sql: Connection, who: Subject, quoting: dict[str, dict[str, Any]]) -> list[str]:
    """The keys of those of these events whose reply repeats their name."""
    replies = select(turns.c.event_key, turns.c.replied)
    rows = sql.execute(replies.where(turns.c.event_key.in_(list(quoting))))
    names = [name.casefold() for name in who.names]
    return [key for key, replied in rows if any(name in replied.casefold() for name in names)]


def _clear_replies(sql: Connection, event_keys: list[str]) -> None:
    for key in event_keys:
        sql.execute(update(turns).filter_by(event_key=key).values(replied="", detail={}))
        own = outbox.c.key.startswith(f"{key}/", autoescape=True)
        for row in sql.execute(select(outbox).where(own, outbox.c.status.not_in(_UNSENT))).all():
            mail.record(sql, row.id, message=row.message | {"text": "", "notes": []})


def _clear_traces(sql: Connection, who: Subject, quoting: list[str]) -> None:
    """Delete traces filed under someone else that are of this person's events or mention them."""
    events = select(inbox.c.key).where(ownership.events_of(who.ids))
    sql.execute(delete(traces).where(traces.c.event_key.in_(events)))
    near = traces.c.class_id.in_(who.class_ids) | traces.c.person_id.in_(who.tutors)
    ids = re.compile(rf"(?:{'|'.join(map(re.escape, who.ids))})(?![\w-])")
    query = select(traces.c.id, traces.c.event_key, traces.c.body).where(traces.c.shared, near)
    for trace_id, key, body in sql.execute(query).all():
        # It is JSON, with more JSON in its strings.
        text = re.sub(r"\\+", r"\\", zlib.decompress(body).decode()).replace("\\n", " ")
        # Background work holds the words of the turn that started it.
        quotes = key in quoting or any(f'"started_by":"{each}"' in text for each in quoting)
        if quotes or ids.search(text) or who.named_in(text):
            sql.execute(delete(traces).filter_by(id=trace_id))


def _clear_alerts(sql: Connection, who: Subject) -> None:
    """Remove an erased tutor's id from alerts, where it ends the key of each copy sent to them."""
    for each in who.ids:
        ending, nobody = f'/{each}"', f'/{FORGOTTEN}"'
        checks = update(reminders).where(reminders.c.purpose == ALERT_PURPOSE)
        sql.execute(checks.values(text=func.replace(reminders.c.text, ending, nobody)))
        to_them = cast(alerts.c.copies, Text).contains(ending, autoescape=True)
        for row in sql.execute(select(alerts.c.id, alerts.c.copies).where(to_them)).all():
            copies = [FORGOTTEN if key.endswith(f"/{each}") else key for key in row.copies]
            sql.execute(update(alerts).filter_by(id=row.id).values(copies=copies))


def _clear_outbox(sql: Connection, who: Subject, now: float) -> set[str]:
    asked = select(prompts.c.id).where(prompts.c.owner_id.in_(who.ids))
    private = outbox.c.chat_key.in_(ownership.private_chats(who.ids))
    own = outbox.c.person_id.in_(who.ids) | outbox.c.prompt_id.in_(asked) | private
    # A tutor's private chat also holds other students' cards, which must go on working.
    others = select(prompts.c.id).where(prompts.c.status == "open", prompts.c.id.not_in(asked))
    own &= outbox.c.prompt_id.is_(None) | outbox.c.prompt_id.not_in(others)
    sql.execute(update(outbox).where(own).values(person_id=who.ids[0]))
    chats = set()
    for prompt_id in sql.scalars(asked.where(prompts.c.status == "open")).all():
        chats.update(mail.close_buttons(sql, prompt_id, now))
    sql.execute(delete(outbox).where(outbox.c.person_id.in_(who.ids)))
    sql.execute(update(outbox).where(outbox.c.offered_to.in_(who.ids)).values(offered_to=FORGOTTEN))
    # Drafts, and messages that delivery queues, have no `person_id`, so find them in other ways.
    drafts = select(inbox.c.key + "/draft").where(ownership.events_of(who.ids))
    sql.execute(delete(outbox).where(outbox.c.key.in_(drafts)))
    near = outbox.c.chat_key.in_([*who.class_ids, *ownership.private_chats(who.tutors)])
    own_ids = [Key.parse(each).id for each in who.ids]
    text, mentions = (outbox.c.message[field].as_string() for field in ("text", "mentions"))
    about = or_(
        *(text.contains(name, autoescape=True) for name in who.names),
        *(mentions.contains(f'"{each}"', autoescape=True) for each in own_ids),
    )
    for row in sql.execute(select(outbox).where(near, about)).all():
        staying = [each for each in row.message["mentions"] if each["id"] not in own_ids]
        if staying == row.message["mentions"] and not who.named_in(row.message["text"]):
            continue
        changes: dict[str, Any] = {"mentions": staying, "notes": []}
        if row.status not in _UNSENT:
            changes |= {"text": "", "files": []}
        elif row.bulk:
            changes["text"] = _for_the_rest(row.message["text"], who, staying) or "…"
        mail.record(sql, row.id, message=row.message | changes)
    # A spreadsheet or a photo of work can show them with no name in its text.
    to_tutors = outbox.c.chat_key.in_(ownership.private_chats(who.tutors))
    with_files = outbox.c.message[("files", 0, "name")].as_string().is_not(None)
    sent = select(outbox.c.id).where(to_tutors, with_files, outbox.c.status.not_in(_UNSENT))
    for row_id in sql.scalars(sent).all():
        message = sql.execute(select(outbox.c.message).filter_by(id=row_id)).scalar_one()
        mail.record(sql, row_id, message=message | {"files": []})
    return chats


def _for_the_rest(text: str, who: Subject, staying: list[dict[str, Any]]) -> str:
    """An unsent push or digest, without the paragraphs and lines about this person alone."""
    for separator in ("\n\n", "\n"):
        text = separator.join(
            part
            for part in text.split(separator)
            if not who.named_in(part) or any(other["name"][:_NAME] in part for other in staying)
        )
    twin = any(other["name"][:_NAME] in who.names for other in staying)
    return text if twin else who.unnamed(text)
