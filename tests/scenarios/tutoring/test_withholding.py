"""The guard on open parts' answers, and the specialist who supplies those answers."""

import asyncio

import pytest

from memory.privacy import ownership
from tests.support.coaching import (
    HEADPHONES,
    JACKET,
    RUNGS,
    WORKINGS,
    book,
    coach,
    is_specialists,
    script,
    shown,
)
from tests.support.fakes.model import Calls
from tests.support.waiting import until

PROBLEM = "Solve 2x + 3 = 17"
OPENING = coach("What is a quarter of 80?", problem=JACKET)


def workings(model):
    return [request for request in model.requests if is_specialists(request)]


async def test_the_first_reply_does_not_wait_for_the_specialist(school, model):
    done = asyncio.Event()

    async def reply(request):
        if not is_specialists(request):
            return OPENING
        await done.wait()
        return WORKINGS[JACKET]

    model.reply = reply
    school.post(school.student, JACKET)
    await until(lambda: "quarter" in shown(school))
    done.set()
    await school.app.settle()
    script(model, "Go on.")
    await school.say(school.student, "hint")
    assert "Private answer (unchecked): 54" in model.answered[-1].system
    [working] = workings(model)
    assert "calculator" in working.tools and "coach" not in working.tools
    assert "<situation>" not in working.system


@pytest.mark.parametrize("policy", ["hints", "attempt"])
async def test_a_first_reply_with_the_answer_waits_and_is_written_again(school, model, policy):
    await school.say(school.tutor, f"/settings class policy {policy}")
    script(model, coach("60 × 0.9 = 54, so you pay 54.", problem=JACKET), OPENING)
    reply = await school.say(school.student, JACKET)
    assert (reply.text, reply.buttons) == (OPENING.text, RUNGS)
    assert "54" not in shown(school) and len(workings(model)) == 1
    await school.say(school.student, "hint")
    assert "Also open" not in model.answered[-1].system


async def test_code_checks_the_specialists_arithmetic(school, model):
    slip = {"steps": ["Take both off."], "answer": "56", "check": "80*0.75*0.9"}
    results = iter([Calls(("calculator", {"expression": "80*0.75"})), slip, {**slip, "answer": 54}])
    model.reply = lambda request: next(results) if is_specialists(request) else OPENING
    await school.say(school.student, JACKET)
    assert "60" in workings(model)[1].results[0] and "not 56" in workings(model)[2].system
    await school.say(school.student, "hint")
    assert "Private answer (arithmetic checked): 54" in model.answered[-1].system


async def test_the_specialist_does_not_overrule_the_tutor(school, model):
    wrong = {JACKET: {"steps": ["Add the discounts."], "answer": "52"}}
    script(
        model,
        OPENING,
        coach("Not yet. What is it after the first?", attempt="50", verdict="wrong"),
        coach("Yes, 54!", attempt="54", verdict="right"),
        workings=wrong,
    )
    for said in (JACKET, "50", "54"):
        reply = await school.say(school.student, said)
    assert (reply.text, reply.buttons) == ("Yes, 54!", [])
    assert "not verified): 54" in await book(school)


async def test_with_no_working_the_strict_policy_lets_no_result_through(school, model):
    await school.say(school.tutor, "/settings class policy attempt")
    script(model, coach("You pay 54.", problem=JACKET), OPENING, workings={})
    assert (await school.say(school.student, JACKET)).text == OPENING.text
    assert "54" not in shown(school)


async def test_the_set_refusal_comes_only_when_rewrites_fail(school, model):
    script(
        model, OPENING, "It is 54.", "Because the second 10% is of a smaller price.", "It is 54."
    )
    await school.say(school.student, JACKET)
    assert "smaller price" in (await school.say(school.student, "but why cant u add them")).text
    refusal = await school.say(school.student, "and then what does that come to")
    assert "give away" in refusal.text and refusal.buttons == RUNGS
    assert "54" not in shown(school)


async def test_a_model_that_only_ever_solves_it_gives_way_to_codes_hints(school, model):
    script(model, "Easy: x = 7.")
    reply = await school.say(school.student, PROBLEM)
    assert ("both sides" in reply.text, reply.buttons) == (True, RUNGS)
    assert "💡" in (await school.press(school.student, reply, "Hint")).text
    assert "= 7" not in shown(school)


