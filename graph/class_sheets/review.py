"""What importing a spreadsheet would do, and what a tutor must be asked first.

The chat, the console and the API all work it out afresh from the tutor's answers so far.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sqlalchemy import Connection

from graph.class_sheets.matching import LEAVE_OUT, Doubt, Matches, match_rows
from graph.roster.which import named_classes
from graph.texts import shorten
from knowledge.class_sheets.types import ClassSheet, SheetRow
from knowledge.errors import BadFile
from memory.learner import exam_marks
from memory.learner.exam_marks import Exam, Mark
from memory.people import cards, class_list, students
from memory.people.roster import Class
from memory.people.students import ClassStudent

Kind = Literal["list", "marks"]


@dataclass(frozen=True, slots=True)
class Wanted:
    kind: Kind
    # The class that the tutor named, or on whose page they are.
    class_id: str = ""
    # In place of the exam's name in the file.
    exam: str = ""
    # Those on the class list who are not in the file stay on it.
    keep_others: bool = False
    # The list is taken from a sheet of marks, which are to be imported next.
    then_marks: bool = False
    # By the `key` of a `Part` or a `Doubt`: a class's id, a student's key, or `LEAVE_OUT`.
    answers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Part:
    """The rows that the file puts in one class."""

    key: str
    label: str
    rows: int
    # A class's id, `LEAVE_OUT`, or "" while that has to be asked.
    answer: str


@dataclass(frozen=True, slots=True)
class NewList:
    group: Class
    rows: list[tuple[str, str]]
    outcome: class_list.Outcome


@dataclass(frozen=True, slots=True)
class NewExam:
    group: Class
    name: str
    marks: dict[ClassStudent, list[Mark]]
    unmatched: list[SheetRow]
    # The students for whom the file has no mark.
    absent: list[ClassStudent]
    earlier: Exam | None


@dataclass(frozen=True, slots=True)
class Review:
    sheet: ClassSheet
    wanted: Wanted
    parts: list[Part]
    doubts: list[Doubt] = field(default_factory=list)
    lists: list[NewList] = field(default_factory=list)
    exams: list[NewExam] = field(default_factory=list)

    @property
    def questions(self) -> list[Part | Doubt]:
        return [*self.parts, *self.doubts]

    @property
    def unanswered(self) -> list[Part | Doubt]:
        return [each for each in self.questions if not each.answer]

    @property
    def stores_anything(self) -> bool:
        return bool(self.lists) or any(exam.marks for exam in self.exams)


def review(
    sql: Connection,
    sheet: ClassSheet,
    wanted: Wanted,
    groups: Sequence[Class],
    tutors: Collection[str],
) -> Review:
    """`groups` are the classes that the tutor may change. Raises `BadFile`."""
    if wanted.kind == "marks" and not sheet.has_marks:
        raise BadFile.of("sheet_no_marks", name=sheet.name)
    if wanted.kind == "list" and not any(row.name for row in sheet.rows):
        raise BadFile.of("sheet_no_students", name=sheet.name)
    everyone = {group.id: students.of_class(sql, group.id, tutors) for group in groups}
    found = Review(sheet, wanted, _parts(sheet, wanted, groups, everyone))
    for group in groups:
        labels = {part.label for part in found.parts if part.answer == group.id}
        rows = {at: row for at, row in enumerate(sheet.rows) if row.group in labels}
        if rows and wanted.kind == "list":
            listed = _listed(list(rows.values()))
            if len(listed) > class_list.MAX_ROWS:
                raise BadFile.of("file_too_many_rows", name=sheet.name, limit=class_list.MAX_ROWS)
            keep = wanted.keep_others
            outcome = class_list.preview(sql, group.id, listed, tutors, keep_others=keep)
            found.lists.append(NewList(group, listed, outcome))
        elif rows:
            matches = match_rows(_renamed(rows, wanted.exam), everyone[group.id], wanted.answers)
            found.doubts.extend(matches.doubts)
            found.exams.extend(_exams(sql, group, matches, everyone[group.id]))
    return found


def save(sql: Connection, found: Review, tutors: Collection[str], now: float) -> None:
    for each in found.lists:
        class_list.save(sql, each.group.id, each.rows, tutors, keep_others=found.wanted.keep_others)
    for exam in found.exams:
        if exam.marks:
            exam_marks.save(sql, exam.group.id, exam.name, exam.marks, now)


def _parts(
    sheet: ClassSheet,
    wanted: Wanted,
    groups: Sequence[Class],
    everyone: Mapping[str, list[ClassStudent]],
) -> list[Part]:
    """A part's class is the one that has most of its names, or else the one of its title."""
    names = defaultdict(list)
    for row in sheet.rows:
        names[row.group].append(cards.name_key(row.name))
    known = {key: set().union(*map(students.names_of, each)) for key, each in everyone.items()}
    guesses = {}
    for label, own in names.items():
        shared = {key: sum(name in known[key] for name in own) for key in known}
        most = max(shared.values(), default=0)
        likely = [key for key in shared if shared[key] == most and most * 2 > len(own)]
        titled = [group.id for group in named_classes(groups, label)] if label else []
        given = [key for key in known if len(names) == 1 and key == wanted.class_id]
        only = list(known) if len(names) == 1 else []
        tries = [given, titled, likely or only]
        fitting = (each for each in tries if len(each) == 1 and each[0] in (likely or known))
        guesses[label] = next(fitting, [""])[0]
    # A whole year's marks are of other teachers' classes too.
    rest = LEAVE_OUT if wanted.kind == "marks" and set(known) <= set(guesses.values()) else ""
    parts = []
    for at, (label, own) in enumerate(names.items()):
        answer = wanted.answers.get(key := f"class-{at}", "")
        answer = answer if answer in (*known, LEAVE_OUT) else guesses[label] or rest
        parts.append(Part(key, label, len(own), answer))
    return parts


