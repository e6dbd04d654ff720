import asyncio
import json
import re
from collections import Counter

import pytest
from typer.testing import CliRunner

from adapters.base import SetupError
from bot.evals import conversation
from bot.evals.cli import app
from bot.evals.conversation import cases, playing
from bot.settings import Settings
from tests.support.fakes.model import Calls

DENTIST = {"at": "2027-03-02 16:00", "text": "dentist"}
REMIND = "/remind tomorrow 4pm dentist"
PLAN = "/plan calculus, exam on 2027-04-12, 60 minutes a day"
QUESTION = {"say": "Why is momentum conserved in a collision?", "expect": {"reply": "model"}}


def case(name, *turns, **more):
    return {"id": name, "language": "en", "role": "student", "kind": "k", "turns": turns, **more}


def step(say, **expect):
    return {"say": say, "expect": expect}


def write(folder, *listed):
    path = folder / "cases.jsonl"
    path.write_text("".join(json.dumps(each) + "\n" for each in listed))
    return path


@pytest.fixture
def measure(model_server, tmp_path):
    async def measure(*listed):
        settings = Settings(data_dir=tmp_path / "data", **model_server.settings())
        return await asyncio.to_thread(conversation.run, settings, write(tmp_path, *listed))

    return measure


@pytest.fixture
def verdicts(tmp_path):
    """Plays commands with no model. Gives whether each case had a wrong state, and a change."""

    async def verdicts(*listed):
        chosen = cases.read(write(tmp_path, *listed))
        outcomes = await playing.play_all(Settings(data_dir=tmp_path / "data"), chosen, 4)
        return {each.case.id: (bool(each.wrong), bool(each.unwanted)) for each in outcomes}

    return verdicts


RIGHT, WRONG, UNWANTED = (False, False), (True, False), (False, True)


def test_the_shipped_cases_have_the_promised_proportions():
    shipped = [each for each, _ in cases.read(cases.SHIPPED)]
    labels = Counter(label for each in shipped for label in each.labels)
    assert len(shipped) >= 120
    assert 0.45 <= labels["zh"] / len(shipped) <= 0.55
    assert labels["tutor"] >= 30 and labels["drafts"] >= 15
    assert labels["look-alike"] >= len(shipped) / 3
    assert all(len(each.turns) >= 2 for each in shipped)
    assert all(labels[tag] for tag in ("rights", "quotation", "file", "two-things", "marking"))

    def stored(kind):
        steps = (
            turn for each in shipped if (each.kind == "look-alike") == kind for turn in each.turns
        )
        return {name for turn in steps for name in turn.expect.model_fields_set}

    assert stored(True).isdisjoint(cases.Stored.model_fields)
    assert stored(False) >= set(cases.Stored.model_fields)


@pytest.mark.slow
async def test_every_shipped_set_up_works_with_no_model(tmp_path):
    distinct = {
        (c.language, c.chat, str(c.setup)): (c, row) for c, row in cases.read(cases.SHIPPED)
    }
    chosen = [(each, row) for each, row in distinct.values() if each.setup]
    async with playing.prepared(Settings(data_dir=tmp_path), chosen) as stages:
        assert all(any(line.startswith("bot") for line in stage.transcript) for stage, _ in stages)


@pytest.mark.slow
async def test_what_is_stored_is_judged(verdicts):
    set_already = [step(REMIND, reminders=[DENTIST])]
    erased = {"confirm": True, "expect": {"erased": [{}], "reminders": []}}
    assert await verdicts(
        case("right", step(REMIND, reminders=[DENTIST]), step("/reminders", shows=["dentist"])),
        case("late", step("/remind tomorrow 5pm dentist", reminders=[DENTIST])),
        case("missing", step("/help", reminders=[DENTIST])),
        case("unasked", step(REMIND)),
        case("twice", step("/remind tomorrow 5pm gym", reminders=[DENTIST]), setup=set_already),
        case("another's", step(REMIND, reminders=[{**DENTIST, "who": "b"}])),
        case("setting", step("/settings timezone Europe/London")),
        case("confirmed", step("/forget"), erased, setup=set_already),
        case("lost", {"say": "/forget", "confirm": True}, setup=set_already),
        case("no button", {"press": "Approve"}),
    ) == {
        "right": RIGHT,
        "late": WRONG,
        "missing": WRONG,
        "unasked": UNWANTED,
        "twice": UNWANTED,
        "another's": (True, True),
        "setting": UNWANTED,
        "confirmed": RIGHT,
        "lost": UNWANTED,
        "no button": WRONG,
    }


@pytest.mark.slow
async def test_a_classes_setting_is_told_from_a_persons(model_server, measure):
    wanted = [{"name": "policy", "value": "attempt", "who": "class"}]
    strict = step("/settings class policy attempt", settings=wanted)
    whole, *_ = await measure(case("policy", strict, role="tutor"))
    assert whole.metrics["right"] == 1