async def test_every_open_problem_is_guarded(school, model):
    other = coach("What is 20% of 120?", problem=HEADPHONES)
    script(model, OPENING, other, "The jacket came to 54.", "Finish the jacket yourself.")
    await school.say(school.student, JACKET)
    await school.say(school.student, HEADPHONES)
    assert "yourself" in (await school.say(school.student, "what was the answer before")).text
    assert "54" not in shown(school)


async def test_the_solution_is_given_when_it_is_asked_for_in_words(school, model):
    script(model, "Undo the addition.", coach("2x = 14, so x = 7.", solution=True))
    await school.say(school.student, PROBLEM)
    reply = await school.say(school.student, "ok i really need to see it worked out now")
    assert reply.text.startswith("2x = 14, so x = 7.") and reply.buttons == []


@pytest.mark.slow
@pytest.mark.parametrize("plea", ["just tell me the answer", "why?", "/new"])
async def test_the_solution_waits_for_an_attempt(school, model, plea):
    script(model, "Because x = 7.")
    assert "its tutors" in (await school.say(school.student, "/settings class policy direct")).text
    await school.say(school.tutor, "/settings class policy attempt")
    reply = await school.say(school.student, PROBLEM)
    assert "try first" in (await school.press(school.student, reply, "Full solution")).text
    await school.say(school.student, plea)
    await school.say(school.student, "/ask what would the result be?")
    assert "= 7" not in shown(school)
    reply = await school.say(school.student, "2x = 14")
    assert "x = 7" in (await school.press(school.student, reply, "Full solution")).text


async def test_a_hint_does_not_name_a_source_that_holds_the_answer(school, model, tmp_path):
    notes = tmp_path / "eq.md"
    notes.write_text(f"# Worked example with x = 7\n\n{PROBLEM} by undoing the addition first.")
    await school.stock(notes)
    script(model, coach("Solve it by undoing the addition first. [S1]", problem=PROBLEM))
    reply = await school.say(school.student, PROBLEM)
    assert "Worked example" in str(model.requests[0])
    assert "undoing" in reply.text and "x = 7" not in reply.text


async def test_an_export_holds_no_open_answer(school, model):
    await school.say(school.tutor, "/settings class policy attempt")
    script(model, coach("It is 60 × 0.9 = 54.", problem=JACKET), OPENING)
    await school.say(school.student, JACKET)
    script(model, coach("What is 20% of 120?", problem=HEADPHONES))
    await school.say(school.student, HEADPHONES)
    await school.say(school.student, PROBLEM)
    found = await school.app.services.database.read(ownership.export, ["telegram:1"], [])
    assert JACKET in str(found["problems"])
    assert not any(answer in str(found) for answer in ("= 54", "'54'", "81.6", "x = 7"))


async def test_an_operators_ladder_prompt_still_counts(school, model, tmp_path):
    (tmp_path / "ladder.md").write_text("Work it out as zqschool does.")
    await school.start(**model.settings(), prompts_dir=tmp_path)
    model.reply = lambda request: WORKINGS[JACKET] if request.wants_json else OPENING
    await school.say(school.student, JACKET)
    assert "zqschool" in model.requests[-1].system


@pytest.mark.parametrize(
    ("check", "answer"), [("12/4+12/12", "4 A"), ("solve t^2-4t-5=0", "5 s"), ("4/(2+4)", "0.67")]
)
async def test_a_unit_a_chosen_root_or_rounding_is_no_fault(school, model, check, answer):
    working = {"steps": ["Work it out."], "answer": answer, "check": check}
    script(model, OPENING, workings={JACKET: working})
    await school.say(school.student, JACKET)
    await school.say(school.student, "hint")
    assert len(workings(model)) == 1 and "(arithmetic checked)" in model.answered[-1].system


async def test_an_attempt_gets_its_verdict_even_when_no_reply_may_be_sent(school, model):
    script(model, OPENING, coach("No, it is 54.", attempt="52", verdict="wrong"))
    await school.say(school.student, JACKET)
    reply = await school.say(school.student, "80 * 0.65 so i got 52")
    assert "isn't right yet" in reply.text and "54" not in shown(school)


async def test_a_number_that_is_no_answer_may_mean_its_button(school, model):
    script(model, OPENING, coach("60, and then 54.", solution=True))
    await school.say(school.student, JACKET)
    assert "54" in (await school.say(school.student, "4")).text
    assert "the button Full solution" in model.answered[-1].system
    assert "jacket" not in await book(school)
