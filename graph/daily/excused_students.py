"""Finds the students whom a tutor excuses, among those of the tutor's own classes."""

from collections import Counter
from typing import TypedDict

from sqlalchemy import Connection

from adapters.keys import Key
from graph.context.turn import Turn
from graph.plans import student_names
from graph.texts import shorten
from memory.people import tutors
from schedules.study_plans import class_plans


class Whom(TypedDict):
    id: str
    class_id: str
    label: str


async def by_name(turn: Turn, name: str) -> tuple[list[Whom], bool]:
    """Who may be meant, and whether the tutor has to choose."""
    students, names = await turn.services.database.read(_students, turn)
    found = student_names.named(name, names)
    return [students[key] for key in found.maybe or [found.sure] if key], not found.sure


async def in_words(turn: Turn, words: list[str]) -> tuple[list[Whom], bool]:
    """As `by_name`, for whatever a request says besides its days, which may hold a reason too."""
    students, names = await turn.services.database.read(_students, turn)
    left, found = "\n".join(map(student_names.folded, words)), list[str]()
    folded = {key: student_names.folded(name) for key, name in names.items()}
    for name in sorted({each for each in folded.values() if len(each) > 1}, key=len, reverse=True):
        if name in left:
            left = left.replace(name, "\n")
            found += [key for key in folded if folded[key] == name]
    if not found:
        return await by_name(turn, words[0] if words else "")
    namesakes = len({folded[key] for key in found}) < len(found)
    return [students[key] for key in found], namesakes


async def may_excuse(turn: Turn, whom: list[Whom]) -> list[Whom]:
    """Those who are still in a class that the sender still teaches."""
    students, _ = await turn.services.database.read(_students, turn)
    present = {(each["id"], each["class_id"]) for each in students.values()}
    return [each for each in whom if (each["id"], each["class_id"]) in present]


def _students(sql: Connection, turn: Turn) -> tuple[dict[str, Whom], dict[str, str]]:
    """Each student of each class, and their name, under one key."""
    students, names = {}, {}
    for group in turn.taught:
        everyone = tutors.everyone(sql, group.id)
        count = Counter(everyone.values())
        for person_id in class_plans.students(sql, group.id, turn.services.tutors):
            name = everyone.get(person_id, "")
            apart = [Key.parse(person_id).id[-4:]] * (count[name] > 1)
            apart += [shorten(group.title, 20)] * (len(turn.taught) > 1)
            label = shorten(name, 24) + f" ({', '.join(apart)})" * bool(apart)
            key = f"{group.id}/{person_id}"
            students[key], names[key] = Whom(id=person_id, class_id=group.id, label=label), name
    return students, names
