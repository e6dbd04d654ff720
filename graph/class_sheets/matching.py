"""Finds whose each row of marks is. Where that is in any doubt, a tutor says."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from knowledge.class_sheets.types import SheetRow
from memory.learner.exam_marks import Mark
from memory.people import cards, students
from memory.people.students import ClassStudent

LEAVE_OUT = "none"


@dataclass(frozen=True, slots=True)
class Doubt:
    key: str
    row: SheetRow
    # By the keys of those whose it may be, labels that tell namesakes apart.
    candidates: dict[str, str]
    # One of those keys, `LEAVE_OUT`, or "" while it has to be asked.
    answer: str


@dataclass(frozen=True, slots=True)
class Matches:
    # By the exam's name.
    marks: dict[str, dict[ClassStudent, list[Mark]]] = field(default_factory=dict)
    unmatched: list[SheetRow] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def has_room(self, student: ClassStudent, row: SheetRow) -> bool:
        return not _overlap(self.marks.get(row.exam, {}).get(student, []), row.marks)

    def give(self, student: ClassStudent, row: SheetRow) -> None:
        own = self.marks.setdefault(row.exam, {}).setdefault(student, [])
        own += [mark for mark in row.marks if mark not in own]


def match_rows(
    rows: Mapping[int, SheetRow], everyone: list[ClassStudent], answers: Mapping[str, str]
) -> Matches:
    """`rows` are by their places in the file, of which a `Doubt.key` is made."""
    found, labels = Matches(), students.labels(everyone)
    candidates, sure = _candidates(rows, everyone)
    for at, row in rows.items():
        if row.marks and at in sure:
            found.give(candidates[at][0], row)
    for at, row in rows.items():
        if at in sure or not row.marks:
            continue
        free = {each.key: each for each in candidates[at] if found.has_room(each, row)}
        answer = answers.get(key := f"row-{at}", "")
        answer = answer if answer in (*free, LEAVE_OUT) else ""
        if free:
            found.doubts.append(Doubt(key, row, {each: labels[each] for each in free}, answer))
        if answer in free:
            found.give(free[answer], row)
        elif answer or not free:
            found.unmatched.append(row)
    return found


def _candidates(
    rows: Mapping[int, SheetRow], everyone: list[ClassStudent]
) -> tuple[dict[int, list[ClassStudent]], set[int]]:
    """Those whose each row may be, and the rows that are one student's for certain."""
    found = {
        at: students.called(everyone, row.name) if row.name else [] for at, row in rows.items()
    }
    agreed = {
        at: cards.number_key(rows[at].number) == cards.number_key(each[0].number)
        for at, each in found.items()
        if len(each) == 1 and rows[at].number and each[0].number
    }
    # An exam often has numbers of its own, which say nothing of who is who.
    numbers_hold = 2 * sum(agreed.values()) >= len(agreed)
    claims = defaultdict(list)
    for at, row in rows.items():
        named = bool(found[at]) or not row.name
        if numbers_hold or not row.name:
            found[at] = students.called(everyone, row.name if named else "", row.number)
        if named and len(found[at]) == 1 and (agreed.get(at, True) or not numbers_hold):
            claims[found[at][0], row.exam].append(at)
    sure = {
        at
        for own in claims.values()
        for at in own
        if not any(_are_two_people(rows[at], rows[other]) for other in own if other != at)
    }
    return found, sure


def _are_two_people(one: SheetRow, other: SheetRow) -> bool:
    if one.table == other.table and (one.number != other.number or not other.marks):
        return True
    return one.marks != other.marks and _overlap(one.marks, other.marks)


def _overlap(marks: list[Mark], others: list[Mark]) -> bool:
    return not {mark.subject for mark in marks}.isdisjoint(mark.subject for mark in others)
