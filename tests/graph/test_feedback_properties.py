"""Whatever a model reads into feedback, round after round, the plan keeps to its own limits."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest

from bot.evals.planning import request
from graph.plans.revising import revise
from graph.plans.revising.feedback import Feedback
from schedules.study_plans.manual_edits import applied
from schedules.study_plans.types import LONG_PLAN, exam_of
from schedules.study_plans.validate import violations
from tests.graph.test_plan_properties import StandIn, a_turn, drafted
from tests.support.school import START


def reading(dice, plan):
    def day():
        return str(START.date() + timedelta(dice.randrange(-3, 110)))

    def name():
        return dice.choice([*plan["subjects"], *plan["subjects"], "part 1", "art", "?"])

    fields = {
        "minutes": [dice.choice([0, 5, 30, 60, 60, 120]) for _ in range(7)],
        "subject_minutes": {name(): dice.choice([0, 10, 45, 720])},
        "no_rest_day": True,
        "start": day(),
        "end": day(),
        "exam": dice.random() < 0.5,
        "exams": {name(): day()},
        "mocks": [{"date": day(), "subjects": dice.choice([[], [name()]])}],
        "past_paper_on": dice.choice(["Sat", "all", "none", "soon"]),
        "first_round_by": dice.choice([day(), "none"]),
        "days_off": f"{day()}/{day()}",
        "days_on": f"{day()}/{day()}",
        "marks": {name(): {"present": 60}},
        **{kind: name() for kind in ("add", "drop", "more", "less")},
    }
    return Feedback.model_validate(dict(dice.sample(sorted(fields.items()), dice.randint(1, 4))))


@pytest.mark.slow
async def test_no_reading_of_feedback_breaks_a_plan(monkeypatch):
    changed = 0

    async def read(*_):
        return reading(dice, plan)

    monkeypatch.setattr(revise, "read_by_model", read)
    for seed in range(60):
        dice = random.Random(seed)
        asked = replace(request(seed, START.date()), minutes=60)
        turn = a_turn(asked, StandIn("absent", dice, asked.subjects), dice, {})
        plan, _ = await drafted(turn, asked, dice)
        for _ in range(6 if plan else 0):
            revision = await revise.rework(turn, plan, "as we discussed", None)
            plan, limits = revision.plan, revision.plan["limits"]
            changed += revision.changed
            assert violations(plan["days"], limits) == [], seed
            taught = {task["subject"] for day in plan["days"] for task in day["tasks"]}
            assert taught <= set(plan["subjects"]) >= {*plan.get("goals", {})}, seed
            assert all((exam_of(limits, each) or "") <= limits["end"] for each in taught), seed
            if len(plan["days"]) > LONG_PLAN + 1:
                assert limits["rest_days"] or len(limits["no_rest_on"]) == 7, seed
    assert changed > 150


async def test_a_tutors_task_outlives_a_change_or_is_said_to_be_lost():
    dice = random.Random(0)
    asked = replace(request(0, START.date()), minutes=60, end=START.date() + timedelta(30))
    turn = a_turn(asked, StandIn("absent", dice, asked.subjects), dice, {})
    plan, _ = await drafted(turn, asked, dice)
    plan = applied(plan, [{"day": plan["days"][3]["date"], "title": "Zq sheet", "minutes": 10}])
    [subject] = {t["subject"] for d in plan["days"] for t in d["tasks"] if t["title"] == "Zq sheet"}

    later = await revise.rework(turn, plan, "remind me at 19:00", None, local=True)
    gone = await revise.rework(turn, plan, f"add geology, drop {subject}", None, local=True)

    assert (later.changed, later.plan["days"]) == (True, plan["days"])
    assert "Zq sheet" in "".join(gone.lines)
