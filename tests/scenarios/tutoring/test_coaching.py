"""Coaching as a conversation: the model's moves, the buttons, and the record that code keeps."""

import pytest

from tests.support.coaching import HEADPHONES, JACKET, RUNGS, book, coach, script, shown
from tests.support.fakes.model import Calls

PROBLEM = "Solve 2x + 3 = 11"
EXTREMES = "已知函数f(x)=x³-3x。(1)求f(x)的极大值；(2)求f(x)在[0,3]上的最大值。"
BOTH_PARTS = {
    EXTREMES: {
        "parts": [
            {"task": "极大值", "steps": ["求导，看符号", "f(-1)=2"], "answer": "2"},
            {"task": "最大值", "steps": ["比较端点", "f(3)=18"], "answer": "18"},
        ]
    }
}


async def test_a_button_is_a_turn_of_the_same_conversation(school, model):
    script(model, "What would you undo first?", "Yes, the 3. What is left?", "Take 3 from 11.")
    first = await school.say(school.student, PROBLEM)
    assert (first.text, first.buttons) == ("What would you undo first?", RUNGS)
    reply = await school.say(school.student, "the plus three i guess, is that it")
    await school.start()
    hint = await school.press(school.student, reply, "Hint")
    assert hint.text.endswith("Take 3 from 11.") and hint.buttons == RUNGS
    seen = model.requests[-1]
    assert seen.last == "Hint" and "the plus three" in seen.everything and PROBLEM in seen.system
    await school.say(school.student, "ok")
    assert "Take 3 from 11." in model.requests[-1].everything
    assert len(model.requests) == 4


async def test_a_label_typed_in_the_group_presses_its_button(school, model):
    script(model, "What would you undo first?", "Take 3 from both sides.")
    await school.say(school.student, PROBLEM)
    [reply] = await school.after(lambda: school.tg.say(school.student, "next step", school.group))
    assert reply.text.endswith("Take 3 from both sides.")


async def test_the_full_solution_is_judged_before_it_is_sent(school, model):
    script(model, "What would you undo first?")
    first = await school.say(school.student, PROBLEM)
    replies = iter(["Halve it: x = 5.", "Add 3, so x = 4.", "Take 3 away and halve: x = 4."])

    def reply(request):
        if request.wants_json:
            return {"correct": "Add 3" not in request.last, "problems": ["It must subtract."]}
        return next(replies)

    model.reply = reply
    solution = await school.press(school.student, first, "Full solution")
    assert "Take 3 away" in solution.text and "confirmed by calculation" in solution.text
    assert solution.buttons == [] and "Add 3" not in shown(school) and "= 5" not in shown(school)


async def test_the_calculations_steps_stand_in_for_a_solution_that_never_gets_there(school, model):
    script(model, "What would you undo first?", "It is x = 5.")
    first = await school.say(school.student, PROBLEM)
    solution = await school.press(school.student, first, "Full solution")
    assert "2x = 8" in solution.text and "x = 4" in solution.text and "= 5" not in shown(school)


@pytest.mark.parametrize(
    "replies",
    [
        [Calls(("coach", {"problem": JACKET, "reply": "What is a quarter of 80?"}))],
        [Calls(("coach", {"problem": JACKET})), "What is a quarter of 80?"],
        ["What is a quarter of 80?"],
    ],
)
async def test_a_problem_is_coached_however_the_model_writes_its_hint(school, model, replies):
    script(model, *replies)
    reply = await school.say(school.student, JACKET)
    assert (reply.text, reply.buttons) == ("What is a quarter of 80?", RUNGS)
    assert len(model.answered) == len(replies)


async def test_a_model_with_no_tools_coaches_too(school, model):
    model.refuses = {"tools"}
    script(model, "What is a quarter of 80?", "So you pay 54.", "Now take 10% off.", "Yes, 54!")
    await school.say(school.student, JACKET)
    assert (await school.say(school.student, "20 so its 60")).text == "Now take 10% off."
    done = await school.say(school.student, "54")
    assert (done.text, done.buttons) == ("Yes, 54!", [])


