"""The one rule for which assignments' keys are kept back.

Until the deadline they are kept from everyone, in any class or none, as classes share questions
and anyone can open a second account. After it they are kept from whoever can still hand in,
or add to their work, which is until it is returned or the assignment closes.
"""

from collections.abc import Collection
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, bindparam, exists, select

from memory.people import linked_accounts
from memory.people.roster import IS_STUDENT, SANDBOX_PREFIX
from memory.tables import assigned, assignments, hand_ins, members
from schedules.assignments.types import Assignment


def kept_from(
    sql: Connection, person_id: str, now: float, group: str = "", tutors: Collection[str] = ()
) -> list[Assignment]:
    """`group` is the class whose students would see a key too, apart from `tutors`."""
    given = {"accounts": linked_accounts.of(sql, person_id), "tutors": list(tutors)}
    rows = sql.execute(_query(), {**given, "person": person_id, "now": now, "group": group})
    return [Assignment(**row) for row in rows.mappings()]


@cache
def _query() -> Select[Any]:
    """Built once, as nearly every turn runs it."""
    work, who = assignments.c, members.c.person_id
    is_theirs = exists().where(assigned.c.assignment_id == work.id, assigned.c.person_id == who)
    is_returned = exists().where(
        hand_ins.c.assignment_id == work.id,
        hand_ins.c.person_id == who,
        hand_ins.c.status == "returned",
    )
    can_hand_in = exists().where(
        members.c.class_id == work.class_id,
        who.in_(bindparam("accounts")) | (members.c.class_id == bindparam("group")),
        who.not_in(bindparam("tutors")),
        IS_STUDENT,
        work.for_everyone | is_theirs.correlate_except(assigned),
        ~is_returned.correlate_except(hand_ins),
    )
    # What is set in a rehearsal stays in it.
    is_real = ~work.class_id.startswith(SANDBOX_PREFIX) | work.class_id.in_(
        select(members.c.class_id).filter_by(person_id=bindparam("person"))
    )
    query = select(assignments).where(work.status == "open", is_real)
    return query.where((work.due_at >= bindparam("now")) | can_hand_in)
