"""A tutor deals with many waiting plans at once."""

import asyncio
import re
from types import SimpleNamespace

import pytest

from adapters.onebot import OneBotAdapter
from graph.plans.approving import triage
from graph.plans.running import activate
from tests.support.cards import HEAVY, ROUTINE, approved, ask, multiply, records, tag_in
from tests.support.platforms.onebot import GROUP, OneBotStage
from tests.support.platforms.serving import served
from tests.support.scripting import acts, live, look
from tests.web.test_access import stored

pytestmark = pytest.mark.slow
TUTOR = "telegram:3"


async def test_thirty_routine_plans_take_one_command_and_one_tap(school):
    [ann], [card] = await ask(school, ["Ann"])
    await school.whisper(ann, "/help")
    await multiply(school, 29)
    await ask(school, ["Cy"], HEAVY, first=200)

    [listed] = await school.after(lambda: school.tg.say(school.tutor, "/pending"))
    assert "Cy" in listed.text.partition("Routine (30)")[0] and "a heavy load" in listed.text
    before = len(school.tg.sent)
    await school.tg.press(school.tutor, listed, "Approve routine plans (30)")
    again = await school.tg.press(school.tutor, listed, "Approve routine plans (30)")
    await school.app.settle()

    sent = {message.chat_id: message for message in school.tg.sent[before:]}
    assert len(school.tg.sent) - before == len(sent) == 3 and "already" in again
    assert "Approved (30)" in sent[school.tutor.id].text
    assert "Tutor approved your plan for calculus" in sent[ann.id].text
    assert sorted(sent[school.group.id].notified) == list(range(1000, 1029))
    found = await records(school)
    assert found.pop("Cy") == [(1, "waiting", None)]
    assert list(found.values()) == [[(1, "approved", TUTOR)]] * 30
    assert not card.buttons
    assert "Pupil 28" in "".join(message.text for message in await school.next_day())


async def test_on_qq_thirty_plans_take_a_command_and_a_number(tmp_path):
    async with OneBotStage() as qq, served(tmp_path, qq, OneBotAdapter(qq.qq.token)) as app:
        await qq.say("student", "/plan calculus, exam in 3 weeks, 30 minutes a day")
        await qq.wait_for("Study plan for")
        school = SimpleNamespace(app=app)
        await multiply(school, 29)
        qq.qq.groups[GROUP] |= dict.fromkeys(range(1000, 1029), "member")
        await qq.say("tutor", "/待审批", private=True)
        assert (await qq.wait_for("常规")).options[0] == "批准 30 份常规计划"
        before = len(qq.qq.sent)

        await qq.say("tutor", "1", private=True)
        while len(qq.qq.sent) < before + 2:
            await qq.changed()
        await app.settle()

        assert len(await approved(school)) == 30
        assert sorted(len(each["notified"]) for each in qq.qq.sent[before:]) == [0, 30]


async def test_a_restart_half_way_approves_each_once(school, monkeypatch):
    await ask(school, ["Ann", "Bo"])
    listed, start = await school.whisper(school.tutor, "/pending"), activate.activate_plan
    half_way = asyncio.Event()

    async def hanging(turn, *given):
        if turn.student.name == "Bo":
            half_way.set()
            await asyncio.Event().wait()
        return await start(turn, *given)

    monkeypatch.setattr(activate, "activate_plan", hanging)
    await school.tg.press(school.tutor, listed, "Approve routine plans (2)")
    await half_way.wait()
    monkeypatch.undo()
    await school.start()
    await school.app.settle()

    assert await approved(school) == {"Ann", "Bo"}
    assert sum("approved your" in message.text for message in school.tg.sent) == 1


async def test_many_cards_that_still_wait_share_one_nudge(school):
    await ask(school, ["Ann", "Bo", "Cy", "Di"])
    [nudge] = await school.skip(days=2, minutes=1)
    assert "4 plans have waited" in nudge.text and nudge.notified == [school.tutor.id]


async def test_forgetting_takes_a_name_off_a_tutors_list(school):
    [ann], _ = await ask(school, ["Zqann"], HEAVY)
    await ask(school, ["Bo"], HEAVY, first=200)
    await school.press(school.tutor, await school.whisper(school.tutor, "/pending"), "Open: Bo")
    await school.press(ann, await school.whisper(ann, "/forget"), "Delete everything")
    assert "Zqann" not in repr(await stored(school))


