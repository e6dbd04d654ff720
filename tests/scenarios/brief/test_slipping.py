"""Why a student is said to be slipping, from assignments alone."""

from dataclasses import asdict

import pytest
from sqlalchemy import insert

from memory.people import roster
from memory.tables import hand_ins
from schedules.assignments import assignment_store
from schedules.assignments.types import Assignment, HandIn
from tests.support.crowd import CLASS, DAY
from tests.support.school import START

NOW, SIZE = START.timestamp(), 12


def work(sql, days):
    """One letter a day, up to yesterday: Student 0's mark out of 9, or - if they handed in none.

    Their classmates score 8. On a day that is p, nobody hands anything in.
    """
    for number in range(SIZE):
        roster.add_person(sql, f"telegram:{100 + number}", f"Student {number}")
        roster.join(sql, CLASS, f"telegram:{100 + number}", False)
    for ago, went in enumerate(reversed(days), 1):
        due, key = NOW - ago * DAY + 3600, f"work{ago}"
        terms = {"title": key, "due_at": due, "set_by": "", "created_at": due - DAY}
        assignment_store.add(sql, Assignment(id=key, class_id=CLASS, **terms))
        for number in range({"-": 1, "p": SIZE}.get(went, 0), SIZE):
            marks = {"questions": [], "score": 8 if number else int(went), "out_of": 9}
            marks |= {"comment": "", "doubt": ""}
            who = {"assignment_id": key, "person_id": f"telegram:{100 + number}"}
            handed = HandIn(**who, status="returned", handed_at=due - 60, marks=marks)
            sql.execute(insert(hand_ins), asdict(handed))


@pytest.mark.parametrize(
    ("days", "said"),
    [
        ("88888", None),
        ("8888-", None),
        ("88-88", None),
        ("888pp", None),
        ("88883", None),
        ("888--", "stopped working"),
        ("888-p", "stopped working"),
        ("8-8-8", "owing work"),
        ("--8888888", None),
        ("88833", "low marks"),
        ("83388", None),
    ],
)
async def test_the_reason_that_a_tutor_is_given(school, days, said):
    await school.say(school.tutor, "/help")
    await school.app.services.database.write(work, days)
    brief = (await school.whisper(school.tutor, "/brief")).text
    listed = [line for line in brief.splitlines() if line.startswith("•")]
    assert listed == ([f"• {said}: Student 0"] if said else [])


@pytest.mark.slow
async def test_marks_are_compared_on_postgresql_too(postgres_url, school):
    await school.start(database_url=postgres_url)
    await test_the_reason_that_a_tutor_is_given(school, "88833", "low marks")
