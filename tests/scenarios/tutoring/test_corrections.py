"""Answers that are judged after they are sent."""

import pytest

QUESTION = "What is the capital of Australia?"
WRONG = "The capital of Australia is Sydney."
RIGHT = "The capital of Australia is Canberra."
FAILED = {
    "problems": ["It is Canberra."],
    "correct": False,
    "what_changed": "It is Canberra, not the largest city.",
    "correction": RIGHT,
}
NOTICE = "✏️ Correction: my answer had a mistake. It is Canberra, not the largest city."


@pytest.fixture
def mistaken(model):
    model.reply, model.ruling = WRONG, FAILED
    return model


async def test_a_wrong_answer_is_corrected_in_place_and_keeps_its_buttons(school, mistaken):
    [shown] = await school.after(lambda: school.post(school.student, QUESTION))
    assert shown.text == f"{NOTICE}\n\n{RIGHT}"
    assert (len(mistaken.requests), len(mistaken.judged)) == (1, 1)
    assert "clear" in (await school.press(school.student, shown, "👎 Not helpful")).text
