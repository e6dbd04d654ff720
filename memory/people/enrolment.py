"""Records who is seen in a class's group, and what their card there suggests."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, bindparam, exists, select, update

from memory.people import cards, class_list, roster
from memory.people.roster import Class
from memory.tables import class_list as listed
from memory.tables import hand_ins, members, plans, progress

_OF_CLASS = select(members).where(members.c.class_id == bindparam("class"))
_ONE = _OF_CLASS.where(members.c.person_id == bindparam("who"))


def see(
    sql: Connection, class_id: str, shown: Mapping[str, str], tutors: Collection[str]
) -> list[str]:
    """Enrol these people, whose cards are given by id. Returns those of whom anything is new."""
    values = {"class": class_id, "who": next(iter(shown), "")}
    known = {
        row.person_id: row for row in sql.execute(_ONE if len(shown) == 1 else _OF_CLASS, values)
    }
    changed, newcomers = [], []
    for person_id, card in shown.items():
        row = known.get(person_id)
        if row and card in ("", row.card):
            continue
        changed.append(person_id)
        roster.add_person(sql, person_id, card)
        roster.join(sql, class_id, person_id, None)
        if not card:
            continue
        new: dict[str, object] = {"card": card}
        if not (row and row.first_card):
            new["first_card"] = card
            newcomers.append(person_id)
        if not row or row.observer is None or row.assumed:
            parent = cards.is_parent(card) and not _has_studied(sql, class_id, person_id)
            new["observer"] = new["assumed"] = parent or None
        sql.execute(update(members).filter_by(class_id=class_id, person_id=person_id).values(new))
    if newcomers:
        class_list.match_newcomers(sql, class_id, newcomers, tutors)
    return changed


def _has_studied(sql: Connection, class_id: str, person_id: str) -> bool:
    """A new card does not take a student out of the class, be it a joke or a parent's phone."""
    own = select(plans.c.id).filter_by(class_id=class_id, person_id=person_id)
    signs = (
        exists().where(listed.c.class_id == class_id, listed.c.person_id == person_id)
        | exists().where(hand_ins.c.person_id == person_id)
        | exists().where(progress.c.plan_id.in_(own))
    )
    return bool(sql.scalar(select(signs)))


def ids(sql: Connection, class_id: str) -> set[str]:
    query = select(members.c.person_id).filter_by(class_id=class_id, stands_for=None)
    return set(sql.scalars(query))


def is_forgotten(group: Class, person_id: str) -> bool:
    marks = group.options.get("forgotten")
    return bool(marks and roster.fingerprint(group.id, person_id) in marks)


def set_forgotten(sql: Connection, class_id: str, person_id: str, forgotten: bool) -> None:
    if group := roster.get_class(sql, class_id):
        mark = roster.fingerprint(class_id, person_id)
        others = [each for each in group.options.get("forgotten", ()) if each != mark]
        roster.change_options(sql, class_id, {"forgotten": others + [mark] * forgotten})
