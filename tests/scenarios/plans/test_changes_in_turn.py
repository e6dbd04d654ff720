"""One change to a running plan does not undo another, whatever their order."""

import random

import pytest

from schedules.study_plans import carry_over, lighter_week
from schedules.study_plans.catch_up import lesson_minutes
from tests.support.editing import (
    SHORT_PLAN,
    class_plan,
    coming,
    edit,
    edit_in,
    minutes,
    today,
    worded,
)
from tests.support.scripting import live

pytestmark = pytest.mark.slow

HOLIDAY = {"2027-03-17", "2027-03-18"}


async def confirmed(school, words):
    return await school.press(school.tutor, await school.say(school.tutor, words), "Confirm")


async def lighten(school):
    [saved] = await live(school)
    await school.app.services.database.write(lighter_week.apply, saved.id, today(school))


async def under_way(school):
    await school.approved_plan(SHORT_PLAN)
    for _ in range(2):
        [push] = await school.next_day()
        await school.press(school.student, push, "Done")


@pytest.mark.parametrize("change", ["remind me at 19:00", "50 minutes a day"])
async def test_a_change_that_waited_keeps_to_what_was_set_meanwhile(school, change):
    await under_way(school)
    card = await school.say(school.student, f"/plan change {change}")
    await confirmed(school, "/calendar holiday 17-18 March")
    await school.say(school.student, "/settings limit 45")
    await lighten(school)
    lighter = await minutes(school)

    await school.press(school.tutor, card, "Approve")

    days = await minutes(school)
    assert not HOLIDAY & set(days)
    assert max(days.values()) <= 45
    assert days["2027-03-05"] <= lighter["2027-03-05"] < 45


async def test_a_change_that_waited_uses_a_holiday_that_was_called_off(school):
    await under_way(school)
    await confirmed(school, "/calendar holiday 17-18 March")
    card = await school.say(school.student, "/plan change remind me at 19:00")
    await confirmed(school, "/calendar usual 17-18 March")
    await school.press(school.tutor, card, "Approve")
    assert set(await minutes(school)) >= HOLIDAY


@pytest.mark.parametrize("waits", [False, True])
async def test_a_class_edit_reaches_a_copy_that_has_changes_of_its_own(school, waits):
    plan_id = await class_plan(school)
    await edit(school, (await live(school))[0].id, "2027-03-09", detail="For you")
    card = await school.say(school.student, "/plan change Fridays off")
    if not waits:
        await school.press(school.tutor, card, "Approve")
    await edit(school, plan_id, "2027-03-10", detail="First wording")
    await edit(school, plan_id, "2027-03-10", detail="For all")
    if waits:
        await school.press(school.tutor, card, "Approve")

    assert await worded(school) == ["For all", "For you"]
    assert await worded(school, "telegram:2") == ["For all"]
    assert "2027-03-05" not in await coming(school)


async def test_a_cut_to_the_class_leaves_a_students_lighter_week(school):
    plan_id = await class_plan(school)
    await lighten(school)
    lighter = await minutes(school)
    await edit(school, plan_id, "2027-03-22", minutes=10)
    assert (await minutes(school))["2027-03-04"] <= lighter["2027-03-04"] < 60


@pytest.mark.parametrize("seed", range(3))
async def test_edits_holidays_limits_and_history_hold_in_any_order(school, seed):
    plan_id = await class_plan(school)
    await school.next_day()
    await school.next_day()
    await edit(school, plan_id, "2027-03-16", detail="For all")
    if seed % 2:
        await edit(school, (await live(school))[0].id, "2027-03-19", detail="For you")
    written, past = await worded(school), (await live(school))[0].plan["days"][:1]
    steps = {
        "time": lambda: school.approved_plan("/plan change remind me at 08:00"),
        "minutes": lambda: school.approved_plan("/plan change 75 minutes a day"),
        "class": lambda: school.approved_plan("/plan change class Mondays off", school.tutor),
        "holiday": lambda: confirmed(school, "/calendar holiday 17-18 March"),
        "limit": lambda: school.say(school.student, "/settings limit 65"),
        "pause": lambda: school.say(school.student, "/pause 2 days"),
        "miss": lambda: school.next_day("09:00"),
    }
    taken = []
    for name in random.Random(seed).sample(sorted(steps), len(steps)):
        await steps[name]()
        taken.append(name)
        days = await minutes(school)
        assert await worded(school) == written, taken
        assert (await live(school))[0].plan["days"][:1] == past, taken
        assert "holiday" not in taken or not HOLIDAY & set(days), taken
        assert "class" not in taken or "2027-03-15" not in days, taken
        assert "limit" not in taken or max(days.values()) <= 65, taken


@pytest.mark.parametrize("change", ["remind me at 19:00", "75 minutes a day"])
async def test_a_tutors_task_that_was_missed_while_a_change_waited_comes_back(school, change):
    await school.approved_plan()
    [saved], write = await live(school), school.app.services.database.write
    added = {"day": "2027-03-03", "title": "Zq", "minutes": 10, "detail": "Sheet 4"}
    await write(edit_in, school, saved.id, {"day": "2027-03-03", "index": 0, "minutes": 20}, added)
    card = await school.say(school.student, f"/plan change {change}")
    for _ in range(3):
        await school.next_day()
    assert "Sheet 4" in await worded(school)
    await school.press(school.tutor, card, "Approve")
    [saved] = await live(school)
    days = (day for day in saved.plan["days"] if day["date"] >= today(school))
    assert [task["title"] for day in days for task in day["tasks"]].count("Zq") == 1


async def test_a_push_that_was_moved_as_a_reminder_keeps_its_time_when_the_classes_moves(school):
    await class_plan(school)
    await school.press(
        school.student, await school.say(school.student, "/reminders"), "Change a time"
    )
    await school.say(school.student, "20:00")
    assert (await live(school))[0].plan["remind_at"] == "20:00"
    await confirmed(school, "/settings class time 18:30")
    assert (await live(school))[0].plan["remind_at"] == "20:00"


async def lessons_left(school):
    [saved] = await live(school)
    return lesson_minutes(carry_over.to_come(saved.plan, today(school)))


async def test_lessons_that_have_no_room_are_still_owed_after_a_new_push_time(school):
    await under_way(school)
    await school.say(school.student, "/settings limit 10")
    left = await lessons_left(school)
    assert (await live(school))[0].plan["owed"]
    await school.approved_plan("/plan change remind me at 19:00")
    assert await lessons_left(school) == left


async def test_asking_for_more_time_does_not_replace_a_change_that_waits(school):
    await under_way(school)
    await school.say(school.student, "/settings limit 10")
    card = await school.say(school.student, "/plan change remind me at 19:00")
    for _ in range(2):
        await school.next_day()
    await school.press(school.tutor, card, "Approve")
    assert (await live(school))[0].plan["remind_at"] == "19:00"
    sent = await school.next_day("19:00")
    assert any("no longer fit" in each.text for each in sent)
