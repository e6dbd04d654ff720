"""Seeded sentences through the planning nodes, with stand-ins for the stores and the model."""

import json
import random
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from adapters.messages import Chat, MessageReceived, Person
from bot.evals.planning import checks, request
from bot.legacy.functions import revise
from graph.context.turn import Turn
from graph.models import Models
from graph.plans.arguments import PlanArguments, wishes_from
from graph.plans.drafting import known_marks
from graph.plans.drafting import request as planning
from graph.plans.revising.revise import rework
from graph.tools.web import Web
from graph.traces.live import Watchers
from knowledge.types import Section
from memory.people.roster import Profile
from schedules.app_clock import Clock
from schedules.progress import mistake_book
from schedules.study_plans import plan_store
from schedules.study_plans.daily_limit import beside_other_plans
from tests.support.school import START

JUNK = ["", " ", "x" * 900, "\0", "@everyone", "S99", "Invented.pdf", "A", "B", "C", "历史"]


class StandIn(Models):
    def __init__(self, kind, dice, subjects):
        super().__init__({} if kind == "absent" else {"main": None})
        self.kind, self.dice, self.subjects = kind, dice, subjects

    async def structured(self, role, messages, shape, seconds=15):
        if self.kind == "absent":
            return None
        try:
            return shape.model_validate(self.good() if self.kind == "good" else self.rubbish())
        except ValidationError:
            return None

    def good(self):
        titles = [(subject, f"{subject} {n}") for subject in self.subjects for n in range(3)]
        topics = [
            {"subject": subject, "title": title, "source": "S1", "after": [titles[at - 1][1]]}
            for at, (subject, title) in enumerate(titles)
        ]
        topics[0]["after"] = []
        return {"criteria": ["a", "b"], "topics": topics, "approves": self.dice.random() < 0.8}

    def rubbish(self):
        pick = self.dice.choice
        topics = [
            {name: pick(JUNK) for name in ("title", "task", "outcome", "stage", "source")}
            | {"subject": pick([*self.subjects, *JUNK]), "after": self.dice.sample(JUNK, 6)}
            | {"weight": pick([float("nan"), float("inf"), -1, 0, 1e300])}
            for _ in range(pick([0, 1, 5, 80]))
        ]
        review = {"approves": pick([True, False, "?"]), "objections": self.dice.sample(JUNK, 5)}
        return {"criteria": JUNK, "topics": topics, **review}


def a_turn(asked, models, dice, busy):
    async def read(query, *given):
        if query is beside_other_plans:
            return {**given[1], "busy": busy, "daily_limit": given[1]["minutes"]}
        known = {plan_store.live: [], mistake_book.mastery: {}, known_marks.by_exam: []}
        return known.get(query, dice.random() < 0.2 if "strain" in query.__name__ else (3, 9))

    async def topics(subject, _):
        count = random.Random(subject).choice([0, 3, 8])
        return [Section(f"{subject} part {n}", f"Real.md {n}") for n in range(count)]

    async def exam_info(_):
        return "The exam has moved to 2031-01-01."

    clock, chat = Clock(), Chat("test", "1", private=True)
    clock.advance(START.timestamp() - clock.now())
    services = Stores(
        database=SimpleNamespace(read=read),
        library=SimpleNamespace(topics=topics),
        mcp=SimpleNamespace(exam_info=exam_info),
        models=models,
        clock=clock,
    )
    event = MessageReceived(event_id="1", chat=chat, sender=Person("1", "A"), text=asked.text)
    return Turn(services, event, Profile("test:1"), chat, asked.language)


class Stores(SimpleNamespace):
    web, streams, tutors, timezone = Web(), (), (), "Asia/Shanghai"
    watchers = Watchers()


async def drafted(turn, asked, dice, **start):
    """The plan and the request as the student's choices left it, or None if none can fit."""
    state, node = {"text": asked.text, **start}, "plan"
    for _ in range(12):
        if node == "submit":
            return state["plan"], asked
        if node == "await_detail":
            assert state["missing"] == "fit", (asked.text, state["prompt"]["text"])
            ways = [
                v
                for v, _ in state["prompt"]["options"]
                if v.startswith(("minutes", "end", "fewer"))
            ]
            if not ways:
                return None, asked
            state["answer"], node = {"value": dice.choice(ways)}, "take_detail"
            kind, _, value = state["answer"]["value"].partition(" ")
            if kind == "minutes":
                asked = replace(asked, minutes=int(value))
            elif kind == "end":
                assert not asked.exam
                asked = replace(asked, end=asked.end.fromisoformat(value))
        step = await getattr(planning, node)(state, SimpleNamespace(context=turn))
        state, node = state | (step.update or {}), step.goto
    raise AssertionError(f"An option did not make this fit: {asked.text}")


