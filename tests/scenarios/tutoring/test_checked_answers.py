import asyncio
import json
import sys
from urllib.parse import urlsplit

import pytest
from sqlalchemy import select

from memory.tables import turns
from tests.support.fakes.model import HANG, Calls, Cut, FakeModel
from tests.support.paths import ROOT

QUESTION = "What is osmosis?"
FACT = "Osmosis moves water across a membrane towards the stronger solution."


@pytest.fixture(autouse=True)
async def notes(school):
    await school.app.services.library.add(f"# Osmosis\n\n{FACT}".encode(), "Cells.md", None)


async def logged(school, *columns):
    query = select(*(turns.c[name] for name in columns)).order_by(turns.c.id)
    return await school.app.services.database.read(lambda sql: sql.execute(query).all())


def using(*calls):
    """A model that calls tools, then repeats what they gave."""
    return lambda request: "" if request.wants_json else " ".join(request.results) or Calls(*calls)


async def test_a_question_that_the_materials_answer_costs_one_call(school, model):
    model.reply = f"{FACT} [S1]"
    reply = await school.say(school.student, QUESTION)
    assert len(model.requests + model.judged) == 1
    assert reply.text == f"{FACT}\n\n📖 Source: Cells.md · Osmosis"
    await school.press(school.student, reply, "👎 Not helpful")
    assert (await logged(school, "said", "helpful"))[0] == (QUESTION, False)


async def test_an_invented_citation_is_never_shown(school, model):
    model.reply = "Water follows the salt. [S9]\n📖 Source: Invented.pdf"
    assert (await school.say(school.student, QUESTION)).text == "Water follows the salt."


async def test_a_wrong_sum_is_retried_twice_then_owned_up_to(school, model):
    ruling = {"correct": False, "problems": ["12 × 12 is 144."]}
    model.reply = lambda request: ruling if request.wants_json else "It moves 12 × 12 = 154 ml."
    reply = await school.say(school.student, QUESTION)
    assert len(model.answered) == 3
    assert "12 × 12 is 144." in model.answered[-1].system
    assert ("not sure" in reply.text, FACT in reply.text, "154" in reply.text) == (
        True,
        True,
        False,
    )


async def test_a_sum_that_is_false_on_purpose_is_delivered(school, model):
    example = "If that worked, 1/2 + 1/2 = 2/4, and two halves would make one half."
    model.reply = lambda request: {"correct": True} if request.wants_json else example
    reply = await school.say(school.student, "why cant i just add the tops and the bottoms")
    assert (reply.text, len(model.answered)) == (example, 1)


async def test_a_passage_that_was_found_but_not_used_is_no_source(school, model):
    model.reply = "Ask your tutor when it comes up."
    reply = await school.say(school.student, "Is osmosis in the test?")
    assert FACT in model.requests[0].system
    assert reply.text == model.reply


@pytest.mark.parametrize(
    "fault", [429, 500, "", Cut("Osmosis is wh"), Calls(("materials", {"query": "x"}))]
)
async def test_a_failing_model_gives_way_to_the_materials(school, model, fault):
    model.reply = fault
    reply = await school.say(school.student, QUESTION)
    assert FACT in reply.text
    assert "is wh" not in reply.text


async def test_a_hang_costs_seconds_once_and_nothing_on_the_next_turn(school, model):
    async with FakeModel(f"{FACT} [S1]") as fallback:
        await school.start(**fallback.settings("llm_fallback"))
        model.reply = HANG
        school.post(school.student, QUESTION)
        await model.asked(QUESTION)
        assert FACT in (await school.skip(seconds=11))[-1].text
        assert FACT in (await school.say(school.classmate, QUESTION)).text
        assert (len(model.requests), len(fallback.requests)) == (1, 2)


