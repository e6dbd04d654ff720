"""The record stays true when the model's calls are loose, or the student jumps about."""

import pytest

from tests.support.coaching import HEADPHONES, JACKET, RUNGS, book, coach, script, shown
from tests.support.fakes.model import Calls

pytestmark = pytest.mark.slow

PROBLEM, NEXT = "Solve 2x + 3 = 11", "Solve 3x + 1 = 19"
NO_MISTAKES = "You have no mistakes"


def name_the_open_one(model, text, **arguments):
    """The next replies name the problem that is open at this moment."""
    named = []

    def reply(request):
        named.append(request.system.partition("Open exercise ")[2][:5])
        return coach(text, id=named[0], **arguments)

    model.reply = reply


async def talk(school, *messages):
    return [await school.say(school.student, said) for said in messages][-1]


@pytest.mark.parametrize(
    "call",
    [
        coach("You pay 54.", attempt="54", verdict="right"),
        coach("You pay 54.", verdict="so_far", solution=True),
    ],
)
async def test_a_model_cannot_attempt_it_for_the_student(school, model, call):
    await school.say(school.tutor, "/settings class policy attempt")
    script(model, coach("What is a quarter of 80?", problem=JACKET), call)
    assert (await talk(school, JACKET, "idk tell me")).buttons == RUNGS
    assert "54" not in shown(school)


async def test_each_problem_of_a_message_is_guarded(school, model):
    await school.say(school.tutor, "/settings class policy attempt")
    both = [("coach", {"problem": each}) for each in (JACKET, HEADPHONES)]
    script(model, Calls(*both, text="For the jacket you pay 54. And the next?"), "Which first?")
    assert (await talk(school, f"1. {JACKET} 2. {HEADPHONES}")).text == "Which first?"


async def test_a_translated_problem_is_guarded(school, model):
    await school.say(school.tutor, "/settings class policy attempt")
    script(model, coach(f"{JACKET} 答案是 54。", problem=JACKET), "先算第一次打折。")
    assert (await talk(school, "衣服八十元，打七五折再打九折，付多少")).text == "先算第一次打折。"


async def test_the_first_misconception_does_not_hold_the_answer(school, model):
    slip = {"attempt": "52", "verdict": "wrong", "misconception": "Added them; the answer is 54"}
    script(model, coach("Not yet.", problem=JACKET, **slip))
    await talk(school, f"{JACKET} i got 52")
    assert "You wrote: 52" in (missed := await book(school)) and "54" not in missed


async def test_a_problem_that_the_model_restates_is_still_one_problem(school, model):
    script(model, coach("What is a quarter of 80?", problem=JACKET))
    await talk(school, JACKET)
    name_the_open_one(model, "No.", problem="80 less 25%, less 10%", attempt="52", verdict="wrong")
    await talk(school, "52")
    script(model, coach("Yes!", problem="Jacket: 80, 25% then 10%", attempt="54", verdict="right"))
    await talk(school, "54")
    assert "book (1)" in (missed := await book(school)) and "since solved it" in missed


async def test_a_miss_against_a_wrong_wording_is_taken_back(school, model):
    script(model, "What would you undo first?", coach("No.", attempt="x=3", verdict="wrong"))
    await talk(school, PROBLEM, "x=3")
    assert PROBLEM in await book(school)
    name_the_open_one(model, "Sorry. What now?", problem="Solve 2x + 5 = 11")
    await talk(school, "No, it says 2x + 5 = 11")
    assert NO_MISTAKES in await book(school)


async def test_one_call_may_mark_an_answer_and_set_the_next_problem(school, model):
    both = coach(f"Yes! Now: {NEXT}", problem=NEXT, attempt="4", verdict="right")
    script(model, "What would you undo first?", both, "Yes, x = 6.")
    reply = await talk(school, PROBLEM, "4")
    assert (reply.text, reply.buttons) == (f"Yes! Now: {NEXT}", RUNGS)
    assert (await talk(school, "6")).buttons == [] and "Also open" not in model.requests[-1].system


async def test_calculation_overrules_praise_that_comes_with_the_next_problem(school, model):
    calls = [("coach", {"verdict": "right"}), ("coach", {"problem": NEXT})]
    script(model, "What would you undo first?", Calls(*calls, text=f"Perfect! {NEXT}"))
    assert "isn't the right answer" in (await talk(school, PROBLEM, "x=5")).text
    script(model, "Yes, x = 4.")
    assert (await talk(school, "4")).buttons == [] and NEXT not in model.requests[-1].system


@pytest.mark.parametrize("praise", ["对！", coach("对！", attempt="x=4", verdict="right")])
async def test_an_answer_to_an_earlier_problem_is_no_miss_at_this_one(school, model, praise):
    script(model, "What would you undo first?", "And here?", praise)
    assert (await talk(school, PROBLEM, NEXT, "第一题 x=4")).text == "对！"
    assert "还没有错题" in await book(school)


