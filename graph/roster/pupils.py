"""The students of a tutor's classes, and which of them a name or a number can mean."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from graph.roster import student_names
from graph.roster.student_names import MAX_NAME, folded
from graph.texts import shorten
from memory.people import cards, students
from memory.people.roster import Class
from memory.people.students import ClassStudent


@dataclass(frozen=True, slots=True)
class Pupil:
    student: ClassStudent
    # Those of the classes that they are in. `student` is from the first.
    class_ids: list[str]
    # Their name, with whatever tells them from a namesake.
    label: str


def of_classes(sql: Connection, groups: Sequence[Class], tutors: Collection[str]) -> list[Pupil]:
    """One who is in several of the classes comes once, by their real name if any list has it."""
    found: dict[str, Pupil] = {}
    for group in groups:
        everyone = students.of_class(sql, group.id, tutors)
        labels = students.labels(everyone)
        where = f" · {shorten(group.title or group.id, 16)}" * (len(groups) > 1)
        for each in everyone:
            pupil = Pupil(each, [group.id], labels[each.key] + where)
            if known := found.get(each.key):
                first, second = (known, pupil) if known.student.listed_id else (pupil, known)
                pupil = replace(first, class_ids=first.class_ids + second.class_ids)
            found[each.key] = pupil
    return list(found.values())


def meant(known: Sequence[Pupil], typed: str) -> tuple[list[Pupil], bool]:
    """Who may be meant by a real name, a card or a number, and whether that is one for certain."""
    typed = typed[: 2 * MAX_NAME].strip()
    by_key = {each.student.key: each for each in known}
    everyone, card = [each.student for each in known], cards.read(typed)
    if typed in by_key:
        return [by_key[typed]], True
    whole = students.called(everyone, typed) or [
        each for each in everyone if folded(each.account_name) == folded(typed) != ""
    ]
    if not whole and not card.words and len(card.numbers) == 1:
        whole = students.called(everyone, "", *card.numbers)
    if whole:
        return [by_key[each.key] for each in whole], len(whole) == 1
    if named := [each for each in everyone if students.names_of(each) & card.names]:
        numbered = [one for number in card.numbers for one in students.called(named, "", number)]
        # Whatever else was typed, such as a class or another number, may mean somebody else.
        sure = len(numbered) == 1 or (len(named) == 1 and folded(typed).endswith("同学"))
        return [by_key[each.key] for each in numbered or named], sure
    alike = student_names.named(typed, {each.key: each.name for each in everyone}).maybe
    return [by_key[key] for key in alike], False


def spellings(known: Sequence[Pupil]) -> set[str]:
    """Each real name and card as it is written, and the name within a card such as 23号王小明."""
    found = set()
    for each in known:
        found |= {each.student.name, each.student.account_name}
        found |= {name for name in students.names_of(each.student) if not name.isascii()}
    return found - {""}


def in_words(known: Sequence[Pupil], text: str) -> tuple[list[str], str]:
    """The whole names that stand in a text, and the text without them."""
    found = []
    for name in sorted(spellings(known), key=lambda name: (-len(name), name)):
        if len(name) > 1 and not name.isdecimal() and name.casefold() in text.casefold():
            whole = rf"@?(?<![a-z]){re.escape(name)}(?![a-z]|(?<=\d)\d)"
            text, count = re.subn(whole, " ", text, flags=re.I)
            found += [name] * bool(count)
    return found, text
