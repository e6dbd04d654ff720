"""Checking in as people say it, and what must not be taken for a check-in."""

from io import BytesIO

import pytest
from PIL import Image

from tests.support.scripting import acts, live
from tests.support.study_days import DAY, LIMITS, MOTION, begin, in_group, outcomes, shown_by

pytestmark = pytest.mark.slow

QUIETLY = [], "👍"
IGNORED = [], None


def photo():
    Image.new("RGB", (60, 40), "white").save(picture := BytesIO(), "PNG")
    return "photo", "work.png", picture.getvalue()


@pytest.mark.parametrize("text", ["@Tutor_Bot 打卡", "已完成", "3.2 Student A 已完成", "1"])
async def test_a_check_in_gets_a_reaction_and_needs_no_model(school, model, text):
    await begin(school, LIMITS)
    model.requests.clear()
    for _ in range(2):
        assert await in_group(school, text) == QUIETLY
        assert await outcomes(school) == {DAY: "done"}
    assert not model.requests and (await shown_by(school)).how == "word"


async def test_chatter_is_no_check_in(school):
    await begin(school, LIMITS, MOTION)
    for text in ("做完了吗", "还没做完", "done?", "小明做完了", "well done", "英语作业做完了"):
        assert await in_group(school, text) == IGNORED
    for text in ("看完了", "Student B done", "3.5打卡", "1/2 done"):
        assert await in_group(school, text) == IGNORED
    theirs = {"message_id": 9000, "date": 1, "chat": school.group.json(), "text": "lunch?"}
    reply = {"reply_to_message": theirs | {"from": school.classmate.json()}}
    for text in ("done", "1"):
        assert await in_group(school, text, **reply) == IGNORED
    for user in (school.tutor, school.classmate):
        assert await in_group(school, "已完成", user) == IGNORED
    assert await outcomes(school) == {}
    assert "no running plan" in (await school.say(school.classmate, "check in")).text


async def test_partly_becomes_done_on_the_same_push(school):
    push = await begin(school, LIMITS, students=[school.student, school.classmate])
    for label, outcome in (("Partly", "partly"), ("Done", "done"), ("Skip", "done")):
        assert await school.press(school.student, push, label) == f"✓ {label}"
        assert await outcomes(school) == {DAY: outcome}
    assert await outcomes(school, "telegram:2") == {}


@pytest.mark.parametrize("caption", ["", "打卡"])
async def test_a_photo_in_reply_to_the_push_is_proof(school, caption):
    push = await begin(school, LIMITS)
    assert await in_group(school, caption, reply_to=push, attach=photo()) == QUIETLY
    await in_group(school, "done")
    assert await outcomes(school) == {DAY: "done"} and (await shown_by(school)).how == "photo"


async def test_a_photo_with_a_question_is_no_check_in(school):
    push = await begin(school, LIMITS)
    for caption in ("这道题怎么做", "第二题不会"):
        sent, reaction = await in_group(school, caption, reply_to=push, attach=photo())
        assert sent and reaction != "👍"
    [asked], _ = await in_group(school, "就写到这儿", reply_to=push, attach=photo())
    assert "都还没做完" in asked.buttons and await outcomes(school) == {}


@pytest.mark.parametrize("text", ["第二个做完了", "did the mechanics one but not limits"])
async def test_one_task_of_two(school, text):
    await begin(school, LIMITS, MOTION)
    assert await in_group(school, text) == QUIETLY
    left = (await school.say(school.student, "/today")).text
    assert "Limits" in left and "Motion" not in left
    assert await in_group(school, "did the other one too") == QUIETLY
    assert await outcomes(school) == {DAY: "done"}


async def test_an_unclear_task_is_asked_about(school):
    await begin(school, LIMITS, MOTION)
    asked = await school.say(school.student, "finished one of them")
    assert await outcomes(school) == {}
    await school.press(school.student, asked, "Learn: Motion (30 min)")
    left = (await school.say(school.student, "/today")).text
    assert "Limits" in left and "Motion" not in left


async def test_after_midnight_a_check_in_is_for_the_day_just_ended(school):
    await begin(school, LIMITS)
    await school.next_day("00:20")
    for text in ("今天的做完了", "打卡"):
        assert await in_group(school, text) == QUIETLY
        assert await outcomes(school) == {DAY: "done"}
    [push] = await school.skip(hours=8)
    assert "Notes" in push.text and "Limits" not in push.text
    await in_group(school, "打卡")
    assert await outcomes(school) == {DAY: "done", "2027-03-03": "done"}


async def test_a_late_check_in_takes_the_moved_work_off_the_days_ahead(school):
    await begin(school, LIMITS, MOTION)
    await school.next_day()

    async def lessons():
        [saved] = await live(school)
        ahead = (each for day in saved.plan["days"][1:] for each in day["tasks"])
        return {each["title"] for each in ahead if each["kind"] == "learn"}

    assert await lessons() == {"Limits", "Motion"}
    await in_group(school, "did limits yesterday")
    assert await lessons() == {"Motion"}
    await in_group(school, "补卡")
    assert not await lessons() and await outcomes(school) == {DAY: "done"}


async def test_the_models_praise_is_left_out_in_a_group_but_its_answer_is_not(school, model):
    await begin(school, LIMITS, MOTION)
    call = "check_in", {"status": "done"}
    acts(model, call, text="Well done, keep it up!")
    assert await in_group(school, "@Tutor_Bot smashed through the lot on the bus") == QUIETLY
    assert await outcomes(school) == {DAY: "done"}
    acts(model, call, text="Tomorrow is a short review.")
    [answer], _ = await in_group(school, "@Tutor_Bot all done, what comes tomorrow?")
    assert "short review" in answer.text


async def test_done_in_the_middle_of_a_problem_is_asked_about(school):
    await begin(school, LIMITS)
    await school.whisper(school.student, "Solve 2x + 3 = 11")
    assert "Which have you finished" in (await school.whisper(school.student, "done")).text
    assert await outcomes(school) == {}
