"""A class's plan is one thing, which every student has a copy of."""

from datetime import datetime

import pytest
from sqlalchemy import select, update

from memory.people import roster
from memory.tables import plans
from schedules.study_plans import plan_store
from tests.support.school import ZONE
from tests.support.scripting import acts

pytestmark = pytest.mark.slow

CALCULUS = "/plan class calculus, exam on 2027-03-26, 30 minutes a day"
MECHANICS = "/plan class mechanics, exam on 2027-03-27, 30 minutes a day"


async def with_class_plan(school, request=CALCULUS):
    for student in (school.student, school.classmate):
        await school.say(student, "hello")
    return await approve(school, request)


async def approve(school, request, tutor=None):
    card = await school.say(tutor or school.tutor, request)
    return await school.press(
        tutor or school.tutor, card, "批准" if "计划" in request else "Approve"
    )


async def confirm(school, order, tutor=None):
    """What the bot sends once the order is confirmed."""
    question = await school.say(tutor or school.tutor, order)
    assert "go ahead" in question.text or "要这样做吗" in question.text, question.text
    return await school.after(lambda: school.post(tutor or school.tutor, "Confirm"))


async def pushed(school, at="07:30"):
    """Who is sent tasks in the group tomorrow at this time."""
    sent = await school.next_day(at)
    return sorted(
        {
            user
            for each in sent
            if "Done" in str(each.buttons) or "完成" in str(each.buttons)
            for user in each.notified
        }
    )


async def plan_of(school, user):
    return (await school.app.services.database.read(plan_store.live, f"telegram:{user.id}"))[
        -1
    ].plan


async def coming(school, user):
    today = str(datetime.fromtimestamp(school.clock.now(), ZONE).date())
    return [day for day in (await plan_of(school, user))["days"] if day["date"] > today]


async def do_days(school, count, *students):
    for _ in range(count):
        for push in await school.next_day():
            for student in students:
                if student.id in push.notified:
                    await school.press(student, push, "Done")


async def test_two_teachers_each_set_thirty_minutes(school):
    await with_class_plan(school)
    news = await approve(school, MECHANICS)
    assert "now have the plan: 2" in news.text
    assert "first write here" in news.text
    [push] = await school.next_day()
    assert sorted(push.notified) == [1, 2]
    live = await school.app.services.database.read(plan_store.live, "telegram:1")
    assert plan_store.minutes_by_date(live)["2027-03-02"] == 60
    assert await coming(school, school.student) == await coming(school, school.classmate)


async def test_a_student_with_no_room_is_named_once_and_only_in_private(school):
    await school.whisper(school.tutor, "hello")
    await with_class_plan(school)
    write = school.app.services.database.write
    await write(roster.change_own_options, "telegram:1", {"daily_limit": 30})
    before = len(school.tg.sent)
    await approve(school, MECHANICS.replace("03-27", "03-26"))
    await school.say(school.student, "/today")
    named = [each for each in school.tg.sent[before:] if "Student A" in each.text]
    assert [each.chat_id for each in named] == [school.tutor.id]
    assert any("now have the plan: 1" in each.text for each in school.tg.sent[before:])
    own = "/plan for Student A: mechanics, exam on 2027-03-26, 30 minutes a day"
    assert "does not fit" in (await school.whisper(school.tutor, own)).text
    await write(roster.change_own_options, "telegram:1", {"daily_limit": 60})
    assert "mechanics" in (await school.say(school.student, "/today")).text


async def test_the_class_is_paused_and_each_keeps_a_pause_of_their_own(school):
    await with_class_plan(school)
    await school.say(school.classmate, "/pause")
    [news] = await confirm(school, "/暂停 全班 3天")
    assert "2027-03-04" in news.text
    assert "A tutor has paused" in (await school.say(school.student, "/today please")).text
    assert "Send /resume" in (await school.say(school.classmate, "/today please")).text
    assert "paused for everyone" in (await school.say(school.student, "/resume please go on")).text
    assert [await pushed(school) for _ in range(3)] == [[], [], [1]]
    await confirm(school, "/pause class")
    assert await pushed(school) == []
    [news] = await confirm(school, "/resume class")
    assert "恢复了全班" in news.text
    assert await pushed(school) == [1]


