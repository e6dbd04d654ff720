"""With no model, a request gives the plan that was asked for or a question, and never another."""

import re

import pytest

from schedules.study_plans.types import week_of
from tests.scenarios.plans.test_school_life import minutes_by, plan_of, tasks
from tests.support.school import PLAN
from tests.support.scripting import live

MAY = "/plan calculus, exam on 2027-05-20, 45 minutes a day"


@pytest.mark.parametrize(
    "words",
    [
        f"{MAY}, choir on Thursdays",
        f"{MAY}, a past paper every Saturday",
        f"{MAY}, mock on 1 April",
        "/计划 物理，5月20日考试，每天45分钟，现在60分想考85",
        "/计划 物理，5月20日考试，每天45分钟，4月1日二模前过完一轮",
    ],
)
async def test_words_that_were_not_read_are_asked_about_before_any_draft(school, words):
    question = await school.say(school.student, words)

    assert question.buttons[-1] in ("Cancel", "取消")
    assert await live(school) == []


async def test_a_request_in_pieces_ends_in_the_plan_that_was_meant(school):
    await school.say(school.student, "/计划 物理，礼拜二要练琴")
    await school.say(school.student, "平时30分钟，周末90分钟")
    question = await school.say(school.student, "5月20号")
    assert "礼拜二要练琴" in question.text

    await school.press(school.student, question, "周二不排，开始起草")

    plan = await plan_of(school)
    assert (plan["subjects"], plan["limits"]["end"]) == (["物理"], "2027-05-20")
    assert week_of(plan["limits"]) == [30, 0, 30, 30, 30, 90, 90]


async def test_plainer_words_are_shown_again_and_then_kept_to(school):
    await school.say(school.student, f"{MAY}, choir gets in the way, limits are old hat")
    assert "Goal: calculus" in (await school.say(school.student, "dunno really")).text
    await school.say(school.student, "Thursdays off")
    question = await school.say(school.student, "skip limits, focus on integration")
    assert "Rest days: Thu" in question.text and "skip limits" in question.text

    await school.press(school.student, question, "Draft it like this")

    plan = await plan_of(school)
    assert "Limits" not in minutes_by(plan, "title")
    assert "ntegration" in tasks(plan)[0]["title"]


async def test_each_subject_keeps_its_own_date(school):
    await school.say(school.student, "/计划 期中考试：语文4月20日，历史4月23日，每天80分钟")

    assert (await plan_of(school))["limits"]["exams"] == {
        "语文": "2027-04-20",
        "历史": "2027-04-23",
    }


@pytest.mark.parametrize(
    ("words", "week"),
    [
        ("no rest day", [60] * 7),
        ("不要休息日", [60] * 7),
        ("study on Sundays too", [60] * 7),
        ("thanks", [60] * 6 + [0]),
        ("Mondays off, study on Sundays", [0] + [60] * 6),
        ("周末每天加到90分钟", [60, 60, 60, 60, 0, 90, 90]),
    ],
)
async def test_the_rest_day_is_announced_and_can_be_changed(school, words, week):
    assert "I kept Sun free" in (await school.say(school.student, PLAN)).text

    await school.say(school.student, f"/plan change {words}")

    assert week_of((await plan_of(school))["limits"]) == week


async def test_no_rest_day_gives_up_every_day_off(school):
    await school.say(school.student, f"{PLAN}, weekends off")

    await school.say(school.student, "/plan change no rest day")

    assert week_of((await plan_of(school))["limits"]) == [60] * 7


@pytest.mark.parametrize(
    ("together", "apart"),
    [
        ("化学生物", "化学，生物"),
        ("数理化", "数学，物理，化学"),
        ("maths physics", "maths，physics"),
    ],
)
async def test_subjects_that_may_be_run_together_are_asked_about(school, together, apart):
    question = await school.say(school.student, f"/计划 {together}，5月20日考试，每天60分钟")
    assert together in question.text and await live(school) == []

    await school.say(school.student, apart)

    plan = await plan_of(school)
    assert (plan["subjects"], plan["unapplied"]) == (apart.split("，"), 0)


async def test_the_hint_on_moving_a_rest_day_moves_it(school):
    card = await school.say(school.student, f"{MAY}, 90 minutes at weekends")
    assert "kept Fri free" in card.text

    await school.say(school.student, re.search(r"words like (.+) move it", card.text)[1])

    assert (await plan_of(school))["limits"]["rest_days"] == [0]
