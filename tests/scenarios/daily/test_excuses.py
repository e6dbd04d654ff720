"""A student is excused for some days, by their own word or a tutor's."""

import pytest
from sqlalchemy import select

from memory import tables
from memory.people import roster
from schedules.school_year import excuses
from schedules.study_plans import plan_store
from tests.scenarios.school_year.test_class_calendar import minutes, older_plan
from tests.support.school import PLAN
from tests.support.scripting import acts, look, run

pytestmark = pytest.mark.slow


async def quiet_days(school, count):
    for _ in range(count):
        assert await school.next_day() == []
        assert await school.skip(hours=13) == []


async def test_three_days_off_bring_no_message_no_pile_and_no_broken_streak(school):
    await older_plan(school)
    [push] = await school.next_day()
    await school.press(school.student, push, "Done")
    [push] = await school.next_day()
    first_task = next(line for line in push.text.splitlines() if "Learn" in line)

    reply = await school.say(school.student, "/excuse 3 days zqflu")
    assert "2027-03-03 Wed to 2027-03-05 Fri" in reply.text
    assert await school.skip(hours=13) == []
    await quiet_days(school, 2)
    assert "excused until 2027-03-05" in (await school.say(school.student, "/today")).text

    [push] = await school.next_day()
    assert first_task.partition("(")[0] in push.text
    assert (await minutes(school))["03-06"] <= 60
    await school.press(school.student, push, "Done")
    assert "2 study days" in (await school.next_day())[0].text
    for table in tables.metadata.sorted_tables:
        rows = await school.app.services.database.read(
            lambda s, t=table: s.execute(select(t)).all()
        )
        assert "zqflu" not in repr(rows), table.name


async def test_past_days_can_be_excused(school):
    await older_plan(school)
    [push] = await school.next_day()
    await school.press(school.student, push, "Done")
    for _ in range(3):
        [push] = await school.next_day()
    await school.say(school.student, "/请假 3月3日到4日")
    await school.press(school.student, push, "Done")
    assert "2 天" in (await school.next_day())[0].text


@pytest.mark.parametrize("words", ["/back", "/resume"])
async def test_coming_back_early_brings_the_pushes_back(school, words):
    await older_plan(school)
    await school.say(school.student, "/excuse until 9 March")
    await quiet_days(school, 1)
    assert "Welcome back" in (await school.say(school.student, words)).text
    assert len(await school.next_day()) == 1
    assert "no excused days" in (await school.say(school.student, "/back")).text


async def test_an_excuse_outlasts_a_pause_and_covers_a_plan_approved_later(school):
    await school.say(school.student, "/excuse 3-4 March")
    await school.approved_plan(PLAN)
    await school.say(school.student, "/pause")
    await school.say(school.student, "/resume")
    assert len(await school.next_day()) == 1
    await school.skip(hours=13)
    await quiet_days(school, 2)
    assert len(await school.next_day()) == 1


async def test_the_end_of_a_plan_is_not_announced_to_a_student_who_is_ill(school):
    await older_plan(school, days=2, topics=2)
    await school.say(school.student, "/excuse until 5 March")
    await quiet_days(school, 4)
    assert await school.next_day()


async def test_the_model_gives_a_last_day_and_can_move_it(school, model):
    await older_plan(school)
    acts(model, ("check_in", {"status": "excused", "last_day": "2027-03-08"}))
    assert "to 2027-03-08" in (await school.say(school.student, "got zqflu, off for a week")).text
    seen = await look(school, model)
    assert "Excused 2027-03-01..03-08" in seen.system and "zqflu" not in seen.everything

    acts(model, ("check_in", {"status": "excused", "last_day": "2027-03-02"}))
    await school.say(school.student, "better than I thought, only until tomorrow")
    await quiet_days(school, 1)
    assert len(await school.next_day()) == 1
    acts(model, run("end_excuse"))
    assert "no excused days" in (await school.say(school.student, "im back")).text


async def test_a_tutor_excuses_a_student_by_name_and_nobody_else(school):
    await older_plan(school)
    await older_plan(school, number=2)
    await school.app.services.database.write(roster.add_person, "telegram:1", "王一天")
    question = await school.say(school.tutor, "王一天病了，请假三天")
    assert "给 王一天 请假：2027-03-01 周一 至 2027-03-03 周三" in question.text
    assert "病" not in (await school.press(school.tutor, question, "确认")).text
    await school.say(school.classmate, "/excuse 王一天 9 March")

    [push] = await school.next_day()
    assert push.notified == [2]
    question = await school.say(school.tutor, "/销假 王一天")
    await school.press(school.tutor, question, "确认")
    assert 1 in (await school.next_day())[0].notified


async def test_a_doubtful_name_is_chosen_from_a_list(school, model):
    for number, name in ((11, "王小明"), (12, "王芳")):
        await school.say(school.tg.user(number, name), "/help")
    acts(model, ("excuse_students", {"names": ["小王"], "last": "2027-03-03"}))
    await school.say(school.tutor, "/help")
    question = await school.whisper(school.tutor, "小王病了，请假三天")
    assert "王芳 已记为请假" in (await school.press(school.tutor, question, "王芳")).text


async def test_days_off_make_nobody_behind_or_quiet_and_tutors_see_them(school, console):
    await older_plan(school)
    await older_plan(school, number=2)
    await school.whisper(school.student, "/excuse 10 days")
    await school.skip(days=9)
    client = await console.client()
    found = (await client.get("/api/v1/classes/telegram:-100/students")).json()["items"]
    assert [each["verdict"] for each in found] == ["excused", "quiet"]
    await school.skip(days=2)
    found = (await client.get("/api/v1/classes/telegram:-100/students")).json()["items"]
    assert [each["verdict"] for each in found] == ["not_begun", "quiet"]
    page = (await client.get("/classes/telegram:-100/calendar")).text
    assert "Student A" in page and "2027-03-01 Mon to 2027-03-10 Wed" in page
    [plan] = await school.app.services.database.read(plan_store.live, "telegram:1")
    page = (await client.get(f"/plans/{plan.id}")).text
    assert ">Excused<" in page and ">Paused<" not in page


async def test_days_that_are_unclear_are_asked_about(school):
    for words, answer in [
        ("/请假 半天", "请哪几天"),
        ("/请假 前天", "请哪几天"),
        ("/excuse a few days", "Which days"),
        ("/excuse 90 days", "the most at once is 60"),
        ("/excuse 2026-12-01", "30 days back"),
    ]:
        assert answer in (await school.say(school.student, words)).text


async def test_an_ordinary_illness_alerts_nobody(school):
    await older_plan(school)
    for words in (
        "I'm ill",
        "im off sick today, I feel awful",
        "/excuse 2 days I have a fever and keep throwing up",
        "我生病了，请假一天",
        "发烧39度，难受死了，今天做不了",
        "/请假 肚子疼，在医院",
    ):
        sent = await school.after(lambda words=words: school.post(school.student, words))
        assert [each.chat_id for each in sent] == [school.group.id]
        assert "12356" not in sent[0].text and "Samaritans" not in sent[0].text


async def test_a_tutor_cannot_end_an_excuse_that_another_class_gave(school):
    await older_plan(school)
    write, span = school.app.services.database.write, ("2027-03-02", "2027-03-04")
    for class_id in ("telegram:-100", "telegram:-200"):
        await write(excuses.excuse, "telegram:1", class_id, *span, "2027-03-01", school.clock.now())

    await write(excuses.come_back, "telegram:1", "telegram:-200", "2027-03-02")

    await quiet_days(school, 1)
    assert "2027-03-04" in (await school.say(school.student, "/today")).text