async def test_nothing_happens_unconfirmed_or_on_a_students_word(school):
    await with_class_plan(school)
    for order in (
        "/pause class 3 days",
        "/plan stop class",
        "/plan change class Sundays off",
        "/settings class time 18:30",
    ):
        assert "Only a tutor" in (await school.say(school.student, order)).text
    await school.press(school.tutor, await school.say(school.tutor, "/pause class"), "Cancel")
    assert "nothing is paused" in (await school.say(school.tutor, "/pause class for a bit")).text
    assert await pushed(school) == [1, 2]


async def test_the_push_moves_for_all_but_those_with_their_own_time(school):
    await with_class_plan(school)
    await school.say(school.classmate, "/settings time 07:30")
    [news] = await confirm(school, "/设置 班级 时间 18:30")
    assert "18:30" in news.text
    assert await pushed(school) == [2]
    [push] = await school.skip(hours=11)
    assert list(push.notified) == [1]


async def test_a_change_reaches_each_copy_from_where_its_student_is(school):
    await with_class_plan(school)
    third = school.tg.user(4, "Student C")
    await school.say(third, "/today")
    await school.approved_plan("/plan change Fridays off", third)
    await school.say(school.classmate, "/settings time 08:00")
    await do_days(school, 3, school.student, third)
    past = (await plan_of(school, school.student))["days"][:3]
    card = await school.say(school.tutor, "/计划 修改 全班 3月8日到10日休息")
    assert "2027-03-08" in [day["date"] for day in await coming(school, school.student)]
    sent = await school.after(lambda: school.post(school.tutor, "批准", reply_to=card))
    assert [each.chat_id for each in sent] == [school.group.id]
    assert "已为 3 名学生更新" in sent[0].text
    for student in (school.student, school.classmate, third):
        dates = {day["date"] for day in await coming(school, student)}
        assert not dates & {"2027-03-08", "2027-03-09", "2027-03-10"}
        assert ("2027-03-12" in dates) == (student is not third)
    assert (await plan_of(school, school.student))["days"][:3] == past
    assert (await plan_of(school, school.classmate))["remind_at"] == "08:00"
    # The one who has done nothing still has the first lesson ahead.
    first = past[0]["tasks"][0]["title"]
    today = (await school.say(school.classmate, "/today")).text
    assert first in today
    assert "3 of 3" in (await school.say(school.student, "/progress, in English please")).text


async def test_it_asks_which_plan_and_works_in_private(school):
    await with_class_plan(school)
    await approve(school, MECHANICS)
    which = await school.whisper(school.tutor, "/plan stop class")
    question = await school.press(school.tutor, which, "mechanics · 2027-03-27")
    assert "students: 2" in question.text
    before = len(school.tg.sent)
    await school.press(school.tutor, question, "Confirm")
    [news] = [each for each in school.tg.sent[before:] if each.chat_id == school.group.id]
    assert "stopped the class plan for mechanics" in news.text
    assert "mechanics" not in (await school.say(school.student, "/today")).text
    sent = await school.after(lambda: school.post(school.tutor, "/计划 导出"))
    files = {name: data for message in sent for _, name, data in message.files}
    assert sorted(files) == ["plan.docx", "plan.ics", "plan.md"]
    assert "全班" in files["plan.md"].decode()


async def test_it_outlives_its_author(school):
    await with_class_plan(school)
    colleague = school.tg.user(5, "Tutor Two")
    school.group.admins.append(colleague)
    await school.skip(minutes=2)
    question = await school.whisper(school.tutor, "/forget")
    await school.whisper(school.tutor, "Confirm", reply_to=question)
    assert not (await school.app.services.database.read(roster.profile, "telegram:3")).name
    await approve(school, "/plan change class 45 minutes a day", colleague)
    assert (await plan_of(school, school.student))["limits"]["minutes"] == 45
    assert await pushed(school) == [1, 2]


async def test_newcomers_join_where_the_class_is(school):
    await with_class_plan(school)
    await do_days(school, 4, school.student)
    asks, joins, chats = (school.tg.user(n, f"Student {n}") for n in (11, 12, 13))
    robot = school.tg.user(14, "Robot").json() | {"is_bot": True}
    assert (
        await school.after(
            lambda: school.tg.say(
                school.tutor, None, chat=school.group, new_chat_members=[robot, joins.json()]
            )
        )
        == []
    )
    assert await school.after(lambda: school.tg.say(chats, "morning all", chat=school.group)) == []
    [today] = [
        d for d in (await plan_of(school, school.student))["days"] if d["date"] == "2027-03-05"
    ]
    assert today["tasks"][0]["title"] in (await school.say(asks, "/today")).text
    assert await pushed(school) == [1, 2, 11, 12, 13]
    for new in (asks, joins, chats):
        assert await coming(school, new) == await coming(school, school.student)


