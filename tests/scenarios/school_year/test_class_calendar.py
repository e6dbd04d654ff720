"""A tutor changes the class's calendar, and students' days follow it."""

from datetime import date

import pytest

from adapters.messages import Chat, Person
from graph.school_year import changing
from tests.support.enrolment import enrol
from tests.support.school import ZONE
from tests.support.scripting import acts, live, look, run

pytestmark = pytest.mark.slow


async def older_plan(school, days=40, number=1, **more):
    """A running plan from 2 March, with no calendar in it."""
    await school.say(school.tutor, "/help")
    group, person = Chat("telegram", "-100"), Person(str(number), f"Student {'AB'[number - 1]}")
    await school.app.services.database.write(
        enrol, group, person, ZONE.key, date(2027, 3, 2), days, school.clock.now(), **more
    )


async def minutes(school):
    [saved] = await live(school)
    return {d["date"][5:]: sum(t["minutes"] for t in d["tasks"]) for d in saved.plan["days"]}


async def change(school, words):
    return await school.press(school.tutor, await school.say(school.tutor, words), "Confirm")


async def test_a_holiday_in_a_sentence_stops_pushes_and_keeps_the_streak(school):
    await older_plan(school)
    [push] = await school.next_day()
    await school.press(school.student, push, "Done")
    before = await minutes(school)

    question = await school.say(school.tutor, "放假3月3日到5日，全班暂停推送")
    assert "2027-03-03 周三 至 2027-03-05 周五：放假" in question.text
    assert await minutes(school) == before
    sent = len(school.tg.sent)
    await school.press(school.tutor, question, "确认")
    [news] = school.tg.sent[sent:]
    assert "校历有变动" in news.text and "2027-03-05 周五：放假" in news.text

    for _ in range(3):
        assert await school.next_day() == []
        assert await school.skip(hours=13) == []
    assert "holiday" in (await school.say(school.student, "/today")).text
    [push] = await school.next_day()
    assert "no answer" not in push.text
    await school.press(school.student, push, "Done")
    [push] = await school.next_day()
    assert "2 study days" in push.text
    assert max((await minutes(school)).values()) <= 60


async def test_an_older_plan_gets_public_holidays_only_with_a_change_and_can_get_days_back(school):
    await older_plan(school, days=60)
    assert "04-05" in await minutes(school)
    question = await school.say(school.tutor, "/calendar holiday 10 March Sports Day")
    assert "take on its public holidays too" in question.text
    await school.press(school.tutor, question, "Confirm")
    assert not {"03-10", "04-03", "04-04", "04-05"} & set(await minutes(school))

    await school.press(school.tutor, await school.say(school.tutor, "清明不放假"), "确认")
    await school.press(school.tutor, await school.say(school.tutor, "/校历 取消 3月10日"), "确认")
    assert {"03-10", "04-03", "04-04", "04-05"} <= set(await minutes(school))


async def test_a_make_up_day_has_the_minutes_of_the_day_that_it_stands_for(school):
    await older_plan(school, minutes=120, weekday_minutes=[30, 60, 60, 60, 60, 120, 120])
    assert (await minutes(school))["03-06"] > 60
    await school.press(school.tutor, await school.say(school.tutor, "这周六补周一的课"), "确认")
    assert 0 < (await minutes(school))["03-06"] <= 30


async def test_a_push_that_is_queued_is_withdrawn(school):
    await older_plan(school)
    await school.skip(hours=21, minutes=25)
    change = {"edits": [{"kind": "holiday", "first": "2027-03-02", "last": "", "name": ""}]}
    services, sent = school.app.services, len(school.tg.sent)
    outcome = await changing.work_out(services, "telegram:-100", change)
    await school.hold_next_push(due_in=301, held_for=1)
    school.app.delivery.may_send = lambda: False
    await services.database.write(changing.save, outcome, school.clock.now())
    school.app.delivery.may_send = lambda: True
    await school.skip(minutes=1)
    await school.skip(minutes=1)
    assert ["calendar has changed" in each.text for each in school.tg.sent[sent:]] == [True]


async def test_a_holiday_declared_late_mends_the_streak_and_stops_the_nudge(school):
    await older_plan(school)
    [push] = await school.next_day()
    await school.press(school.student, push, "Done")
    await school.next_day()
    await school.next_day()
    await change(school, "/calendar holiday 3-4 March")
    assert await school.skip(hours=13) == []
    [push] = await school.next_day()
    await school.press(school.student, push, "Done")
    assert "2 study days" in (await school.next_day())[0].text


