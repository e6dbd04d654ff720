import asyncio
import io
import re

import docx
import icalendar
import pytest

from schedules.study_plans import versions
from schedules.study_plans.plan_store import live
from tests.support.school import PLAN


async def history(school):
    read = school.app.services.database.read
    [saved] = await read(live, "telegram:1")
    return [(v.version, v.status, v.decided_by) for v in await read(versions.of, saved.id)]


@pytest.mark.slow
async def test_the_card_is_short_has_a_calendar_and_stays_open_after_the_full_plan(school):
    card = await school.say(school.student, PLAN)
    assert len(card.text.partition("📋")[2]) < 950
    assert "hours a week" in card.text
    assert [kind for message in school.tg.sent for kind, *_ in message.files] == ["photo"]
    for reader in (school.tutor, school.student):
        [(_, _, data)] = (await school.press(reader, card, "Full plan")).files
        assert "2027-06-07" in "".join(p.text for p in docx.Document(io.BytesIO(data)).paragraphs)
    assert "Only a tutor" in await school.press(school.classmate, card, "Full plan")
    assert "approved" in (await school.press(school.tutor, card, "Approve")).text


async def test_two_tutors_pressing_at_once_give_one_decision(school):
    second = school.tg.user(4, "Second tutor")
    await school.start(tutors="telegram:4")
    card = await school.say(school.student, PLAN)
    toasts = await asyncio.gather(
        school.tg.press(school.tutor, card, "Approve"), school.tg.press(second, card, "Reject")
    )
    await school.app.settle()
    assert sorted("already answered" in toast for toast in toasts) == [False, True]
    assert sum("your plan" in message.text for message in school.tg.sent) == 1


async def test_a_students_change_replaces_the_card_and_the_old_one_approves_nothing(school):
    old = await school.say(school.student, PLAN)
    new = await school.say(school.student, "/plan change 45 minutes a day")
    assert "60 → 45" in new.text
    assert "older version" in await school.press(school.tutor, old, "Approve")
    await school.press(school.tutor, new, "Approve")
    assert await history(school) == [(1, "superseded", None), (2, "approved", "telegram:3")]


async def test_an_approved_plan_goes_on_until_its_change_is_approved(school):
    await school.approved_plan()
    await school.whisper(school.tutor, "hello")
    await school.whisper(school.student, "change my plan: 90 minutes a day, marker-7 is ill")
    [card] = [message for message in school.tg.sent if message.chat_id == 3 and message.buttons]
    assert "marker-7" not in card.text
    assert "60 minutes" in (await school.say(school.student, "/plan export md")).text
    await school.press(school.tutor, card, "Approve")
    assert "90 minutes" in (await school.say(school.student, "/plan export md")).text
    [push] = await school.next_day()
    assert push.chat_id == school.group.id


async def test_a_waiting_card_is_nudged_once_and_expires_with_a_notice_to_both(school):
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "hello")
    await school.whisper(school.student, PLAN)
    nudges = [*await school.skip(days=3), *await school.skip(days=3)]
    assert [message.chat_id for message in nudges if "still waiting" in message.text] == [3]
    notices = await school.skip(days=9)
    assert {m.chat_id for m in notices if "expired" in m.text or "in time" in m.text} == {1, 3}


async def test_a_card_is_neither_nudged_nor_expired_in_quiet_hours(school):
    await school.say(school.student, PLAN)
    assert await school.skip(days=2, hours=13) == []
    assert "still waiting" in (await school.next_day("06:00"))[-1].text
    assert await school.skip(days=11, hours=17) == []
    assert any("in time" in message.text for message in await school.next_day("06:00"))


async def test_a_change_repeats_no_topic_that_was_learned_before_or_while_it_waited(school):
    async def study(days):
        pushes = []
        for _ in range(days):
            [push] = [message for message in await school.next_day() if "Done" in message.buttons]
            await school.press(school.student, push, "Done")
            pushes.append(push.text)
        return set(re.findall(r"Learn: (.+?) \(", "".join(pushes)))

    await school.approved_plan(PLAN.replace("06-07", "03-12"))
    before = await study(2)
    card = await school.say(school.student, "/plan change 90 minutes a day")
    assert all(title in card.text.partition("Already learned")[2] for title in before)
    before |= await study(1)
    await school.press(school.tutor, card, "Approve")

    [saved] = await school.app.services.database.read(live, "telegram:1")
    coming = [task for day in saved.plan["days"][3:] for task in day["tasks"]]
    taught = {task["title"] for task in coming if task["kind"] == "learn"}
    assert taught == {topic["title"] for topic in saved.plan["topics"]} - before
    assert before & {task["title"] for task in coming}


@pytest.mark.slow
async def test_a_tutor_assigns_one_plan_to_the_class(school):
    for student in (school.student, school.classmate):
        await school.say(student, "hello")
    card = await school.say(school.tutor, PLAN.replace("/plan", "/plan class"))
    assert "now have the plan: 2" in (await school.press(school.tutor, card, "Approve")).text
    [push] = await school.next_day()
    assert sorted(push.notified) == [1, 2]
    sent = await school.after(lambda: school.post(school.classmate, "/plan export"))
    files = {name: data for message in sent for _, name, data in message.files}
    assert sorted(files) == ["plan.docx", "plan.ics", "plan.md"]
    assert len(icalendar.Calendar.from_ical(files["plan.ics"]).walk("VEVENT")) > 70


async def test_a_private_remark_that_reads_like_a_subject_is_shown_to_the_student_first(school):
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "hello")
    question = await school.whisper(school.student, PLAN.replace("mechanics", "lupus"))
    assert "tutors will see a plan for: calculus, lupus" in question.text
    await school.press(school.student, question, "Cancel")
    assert {message.chat_id for message in school.tg.sent if "lupus" in message.text} == {1}
