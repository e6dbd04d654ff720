"""A class's exam marks, which only its tutors see.

Marks follow a student's row of the class list if they have one, and else their account.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select

from memory.people.students import ClassStudent
from memory.tables import exam_marks

MAX_EXAMS = 100
NAME_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Mark:
    subject: str
    # As it is shown: "92.5", "A+" or "缺考".
    text: str
    # None for a grade or an absence, which is never a zero.
    score: float | None = None
    out_of: float | None = None
    is_total: bool = False


@dataclass(frozen=True, slots=True)
class Exam:
    name: str
    # When it was first imported.
    at: float
    # By a student's `listed_id` or `person_id`. `marks_of` finds one student's.
    marks: dict[str, list[Mark]]

    @property
    def subjects(self) -> list[str]:
        fullest_first = sorted(self.marks.values(), key=len, reverse=True)
        return list(dict.fromkeys(mark.subject for marks in fullest_first for mark in marks))

    @property
    def averages(self) -> dict[str, float]:
        """By subject, over those who have a score in it."""
        scores = defaultdict(list)
        for marks in self.marks.values():
            for mark in marks:
                if mark.score is not None:
                    scores[mark.subject].append(mark.score)
        return {subject: fmean(each) for subject, each in scores.items()}


def of_class(sql: Connection, class_id: str, name: str | None = None) -> list[Exam]:
    """The class's exams, or the one of that name, with the latest first."""
    query = select(exam_marks).filter_by(class_id=class_id)
    if name is not None:
        query = query.where(exam_marks.c.exam == name)
    exams: dict[str, Exam] = {}
    for row in sql.execute(query.order_by(exam_marks.c.created_at.desc(), exam_marks.c.exam)):
        exam = exams.setdefault(row.exam, Exam(row.exam, row.created_at, {}))
        exam.marks[row.listed_id or row.person_id] = _marks(row)
    return list(exams.values())


def names(sql: Connection, class_id: str) -> list[str]:
    """In the order of `of_class`, without loading any marks."""
    query = select(exam_marks.c.exam).filter_by(class_id=class_id).group_by(exam_marks.c.exam)
    return list(sql.scalars(query.order_by(func.max(exam_marks.c.created_at).desc(), "exam")))


def marks_of(exam: Exam, student: ClassStudent) -> list[Mark]:
    """Some may have been imported before the student was on the class list."""
    found = (*exam.marks.get(student.person_id, ()), *exam.marks.get(student.listed_id, ()))
    return list({mark.subject: mark for mark in found}.values())


def _marks(row: Row[Any]) -> list[Mark]:
    return [Mark(**each) for each in row.marks]


def remove(sql: Connection, class_id: str, name: str) -> bool:
    return bool(sql.execute(delete(exam_marks).filter_by(class_id=class_id, exam=name)).rowcount)


def save(
    sql: Connection,
    class_id: str,
    name: str,
    marks: Mapping[ClassStudent, Sequence[Mark]],
    now: float,
) -> None:
    """Replaces everyone's marks of that exam in these subjects. Other subjects' marks stay."""
    subjects = {mark.subject for each in marks.values() for mark in each}
    query = select(exam_marks).filter_by(class_id=class_id, exam=name)
    earlier = sql.execute(query).all()
    at = min((row.created_at for row in earlier), default=now)
    whose = {key: student for student in marks for key in (student.listed_id, student.person_id)}
    rows: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for row in earlier:
        ids = row.person_id or "", row.listed_id or ""
        if student := whose.get(row.listed_id or row.person_id):
            ids = _ids(student)
        rows[ids] += _kept(_marks(row), subjects)
    for student, own in marks.items():
        rows[_ids(student)] += own
    remove(sql, class_id, name)
    shared = {"class_id": class_id, "exam": name, "created_at": at}
    values = [
        {
            **shared,
            "id": uuid.uuid4().hex,
            "person_id": person_id or None,
            "listed_id": listed_id or None,
            "marks": [asdict(mark) for mark in own],
        }
        for (person_id, listed_id), own in rows.items()
        if own
    ]
    if values:
        sql.execute(insert(exam_marks), values)


def _ids(student: ClassStudent) -> tuple[str, str]:
    """An account owns the marks under a name on the list only once a tutor has matched the two."""
    is_own = student.confirmed or not student.listed_id
    return student.person_id if is_own else "", student.listed_id


def _kept(marks: Iterable[Mark], replaced: set[str]) -> list[Mark]:
    """An earlier total goes too, as it would no longer be the sum of what is there."""
    return [mark for mark in marks if not mark.is_total and mark.subject not in replaced]