async def test_leavers_stoppers_and_tutors_do_not_get_it(school):
    await with_class_plan(school)
    question = await school.say(school.student, "/plan stop")
    await school.say(school.student, "Confirm", reply_to=question)
    assert "no plan" in (await school.say(school.student, "/today")).text
    gone = school.classmate.json()
    await school.after(
        lambda: school.tg.say(school.classmate, None, chat=school.group, left_chat_member=gone)
    )
    assert await pushed(school) == []
    assert "calculus" in (await school.say(school.classmate, "/today")).text
    school.group.admins.append(school.classmate)
    await school.skip(minutes=2)
    assert "no plan" in (await school.say(school.tutor, "/today")).text
    assert await pushed(school) == []


async def test_a_tutor_makes_a_plan_for_one_student(school):
    await school.say(school.student, "hello")
    card = await school.say(
        school.tutor, "/plan for Student A: GCSE maths, exam 13 May, 30 minutes a day"
    )
    assert "Study plan for Student A" in card.text
    assert "Goal: GCSE maths," in card.text
    news = await school.press(school.tutor, card, "Approve")
    assert "Tutor has set you a plan" in news.text
    assert list(news.notified) == [1]
    assert await pushed(school) == [1]
    news = await approve(school, "/plan change Student A 45 minutes a day")
    assert "has changed your plan" in news.text
    [news] = await confirm(school, "/pause Student A")
    assert list(news.notified) == [1]
    assert await pushed(school) == []


async def test_a_plan_asked_for_in_private_stays_out_of_the_group(school):
    student = school.tg.user(6, "王小明")
    await school.say(student, "hello")
    await school.whisper(student, "hello")
    before = len(school.tg.sent)
    card = await school.whisper(school.tutor, "/计划 给王小明 数学，5月13日考试，每天30分钟")
    assert "王小明 的学习计划" in card.text
    assert {each.chat_id for each in school.tg.sent[before:]} == {3}
    await school.press(school.tutor, card, "批准")
    assert {each.chat_id for each in school.tg.sent[before:]} == {3, 6}
    assert "私聊" in (await school.say(school.tutor, "/暂停 王小明 3天")).text


async def test_unknown_and_shared_names_are_asked_about(school):
    twin = school.tg.user(7, "Student A")
    for student in (school.student, twin):
        await school.say(student, "hello")
    terms = "calculus, exam 13 May, 30 minutes a day"
    assert (
        "no student called “Zed”"
        in (await school.say(school.tutor, f"/plan for Zed: {terms}")).text
    )
    school.tutor.started = True
    sent = await school.after(lambda: school.post(school.tutor, f"/plan for student a: {terms}"))
    [which] = [each for each in sent if each.chat_id == school.tutor.id]
    owners = select(plans.c.person_id)
    read = school.app.services.database.read
    assert await read(lambda sql: list(sql.scalars(owners))) == []
    await school.press(school.tutor, which, "Student A (…7)")
    assert await read(lambda sql: list(sql.scalars(owners))) == ["telegram:7"]
    await school.say(school.tg.user(8, "王芳"), "hello")
    for request in (
        "为王芳制定数学计划，5月13日考试，每天30分钟",
        "物理，5月13日考试，每天30分钟，给王芳",
    ):
        assert "王芳 的学习计划" in (await school.say(school.tutor, f"/计划 {request}")).text
    assert "Study plan for Tutor" in (await school.say(school.tutor, f"/plan for {terms}")).text


async def test_a_class_plan_does_not_make_silent_students_look_active(school):
    await school.say(school.student, "hello")
    await school.skip(days=9)
    await approve(school, CALCULUS)
    report = (await school.whisper(school.tutor, "/class")).text
    assert "Student A: nothing for 9 days" in report
    assert "Class plan for calculus: 1 of 1 students have it" in report