@pytest.mark.parametrize("said", ["4", "2x=8 x=4", "2x = 8, x = 4", "x is 4"])
async def test_a_right_answer_is_confirmed_and_is_no_button(school, model, said):
    script(model, "What would you undo first?", "Yes, x = 4.")
    await school.say(school.student, PROBLEM)
    reply = await school.say(school.student, said)
    assert (reply.text, reply.buttons) == ("Yes, x = 4.", [])
    assert "their message has the right answer" in model.requests[-1].system


async def test_calculation_overrules_praise_for_a_wrong_answer(school, model):
    script(model, "Undo the addition.", coach("Perfect!", attempt="x = 5", verdict="right"))
    await school.say(school.student, PROBLEM)
    assert "isn't the right answer" in (await school.say(school.student, "i got x = 5")).text
    assert "Perfect" not in shown(school) and PROBLEM in await book(school)


async def test_a_model_that_calls_right_work_wrong_writes_again(school, model):
    script(
        model,
        "Undo the addition.",
        coach("No, that is wrong.", attempt="2x = 8", verdict="wrong"),
        coach("Good. What next?", attempt="2x = 8", verdict="so_far"),
    )
    await school.say(school.student, PROBLEM)
    assert (await school.say(school.student, "2x = 8")).text == "Good. What next?"
    assert "every step of theirs holds" in model.requests[-1].system
    assert PROBLEM not in await book(school)


async def test_the_answer_to_a_question_about_one_step_is_no_miss(school, model):
    step = coach("Yes, 8. What next?", attempt="8", verdict="so_far")
    script(model, "What is 11 - 3?", step, "And what do you divide by?", "Good. Do it.")
    await school.say(school.student, PROBLEM)
    assert (await school.say(school.student, "8")).buttons == RUNGS
    await school.say(school.student, "hint pls")
    assert (await school.say(school.student, "2")).text == "Good. Do it."
    assert PROBLEM not in await book(school)


async def test_one_miss_is_booked_with_its_misconception_and_finishing_updates_it(school, model):
    error = {"verdict": "wrong", "misconception": "Added the two discounts", "cause": "concept"}
    script(
        model,
        coach(
            "They do not add. What is it after the first?", problem=JACKET, attempt="52", **error
        ),
        coach("Not quite. A quarter of 80?", attempt="55", verdict="wrong"),
        coach("Yes, 60. Now 10% off that?", attempt="60", verdict="so_far"),
        coach("Yes, 54!", attempt="54", verdict="right"),
    )
    for said in (f"{JACKET} i got 52", "55", "60"):
        assert (await school.say(school.student, said)).buttons == RUNGS
    during = await book(school)
    assert "Added the two discounts" in during and "54" not in during and "times" not in during
    assert (await school.say(school.student, "ohh so its 54")).text == "Yes, 54!"
    after = await book(school)
    assert "54" in after and "Added the two discounts" in after and "solved" in after.lower()


async def test_an_answer_goes_to_the_problem_that_the_bot_set(school, model):
    script(
        model,
        coach("What is a quarter of 80?", problem=JACKET),
        coach(f"Try this. {HEADPHONES}", problem=HEADPHONES),
        coach("Right, 81.6!", attempt="81.6", verdict="right"),
        "Back to the jacket: what is left after the first discount?",
    )
    await school.say(school.student, JACKET)
    await school.say(school.student, "gimme a similar one first")
    reply = await school.say(school.student, "i got 81.6")
    told = model.answered[-1].system
    assert f"(set by you): {HEADPHONES}" in told and "Also open" in told
    assert (reply.text, reply.buttons) == ("Right, 81.6!", [])
    assert (await school.say(school.student, "idk")).buttons == RUNGS
    assert f"(theirs): {JACKET}" in model.answered[-1].system
    assert "jacket" not in await book(school)


async def test_a_problem_that_is_set_only_in_the_call_is_shown(school, model):
    script(model, coach("Here is one for you.", problem=HEADPHONES))
    assert HEADPHONES in (await school.say(school.student, "set me a discount question")).text


