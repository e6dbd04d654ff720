"""Who has handed an assignment in, and who has not."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from memory.people import roster, students
from memory.people.students import ClassStudent
from memory.tables import assigned, hand_ins
from schedules.assignments.types import Assignment
from schedules.school_year import excuses
from schedules.timers.push_policy import local_day


@dataclass(frozen=True, slots=True)
class Collected:
    """Each student whom the assignment is for is in exactly one of these lists."""

    assignment: Assignment
    on_time: list[ClassStudent] = field(default_factory=list)
    late: list[ClassStudent] = field(default_factory=list)
    # With those who have answered only some of its questions.
    missing: list[ClassStudent] = field(default_factory=list)
    # They have not handed it in, and are excused on the day of its deadline.
    excused: list[ClassStudent] = field(default_factory=list)
    no_account: list[ClassStudent] = field(default_factory=list)

    @property
    def handed(self) -> int:
        return len(self.on_time) + len(self.late)

    @property
    def size(self) -> int:
        return self.handed + len(self.missing) + len(self.excused) + len(self.no_account)


def of(sql: Connection, several: Sequence[Assignment], tutors: Collection[str]) -> list[Collected]:
    """`tutors` are those who are named in the settings."""
    ids = [each.id for each in several]
    groups = {key: roster.get_class(sql, key) for key in {each.class_id for each in several}}
    in_class = {key: students.of_class(sql, key, tutors) for key in groups}
    options = roster.options_of(sql, {one.person_id for own in in_class.values() for one in own})
    query = select(hand_ins.c.assignment_id, hand_ins.c.person_id, hand_ins.c.handed_at)
    query = query.where(hand_ins.c.assignment_id.in_(ids), hand_ins.c.status != "started")
    handed_at = {(key, person_id): at for key, person_id, at in sql.execute(query)}
    chosen = defaultdict(set)
    for row in sql.execute(select(assigned).where(assigned.c.assignment_id.in_(ids))):
        chosen[row.assignment_id].add(row.person_id)

    found = [Collected(each) for each in several]
    for collected in found:
        work = collected.assignment
        group = groups[work.class_id]
        day = local_day(work.due_at, group.timezone if group else "UTC")
        for student in in_class[work.class_id]:
            if not (work.for_everyone or student.person_id in chosen[work.id]):
                continue
            if not student.person_id:
                collected.no_account.append(student)
            elif (at := handed_at.get((work.id, student.person_id))) is not None:
                (collected.late if at > work.due_at else collected.on_time).append(student)
            elif day in excuses.excused_days(options[student.person_id], work.class_id):
                collected.excused.append(student)
            else:
                collected.missing.append(student)
    return found
