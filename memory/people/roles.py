"""Each member's role in a class: student, tutor or observer, and what a tutor should check."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Literal

from sqlalchemy import Connection, func, select, update

from memory.people import cards, class_list
from memory.people.students import CARD
from memory.tables import members, people

Role = Literal["student", "tutor", "observer"]
SUBJECT_CHARACTERS = 30


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    card: str
    # The card that they were first seen with, if it was another.
    earlier_card: str
    role: Role
    subject: str
    # Why a tutor should look at the role: it was read from a card that says "parent"; or it is at
    # odds with the card, which says "parent" or "teacher".
    doubt: Literal["", "assumed", "admin_parent", "says_teacher"]


def of_class(sql: Connection, class_id: str, tutors: Collection[str]) -> list[Member]:
    runs = func.coalesce(members.c.tutor, members.c.admin).label("runs")
    query = select(members, CARD.label("shown"), runs).join(
        people, people.c.id == members.c.person_id
    )
    found = []
    for row in sql.execute(
        query.where(members.c.class_id == class_id, members.c.stands_for.is_(None))
    ):
        key, card = row.person_id, row.shown or row.person_id
        earlier = row.first_card if row.first_card not in (None, card) else ""
        member = partial(Member, key, card, earlier)
        if row.runs or key in tutors:
            odd = row.assumed and not row.tutor and key not in tutors
            found.append(member("tutor", row.subject or "", "admin_parent" if odd else ""))
        elif row.observer:
            found.append(member("observer", "", "assumed" if row.assumed else ""))
        else:
            odd = row.observer is None and cards.is_teacher(card)
            found.append(member("student", "", "says_teacher" if odd else ""))
    return sorted(found, key=lambda each: (each.card, each.id))


def observers(sql: Connection, class_id: str) -> dict[str, str]:
    """Their cards, by id."""
    return {each.id: each.card for each in of_class(sql, class_id, ()) if each.role == "observer"}


def settle(sql: Connection, class_id: str, person_id: str, role: Role, subject: str) -> None:
    """Store what a tutor has said, which no card changes. A tutor's rights are not set here."""
    row = update(members).filter_by(class_id=class_id, person_id=person_id)
    if role == "tutor":
        sql.execute(row.values(subject=subject[:SUBJECT_CHARACTERS] or None, assumed=False))
    else:
        sql.execute(row.values(observer=role == "observer", subject=None, assumed=False))
    if role != "student":
        class_list.release(sql, class_id, person_id)
