"""Finds the students of a class who are slipping, and why, from the work that was due."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from statistics import fmean
from typing import Literal

from sqlalchemy import Connection, select

from memory.people import roster, students
from memory.people.roster import Class
from memory.people.students import ClassStudent
from memory.tables import hand_ins
from schedules.assignments import assignment_store, collecting
from schedules.progress.plan_progress import CREDIT, ClassStanding
from schedules.school_year import excuses
from schedules.school_year.class_calendar import shifted
from schedules.timers.push_policy import local_day

# Work that was due longer ago than this no longer counts.
LOOK_BACK_DAYS = 14
# A student has stopped when they missed something this long ago, and have done nothing since.
STOPPED_DAYS = 2
# One who still works is slipping if they owe this many of the last week's assignments,
OWED = 2
# or if this many marks in a row are this far below the class's mean, as a share of the total.
LOW_MARKS, LOW_BY = 2, 0.3
# A mean of fewer marks says too little.
MIN_MARKED = 5
# If none of so many students hands an assignment in, it was collected some other way.
ON_PAPER = 10

# The most pressing first. Only the first that holds is given.
Why = Literal["stopped", "owes_work", "behind", "low_marks", "no_account"]
WHYS: tuple[Why, ...] = ("stopped", "owes_work", "behind", "low_marks", "no_account")


@dataclass(frozen=True, slots=True)
class Slipping:
    group: Class
    # A `ClassStudent.key`, and their name in a form that no classmate shares.
    key: str
    name: str
    why: Why
    # The assignments and the study days that they missed. For one who stopped, since they did.
    assignments: int
    study_days: int
    # For one who stopped: the days since the first of those.
    days: int


@dataclass(slots=True)
class _Record:
    """Dates, apart from the marks."""

    worked: list[str] = field(default_factory=list)
    owed: list[str] = field(default_factory=list)
    missed: set[str] = field(default_factory=set)
    # How far each mark is above the class's mean, oldest first.
    marks: list[float] = field(default_factory=list)
    behind: bool = False


def of_class(
    sql: Connection, group: Class, standing: ClassStanding, tutors: Collection[str], now: float
) -> list[Slipping]:
    """Nothing counts that was due on a holiday or an excused day, or is still due today."""
    today = local_day(now, group.timezone)
    first = shifted(today, -LOOK_BACK_DAYS)
    records: dict[str, _Record] = defaultdict(_Record)
    everyone = students.of_class(sql, group.id, tutors)
    _add_assignments(sql, records, group, tutors, now)
    for each in standing.students:
        own = records[each.id]
        own.behind = each.verdict == "behind"
        for plan in each.plans:
            own.worked += [day for day, outcome in plan.went.items() if outcome in CREDIT]
            if plan.status == "active":
                own.missed |= {day for day, outcome in plan.went.items() if outcome not in CREDIT}
    options = roster.options_of(sql, [each.person_id for each in everyone])
    holidays = excuses.days_away({}, group, first, today)
    found, names = [], students.labels(everyone)
    for student in everyone:
        own = records[student.key]
        excused = excuses.excused_days(options.get(student.person_id, {}), group.id)
        if today not in excused:
            away = excused | holidays
            own.owed = [day for day in own.owed if day not in away]
            own.missed = {day for day in own.missed if first <= day < today} - away
            if verdict := _judge(student, own, today, away):
                found.append(Slipping(group, student.key, names[student.key], *verdict))
    return found


def _add_assignments(
    sql: Connection, records: dict[str, _Record], group: Class, tutors: Collection[str], now: float
) -> None:
    recent = assignment_store.of_classes(sql, [group.id], now - LOOK_BACK_DAYS * 86400)
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    # Two weeks' marks, question by question, would take most of a page's time to read.
    rows, latest = hand_ins.c, defaultdict[str, float](float)
    totals = (rows.marks[name].as_float() for name in ("score", "out_of"))
    query = select(rows.assignment_id, rows.person_id, rows.handed_at, *totals)
    query = query.where(rows.assignment_id.in_([each.id for each in recent]))
    for assignment_id, person_id, handed_at, score, out_of in sql.execute(query):
        latest[person_id] = max(latest[person_id], handed_at)
        if score is not None and out_of:
            shares[assignment_id][person_id] = score / out_of
    for person_id, handed_at in latest.items():
        records[person_id].worked.append(local_day(handed_at, group.timezone))
    for each in collecting.of(sql, [each for each in recent if each.due_at <= now], tutors):
        if each.handed or each.size < ON_PAPER:
            day = local_day(each.assignment.due_at, group.timezone)
            for student in (*each.missing, *each.no_account):
                records[student.key].owed.append(day)
    for marked in (shares[each.id] for each in recent if len(shares[each.id]) >= MIN_MARKED):
        usual = fmean(marked.values())
        for person_id, share in marked.items():
            records[person_id].marks.append(share - usual)


def _judge(
    student: ClassStudent, own: _Record, today: str, away: set[str]
) -> tuple[Why, int, int, int] | None:
    last = max(own.worked, default="")
    owed, missed = ([day for day in days if day > last] for days in (own.owed, own.missed))
    if not student.person_id:
        return ("no_account", len(owed), 0, 0) if owed else None
    since = min([*owed, *missed], default=today)
    days = (date.fromisoformat(today) - date.fromisoformat(since)).days
    if days - sum(since < day < today for day in away) >= STOPPED_DAYS:
        return "stopped", len(owed), len(missed), days
    week = shifted(today, -7)
    owed, missed = ([day for day in days if day >= week] for days in (own.owed, own.missed))
    latest = own.marks[-LOW_MARKS:]
    holds: dict[Why, bool] = {
        "owes_work": len(owed) >= OWED,
        "behind": own.behind,
        "low_marks": len(latest) == LOW_MARKS and max(latest) <= -LOW_BY,
    }
    return next(((why, len(owed), len(missed), 0) for why in holds if holds[why]), None)
