"""A student's daily limit, which all their plans share."""

import pytest

from schedules.study_plans.plan_store import minutes_by_date
from tests.support.scripting import acts, live

CALCULUS = "/plan calculus, exam on 2027-04-20, {} minutes a day"
MECHANICS = "/plan mechanics, exam on 2027-04-20, {} minutes a day"


async def longest_days(school):
    """Of each plan, and of all of them together."""
    plans = await live(school)
    return [max(minutes_by_date(some).values()) for some in (*([each] for each in plans), plans)]


@pytest.mark.slow
async def test_two_plans_run_side_by_side_and_share_a_lower_limit(school):
    await school.approved_plan(CALCULUS.format(30))
    await school.approved_plan(MECHANICS.format(60))
    assert await longest_days(school) == [30, 60, 90]

    lower = await school.say(school.student, "/设置 上限 1小时")
    assert "最多 60 分钟" in lower.text and "少了" in lower.text
    assert await longest_days(school) == [20, 40, 60]

    assert "多了" in (await school.say(school.student, "/设置 上限 关")).text
    assert await longest_days(school) == [30, 60, 90]


@pytest.mark.slow
async def test_a_later_and_longer_plan_does_not_starve_a_change_to_the_first(school):
    await school.approved_plan(CALCULUS.format(30))
    await school.approved_plan(MECHANICS.format(300))

    card = await school.say(school.student, "/plan change calculus: Fridays off")
    await school.press(school.tutor, card, "Approve")

    assert await longest_days(school) == [30, 270, 300]


async def test_lessons_that_no_longer_fit_are_named_in_private_for_a_private_plan(school):
    await school.say(school.student, "/help")
    await school.whisper(school.tutor, "/help")
    await school.whisper(school.student, "/plan calculus, exam on 2027-03-10, 120 minutes a day")
    [card] = [message for message in school.tg.sent if "Approve" in message.buttons]
    await school.press(school.tutor, card, "Approve")

    sent = await school.after(lambda: school.post(school.student, "/settings limit 10"))

    told = {message.chat_id: message.text for message in sent}
    assert "no longer fit" in told[school.student.id]
    assert "calculus" not in told[school.group.id]


async def test_a_plan_that_the_limit_crowds_out_offers_to_raise_it(school):
    await school.say(school.student, "/settings limit 30")
    await school.approved_plan(CALCULUS.format(30))

    question = await school.say(school.student, MECHANICS.format(30))
    assert "Other plans share the daily limit of 30 minutes" in question.text
    card = await school.press(school.student, question, "Daily limit 60 min")
    await school.press(school.tutor, card, "Approve")

    assert await longest_days(school) == [30, 30, 60]
    assert "(now: 60)" in (await school.say(school.student, "/settings")).text


async def test_the_model_sets_the_limit_and_a_longer_plan_says_that_it_is_cut(school, model):
    acts(model, ("change_setting", {"name": "daily_limit", "value": "45"}))
    assert "at most 45" in (await school.say(school.student, "never over 45 mins a day pls")).text

    card = await school.say(school.student, CALCULUS.format(60))

    assert "The daily limit of 45 minutes makes" in card.text


@pytest.mark.parametrize("words", ["", "5", "9000", "lots"])
async def test_a_limit_that_cannot_be_is_explained(school, words):
    assert "from 10 to 720" in (await school.say(school.student, f"/settings limit {words}")).text
