"""One plan studies through a holiday of its class."""

import pytest

from tests.scenarios.plans.test_plan_feedback import reads
from tests.scenarios.school_year.test_class_calendar import change
from tests.support.editing import class_plan, minutes
from tests.support.school import PLAN

pytestmark = pytest.mark.slow

MAY_DAY = {f"2027-05-0{day}" for day in range(1, 6)}
SUNDAY = "2027-05-02"


async def test_a_student_studies_over_may_day_whatever_the_calendar_does_later(school, model):
    reads(model, {"days_on": "2027-05-01/2027-05-05"})
    await school.approved_plan(PLAN)
    card = await school.say(school.student, "/计划 修改 五一我也要学")
    assert "班级放假时照常学习：2027-05-01、2027-05-03 至 2027-05-05" in card.text
    assert not MAY_DAY & set(await minutes(school))

    await school.press(school.tutor, card, "批准")
    assert MAY_DAY - set(await minutes(school)) == {SUNDAY}

    question = await school.say(school.tutor, "/calendar holiday 1-7 May")
    assert "outside the holidays" not in question.text
    await school.press(school.tutor, question, "Confirm")
    await school.approved_plan("/plan change 45 minutes a day")
    days = set(await minutes(school))
    assert MAY_DAY - days == {SUNDAY} and "2027-05-06" not in days

    await school.approved_plan("/plan change 2027-05-04 off")
    assert MAY_DAY - set(await minutes(school)) == {SUNDAY, "2027-05-04"}


async def test_a_copy_and_its_class_each_keep_the_holidays_that_they_study_on(school, model):
    reads(model, {"days_on": "2027-03-16"})
    await class_plan(school)
    await change(school, "/calendar holiday 16-18 March")
    await school.approved_plan("/plan change I can work on the first day of the break")
    reads(model, {"days_on": "2027-03-18"})
    await school.approved_plan("/plan change class we work on the last day", school.tutor)

    holiday = {"2027-03-16", "2027-03-17", "2027-03-18"}
    assert holiday & set(await minutes(school)) == {"2027-03-16", "2027-03-18"}
    assert holiday & set(await minutes(school, "telegram:2")) == {"2027-03-18"}


@pytest.mark.parametrize("words", ["五一我也要学", "五一不休息", "I want to study on 3 and 4 May"])
async def test_with_no_model_the_wish_is_not_misread(school, words):
    await school.approved_plan(PLAN)
    reply = await school.say(school.student, f"/plan change {words}")
    assert not reply.buttons and words in reply.text
