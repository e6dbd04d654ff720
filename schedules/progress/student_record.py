"""All that a class's tutors may know of one student. Their page and every report come from it.

It has nothing from another class or a private conversation, and no alert or profile.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from sqlalchemy import Connection, select

from memory.learner import exam_marks
from memory.learner.session import CHOSE
from memory.people import students
from memory.people.roster import Class
from memory.people.students import ClassStudent
from memory.tables import turns
from schedules.assignments import assignment_store, collecting, hand_in_store, results
from schedules.assignments.collecting import Collected
from schedules.assignments.marks import is_miss
from schedules.progress import mastery, plan_progress
from schedules.progress.mastery import Common
from schedules.school_year.class_calendar import shifted
from schedules.timers.push_policy import local_day

# What "lately" means, for study days, assignments and questions.
DAYS = 28
MAX_WORK = 60
# A mean of fewer marks would tell a classmate's.
MIN_AVERAGED = 5

WorkStatus = Literal["on_time", "late", "missing", "excused", "open", "uncollected"]


@dataclass(frozen=True, slots=True)
class Work:
    id: str
    title: str
    due_at: float
    # "uncollected": they have no account, or nobody handed it in, as with work done on paper.
    status: WorkStatus
    # Only from marks that a tutor has confirmed.
    returned: bool
    score: float | None
    out_of: float | None
    comment: str
    # The numbers of the questions on which they lost marks.
    missed: list[str]


@dataclass(frozen=True, slots=True)
class ExamMark:
    subject: str
    text: str
    out_of: float | None
    average: float | None


@dataclass(frozen=True, slots=True)
class Exam:
    name: str
    marks: list[ExamMark]


@dataclass(frozen=True, slots=True)
class Question:
    at: float
    text: str
    topic: str


@dataclass(frozen=True, slots=True)
class Record:
    student: ClassStudent
    standing: plan_progress.Student
    # The first and last of the latest `DAYS` dates, and how each study day among them went.
    first: str
    today: str
    days: dict[str, str]
    # These four have the latest first.
    work: list[Work]
    exams: list[Exam]
    mistakes: list[Common]
    asked: list[Question]
    # From 0 to 1, the weakest topic first.
    mastery: dict[str, float]


def of(
    sql: Connection, group: Class, key: str, tutors: Collection[str], now: float
) -> Record | None:
    """`key` is the student's account, or their row of the class list."""
    everyone = students.of_class(sql, group.id, tutors)
    student = next((each for each in everyone if key in (each.key, each.listed_id)), None)
    if student is None or not key:
        return None
    [standing] = plan_progress.of_class(sql, group.id, tutors, now, student.key).students
    practice = mastery.of_class(sql, group.id, tutors, student.key)
    levels = practice.students.get(student.key, {})
    today = local_day(now, group.timezone)
    first = shifted(today, 1 - DAYS)
    return Record(
        student=student,
        standing=standing,
        first=first,
        today=today,
        days={day: went for day, went in standing.days.items() if day >= first},
        work=_work(sql, group, student, tutors, now),
        exams=_exams(sql, group, student),
        mistakes=practice.mistakes,
        asked=_asked(sql, group, student, now),
        mastery=dict(sorted(levels.items(), key=lambda pair: pair[::-1])),
    )


def work_counts(
    sql: Connection, class_id: str, tutors: Collection[str], now: float
) -> dict[str, tuple[int, int]]:
    """By student's key: the recent assignments that they handed in, and those that were due."""
    handed, due = Counter[str](), Counter[str]()
    recent = assignment_store.of_classes(sql, [class_id], now - DAYS * 86400)[-MAX_WORK:]
    for each in collecting.of(sql, recent, tutors):
        handed.update(student.key for student in (*each.on_time, *each.late))
        if _if_not_handed(each, now) == "missing":
            due.update(student.key for student in each.missing)
    return {key: (handed[key], count) for key, count in (handed + due).items()}


def _if_not_handed(collected: Collected, now: float) -> WorkStatus:
    work = collected.assignment
    if work.status == "open" and work.due_at >= now:
        return "open"
    return "missing" if collected.handed or not work.for_everyone else "uncollected"


def _work(
    sql: Connection, group: Class, student: ClassStudent, tutors: Collection[str], now: float
) -> list[Work]:
    latest = assignment_store.of_classes(sql, [group.id])[::-1][:MAX_WORK]
    own = {each.assignment_id: each for each in hand_in_store.of_people(sql, [student.key])}
    found = []
    for collected in collecting.of(sql, latest, tutors):
        work = collected.assignment
        lists: list[tuple[WorkStatus, list[ClassStudent]]] = [
            ("on_time", collected.on_time),
            ("late", collected.late),
            ("excused", collected.excused),
            ("uncollected", collected.no_account),
            (_if_not_handed(collected, now), collected.missing),
        ]
        if status := next((status for status, among in lists if student in among), None):
            handed, numbers = own.get(work.id), results.numbers(work)
            marks = handed.marks if handed and handed.status == "returned" else None
            missed = (
                [mark["question"] for mark in marks["questions"] if is_miss(mark)] if marks else []
            )
            found.append(
                Work(
                    id=work.id,
                    title=work.title,
                    due_at=work.due_at,
                    status=status,
                    returned=marks is not None,
                    score=marks["score"] if marks else None,
                    out_of=marks["out_of"] if marks else None,
                    comment=marks["comment"] if marks else "",
                    missed=[str(numbers.get(each, each)) for each in missed],
                )
            )
    return found


def _exams(sql: Connection, group: Class, student: ClassStudent) -> list[Exam]:
    def average(exam: exam_marks.Exam, subject: str) -> float | None:
        every = (mark for marks in exam.marks.values() for mark in marks if mark.subject == subject)
        scores = [mark.score for mark in every if mark.score is not None]
        return round(fmean(scores), 1) if len(scores) >= MIN_AVERAGED else None

    return [
        Exam(
            exam.name,
            [ExamMark(m.subject, m.text, m.out_of, average(exam, m.subject)) for m in own],
        )
        for exam in exam_marks.of_class(sql, group.id)
        if (own := exam_marks.marks_of(exam, student))
    ]


def _asked(sql: Connection, group: Class, student: ClassStudent, now: float) -> list[Question]:
    """Their questions on schoolwork in the class's group. A problem's hints count as one."""
    query = select(turns.c.created_at, turns.c.said, turns.c.detail).where(
        turns.c.class_id == group.id,
        turns.c.person_id == student.key,
        turns.c.intent.in_(("academic", "coaching")),
        turns.c.created_at > now - DAYS * 86400,
        ~turns.c.said.startswith(CHOSE),
    )
    found: dict[str, Question] = {}
    for at, said, detail in sql.execute(query.order_by(turns.c.id)):
        if question := detail.get("question"):
            found.setdefault(question, Question(at, said or question, detail.get("topic", "")))
    return list(found.values())[::-1]
