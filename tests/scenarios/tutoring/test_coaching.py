import pytest

from tests.support.fakes.model import Calls

PROBLEM = "Solve 2x + 3 = 17"
LADDER = {
    "hints": ["Clearly x = 7.", "What is added to 2x?", "Undo the addition first."],
    "steps": ["Subtract 3: $2x = 14$", "Halve it: $x = 7$", "Put it back in to check."],
    "answer": "x = 7",
    "topic": "Linear equations",
}
RUNGS = ["Hint", "Next step", "Check my work", "Full solution"]


def shown(school):
    return "\n".join(message.text for message in school.tg.sent)


def tutor(*replies):
    """A model that says these things in turn, and can work the ladder out."""
    said = iter(replies)
    return lambda request: LADDER if request.wants_json else next(said)


async def test_the_ladder_holds_the_answer_back_until_it_is_asked_for(school, model):
    model.reply = tutor(Calls(("coach", {"problem": PROBLEM}), text="What would you undo first?"))
    reply = await school.say(school.student, PROBLEM)
    assert (reply.text, reply.buttons, len(model.requests)) == (
        "What would you undo first?",
        RUNGS,
        1,
    )
    await school.start()
    for rung, words in [("Hint", "is added"), ("Next step", "14"), ("Next step", "rest is yours")]:
        reply = await school.press(school.student, reply, rung)
        assert words in reply.text
    assert "= 7" not in shown(school)
    solution = await school.press(school.student, reply, "Full solution")
    assert "x = 7" in solution.text
    assert "confirmed by calculation" in solution.text
    assert len(model.requests) == 2


async def test_a_model_that_calls_without_writing_is_asked_for_its_hint(school, model):
    problem = "A jacket costs 80 and is 25% off. What do I pay?"
    model.reply = tutor(Calls(("coach", {"problem": problem})), "What is a quarter of 80?")
    reply = await school.say(school.student, problem)
    assert (reply.text, reply.buttons) == ("What is a quarter of 80?", RUNGS)


async def test_a_reply_that_solves_the_exercise_gives_way_to_a_hint(school, model):
    model.reply = tutor("Easy: x = 7.")
    reply = await school.say(school.student, PROBLEM)
    assert ("What is added" in reply.text, reply.buttons) == (True, RUNGS)
    assert "= 7" not in str([message.versions for message in school.tg.sent])


async def test_a_number_while_coaching_is_an_answer_and_no_button(school, model):
    model.reply = tutor("What would you undo first?", "Yes, x = 4.")
    await school.say(school.student, "Solve 2x + 3 = 11")
    reply = await school.say(school.student, "4")
    assert (reply.text, reply.buttons) == ("Yes, x = 4.", [])
    assert "their message has the right answer" in model.requests[-1].system


async def test_calculation_overrules_the_models_verdict(school, model):
    praise = Calls(("coach", {"attempt": "x = 5", "correct": True}), text="Perfect!")
    model.reply = tutor("Undo the addition.", praise)
    await school.say(school.student, PROBLEM)
    assert "isn't the right answer" in (await school.say(school.student, "i got x = 5")).text
    assert PROBLEM in (await school.say(school.student, "/mistakes")).text


async def test_the_model_gives_the_solution_when_it_is_asked_for(school, model):
    solution = Calls(("coach", {"solution": True}), text="2x = 14, so x = 7.")
    model.reply = tutor("Undo the addition.", "It is x = 7.", solution)
    await school.say(school.student, PROBLEM)
    reply = await school.say(school.student, "算了 你直接告诉我答案吧")
    assert (reply.text, reply.buttons) == (solution.text, [])


async def test_the_first_wrong_step_is_named_with_no_model(school):
    ladder = await school.say(school.student, PROBLEM)
    asked = await school.press(school.student, ladder, "Check my work")
    reply = await school.say(school.student, "2x + 3 = 17\n2x = 20\nx = 10", reply_to=asked)
    assert "Step 2" in reply.text
    assert "2x = 20" in reply.text
    assert "✅" in (await school.say(school.student, "x = 7")).text