async def test_a_card_of_six_subjects_has_aims_load_a_day_and_concerns(school, model):
    model.reply = "No JSON."
    await school.approved_plan(ROUTINE)
    await school.whisper(school.student, ROUTINE.replace("calculus", "mechanics"))
    await school.whisper(school.tutor, "/help")
    await school.press(school.tutor, await school.whisper(school.tutor, "/pending"), "Approve")
    names = ["Maths", "English", "Physics", "Chemistry", "Biology", "History"]
    subjects = [
        {"name": name, "exam_date": f"2027-06-{7 + at // 2:02}"} for at, name in enumerate(names)
    ]
    for subject in subjects[2:4]:
        subject["aim"] = "pass"
    subjects[0] |= {"mark_now": "60", "mark_wanted": "130", "mocks": ["2027-03-20 first mock"]}
    acts(model, ("request_plan", {"subjects": subjects, "minutes": [120] * 7}))

    card = (await school.say(school.student, "a plan for all six")).text.partition("📋")[2]

    wanted = ["60 → 130", "2027-06-08", "first mock 2027-03-20", "Rest days", "Holidays"]
    wanted += ["Aim: Physics, Chemistry: pass"]
    wanted += ["A sample day", "daily limit 240", "Worth a look: a very large jump"]
    # The plan that was asked for in private is not counted in the group.
    wanted += ["up to 150 min a day with other plans"]
    assert [each for each in wanted if each not in card] == []
    assert len(card) < 1400


async def test_only_the_versions_that_were_shown_are_approved(school):
    (ann, bo, *_), cards = await ask(school, ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"])
    listed = await school.whisper(school.tutor, "/pending")
    await school.say(ann, "/plan change 45 minutes a day")
    await school.after(lambda: school.tg.say(bo, "", chat=school.group, left_chat_member=bo.json()))
    await school.press(school.tutor, cards[2], "Reject")
    await school.press(school.tutor, cards[3], "Request changes")
    await ask(school, ["Late"], first=200)
    await school.start()

    await school.press(school.tutor, listed, "Approve routine plans (6)")

    receipt = (await school.tg.wait_for("Approved (2)", chat=school.tutor)).text.splitlines()
    wanted = [("Approved", "Ed, Flo"), ("Changed", "Ann"), ("Withdrawn", "Bo")]
    wanted += [("already decided", "Cy"), ("dealing with it", "Di")]
    assert all(a in line and b in line for line, (a, b) in zip(receipt, wanted, strict=True))
    assert await approved(school) == {"Ed", "Flo"}


async def test_a_plan_that_is_decided_while_the_rest_are_fitted_keeps_that_decision(
    school, monkeypatch
):
    _, cards = await ask(school, ["Ann", "Bo"])
    listed, start = await school.whisper(school.tutor, "/pending"), activate.activate_plan

    async def overtaken(*given):
        monkeypatch.undo()
        await school.tg.press(school.tutor, cards[0], "Reject")
        return await start(*given)

    monkeypatch.setattr(activate, "activate_plan", overtaken)
    await school.press(school.tutor, listed, "Approve routine plans (2)")

    assert await records(school) == {
        "Ann": [(1, "rejected", TUTOR)],
        "Bo": [(1, "approved", TUTOR)],
    }


async def test_a_failure_half_way_approves_none_and_the_button_works_again(school, monkeypatch):
    await ask(school, ["Ann", "Bo"])
    listed, start = await school.whisper(school.tutor, "/pending"), activate.activate_plan

    async def failing(turn, *given):
        assert turn.student.name == "Ann"
        return await start(turn, *given)

    monkeypatch.setattr(activate, "activate_plan", failing)
    await school.press(school.tutor, listed, "Approve routine plans (2)")
    assert await approved(school) == set()
    monkeypatch.undo()
    await school.press(school.tutor, listed, "Approve routine plans (2)")
    assert await approved(school) == {"Ann", "Bo"}


async def test_rights_are_read_again_at_the_press(school):
    await ask(school, ["Ann", "Bo"])
    listed = await school.whisper(school.tutor, "/pending")
    school.group.admins = [school.classmate]

    refused = await school.press(school.tutor, listed, "Approve routine plans (2)")

    assert "no longer a tutor" in refused.text and "Ann" not in refused.text
    assert await approved(school) == set()


async def test_a_group_sees_nothing_of_a_private_request(school):
    await ask(school, ["Ann", "Bo"])
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "/help")
    await school.whisper(school.student, ROUTINE)
    tag = tag_in((await school.whisper(school.tutor, "/pending")).text, "Student A")
    before = len(school.tg.sent)

    for words in ("/pending", tag, f"1 {tag}", "/pending Student", "approve all", "Confirm"):
        await school.say(school.tutor, words)

    assert "Student A" not in "".join(message.text for message in school.tg.sent[before:])
    assert await approved(school) == {"Ann", "Bo"}


