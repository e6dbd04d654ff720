"""Tells apart two members of a class who have one name, by what their tutors can see already."""

import unicodedata
from dataclasses import dataclass

from sqlalchemy import Connection, select

from memory.learner.session import CHOSE
from memory.tables import members, people, turns

# How much of their words is enough to find the message in the group.
SHOWN = 60


@dataclass(frozen=True, slots=True)
class Namesake:
    # How many people in the class have the name, this one included.
    count: int
    # This one's last message to the bot in the group, if any is kept.
    spoke_at: float | None
    words: str


def of(sql: Connection, class_id: str, person_id: str) -> Namesake | None:
    """None if nobody else in the class has this person's name."""
    enrolled = select(members.c.person_id).filter_by(class_id=class_id, stands_for=None)
    known = select(people.c.id, people.c.name).where(
        people.c.id.in_(enrolled) | (people.c.id == person_id)
    )
    names = {row.id: _folded(row.name) for row in sql.execute(known)}
    count = list(names.values()).count(names.get(person_id, ""))
    if count < 2:
        return None
    spoken = select(turns.c.created_at, turns.c.said).filter_by(
        class_id=class_id, person_id=person_id
    )
    # A press is stored as a turn too, but left no message in the group to look for.
    typed = spoken.where(turns.c.said != "", ~turns.c.said.startswith(CHOSE))
    last = sql.execute(typed.order_by(turns.c.id.desc()).limit(1)).first()
    return Namesake(count, last.created_at, last.said) if last else Namesake(count, None, "")


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())
