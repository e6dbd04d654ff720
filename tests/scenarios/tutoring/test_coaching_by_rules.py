"""Coaching with no model."""

from tests.support.coaching import JACKET, book, coach, script, shown

PROBLEM = "Solve 2x + 3 = 17"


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


async def test_an_open_problem_does_not_block_a_new_question(school):
    await school.say(school.student, "What is the derivative of x^2?")
    assert "瞬时变化率" in (await school.say(school.student, "什么是导数")).text


async def test_a_student_who_types_loosely_stays_on_the_ladder(school):
    for said, heard in [
        ("solve 2x-4=10 pls", "both sides"),
        ("idk", "💡"),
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


async def test_a_guess_does_not_open_the_solution_and_a_step_does(school):
    await school.say(school.tutor, "/settings class policy attempt")
    await school.say(school.student, PROBLEM)
    for guess in ("x = 5", "100"):
        reply = await school.say(school.student, guess)
        assert "try first" in (await school.press(school.student, reply, "Full solution")).text
    assert "2 times" not in await book(school)
    reply = await school.say(school.student, "2x = 20")
    assert "x = 7" in (await school.press(school.student, reply, "Full solution")).text


async def test_the_specialists_steps_serve_when_the_model_goes_down(school, model):
    script(model, coach("What is a quarter of 80?", problem=JACKET))
    reply = await school.say(school.student, JACKET)
    model.reply = 400
    reply = await school.press(school.student, reply, "Next step")
    assert "60" in reply.text and "54" not in shown(school)
    solution = (await school.press(school.student, reply, "Full solution")).text
    assert "54" in solution and "could not check" in solution
