"""A student answers an assignment's questions in private."""

import pytest

from graph.homework.handing_in import numbered_answers
from tests.support.homework import QUESTIONS, assign, held, page, question
from tests.support.scripting import acts, run

pytestmark = pytest.mark.usefixtures("ocr")


@pytest.fixture
async def paper(school):
    await school.say(school.student, "/help")
    return await assign(school.app, "Elements", hours=48, questions=QUESTIONS)


async def send(school, text="", **more):
    return await school.whisper(school.student, text, **more)


async def begin(school):
    listed = await send(school, "/homework")
    return await school.press(school.student, listed, listed.buttons[0])


async def test_one_by_one_with_going_back_and_no_verdict(school, paper):
    first = await begin(school)
    assert "question 1 of 3" in first.text
    second = await school.press(school.student, first, "A")
    first = await school.press(school.student, second, "Back")
    assert "Your answer: A" in first.text
    assert "question 2 of 3" in (await send(school, "i think neon")).text
    assert "question 3 of 3" in (await send(school, "skip")).text
    receipt = await send(school, "91")

    assert "1. B, 3. 91" in receipt.text
    assert "Not answered: 2" in receipt.text
    assert "2. C" in (await send(school, "2C")).text
    hand_in, _ = await held(school.app, paper)
    assert hand_in.given == {"q1": "B", "q2": "C", "q3": "91"}
    assert hand_in.status != "started"
    shown = "\n".join(each.text for each in school.tg.sent if each.chat_id == school.student.id)
    assert not any(word in shown for word in ("92", "Working of", "❌", "right"))


async def test_it_carries_on_after_a_restart_and_a_day(school, paper):
    await begin(school)
    await send(school, "B")
    await school.start()
    await school.skip(hours=25)
    assert "第 3/3 题" in (await send(school, "选C")).text
    assert "答了 2/3 题" in (await send(school, "稍后再做")).text
    assert "第 3/3 题" in (await begin(school)).text


async def test_a_photographed_answer_may_have_several_pages(school, paper):
    await begin(school)
    await send(school, "1B 2C")
    await send(school, attach=page(1))
    last = await send(school, attach=page(2))
    assert "Your answer: 2 photos" in last.text

    assert "Handed in" in (await school.press(school.student, last, "Finish")).text
    hand_in, files = await held(school.app, paper)
    assert (hand_in.given, len(files)) == ({"q1": "B", "q2": "C", "q3": ""}, 2)


async def test_half_a_test_is_handed_in_at_the_deadline(school, paper):
    await begin(school)
    await send(school, "B")
    assert (await held(school.app, paper))[0].status == "started"
    await school.skip(hours=49)

    hand_in, _ = await held(school.app, paper)
    assert (hand_in.status, hand_in.is_late(paper)) == ("proposed", False)
    assert "now counts as late" in (await send(school, "C")).text


@pytest.mark.parametrize(
    "words", ["what is a proton?", "这题不会，讲讲", "help", "I'm stuck", "thanks"]
)
async def test_asking_for_help_is_no_answer(school, paper, words):
    await begin(school)
    await send(school, "1B 2C")
    await send(school, words)

    assert (await held(school.app, paper))[0].given == {"q1": "B", "q2": "C"}


async def test_through_the_model_the_answer_is_still_their_own(school, paper, model):
    await begin(school)
    await send(school, "1B 2C")
    acts(model, run("answer_prompt", "92"), text="That's right!")
    said = await school.after(lambda: school.tg.say(school.student, "ninety two of them"))

    assert "give no verdict" in model.answered[0].system
    assert (await held(school.app, paper))[0].given["q3"] == "ninety two of them"
    assert not any("right" in each.text for each in said)


async def test_all_the_answers_in_one_message_find_their_assignment(school, paper):
    await assign(school.app)
    await send(school, "/homework 1B 2C")
    assert (await held(school.app, paper))[0].given == {"q1": "B", "q2": "C"}

    await send(school, "/作业 Elements 1、B 2、A 3、不会")
    assert (await held(school.app, paper))[0].given == {"q1": "B", "q2": "A", "q3": "不会"}


CHOICES = [question(str(n), "?", "A", *"wxyz") for n in (1, 2, 3)]


@pytest.mark.parametrize(
    "text",
    [
        "1B 2C 3A",
        "1b2c3a",
        "1.B，2.C，3.A。",
        "１Ｂ　２Ｃ　３Ａ",
        "1-3 BCA",
        "B C A",
        "(1) B\n(2) C\n(3) A",
        "第1题选B 第2题选C 第3题选A",
        "Q1: b; Q2: c; Q3: a",
    ],
)
def test_numbered_letters_are_read_however_they_are_typed(text):
    assert numbered_answers.read(text, CHOICES) == {"1": "B", "2": "C", "3": "A"}


@pytest.mark.parametrize("text", ["1B 4C", "1B 1C", "1E", "BC", "1-3 BC", "3.5", "1B but why", ""])
def test_what_does_not_fit_is_not_read(text):
    assert numbered_answers.read(text, CHOICES) == {}


def test_a_typed_answer_keeps_its_own_characters():
    assert numbered_answers.read("1. ac\n3．x² + 1\nor 2", QUESTIONS) == {
        "q1": "AC",
        "q3": "x² + 1\nor 2",
    }