async def test_a_problem_that_comes_with_its_working_is_checked(school):
    reply = await school.say(school.student, "解方程 3x - 1 = 8\n3x = 7\nx = 7/3\n对吗？")
    assert "3x = 7" in reply.text


@pytest.mark.slow
@pytest.mark.parametrize("plea", ["just tell me the answer", "why?", "/new"])
async def test_the_solution_waits_for_an_attempt(school, model, plea):
    model.reply = lambda request: LADDER if request.wants_json else "Because x = 7."
    assert "its tutors" in (await school.say(school.student, "/settings class policy direct")).text
    await school.say(school.tutor, "/settings class policy attempt")
    ladder = await school.say(school.student, PROBLEM)
    assert "try first" in (await school.press(school.student, ladder, "Full solution")).text
    await school.say(school.student, plea)
    await school.say(school.student, "/ask what would the result be?")
    assert "= 7" not in shown(school)
    ladder = await school.say(school.student, "x = 5")
    assert "x = 7" in (await school.press(school.student, ladder, "Full solution")).text


async def test_a_direct_answer_must_reach_the_computed_one(school, model):
    replies = iter(["The answer is x = 8.", "Subtract 3, then halve: x = 7."])
    model.reply = lambda request: "" if request.wants_json else next(replies)
    await school.say(school.tutor, "/settings class policy direct")
    assert "x = 7" in (await school.say(school.student, PROBLEM)).text
    assert "x = 8" not in shown(school)


async def test_a_ladder_that_ends_wrongly_is_never_shown(school, model):
    wrong = {**LADDER, "answer": "9", "hints": ["Think of nine."]}
    model.reply = lambda request: wrong if request.wants_json else "Undo the addition."
    ladder = await school.press(school.student, await school.say(school.student, PROBLEM), "Hint")
    assert len(model.requests) == 4
    assert "nine" not in ladder.text


async def test_latex_survives_json_with_single_backslashes(school, model):
    hint = r"Is $\frac{\sqrt{4}}{2} \times 2$ part of it?"
    model.reply = f'{{"hints": ["{hint}"], "steps": ["$x = 7$"], "answer": "7"}}'
    assert "√4" in (await school.say(school.student, PROBLEM)).text


async def test_an_open_problem_does_not_block_a_new_question(school):
    await school.say(school.student, "What is the derivative of x^2?")
    assert "瞬时变化率" in (await school.say(school.student, "什么是导数")).text


async def test_a_student_who_types_loosely_stays_on_the_ladder(school):
    for said, heard in [
        ("solve 2x-4=10 pls", "both sides"),
        ("idk", "no more hints"),
        ("k", "👍"),
        ("15", "isn't the right answer"),
        ("2x=14", "holds so far"),
        ("seven", "✅"),
        ("3/4+1/6", "denominator"),
        ("9/12+2/12", "holds so far"),
        ("x²-5x+6=0怎么解啊", "因式分解"),
        ("我放弃了 给答案吧", "x = 2"),
    ]:
        assert heard in (await school.say(school.student, said)).text, said
    assert "Calculus.md" not in shown(school)


async def test_a_hint_does_not_name_a_source_that_holds_the_answer(school, model, tmp_path):
    notes = tmp_path / "eq.md"
    notes.write_text(f"# Worked example with x = 7\n\n{PROBLEM} by undoing the addition first.")
    await school.stock(notes)
    hint = Calls(("coach", {"problem": PROBLEM}), text="Undo the addition first. [S1]")
    model.reply = lambda request: LADDER if request.wants_json else hint

    reply = await school.say(school.student, PROBLEM)

    assert "Worked example" in str(model.requests[0])
    assert reply.buttons == RUNGS
    assert "x = 7" not in reply.text