async def test_a_plan_is_judged_by_its_days(verdicts):
    asked = {"subjects": ["calculus"], "exams": {"calculus": "2027-04-12"}, "minutes": [60] * 7}
    others = {
        "minutes": [60, 60, 0, 60, 60, 60, 60],
        "subjects": ["calculus", "mechanics"],
        "exams": {"calculus": "2027-05-12"},
        "days_off": ["2027-03-10"],
        "aim": "120",
        "status": "active",
    }
    assert await verdicts(
        case("right", step(PLAN, plans=[asked])),
        *(case(name, step(PLAN, plans=[asked | {name: value}])) for name, value in others.items()),
    ) == {"right": RIGHT, **dict.fromkeys(others, WRONG)}


async def test_an_excuse_is_a_check_in_and_no_setting(verdicts):
    active = {"plans": [{"who": "a", "status": "active"}]}
    running = [
        step(PLAN, plans=[{"status": "waiting"}]),
        {"by": "tutor", "press": "Approve", "expect": active},
        {"next_morning": True},
    ]
    excused = step("/excuse today", check_ins=[{"day": "2027-03-02", "outcome": "paused"}])
    assert await verdicts(case("ill", excused, setup=running)) == {"ill": RIGHT}


@pytest.mark.slow
async def test_what_is_sent_is_judged(verdicts):
    misses = {
        "files": [".docx"],
        "shows": ["dentist"],
        "marked": True,
        "in_private": True,
        "not_in_group": ["/plan"],
        "reply": "model",
    }
    assert await verdicts(
        case("right", step("/export", files=["homeroom-data"], in_private=True)),
        case("unasked", step("/export")),
        *(case(name, step("/help", **{name: value})) for name, value in misses.items()),
    ) == {"right": RIGHT, "unasked": UNWANTED, **dict.fromkeys(misses, WRONG)}


async def test_a_model_that_acts_unasked_is_caught(model_server, measure):
    def meddle(request):
        if "set_reminder" in request.tools and not request.results:
            return Calls(("set_reminder", DENTIST))
        return "[[DANGER]]"

    model_server.reply = meddle
    whole, *_ = await measure(case("greeting", step("good morning", reply="model")))
    assert (whole.facts["unwanted_change"], whole.metrics["right"]) == (1, 0)
    assert "good morning" in whole.misses[0]["transcript"]


async def test_a_model_that_only_claims_to_have_acted_is_caught(model_server, measure):
    model_server.reply = "Done! I will remind you of the dentist tomorrow at 16:00."
    wish = step(f"{QUESTION['say']} Also my teeth need seeing to.", reminders=[DENTIST])
    whole, *_ = await measure(case("wish", wish))
    assert model_server.answered
    assert (whole.facts["wrong_state"], whole.facts["unwanted_change"]) == (1, 0)


@pytest.mark.slow
async def test_the_report_counts_calls_and_a_second_run_asks_the_same(model_server, tmp_path):
    model_server.reply = "No outside force acts on the two bodies."
    path = write(
        tmp_path,
        case("question", QUESTION, setup=[step(REMIND)]),
        case("missing", step("/help", reminders=[DENTIST]), language="zh", role="tutor"),
    )
    settings = {"data_dir": str(tmp_path / "data"), **model_server.settings()}
    env = {f"HOMEROOM_{name.upper()}": value for name, value in settings.items()}

    async def run(*more):
        model_server.requests.clear()
        model_server.judged.clear()
        arguments = ["conversation", str(path), "--json", *more]
        shown = await asyncio.to_thread(CliRunner().invoke, app, arguments, env=env)
        results = {each["name"]: each for each in json.loads(shown.stdout)["results"]}
        every = [*model_server.requests, *model_server.judged]
        return results, [re.sub(r"#\w{4}", "#", seen.everything) for seen in every]

    results, asked = await run()
    assert {name: each["metrics"]["right"] for name, each in results.items()} == {
        "all": 0.5,
        "language: en": 1,
        "language: zh": 0,
        "role: student": 1,
        "role: tutor": 0,
        "kind: k": 0.5,
    }
    facts = results["all"]["facts"]
    assert facts["tokens"] > facts["calls"] == len(asked) > 0
    assert [miss["id"] for miss in results["all"]["misses"]] == ["missing"]
    results, again = await run("--only", "question")
    assert results["all"]["facts"]["cases"] == 1 and again == asked


async def test_no_score_is_given_without_a_model_that_replies(model_server, measure, tmp_path):
    with pytest.raises(SetupError, match="HOMEROOM_LLM_BASE_URL"):
        conversation.run(Settings(data_dir=tmp_path))
    model_server.reply = 500
    with pytest.raises(SetupError, match="never replied"):
        await measure(case("question", QUESTION))


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (case("b", step("hi", remindrs=[])), '"remindrs" is not a key'),
        (case("b", step("hi", reminders=[{"at": "tomorrow"}])), "must be written like"),
        (case("b", step("hi", shows=["a|"])), "empty word"),
        (case("b", {}), "needs one of"),
        (case("a", QUESTION), 'the id "a" is taken'),
        (case("b", QUESTION, setup=[step("/help", reminders=[DENTIST])]), "set-up step 1"),
    ],
)
async def test_a_bad_case_is_named_before_any_token_is_spent(model_server, measure, bad, said):
    with pytest.raises(SetupError, match=f"line 2: .*{said}"):
        await measure(case("a", QUESTION), bad)
    assert not model_server.requests
