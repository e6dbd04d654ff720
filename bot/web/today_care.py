"""What the console shows of care: alerts, who has seen them, and weak signals."""

from dataclasses import dataclass

from sqlalchemy import Connection

from graph.brief.gather import Brief
from memory.learner import alerts, namesakes
from memory.learner.alerts import Alert, Mark
from memory.learner.namesakes import Namesake
from memory.learner.weak_signals import Summary
from memory.people import roster

# Today lists this many of the alerts that were seen last, so that a slip can be undone.
RECENTLY_SEEN = 3


@dataclass(frozen=True, slots=True)
class Care:
    alerts: list[Alert]
    seen: list[Alert]
    weak: list[Summary]
    # By alert.
    marks: dict[str, list[Mark]]
    # Of the students, and of those who marked an alert.
    names: dict[str, str]
    # By class and student.
    namesakes: dict[tuple[str, str], Namesake | None]


def load(sql: Connection, brief: Brief) -> Care:
    seen = alerts.seen_in(sql, brief.classes, RECENTLY_SEEN)
    return described(sql, brief.alerts, seen, brief.weak)


def described(sql: Connection, raised: list[Alert], seen: list[Alert], weak: list[Summary]) -> Care:
    marks = alerts.marks_on(sql, [alert.id for alert in (*raised, *seen)])
    students = {(alert.class_id, alert.person_id) for alert in (*raised, *seen)}
    students |= {(each.class_id, each.person_id) for each in weak}
    ids = {key for _, key in students} | {mark.by for each in marks.values() for mark in each}
    names = {key: each.name or key for key, each in roster.profiles(sql, ids).items()}
    shared = {student: namesakes.of(sql, *student) for student in students}
    return Care(raised, seen, weak, marks, names, shared)
