"""Finds the students whom a tutor excuses, among those of the tutor's own classes."""

import re
from collections import Counter
from typing import TypedDict

from sqlalchemy import Connection

from adapters.keys import Key
from graph.context.turn import Turn
from graph.roster import student_names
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


async def in_words(turn: Turn, text: str) -> tuple[list[Whom], bool, str]:
    """As `by_name`, for the whole names in a request; and the request without them.

    They go first, since a name such as 王一天 or Student 12 would be read as days.
    """
    students, names = await turn.services.database.read(_students, turn)
    found: list[str] = []
    for name in sorted({each for each in names.values() if len(each) > 1}, key=len, reverse=True):
        whole = rf"@?(?<![a-z]){re.escape(name)}(?![a-z]|(?<=\d)\d)"
        text, count = re.subn(whole, " ", text, flags=re.I)
        found += [key for key in names if count and names[key].casefold() == name.casefold()]
    namesakes = len({names[key].casefold() for key in found}) < len(found)
    return [students[key] for key in found], namesakes, text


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