async def test_each_part_has_its_own_answer_and_state(school, model):
    script(
        model,
        coach("先求导。", problem=EXTREMES),
        coach("对，极大值是 2。第(2)问的最大值是 18。", attempt="2", verdict="right", part=1),
        coach("对，极大值是 2。", attempt="2", verdict="right", part=1),
        coach("端点也要看。", attempt="最大值是2", verdict="wrong", part=2),
        coach("对，18。", attempt="18", verdict="right"),
        workings=BOTH_PARTS,
    )
    await school.say(school.student, EXTREMES)
    first = await school.say(school.student, "极大值是2 对吗")
    assert first.text == "对，极大值是 2。" and first.buttons and "18" not in shown(school)
    await school.say(school.student, "第二问最大值也是2吧")
    assert "Part 1 极大值: solved" in model.answered[-1].system
    missed = (await school.say(school.student, "/错题本")).text
    assert "(2) 最大值" in missed and "(1) 极大值" not in missed
    assert (await school.say(school.student, "18")).buttons == []


async def test_a_corrected_wording_replaces_the_problem(school, model):
    script(model, "What would you undo first?")
    await school.say(school.student, PROBLEM)

    def corrects(request):
        named = request.system.partition("Open exercise ")[2][:5]
        return coach("Thanks. What now?", id=named, problem="Solve 2x + 5 = 11")

    model.reply = corrects
    await school.say(school.student, "No, it says 2x + 5 = 11")
    assert "does not hold" not in model.requests[-1].system
    script(model, "Yes, x = 3.")
    assert (await school.say(school.student, "3")).buttons == []
    assert "Also open" not in model.requests[-1].system and "2x" not in await book(school)


async def test_a_wild_guess_is_no_attempt_and_no_miss(school, model):
    await school.say(school.tutor, "/settings class policy attempt")
    script(
        model,
        coach("What is a quarter of 80?", problem=JACKET),
        coach("You pay 54.", attempt="1000", verdict="guess", solution=True),
        coach("How did you get that?", attempt="1000", verdict="guess"),
        coach("Yes. Next?", attempt="20 off", verdict="so_far"),
        "80 × 0.75 = 60, and 60 × 0.9 = 54.",
    )
    await school.say(school.student, JACKET)
    reply = await school.say(school.student, "1000, now show me")
    assert "try first" in (await school.press(school.student, reply, "Full solution")).text
    assert "54" not in shown(school) and "jacket" not in await book(school)
    reply = await school.say(school.student, "a quarter is 20 off")
    assert "= 54" in (await school.press(school.student, reply, "Full solution")).text


async def test_a_direct_answer_must_reach_the_computed_one(school, model):
    script(model, "The answer is x = 8.", "Subtract 3, then halve: x = 4.")
    await school.say(school.tutor, "/settings class policy direct")
    assert "x = 4" in (await school.say(school.student, PROBLEM)).text
    assert "x = 8" not in shown(school)


@pytest.mark.slow
async def test_the_problem_is_still_told_when_it_has_left_the_history(school, model):
    script(model, coach("What is a quarter of 80?", problem=JACKET), "Think of 80 in four.")
    await school.say(school.student, JACKET)
    for number in range(13):
        await school.say(school.student, f"hmm why {'?' * number}")
    system, *talk = model.answered[-1].body["messages"]
    assert f"(theirs): {JACKET}" in system["content"] and JACKET not in str(talk)


@pytest.mark.parametrize("said", ["what is photosynthesis?", "im so stressed lately", "thanks"])
async def test_other_talk_gets_no_coaching_buttons(school, model, said):
    script(model, "What would you undo first?", "I see.")
    await school.say(school.student, PROBLEM)
    assert "Hint" not in (await school.say(school.student, said)).buttons


async def test_a_problem_whose_parts_the_model_numbers_is_not_repeated(school, model):
    gaps = "The town ___ we saw. The town ___ she lives."
    numbered = "Fill in the blanks: (1) The town ___ we saw. (2) The town ___ she lives."
    script(model, coach("What does each clause lack?", problem=numbered))
    reply = await school.say(school.student, f"fill in the blanks {gaps}")
    assert reply.text == "What does each clause lack?"
