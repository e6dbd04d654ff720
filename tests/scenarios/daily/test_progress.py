from datetime import date, datetime

import pytest
from sqlalchemy import insert

from graph.documents.progress_chart import bars
from memory import tables
from memory.learner import session
from memory.people import roster
from schedules.progress import plan_progress
from schedules.study_plans import plan_store
from schedules.timers import timer_store, weekly_digest
from tests.graph.test_documents import plan
from tests.support.school import START, ZONE

CLASS = "telegram:-100"
NOW, DAY = START.timestamp(), 86400
MARKS = {"d": "done", "h": "partly", "s": "skipped", "p": "paused"}


def enrol(sql, number, marks="", status="active", chat=CLASS, subject="calculus", approved=10):
    """A plan from 20 February, with one letter for each day since. Today is 1 March."""
    person, key = f"telegram:{number}", f"{number}/{subject}"
    roster.add_class(sql, roster.Class(CLASS, "telegram", "-100", "Maths", "en", ZONE.key))
    roster.add_person(sql, person, f"Student {'_ABCDEFGH'[number]}")
    roster.join(sql, CLASS, person, False)
    made = plan(subject=subject, start="2027-02-20", rest_days=[])
    row = {"id": key, "person_id": person, "class_id": CLASS, "chat_key": chat, "version": 1}
    row |= {"status": status, "plan": made, "created_at": NOW - 10 * DAY}
    sql.execute(insert(tables.plans), row | {"decided_at": NOW - approved * DAY})
    for offset, (day, mark) in enumerate(zip(made["days"], marks, strict=False)):
        if mark in MARKS:
            row = {"plan_id": key, "day": day["date"], "outcome": MARKS[mark]}
            sql.execute(insert(tables.progress), row | {"recorded_at": NOW + (offset - 9) * DAY})


def asks(sql, number, topic, question, class_id=CLASS, at=NOW):
    exchange = {"event_key": question, "intent": "academic", "said": question, "replied": ""}
    detail = {"topic": topic, "question": question}
    session.record(sql, "c", f"telegram:{number}", exchange, at, class_id=class_id, detail=detail)


@pytest.mark.parametrize(
    ("marks", "length"),
    [("ddd.", 3), ("dddd", 4), ("dhd.", 3), ("dpd.", 2), ("d.d.", 1), ("dsd.", 1), ("dd..", 0)],
)
def test_a_streak_outlasts_rest_pauses_and_an_open_today(marks, length):
    days = plan()["days"]  # Saturday 13 March is a rest day.
    outcomes = {day["date"]: MARKS[m] for day, m in zip(days, marks, strict=False) if m in MARKS}
    assert plan_progress.streak(days, outcomes, "2027-03-14") == length


async def test_progress_has_a_chart_and_keeps_private_plans_out_of_the_group(school):
    database = school.app.services.database
    assert "no plan" in (await school.say(school.student, "/progress")).text
    await database.write(enrol, 1, "ddddd.hdd")
    await database.write(enrol, 1, "dddddd", chat="telegram:1", subject="resit")
    sent = await school.after(lambda: school.post(school.student, "/progress"))
    text = "\n".join(message.text for message in sent)
    assert "On track" in text
    assert "7 of 9 days done, 1 partly · streak: 3" in text
    assert "resit" not in text
    assert [kind for message in sent for kind, *_ in message.files] == ["photo"]
    sent = await school.after(lambda: school.tg.say(school.student, "/progress"))
    assert "resit\n⏳ Behind by 3 days' work" in "\n".join(message.text for message in sent)

    [first, _] = await database.read(plan_progress.of_student, "telegram:1", ZONE.key, NOW)
    assert [bar[1:] for bar in bars(first)[1][5:10]] == [
        *((0, 60, 60), (30, 60, 60), (60, 60, 60), (60, 60, 60), (0, 0, 60))
    ]
    [first, _] = await database.read(
        plan_progress.of_student, "telegram:1", ZONE.key, NOW + 7 * DAY
    )
    assert bars(first)[1][1] == (date(2027, 2, 22), 330, 420, 420)


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else ""


async def test_class_names_students_to_a_tutor_in_private_only(database_url, school):
    if database_url:
        await school.start(database_url=database_url)

    def fill(sql):
        enrol(sql, 1, "ddddddddd")
        enrol(sql, 2, "dddd..s.d")
        enrol(sql, 4, "d")
        enrol(sql, 5, status="paused")
        enrol(sql, 6, status="waiting")
        enrol(sql, 7, approved=1)
        for number, question in [(1, "a"), (1, "a"), (1, "b"), (2, "c")]:
            asks(sql, number, "Limits", question)
        asks(sql, 6, "In private", "d", class_id=None)
        asks(sql, 1, "Elsewhere", "e", class_id="telegram:-200")
        asks(sql, 1, "Long ago", "f", at=NOW - 8 * DAY)

    await school.app.services.database.write(fill)
    await school.app.services.database.write(weekly_digest.ensure, NOW)
    assert "tutors" in (await school.say(school.student, "/class")).text
    school.tutor.started = False
    notice, refused = await school.after(lambda: school.post(school.tutor, "/class"))
    assert notice.chat_id == refused.chat_id == school.group.id
    assert ("in private" in notice.text, "couldn't send" in refused.text) == (True, True)
    assert "Student" not in notice.text + refused.text

    sent = await school.after(lambda: school.tg.say(school.tutor, "/help"))
    [report] = [message for message in sent if "Student A" in message.text]
    assert report.chat_id == school.tutor.id
    assert report.text.replace("• ", "").split("\n\n") == [
        "📊 Maths\nStudents: 6 · questions in the group in the last 7 days: 3",
        "❌ Missed a check-in since 02-23 (2)\nTue, Wed, Thu, Fri, Sat, Sun: Student D\n"
        "Wed, Thu, Fri, Sat: Student B\n"
        "🕘 Not checked in yet today (4): Student A, Student B, Student D, Student G",
        "⏳ Behind (1)\nStudent B: calculus, 5 of 9 days done",
        "💤 Gone quiet (1)\nStudent D: nothing for 9 days",
        "📝 Plans waiting (1): see /pending\nStudent F: calculus",
        "✅ On track (2): Student A, Student G",
        "⏸ Paused (1): Student E",
        "No plan running (1): Student F",
        "❓ Asked about most\nLimits (questions: 3, students: 2)",
    ]


async def test_the_digest_comes_on_sunday_evening_unless_the_week_was_empty(school):
    database = school.app.services.database
    await school.say(school.tutor, "/help")
    await school.whisper(school.tutor, "/brief off")
    await school.whisper(school.tutor, "你好")
    await database.write(enrol, 1, "dd")
    for _ in range(2):
        await database.write(weekly_digest.ensure, school.clock.now())
    assert await school.skip(days=6, hours=7) == []
    [digest] = await school.skip(hours=1, minutes=1)
    assert digest.chat_id == school.tutor.id
    assert "每周简报：Maths" in digest.text
    assert "Student A：已有 14 天" in digest.text

    await database.write(plan_store.end, "1/calculus", "stopped")
    assert await school.skip(days=7) == []
    await database.write(roster.change_class, CLASS, timezone="Europe/London")
    await database.write(weekly_digest.ensure, school.clock.now())
    moved = await database.read(timer_store.get, f"digest/{CLASS}")
    assert moved.due_at == datetime.fromisoformat("2027-03-14T18:00Z").timestamp()
