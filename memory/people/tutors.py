"""A class's tutors: adding or removing one by name, and whether each can be reached in private."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select, update

from adapters import keys
from adapters.keys import Key
from memory.people import roster
from memory.people.roster import OWN_PLATFORMS, Class
from memory.tables import members, outbox, people, turns

# "untried" if there is no record of a private message in either direction.
Reach = Literal["reached", "refused", "untried"]


@dataclass(frozen=True, slots=True)
class Tutor:
    id: str
    name: str
    # What makes them one: the group's admin list, being added by name, or HOMEROOM_TUTORS.
    source: Literal["admin", "named", "configured"]
    reach: Reach


def of_class(sql: Connection, group: Class, configured: Collection[str]) -> list[Tutor]:
    if group.guest:
        return []
    named = set(sql.scalars(select(members.c.person_id).filter_by(class_id=group.id, tutor=True)))
    private = roster.private_ids(sql, group.id)
    return [
        Tutor(
            key,
            name,
            "configured" if key in configured else "named" if key in named else "admin",
            reach(sql, private.get(key, key)),
        )
        for key, name in roster.leaders(sql, group, configured).items()
    ]


def reach(sql: Connection, person_id: str) -> Reach:
    """Whether a private message would reach this person, going by the last one."""
    return reaches(sql, [person_id])[person_id]


def reaches(sql: Connection, person_ids: Collection[str]) -> dict[str, Reach]:
    chats = {each: keys.private_chat(each) for each in person_ids}
    talks = {each: f"{chat}//{Key.parse(each).id}" for each, chat in chats.items()}
    # A card that is refused is marked as failed at once, so that its fallback can go.
    telling = outbox.c.status.in_(["sent", "blocked", "held"]) | (
        (outbox.c.status == "failed") & outbox.c.fallback.is_not(None)
    )
    last = select(func.max(outbox.c.id)).filter_by(action="send").group_by(outbox.c.chat_key)
    last = last.where(outbox.c.chat_key.in_(chats.values()), telling)
    tried = sql.execute(select(outbox.c.chat_key, outbox.c.status).where(outbox.c.id.in_(last)))
    sent = {row.chat_key: row.status == "sent" for row in tried}
    # Turns are kept for longer than the outbox is.
    wrote = select(turns.c.conversation).where(turns.c.conversation.in_(talks.values()))
    writers = set(sql.scalars(wrote.distinct()))

    def of(each: str) -> Reach:
        if Key.parse(each).platform in OWN_PLATFORMS or sent.get(
            chats[each], talks[each] in writers
        ):
            return "reached"
        return "refused" if chats[each] in sent else "untried"

    return {each: of(each) for each in person_ids}


def unreachable(
    sql: Connection, groups: Collection[Class], configured: Collection[str]
) -> list[Class]:
    """Those of these classes in which no tutor is known to get private messages."""
    return [
        group
        for group in groups
        if not any(reach(sql, key) == "reached" for key in roster.tutors(sql, group, configured))
    ]


def everyone(sql: Connection, class_id: str) -> dict[str, str]:
    """The names, by id, of a group's known members."""
    query = select(people.c.id, people.c.name).join(members, members.c.person_id == people.c.id)
    query = query.where(members.c.class_id == class_id, members.c.stands_for.is_(None))
    return {row.id: row.name for row in sql.execute(query.order_by(people.c.name, people.c.id))}


def matching(names: dict[str, str], typed: str) -> dict[str, str]:
    """Those whose id or whole name was typed. Failing that, those whose name contains it."""
    wanted = _fold(typed).strip("@\"'“”‘’「」 .。")
    whole = {
        key: name
        for key, name in names.items()
        if wanted in (_fold(key), _fold(Key.parse(key).id), _fold(name))
    }
    return whole or {key: name for key, name in names.items() if wanted in _fold(name)}


def set_tutor(sql: Connection, group: Class, person_id: str, is_tutor: bool) -> None:
    """Overrule the group's admin list for one member."""
    row = update(members).filter_by(class_id=group.id, person_id=person_id)
    sql.execute(row.values(tutor=is_tutor))
    mark = roster.fingerprint(group.id, person_id)
    others = [each for each in group.options.get("not_tutors", ()) if each != mark]
    roster.change_options(sql, group.id, {"not_tutors": others if is_tutor else [*others, mark]})


def set_private_id(sql: Connection, class_id: str, member_id: str, private_id: str) -> None:
    """Record that a member has another id in private, in place of any earlier one."""
    same = (members.c.stands_for == member_id) | (members.c.person_id == private_id)
    sql.execute(delete(members).where(members.c.class_id == class_id, same))
    row = {"class_id": class_id, "person_id": private_id, "stands_for": member_id}
    sql.execute(insert(members), {**row, "admin": False, "tutor": True})


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