async def test_praise_for_a_finished_problem_finishes_no_other(school, model):
    right = coach("Yes.", attempt="x = 6", verdict="right")
    script(model, coach("What is a quarter of 80?", problem=JACKET), "Undo what?", right)
    await talk(school, JACKET, NEXT, "x = 6", "so x = 6 is final right?")
    script(model, "You pay 54.", "What is left after the first discount?")
    assert (await talk(school, "hint")).buttons == RUNGS and "54" not in shown(school)


async def test_a_finished_problems_button_opens_no_other_solution(school, model):
    script(model, coach("What is a quarter of 80?", problem=JACKET), "Undo what?", "Yes, x = 4.")
    old = await talk(school, JACKET, PROBLEM)
    await talk(school, "4")
    assert "x = 4" in (await school.press(school.student, old, "Full solution")).text
    await talk(school, "hint")
    assert f"(theirs): {JACKET}" in model.answered[-1].system


async def test_the_answer_to_an_easier_example_is_not_marked_wrong(school, model):
    praise = coach("Yes. The same move in yours?", attempt="x = 2", verdict="so_far")
    script(model, "Undo what?", "Easier: if x + 3 = 5, what is x?", praise, "Test it.")
    assert (await talk(school, PROBLEM, "idk", "x = 2")).text == "Yes. The same move in yours?"
    await talk(school, "my friend says x=7 lol")
    assert NO_MISTAKES in await book(school)


async def test_a_sum_on_the_way_is_no_new_problem(school, model):
    script(model, coach("What is left of 80?", problem=JACKET), "Good, that is 60. Next?")
    assert (await talk(school, JACKET, "80*0.75")).text == "Good, that is 60. Next?"


async def test_a_verdict_on_a_finished_problem_does_not_open_it_again(school, model):
    late = coach("2 × 5 + 3 is 13.", problem=PROBLEM, attempt="x=5", verdict="wrong")
    script(model, "Undo what?", "No.", "Yes.", late)
    await talk(school, PROBLEM, "x=5", "4", "why was 5 wrong")
    assert "since solved it" in (missed := await book(school)) and "2 times" not in missed


async def test_the_specialists_topic_does_not_give_the_answer(school, model):
    blank = "Fill in the blank: The bridge ___ (build) in 1990."
    working = {"steps": ["Passive"], "answer": "was built", "topic": "The passive: was built"}
    replies = coach("Who builds?", problem=blank), coach("No.", attempt="built", verdict="wrong")
    script(model, *replies, workings={blank: working})
    await talk(school, blank, "built")
    assert "You wrote: built" in (missed := await book(school)) and "was built" not in missed


async def test_the_specialists_answer_is_accepted_when_the_model_goes_down(school, model):
    working = {"steps": ["60 × 0.9 = 54"], "answer": "54", "check": "80*0.75*0.9"}
    script(model, coach("What is a quarter of 80?", problem=JACKET), workings={JACKET: working})
    await talk(school, JACKET)
    model.reply = 400
    assert "✅" in (await talk(school, "54")).text


async def test_with_no_model_an_answer_goes_to_the_problem_that_it_fits(school):
    await talk(school, PROBLEM, "my friend says x=7 lol", NEXT)
    for said in ("first one is x = 4", "x = 4", "x = 6"):
        assert "✅" in (await talk(school, said)).text
    assert NO_MISTAKES in await book(school)


async def test_with_no_model_two_guesses_are_no_attempt(school):
    await school.say(school.tutor, "/settings class policy attempt")
    assert "try first" in (await talk(school, PROBLEM, "x=1 x=2", "answer pls")).text


async def test_an_answer_that_is_sent_twice_is_no_new_problem(school, model):
    script(model, "Undo what?", "Yes.")
    assert "Hint" not in (await talk(school, PROBLEM, "x = 4", "x = 4")).buttons
    model.reply = 400
    assert "Hint" not in (await talk(school, "x = 4")).buttons


@pytest.mark.parametrize("problem", ["x^2 - 5x + 6 = 0", "x^2 + 4 = 0"])
async def test_a_problem_sent_again_after_a_change_of_language_is_still_one(school, model, problem):
    script(model, "What would you try first?")
    await talk(school, problem, "还是用中文讲吧", problem, "然后呢")
    told = model.answered[-1].system
    assert f"(theirs): {problem}" in told and "Also open" not in told


@pytest.mark.parametrize(
    "request_",
    ["/计划 平时，2027-06-07考试，每天40分钟", "平时，2027-06-07考试，每天40分钟"],
)
async def test_a_question_about_a_plan_request_opens_no_problem(school, model, request_):
    model.reply = "你想复习哪一科？"

    reply = await school.say(school.student, request_)

    assert "你想复习哪一科" in reply.text
    assert "提示" not in reply.buttons