async def test_a_model_acts_on_the_class_and_on_one_student(school, model):
    await with_class_plan(school)
    acts(model, ("change_plan", {"do": "pause", "for_class": True, "until": "2027-03-03"}))
    question = await school.whisper(school.tutor, "give everyone tomorrow off, back on Wednesday")
    assert "Class plan #" in model.requests[-1].everything
    await school.press(school.tutor, question, "Confirm")
    assert [await pushed(school), await pushed(school)] == [[], [1, 2]]

    acts(model, ("change_setting", {"name": "push_time", "value": "09:00", "for_class": True}))
    question = await school.whisper(school.tutor, "send the tasks of the class at nine")
    await school.press(school.tutor, question, "Confirm")
    acts(model, ("change_plan", {"do": "stop", "student": "student b"}))
    question = await school.say(school.tutor, "take B off the plan")
    assert "Stop calculus for Student B" in question.text
    assert list((await school.press(school.tutor, question, "Confirm")).notified) == [2]
    assert await pushed(school, "09:00") == [1]

    subjects = [{"name": "mechanics", "exam_date": "2027-03-26"}]
    acts(
        model, ("request_plan", {"subjects": subjects, "minutes": [30] * 7, "student": "Student B"})
    )
    card = await school.say(school.tutor, "B is to do mechanics, half an hour a day until the 26th")
    assert "Study plan for Student B" in card.text


async def test_the_class_plan_of_an_earlier_release_is_left_alone(school):
    await with_class_plan(school)

    def untie(sql):
        sql.execute(update(plans).values(copy_of=None))
        sql.execute(update(plans).filter_by(status="assigned").values(person_id="telegram:3"))

    await school.app.services.database.write(untie)
    assert "No class plan" in (await school.say(school.tutor, "/pause class")).text
    assert "no plan" in (await school.say(school.tg.user(11, "New"), "/today")).text
    assert await pushed(school) == [1, 2]


async def test_a_first_check_in_counts(school):
    await with_class_plan(school)
    await school.next_day()
    new = school.tg.user(11, "New")
    await school.after(lambda: school.tg.say(new, "打卡", chat=school.group))
    assert "1 of 1 days done" in (await school.whisper(new, "/progress please")).text


async def test_a_class_that_runs_out_of_time_brings_one_line_and_no_cards(school):
    await with_class_plan(school)
    question = await school.say(school.tutor, "/pause class until 2027-03-25")
    assert "no longer fit" in question.text
    await school.press(school.tutor, question, "Confirm")
    await school.skip(days=23)
    sent = [*await school.next_day(), *await school.skip(minutes=5)]
    assert not [each for each in sent if "Approve" in each.buttons]
    report = (await school.whisper(school.tutor, "/class")).text
    assert "no longer fit (2): Student A, Student B" in report


@pytest.mark.parametrize(
    ("whose", "name"), [("class", "the whole class"), ("for Student A:", "Student A")]
)
async def test_a_tutor_is_told_to_move_the_rest_day_on_the_card(school, whose, name):
    await school.say(school.student, "hello")
    card = await school.say(school.tutor, f"/plan {whose} calculus, exam 13 May, 30 minutes a day")
    assert "/plan change" not in card.text and "Mon off, study on Sun" in card.text

    question = await school.press(school.tutor, card, "Request changes")
    assert name in question.text
    assert "Rest days: Mon" in (await school.say(school.tutor, "Mon off, study on Sun")).text


async def test_a_tutors_sentence_that_names_no_student_is_asked_about(school):
    words = "give everyone a chemistry plan, exam 20 May, 20 min a day"
    assert "Whose plan is this?" in (await school.say(school.tutor, words)).text
    question = await school.say(school.tutor, "make a plan: calculus, exam 20 May, 20 min a day")
    card = await school.press(school.tutor, question, "It is my own plan")
    assert "Study plan for Tutor" in card.text
    assert "/设置 班级 时间" in (await school.say(school.tutor, "全班推送改到晚上7点可以吗")).text


async def test_a_tutor_moves_one_students_push(school):
    await with_class_plan(school)
    await confirm(school, "/settings Student A time 18:30")
    assert await pushed(school) == [2]
    assert [list(each.notified) for each in await school.skip(hours=11)] == [[1]]


async def test_news_of_a_plan_waits_for_a_student_with_no_private_chat(school):
    await school.say(school.student, "hello")
    request = "/plan for Student A: calculus, exam 13 May, 30 minutes a day"
    warning = await school.press(
        school.tutor, await school.whisper(school.tutor, request), "Approve"
    )
    assert "Ask them to send me a private message" in warning.text

    sent = await school.after(lambda: school.tg.say(school.student, "hello"))

    assert any("Tutor has set you a plan" in each.text for each in sent)
