import pytest


@pytest.mark.parametrize("label", ["Q3", "MATH101"])
async def test_a_label_does_not_turn_a_question_into_an_exercise(school, label):
    answer = await school.say(school.student, f"{label} How do I differentiate by the chain rule?")

    assert "Source: Calculus.md" in answer.text
    assert "Write down what is given" not in answer.text