async def test_students_with_no_room_left_are_named_only_in_private(school):
    await older_plan(school, days=12, topics=20)
    await school.whisper(school.tutor, "/help")
    question = await school.say(school.tutor, "/calendar holiday 3-11 March")
    assert "no longer fit: 1" in question.text
    sent = len(school.tg.sent)
    await school.press(school.tutor, question, "Confirm")
    naming = [each.chat_id for each in school.tg.sent[sent - 1 :] if "Student A" in each.text]
    assert naming == [school.tutor.id]


async def test_students_read_it_and_cannot_change_it(school):
    await older_plan(school)
    shown = (await school.say(school.student, "/校历")).text
    assert "2027-05-01 周六 至 2027-05-05 周三：放假（劳动节）" in shown
    assert "2027-05-08 周六：调休上课" in shown
    reply = await school.say(school.student, "/calendar holiday tomorrow")
    assert "只有班级的老师" in reply.text
    question = await school.say(school.tutor, "/calendar holiday tomorrow")
    await school.press(school.student, question, "Confirm")
    assert len(await school.next_day()) == 1


async def test_a_year_whose_make_up_days_are_not_known_is_said_to_be(school):
    await school.skip(days=365 * 12)
    assert "of 2039 are not known" in (await school.say(school.student, "/calendar")).text


async def test_what_cannot_be_done_is_asked_about_or_explained(school):
    await school.say(school.student, "/help")
    for words, answer in [
        ("/calendar holiday 3/4", "Which days"),
        ("/calendar holiday 2027-03-02 to 2027-12-01", "the most at once is 120"),
        ("/calendar holiday 2031-03-02", "too far"),
        (f"/calendar holiday tomorrow {'x' * 41}", "up to 40 characters"),
        ("/calendar cancel half term", "nothing called “half term”"),
        ("明天下午放假", "是哪几天"),
        ("Student A明天放假", "是哪几天"),
    ]:
        assert answer in (await school.say(school.tutor, words)).text


async def test_new_dates_for_a_holiday_replace_the_proposed_ones(school, model):
    edit = {"kind": "holiday", "name": "劳动节", "first": "2027-05-01", "last": "2027-05-03"}
    acts(model, ("change_calendar", {"changes": [edit]}))
    question = await school.say(school.tutor, "we only get three days for Labour Day")
    assert "2027-05-04 Tue to 2027-05-05 Wed: school as usual" in question.text
    await school.press(school.tutor, question, "Confirm")
    assert "already" in (await school.say(school.tutor, "we only get three days")).text
    assert "holiday 2027-05-01..05-03" in (await look(school, model, school.tutor)).system

    acts(model, run("class_calendar"))
    assert (
        "to 2027-05-03 Mon: holiday" in (await school.say(school.student, "when are we off")).text
    )
    acts(model, ("change_calendar", {"changes": [edit]}), then="")
    assert "Only a class's tutors" in (await school.say(school.student, "give us a holiday")).text


async def test_a_tutor_of_two_classes_says_which(school, model):
    art = await school.another_class(-200, "Art", [school.tutor])
    for chat in (school.group, art):
        await school.say(school.tutor, "/help", chat=chat)
    acts(model, ("change_calendar", {"region": "Scotland", "class_name": "art"}))
    await school.press(
        school.tutor, await school.whisper(school.tutor, "Art is in Scotland"), "Confirm"
    )
    told = [each.chat_id for each in school.tg.sent if "calendar has changed" in each.text]
    assert told == [-200]
    assert "those of China" in (await school.say(school.student, "/calendar")).text


async def test_a_class_plan_and_a_plan_that_waits_follow_a_change(school):
    await school.say(school.student, "/help")
    request = "calculus, exam on 2027-03-26, 30 minutes a day"
    card = await school.say(school.tutor, f"/plan class {request}")
    await school.press(school.tutor, card, "Approve")
    card = await school.say(school.student, f"/plan {request.replace('calculus', 'mechanics')}")
    await change(school, "/calendar holiday 3-4 March")
    await school.press(school.tutor, card, "Approve")
    await school.say(school.classmate, "/help")

    [push] = await school.next_day()
    assert sorted(push.notified) == [1, 2] and "mechanics" in str(await live(school))
    await school.skip(hours=13)
    assert await school.next_day() == await school.next_day() == []
    assert sorted((await school.next_day())[0].notified) == [1, 2]