@pytest.mark.slow
async def test_no_model_makes_a_plan_break_what_was_asked():
    made = Counter()
    for seed in range(1020):
        dice, asked = random.Random(-seed), request(seed, START.date())
        kind = ("good", "rubbish", "absent")[seed % 3]
        taken = dice.sample(range(1, 30), dice.choice([0, 0, 12]))
        busy = {str(asked.today + timedelta(n)): dice.choice([15, 40, 200]) for n in taken}
        turn = a_turn(asked, StandIn(kind, dice, asked.subjects), dice, busy)

        plan, asked = await drafted(turn, asked, dice)
        if plan is None:
            continue

        made[kind] += 1
        assert all(checks(plan, asked, busy).values()), (seed, checks(plan, asked, busy))
        assert "\\u0000" not in json.dumps(plan, allow_nan=False)
        assert plan["rounds"] <= 3
        for topic in plan["topics"]:
            assert topic["source"] == "" or topic["source"].startswith("Real.md")
            assert all(0 < len(topic[name]) <= 160 for name in ("title", "task", "outcome"))
        if seed % 10 == 0:
            asked = replace(asked, minutes=min(asked.minutes + 15, 720))
            plan = (await rework(turn, plan, f"{asked.minutes} minutes a day", None)).plan
            assert all(checks(plan, asked, busy).values()), seed
    assert min(made.values()) > 300, made


def a_call(dice, today):
    """A model's call with exams, mocks, minutes and a topic to skip for each subject."""

    def day(first, last):
        return str(today + timedelta(dice.randint(first, last)))

    own_minutes = dice.random() < 0.3
    subjects = [
        {
            "name": name,
            "exam_date": day(20, dice.choice([28, 90])),
            "mocks": [f"{day(5, 19)} mock"][: dice.randint(0, 1)],
            "skip_topics": [f"{name} 1", f"{name} part 1"][: dice.choice([0, 2])],
            "minutes": dice.choice([20, 30]) if own_minutes else None,
        }
        for name in dice.sample(["maths", "physics", "历史"], dice.randint(1, 3))
    ]
    school_day, weekend = dice.choice([60, 90]), dice.choice([60, 180])
    return {
        "subjects": subjects,
        "minutes": None if own_minutes else [school_day] * 5 + [weekend] * 2,
        "days_off": [day(1, 19)],
        "no_rest_on": dice.choice(["", "", "all"]),
    }


@pytest.mark.slow
async def test_a_models_call_gives_each_subject_what_was_asked():
    for seed in range(150):
        dice, today = random.Random(seed), START.date()
        call = a_call(dice, today)
        asked = replace(request(seed, today), subjects=[s["name"] for s in call["subjects"]])
        turn = a_turn(asked, StandIn(("good", "rubbish")[seed % 2], dice, asked.subjects), dice, {})
        fewer = SimpleNamespace(choice=lambda ways: ways[-1])

        wishes = wishes_from(turn, PlanArguments(**call))
        plan, _ = await drafted(turn, asked, fewer, wishes=wishes)

        work = [(day["date"], task) for day in plan["days"] for task in day["tasks"]]
        for subject in call["subjects"]:
            own = [(day, task) for day, task in work if task["subject"] == subject["name"]]
            spent = Counter()
            for day, task in own:
                spent[day] += task["minutes"]
                assert task["title"] not in subject["skip_topics"], seed
                assert f"{day} mock" not in subject["mocks"], seed
            exam, last = map(date.fromisoformat, (subject["exam_date"], max(spent)))
            assert 1 <= (exam - last).days <= 4, seed
            assert max(spent.values()) <= (subject["minutes"] or 180), seed
        days = [date.fromisoformat(day["date"]) for day in plan["days"]]
        assert call["days_off"][0] not in map(str, days), seed
        if (days[-1] - days[0]).days > 30 and len(call["subjects"]) == 1:
            assert len({day.weekday() for day in days}) == 7 - (not call["no_rest_on"]), seed


async def test_the_judge_notices_each_broken_constraint():
    dice = random.Random(0)
    asked = replace(request(0, START.date()), minutes=60, end=START.date() + timedelta(30))
    turn = a_turn(asked, StandIn("good", dice, asked.subjects), dice, {})
    plan, asked = await drafted(turn, asked, dice)
    first = asked.today.fromisoformat(plan["days"][0]["date"])

    for name, change in {
        "minutes": {"minutes": 10},
        "rest_days": {"rest_days": [first.weekday()]},
        "blocked": {"blocked": [first]},
        "dates": {"end": first},
        "subjects": {"subjects": [*asked.subjects, "art"]},
    }.items():
        assert not checks(plan, replace(asked, **change), {})[name]
    assert not checks({**plan, "days": plan["days"][::-1]}, asked, {})["order"]


async def test_private_feedback_changes_limits_and_leaves_no_wording():
    dice = random.Random(0)
    asked = replace(request(0, START.date()), minutes=60, end=START.date() + timedelta(30))
    turn = a_turn(asked, StandIn("good", dice, asked.subjects), dice, {})
    plan, _ = await drafted(turn, asked, dice)
    turn.services.models = None  # any call to a model would fail
    words = "45 minutes a day, less crying, my dad is in hospital, add that I am being bullied"

    plan, lines = await revise(turn, plan, words, None, private=True)

    assert plan["limits"]["minutes"] == 45
    assert not any(word in json.dumps([plan, lines]) for word in ("crying", "hospital", "bullied"))
    assert (await revise(turn, plan, "my dad is in hospital", None, private=True))[0] is plan
