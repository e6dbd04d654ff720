"""A student says which of the day's tasks they did."""

import pytest

from schedules.progress import plan_progress
from schedules.study_plans import carry_over, plan_store
from tests.support.scripting import acts, look

pytestmark = pytest.mark.slow

TWO = "/plan calculus and mechanics, exam on 7 June, 60 minutes a day"


def task(title, minutes=30, kind="learn", subject="calculus"):
    return {"kind": kind, "subject": subject, "title": title, "source": "", "minutes": minutes}


LIMITS, MOTION = task("Limits"), task("Motion", subject="mechanics")


async def plans(school):
    return await school.app.services.database.read(plan_store.live, f"telegram:{school.student.id}")


async def begin(school, model, *days):
    """A plan for each list, which is its first day. Later days hold only a short review."""
    model.reply = "No JSON."
    for request, _ in zip(
        (TWO, "/plan chemistry, exam on 7 June, 3 hours a day"), days, strict=False
    ):
        await school.approved_plan(request)
    for saved, tasks in zip(await plans(school), days, strict=True):
        first, *later = saved.plan["days"]
        filler = [task("Notes", 10, "review")]
        laid = [{**first, "tasks": tasks}, *({**day, "tasks": filler} for day in later)]
        await school.app.services.database.write(plan_store.amend, saved.id, {"days": laid})
    [push] = await school.next_day()
    return push


async def did(school, model, *names, status="partly", **more):
    acts(model, ("check_in", {"status": status, "tasks": list(names), **more}))
    return (await school.whisper(school.student, "got through a bit on the bus")).text


async def test_one_task_is_done_and_the_other_comes_back_whole(school, model):
    await begin(school, model, [LIMITS, MOTION])
    done, left = (await did(school, model, "limits", status="done")).split("Still to do")
    assert "Limits" in done and "Motion" not in done
    assert "Motion (30 min)" in left and "Limits" not in left
    assert "learn Motion 30 min; learn Limits is done" in (await look(school, model)).system
    today = await school.say(school.student, "/today")
    [nudge] = await school.skip(hours=13)
    await school.press(school.student, nudge, "Skip")
    [push] = await school.next_day()
    for message in (today, nudge, push):
        assert "Learn: Motion (30 min)" in message.text and "Limits" not in message.text


async def test_a_second_message_completes_the_day(school, model):
    await begin(school, model, [LIMITS, MOTION])
    await did(school, model, "learn Limits 30 min")
    assert "That makes 1 of" in await did(school, model, "Learn: Motion")
    assert await school.skip(hours=13) == []
    assert "Learn" not in (await school.next_day())[0].text


async def test_an_unknown_or_doubtful_name_goes_back_to_the_model(school, model):
    await begin(
        school, model, [task("Limits", 20), task("Limits", 20), task("Limits", 20, "practise")]
    )
    for name, fault in (("Optics", "is no task"), ("learn Limits", "fits several")):
        assert "which task" in await did(school, model, "practise Limits", name)
        assert fault in model.answered[-1].everything
    seen = (await look(school, model)).system
    assert "not checked in" in seen and "learn Limits (calculus 2) 20 min" in seen
    await did(school, model, "learn Limits (calculus 2)", "practise Limits")
    [push] = await school.next_day()
    assert push.text.count(": Limits (") == 1 and "Learn: Limits (20 min)" in push.text


async def test_finishing_one_plan_leaves_the_other_to_do(school, model):
    await begin(school, model, [LIMITS], [task("Moles", subject="chemistry")])
    assert "Moles" in (await did(school, model, "Limits")).partition("Still to do")[2]
    [nudge] = await school.skip(hours=13)
    assert "Moles" in nudge.text and "Limits" not in nudge.text
    await school.press(school.student, nudge, "Done")
    assert "Learn" not in (await school.next_day())[0].text


async def test_falling_ill_after_one_task_excuses_the_rest(school, model):
    await begin(school, model, [LIMITS, MOTION])
    assert "excused" in await did(school, model, "Limits", status="excused")
    await school.say(school.student, "/pause")
    await school.say(school.student, "/resume")
    assert await school.skip(hours=13) == []
    [push] = await school.next_day()
    assert "Motion (30 min)" in push.text and "Limits" not in push.text


async def test_missed_work_can_be_named_before_the_push_lists_it(school, model):
    await begin(school, model, [LIMITS, MOTION])
    await school.skip(hours=13)
    await school.skip(hours=9)
    assert "Motion" in (await did(school, model, "Limits")).partition("Still to do")[2]
    await school.skip(hours=3)
    [*_, push] = await school.next_day()
    assert "Motion (30 min)" in push.text and "Limits" not in push.text


@pytest.mark.parametrize(("hours", "moved"), [(5, False), (12, True)])
async def test_yesterdays_task_is_recorded_and_the_reply_is_true(school, model, hours, moved):
    await begin(school, model, [LIMITS, MOTION])
    day = (await plans(school))[0].plan["days"][0]["date"]
    await school.skip(hours=13)
    await school.skip(hours=hours)
    assert ("off the days ahead" in await did(school, model, "Limits", day=day)) == moved
    assert "Limits" not in (await school.say(school.student, "/today")).text


async def test_progress_and_a_changed_plan_count_the_task_that_was_done(school, model):
    await begin(school, model, [task("Limits", 40), task("Motion", 20)])
    await did(school, model, "Limits")
    await school.skip(hours=13)
    await school.next_day()
    [saved], services = await plans(school), school.app.services
    read = services.database.read
    [standing] = await read(plan_progress.of_student, saved.person_id, "UTC", services.clock.now())
    assert (standing.efforts[0].planned, standing.efforts[0].done) == (60, 40)
    first, later = saved.plan["days"][0]["date"], saved.plan["limits"]["end"]
    done = (await read(plan_store.tasks_done, [saved.id]))[saved.id]
    version = carry_over.continued(saved.plan, saved.plan, {first: "partly"}, later, {}, done)
    assert version["limits"]["learned"] == {"calculus": {"Limits": 1}}