def _listed(rows: list[SheetRow]) -> list[tuple[str, str]]:
    """Each student once, however many sheets or subjects have a row for them."""
    named = [row for row in rows if row.name]
    numbered = {row.name for row in named if row.number}
    seen: Counter[tuple[object, ...]] = Counter()
    counts: dict[tuple[str, str], int] = {}
    for row in named:
        own = (row.table, row.name, row.exam, *(mark.subject for mark in row.marks[:1]))
        if row.number:
            counts[row.name, row.number] = 1
        elif row.name not in numbered or row.table == named[0].table:
            seen[own] += 1
            counts[row.name, ""] = max(counts.get((row.name, ""), 0), seen[own])
    return [pair for pair, count in counts.items() for _ in range(count)]


def _renamed(rows: dict[int, SheetRow], name: str) -> dict[int, SheetRow]:
    """Where the file has several exams, the tutor's name goes before each one's own."""
    several = len({row.exam for row in rows.values()}) > 1
    return {
        at: replace(row, exam=shorten(f"{name} {row.exam * several}", exam_marks.NAME_CHARACTERS))
        if name.strip()
        else row
        for at, row in rows.items()
    }


def _exams(
    sql: Connection, group: Class, matches: Matches, everyone: list[ClassStudent]
) -> list[NewExam]:
    names = dict.fromkeys([*matches.marks, *(row.exam for row in matches.unmatched)])
    if len({*exam_marks.names(sql, group.id), *names}) > exam_marks.MAX_EXAMS:
        raise BadFile.of("sheet_too_many_exams", title=group.title, limit=exam_marks.MAX_EXAMS)
    found = []
    for name in names:
        marks = matches.marks.get(name, {})
        unmatched = [row for row in matches.unmatched if row.exam == name]
        absent = [each for each in everyone if each not in marks]
        earlier = next(iter(exam_marks.of_class(sql, group.id, name)), None)
        found.append(NewExam(group, name, marks, unmatched, absent, earlier))
    return found
