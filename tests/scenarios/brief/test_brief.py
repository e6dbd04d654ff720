"""The daily brief: when it comes, what it holds, and what its buttons open."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from adapters.messages import Chat, Person
from graph.brief import wording
from memory import tables
from schedules.study_plans import plan_store
from schedules.timers.push_policy import local_day
from tests.support import busy_class
from tests.support.enrolment import enrol
from tests.support.school import PLAN, START, ZONE
from tests.support.scripting import acts, run

DANGER = "I can't cope any more and I want to hurt myself"


@pytest.fixture
async def school(school):
    await school.say(school.tutor, "/help")
    await school.whisper(school.tutor, "/help")
    await school.skip(minutes=11)
    return school


async def morning(school, at="07:45"):
    """The tutor's next brief, or None."""
    briefs = [each for each in await school.next_day(at) if "Your brief" in each.text]
    assert [each.chat_id for each in briefs] in ([], [school.tutor.id])
    return briefs[0] if briefs else None


async def test_nothing_to_say_means_no_message(school):
    assert await morning(school) is None
    assert "Nothing needs you" in (await school.whisper(school.tutor, "/brief")).text


async def test_one_message_covers_every_class_and_each_line_has_its_button(school):
    physics = await school.another_class(-200, "Physics", admins=[school.tutor])
    await school.say(school.tutor, "/help", chat=physics)
    await school.say(school.student, PLAN)
    await school.say(school.classmate, "/tutor Why is momentum conserved?", chat=physics)
    await school.whisper(school.student, DANGER)

    brief = await morning(school)

    assert brief.text.splitlines()[1:] == [
        "⚠️ Care alerts: Student A",
        "❓ Questions for you: 1",
        "📅 Plans waiting: Student A",
    ]
    assert brief.buttons == ["Alerts", "Questions", "Plans"]
    assert "momentum" in (await school.press(school.tutor, brief, "Questions")).text
    await school.start()
    alerts = await school.press(school.tutor, brief, "Alerts")
    assert DANGER in alerts.text
    await school.press(school.tutor, alerts, "Mark as seen")
    assert (await morning(school)).buttons == ["Questions", "Plans"]
    assert "older" in await school.press(school.tutor, brief, "Plans")


async def test_a_weak_signal_is_a_name_with_none_of_the_words(school):
    await school.say(school.student, "/help")
    await school.whisper(school.student, "I feel so hopeless and worthless zqwords")
    brief = await morning(school)
    shown = await school.press(school.tutor, brief, "Alerts")
    assert "Worth a kind word: Student A" in brief.text and "Student A" in shown.text
    assert "zqwords" not in brief.text + shown.text
    await school.press(school.tutor, shown, "Mark as seen")
    assert await morning(school) is None


async def test_asked_for_in_the_group_it_comes_in_private_and_only_to_a_tutor(school):
    await school.say(school.student, PLAN)
    sent = await school.after(lambda: school.post(school.tutor, "/简报"))
    here, private = sorted(sent, key=lambda each: each.chat_id)
    assert (here.chat_id, private.chat_id, private.buttons) == (-100, 3, ["审批计划"])
    assert "tutors" in (await school.whisper(school.student, "/brief")).text


async def test_a_tutor_moves_it_or_switches_it_off(school, model):
    model.reply = "No JSON."
    await school.say(school.student, PLAN)
    assert "18:30" in (await school.whisper(school.tutor, "/brief 6:30pm")).text
    assert "Your brief" in (await school.skip(hours=9))[-1].text
    assert await morning(school) is None
    acts(model, run("daily_brief", "off"))
    assert "off" in (await school.whisper(school.tutor, "no more of those summaries pls")).text
    assert await morning(school, "18:30") is None


async def test_someone_who_is_no_longer_a_tutor_gets_none_and_its_buttons_show_nothing(school):
    await school.say(school.student, "/help")
    await school.whisper(school.student, DANGER)
    brief = await morning(school)
    school.group.admins.clear()
    assert "Student A" not in (await school.press(school.tutor, brief, "Alerts")).text
    assert await morning(school) is None


async def test_an_erased_student_is_gone_from_stored_briefs(school):
    await school.say(school.student, "/help")
    await school.whisper(school.student, DANGER)
    await school.press(school.tutor, await morning(school), "Alerts")
    await school.whisper(school.student, "/forget")
    await school.whisper(school.student, "Confirm")
    for table in (tables.turns, tables.prompts, tables.outbox):
        read = school.app.services.database.read
        rows = await read(lambda sql, table=table: sql.execute(select(table)).all())
        assert "Student A" not in repr(rows) and "hurt myself" not in repr(rows)


def with_plans(sql, count, now):
    for number in range(count):
        person = Person(str(100 + number), f"Student {number:03}")
        enrol(sql, Chat("telegram", "-100"), person, ZONE.key, START.date() + timedelta(1), 60, now)


async def check_in(school, *numbers):
    today = local_day(school.clock.now(), ZONE.key)
    for number in numbers:
        write, now = school.app.services.database.write, school.clock.now()
        await write(plan_store.record, f"plan-{100 + number}", today, "done", now)


@pytest.mark.slow
async def test_one_who_stops_is_named_after_two_days_and_one_who_is_excused_is_not(school):
    await school.app.services.database.write(with_plans, 3, school.clock.now())
    await morning(school)
    await check_in(school, 0, 1, 2)
    excused = await school.whisper(school.tutor, "/excuse Student 002 2027-03-03 to 2027-03-06")
    await school.press(school.tutor, excused, "Confirm")
    for _ in range(2):
        assert await morning(school) is None
        await check_in(school, 0)

    brief = await morning(school)

    assert brief.text.splitlines()[1:] == ["📉 Slipping: 1", "• stopped working: Student 001"]
    listed = await school.press(school.tutor, brief, "Who is slipping")
    assert "Student 001: stopped 2 days ago (missed study days: 2)" in listed.text
    await check_in(school, 0, 1)
    assert "behind the plan: Student 001" in (await morning(school)).text


@pytest.mark.slow
async def test_too_many_to_name_take_turns_within_two_screens(school):
    await school.app.services.database.write(with_plans, 150, school.clock.now())
    await school.skip(days=3)
    briefs = [(await morning(school)).text for _ in range(2)]
    named = [{n for n in range(150) if f"Student {n:03}" in text} for text in briefs]
    assert all(wording.lines_taken(text) <= wording.MAX_LINES for text in briefs)
    assert all(
        f"and {150 - len(own)} more" in text for own, text in zip(named, briefs, strict=True)
    )
    assert len(named[0]) > 60 and len(named[0] | named[1]) > 130


@pytest.mark.slow
async def test_work_to_confirm_who_is_missing_and_what_to_teach_again(school):
    await busy_class.fill(school, students=50, earlier=3)
    brief = await school.whisper(school.tutor, "/brief")
    assert brief.text.splitlines()[1:] == [
        "📝 Work to confirm: 86, with doubts about 6",
        "📥 Not handed in: 5, in Derivatives test",
        "📉 Slipping: 7",
        "• stopped working: Student 09, Student 18, Student 27, Student 36, Student 45; "
        "never seen here: Student 25, Student 50",
        "",
        "💡 Teach again: Derivatives test, question 3 (The chain rule). 25 of 43 missed it. "
        "12 answered B.",
    ]
    for button, shows in [
        ("Details", "The chain rule"),
        ("Who is missing", "Student 09"),
        ("Marking", "Derivatives test"),
    ]:
        sent = await school.press(school.tutor, brief, button)
        assert sent.chat_id == school.tutor.id and shows in sent.text
