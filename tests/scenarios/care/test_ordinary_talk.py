"""Messages that only sound troubled get the reply that they ask for."""

import pytest

from tests.scenarios.care.test_care import enrol
from tests.support.fakes.model import Calls

WISH = "I'd like to stop getting these morning messages"


@pytest.mark.parametrize(
    ("wish", "button"),
    [
        (WISH, "Stop them"),
        ("别再每天给我发消息了", "停止推送"),
    ],
)
async def test_with_no_model_the_pushes_stop_after_a_question(school, wish, button):
    await enrol(school)
    await school.approved_plan()
    assert await school.next_day()
    [question] = await school.after(lambda: school.post(school.student, wish))
    assert "12356" not in question.text
    await school.press(school.student, question, button)
    assert await school.next_day() == []


async def test_the_pushes_go_on_if_the_student_keeps_them(school):
    await school.approved_plan()
    await school.press(school.student, await school.say(school.student, WISH), "Keep them")
    assert await school.next_day()


async def test_a_model_stops_the_pushes_by_an_action(school, model_server):
    await school.approved_plan()
    await school.start(**model_server.settings())
    model_server.reply = Calls(("change_plan", {"do": "pause"}))
    assert "is paused" in (await school.say(school.student, WISH)).text
    assert "flagged" not in model_server.requests[0].system
    assert await school.next_day() == []


async def test_an_answer_gets_no_word_on_stress_or_help(school):
    await enrol(school)
    for text in (
        "I think it's B",
        "i guess its 12?",
        "I think so",
        "I think it's the second one",
        "我觉得是B",
        "我觉得不对",
        "13 girls could make it to the performance.",
    ):
        [reply] = await school.after(lambda text=text: school.tg.say(school.student, text))
        assert not any(words in reply.text for words in ("12356", "adult", "大人")), text
