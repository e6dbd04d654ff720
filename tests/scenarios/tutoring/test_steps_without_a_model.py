"""With no model, what code can solve is coached with real steps."""

import pytest


@pytest.mark.parametrize(
    ("problem", "attempt"),
    [
        ("Solve 2x + 3 = 11", "4"),
        ("help me with 2x + 3 = 11", "2x=8 x=4"),
        ("1) 2x + 3 = 11", "2x = 8, x = 4"),
        ("Q3. 2x + 3 = 11", "x is 4"),
        ("how do i solve 2x+3=11 lol", "i think x is 4"),
        ("（2）解方程 2x+3=11", "x是4"),
    ],
)
async def test_a_problem_is_coached_and_a_right_attempt_ends_it(school, problem, attempt):
    assert "💡" in (await school.say(school.student, problem)).text
    assert "✅" in (await school.say(school.student, attempt)).text


async def test_the_steps_go_on_from_the_students_own_line(school):
    await school.say(school.student, "3(x - 2) = x + 8")
    held = await school.say(school.student, "3x-6=x+8")
    assert "holds so far" in held.text
    assert "2x − 6 = 8" in (await school.press(school.student, held, "Next step")).text


@pytest.mark.slow
async def test_only_a_real_miss_enters_the_mistake_book(school):
    asked = await school.say(school.student, "Solve 2x + 3 = 11")
    assert "subtract" in (await school.press(school.student, asked, "Hint")).text
    for words, wanted in [("3", "on the way"), ("11-3=8", "so far"), ("2(4)+3=11", "can't tell")]:
        assert wanted in (await school.say(school.student, words)).text, words
    assert "no mistakes" in (await school.say(school.student, "/mistakes")).text
    assert "isn't the right answer" in (await school.say(school.student, "-4")).text
    assert "2x + 3" in (await school.say(school.student, "/mistakes")).text


async def test_an_answer_to_a_hint_is_no_answer_to_the_problem(school):
    asked = await school.say(school.student, "x^2 - 5x + 6 = 0")
    assert "Which pair" in (await school.press(school.student, asked, "Hint")).text
    assert "on the way" in (await school.say(school.student, "-2 and -3")).text
    assert "✅" in (await school.say(school.student, "2 and 3")).text


@pytest.mark.parametrize(
    ("problem", "answer"), [("x^2 - 5x + 6 = 0", "x = 2 或 x = 3"), ("x^2 + 4 = 0", "无实数解")]
)
async def test_a_problem_with_no_words_is_solved_in_the_students_language(school, problem, answer):
    await school.say(school.student, "你好")
    asked = await school.say(school.student, problem)
    solution = await school.press(school.student, asked, "完整解答")
    assert answer in solution.text.partition("答案")[2]