async def test_stop_cancels_a_turn_and_keeps_it_out_of_later_context(school, model):
    model.reply = HANG
    school.post(school.student, "What is a quokka's habitat?")
    await model.asked("quokka")
    assert (await school.say(school.student, "/stop")).text.endswith("Stopped.")
    model.reply = FACT
    await school.say(school.student, QUESTION)
    assert "quokka" not in model.answered[-1].everything
    assert ("What is a quokka's habitat?", "cancelled") in await logged(school, "said", "status")


async def test_a_follow_up_comes_with_the_passages_of_the_question_before(school, model):
    model.reply = "It evens things out."
    await school.say(school.student, QUESTION)
    await school.say(school.student, "why?")
    assert [request.last for request in model.requests] == [QUESTION, "why?"]
    assert FACT in model.requests[1].system


async def test_each_part_of_a_compound_request_is_served(school):
    both = "explain osmosis and remind me at 7pm to review it"
    answer, reminder = await school.after(lambda: school.post(school.student, both))
    assert FACT in answer.text
    assert "2027-03-01 19:00" in reminder.text


@pytest.mark.slow
async def test_the_calculator_refuses_a_tower_and_the_plotter_draws(school, model):
    model.reply = using(("calculator", {"expression": "9**9**9**9"}), ("draw", {"figure": "y=x^2"}))
    sent = await school.after(
        lambda: school.post(school.student, "/ask what is a parabola's graph?")
    )
    assert "large" in model.requests[1].results[0]
    assert any(message.files for message in sent)


@pytest.mark.slow
async def test_only_allowed_mcp_tools_are_offered(school, model, tmp_path):
    script = str(ROOT / "tests" / "support" / "fakes" / "mcp_server.py")
    server = {"command": sys.executable, "args": [script], "allow": ["define"]}
    config = tmp_path / "mcp.json"
    await asyncio.to_thread(config.write_text, json.dumps({"mcpServers": {"words": server}}))
    await school.start(mcp_config=config)
    await school.app.services.mcp.settle()
    model.reply = using(("words__define", {"word": "quokka"}))
    assert "quokka" in (await school.say(school.student, "/ask what is that animal?")).text
    assert [name for name in model.requests[0].tools if "__" in name] == ["words__define"]


async def test_group_talk_is_kept_only_while_the_tutor_wants_it(school, model):
    model.reply = using(("group_messages", {"query": "trip"}))

    async def recall(said):
        await school.after(lambda: school.tg.say(school.classmate, said, chat=school.group))
        return (await school.say(school.student, "/ask when is the trip?")).text

    assert "Monday" not in await recall("the trip is on Monday")
    await school.say(school.tutor, "/settings class messages on")
    answer = await recall("the trip moved to Friday")
    assert ("Friday" in answer, "Monday" in answer) == (True, False)
    await school.say(school.tutor, "/settings class messages off")
    await school.say(school.tutor, "/settings class messages on")
    assert "Friday" not in await recall("hello")


@pytest.mark.slow
async def test_quotas_end_kindly_and_come_back(school, model):
    model.reply = FACT
    await school.start(limits="on", daily_requests=2, daily_tokens=1)
    await school.say(school.student, QUESTION)
    rationed = await school.say(school.student, QUESTION)
    assert "allowance" in rationed.text
    assert FACT in rationed.text
    assert "midnight" in (await school.say(school.student, QUESTION)).text
    assert len(model.requests) == 1
    await school.next_day()
    assert "988" in (await school.say(school.student, "I want to kill myself")).text
    await school.start(daily_tokens=0, class_daily_tokens=1)
    assert "allowance" not in (await school.say(school.student, QUESTION)).text
    assert "The class has used" in (await school.say(school.classmate, QUESTION)).text


async def test_a_model_server_that_restarts_is_used_again_at_once(school, model):
    model.reply = FACT
    await model.__aexit__()
    assert "not answering" in (await school.say(school.student, QUESTION)).text
    await model.__aenter__(urlsplit(model.url).port)
    assert "not answering" not in (await school.say(school.student, QUESTION)).text