async def test_any_card_or_question_opens_from_the_list(school):
    await ask(school, ["Ann", "Bo"])
    await ask(school, ["Cy"], HEAVY, first=200)
    await school.say(school.student, "/tutor Why is the sky blue?")
    listed = await school.whisper(school.tutor, "/pending")

    opened = await school.press(school.tutor, listed, "Open: Cy")
    assert "plan for Cy" in opened.text and "Worth a look: a heavy load" in opened.text
    assert "sky blue" in (await school.press(school.tutor, listed, "Questions (1)")).text
    assert "plan for Bo" in (await school.whisper(school.tutor, "/pending bo")).text
    assert "plan for Ann" in (await school.whisper(school.tutor, tag_in(listed.text, "Ann"))).text
    await school.whisper(school.tutor, "1")
    assert await approved(school) == {"Ann"}


async def test_with_no_model_a_tutor_names_plans_by_tag_by_name_or_as_all(school):
    await ask(school, ["杨帆", "张和平", "Ann Lee", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"])
    await ask(school, ["Hal"], HEAVY, first=200)
    listed = (await school.whisper(school.tutor, "/pending")).text
    tags = " ".join(tag_in(listed, name) for name in ("Di", "Ed"))

    await school.whisper(school.tutor, f"1 {tag_in(listed, 'Flo')}")
    await school.after(lambda: school.tg.say(school.tutor, f"1 {tags} #0000", chat=school.group))
    assert "#0000" in (await school.tg.wait_for("Approved (2)")).text
    await school.whisper(school.tutor, "批准杨帆、张和平的计划")
    assert await approved(school) == {"Di", "Ed", "Flo", "杨帆", "张和平"}

    await school.whisper(school.tutor, "approve Ann and Bo, reject Cy's")
    await school.whisper(school.tutor, "Confirm")
    assert (await records(school))["Cy"] == [(1, "rejected", TUTOR)]
    asked = await school.whisper(school.tutor, "全部批准")
    assert "Hal" in asked.text.partition("常规")[0] and "Gus" not in await approved(school)
    await school.press(school.tutor, asked, "只批准 1 份常规计划")
    assert set(await records(school)) - await approved(school) == {"Cy", "Hal"}


@pytest.mark.parametrize(
    "words",
    [
        "批准杨帆的计划",
        "approve Bo and Zed",
        "approve all except Bo",
        "不要全部批准",
        "批准Bo的计划吗？",
        "approve Bo if he rests on Sundays",
        "approve Bo, reject Bo",
    ],
)
async def test_with_no_model_a_doubtful_order_decides_nothing(school, words):
    await ask(school, ["杨帆", "杨帆", "Bo"])
    reply = await school.whisper(school.tutor, words)
    assert await approved(school) == set() and not {"Confirm", "确认"} & {*reply.buttons}
    assert ("杨帆" not in words) or reply.text.count("杨帆 #") == 2


async def test_a_model_names_students_whom_its_situation_has_no_room_for(school, model):
    model.reply = "No JSON."
    await ask(school, ["杨帆"])
    await multiply(school, 99)
    assert "杨帆" not in (await look(school, model, school.tutor, private=True)).system

    acts(model, ("decide_plan", {"ids": ["杨帆"], "do": "approve"}))
    await school.press(school.tutor, await school.whisper(school.tutor, "批准杨帆的计划"), "确认")
    assert await approved(school) == {"杨帆"}
    acts(model, ("decide_plan", {"ids": ["all"], "but": ["Pupil 7"], "do": "approve"}))
    asked = await school.whisper(school.tutor, "approve all but the seventh")
    await school.press(school.tutor, asked, "Confirm")
    assert set(await records(school)) - await approved(school) == {"Pupil 7"}


async def test_a_students_second_plan_and_a_class_plan_follow_in_the_same_go(school):
    [ann], _ = await ask(school, ["Ann"], "/plan calculus, exam on 2027-03-22, 100 minutes a day")
    await school.say(ann, "/plan mechanics, exam on 2027-03-22, 200 minutes a day")
    await school.say(school.student, "hello")
    await school.say(school.tutor, "/plan class English, exam on 2027-03-22, 20 minutes a day")
    asked = await school.whisper(school.tutor, "approve all")
    before = len(school.tg.sent)

    await school.press(school.tutor, asked, "Confirm")

    assert sum("Approved (" in message.text for message in school.tg.sent[before:]) == 1
    own = await live(school, f"telegram:{ann.id}")
    assert [saved.status for saved in own[:2]] == ["active"] * 2
    assert sum(task["minutes"] for each in own for task in each.plan["days"][0]["tasks"]) <= 240
    assert [saved.plan["subjects"] for saved in await live(school)] == [["English"]]


async def test_words_that_follow_a_card_are_offered_as_feedback(school):
    await ask(school, ["Ann"])
    asked = await school.say(school.tutor, "每天45分钟")
    assert "Ann" in asked.text
    assert "version 2" in (await school.press(school.tutor, asked, "是，修改计划")).text

    asked = await school.say(school.tutor, "他要学的是数学，不是“平时”")
    assert (await school.press(school.tutor, asked, "不是，说的别的事")).text
    assert len((await records(school))["Ann"]) == 2


async def test_a_model_is_told_which_card_the_tutors_words_follow(school, model):
    model.reply = "No JSON."
    await ask(school, ["Ann", "Bo"])
    told = (await look(school, model, school.tutor)).system
    assert f"looking at {re.search(r'(#[a-z0-9]+) waits, from Bo', told)[1]}" in told
    assert "looking at" not in (await look(school, model, school.tutor)).system


async def test_feedback_that_changes_nothing_says_so_and_makes_no_version(school):
    _, [card] = await ask(school, ["Ann"])
    await school.press(school.tutor, card, "Request changes")
    [again] = await school.after(lambda: school.post(school.tutor, "30 minutes a day"))
    assert "Nothing changed" in again.text and "version" not in again.text
    await school.press(school.tutor, again, "Approve")
    assert (await records(school))["Ann"] == [(1, "approved", TUTOR)]


async def test_only_a_private_list_says_that_a_student_is_behind(school):
    await school.approved_plan(ROUTINE)
    await school.skip(days=5)
    await school.say(school.student, "/plan mechanics, exam on 2027-03-22, 90 minutes a day")
    await school.whisper(school.tutor, "/help")
    assert "is behind" in (await school.whisper(school.tutor, "/pending")).text
    in_group = (await school.say(school.tutor, "/pending")).text
    assert "Worth a look" in in_group and "behind" not in in_group


@pytest.mark.parametrize(
    ("present", "target", "far"),
    [
        ("90分", "120分", False),
        ("60/150", "130", True),
        ("grade 5", "grade 7", False),
        ("4", "9", True),
        ("a C", "an A", False),
        ("D", "A*", True),
        ("第30名", "前10", False),
        ("", "140", False),
        ("不及格", "优秀", False),
    ],
)
def test_a_jump_in_marks(present, target, far):
    assert triage.is_far_off({"present": present, "target": target}) is far


async def test_a_verdict_in_unknown_words_is_said_to_have_decided_nothing(school):
    await ask(school, ["Ann", "张伟"])
    for words in ("除了张伟都批准", "都通过吧", "looks good to me", "let Ann have hers", "2"):
        assert "2" in (reply := (await school.whisper(school.tutor, words)).text), words
        assert "no plan was approved" in reply or "没有批准" in reply, words
    assert {each[-1][1] for each in (await records(school)).values()} == {"waiting"}
    for words in ("what is the chain rule?", "I had an awful day"):
        assert "no plan was approved" not in (await school.whisper(school.tutor, words)).text
