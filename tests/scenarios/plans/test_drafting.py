import asyncio
import json

import pytest

from bot.evals import planning
from bot.settings import Settings
from schedules.study_plans import plan_store
from tests.support.fakes.model import HANG
from tests.support.school import PLAN

CROWDED = "/plan calculus and mechanics, {} 2027-03-06, 30 minutes a day"


def faculty(objection=""):
    """A model that writes a new task every round, and whose academic reviewer may never agree."""

    def reply(request):
        if "Write the rubric" in request.system:
            return {"criteria": ["Limits come first", "Tasks are concrete"]}
        if "asked for changes" in request.system:
            return {"rewrite": True}
        if "Draft the content" in request.system:
            title = "Past papers" if "past papers" in request.last else "Slopes"
            task = f"Derive rule {len(request.last)}"
            topics = [
                {"subject": "calculus", "title": title, "task": task, "source": "S1"},
                {"subject": "calculus", "title": "Areas", "source": "Invented.pdf"},
            ]
            return {"topics": topics}
        objects = objection and "academic reviewer" in request.system
        return {"approves": not objects, "objections": [objection]}

    return reply


async def latest(school):
    return (await school.app.services.database.read(plan_store.live, "telegram:1"))[-1].plan


async def test_an_objection_that_outlasts_three_rounds_reaches_the_tutor(school, model):
    model.reply = faculty("Too little on integrals")

    card = await school.say(school.student, PLAN)

    assert "Academic review: Too little on integrals" in card.text
    assert "Write the rubric" in model.requests[0].system
    plan = await latest(school)
    sources = {topic["title"]: topic["source"] for topic in plan["topics"]}
    assert (plan["rounds"], sources["Areas"]) == (3, "")
    assert "Calculus.md" in sources["Slopes"]
    assert "mechanics" in {topic["subject"] for topic in plan["topics"]}


async def test_with_no_model_the_workload_is_still_checked(school):
    card = await school.say(school.student, PLAN.replace("60", "400"))

    assert card.text.count("No AI review ran") == 1
    assert "hard to keep up" in card.text
    question = await school.press(school.tutor, card, "Request changes")
    second = await school.say(school.tutor, "90 minutes a day", reply_to=question)
    assert "A tweak" in second.text
    assert "hard to keep up" not in second.text


async def test_a_hanging_model_is_waited_for_once(school, model):
    model.reply = HANG
    asking = asyncio.create_task(school.say(school.student, PLAN))
    await model.asked("Subjects")

    school.clock.advance(601)

    assert "No AI review ran" in (await asking).text
    assert all("Write the rubric" in request.system for request in model.requests)


async def test_strain_voiced_in_private_eases_the_start_and_reaches_no_model(school, model_server):
    await school.whisper(school.student, "I feel so stressed and anxious about my parents' divorce")
    await school.start(**model_server.settings())
    model_server.reply = faculty()

    card = await school.say(school.student, PLAN)

    days = (await latest(school))["days"]
    assert sum(task["minutes"] for task in days[0]["tasks"]) < 60
    seen = card.text + "".join(request.everything for request in model_server.requests)
    assert not any(word in seen for word in ("divorce", "stressed", "gentle"))


async def test_a_goal_that_does_not_fit_comes_with_options(school):
    exam = await school.say(school.classmate, CROWDED.format("exam on"))
    assert not any("Finish on" in label for label in exam.buttons)
    assert "Approve" in (await school.press(school.classmate, exam, "Fewer topics")).buttons

    goal = await school.say(school.student, CROWDED.format("by"))
    assert "does not fit" in goal.text
    [later] = [label for label in goal.buttons if "Finish on" in label]
    assert later[-10:] in (await school.press(school.student, goal, later)).text
    assert (await latest(school))["left_out"] == []


@pytest.mark.slow
async def test_a_rewrite_keeps_the_rubric_and_sees_earlier_feedback(school, model):
    model.reply = faculty()
    card = await school.say(school.student, PLAN)
    for feedback in ("Fridays off", "start again, built around past papers"):
        model.requests.clear()
        question = await school.press(school.tutor, card, "Request changes")
        card = await school.say(school.tutor, feedback, reply_to=question)

    assert "A rewrite" in card.text
    assert "Added: Past papers" in card.text
    [brief] = [json.loads(r.last) for r in model.requests if "Draft the content" in r.system]
    assert brief["earlier_feedback"] == "Fridays off"
    assert brief["rubric"] == ["Limits come first", "Tasks are concrete"]


@pytest.mark.slow
async def test_the_evaluation_counts_rounds_calls_and_tokens(tmp_path, model_server):
    model_server.reply = faculty()
    settings = Settings(data_dir=tmp_path, **model_server.settings())

    [result] = await asyncio.to_thread(planning.run, settings, 3)

    assert result.misses == []
    assert (result.metrics["rounds"], result.metrics["calls"]) == (1, 4)
    assert result.metrics["tokens"] > 0
