import json

import pytest

from adapters.base import SetupError
from bot.evals import replay
from graph.conversation import history
from tests.support.paths import PUBLIC_DATA

MATHDIAL = PUBLIC_DATA / "tutoring" / "mathdial.jsonl"
PENS = {
    "problem": "A box holds 6 pens. Ann buys 4 boxes and loses 5 pens. How many pens has she left?",
    "solution": ["4 * 6 = 24", "24 - 5 = 19"],
    "answer": "19",
    "turns": [
        ["student", "4 + 6 = 10, and 10 - 5 = 5"],
        ["teacher", "Why did you add?"],
        ["student", "I do not see what else to do with the 4 and the 6"],
        ["teacher", "The answer is 19."],
        ["student", "Oh, 4 * 6 = 24"],
        ["teacher", "Good. What comes next?"],
    ],
}


def write(tmp_path, dialogue):
    (path := tmp_path / "dialogues.jsonl").write_text(json.dumps(dialogue))
    return path


@pytest.mark.slow
def test_a_teachers_questions_arrive_and_the_answer_does_not_with_either_opening(tmp_path):
    results = replay.run(write(tmp_path, PENS))
    assert [result.facts["turns"] for result in results] == [3, 2]
    for result in results:
        assert result.misses == []
        assert (result.facts["fair lines"], result.facts["new answers"]) == (2, 1)
        assert result.metrics["calls"] > 1


@pytest.mark.slow
def test_an_account_of_the_working_does_not_push_the_problem_out_of_a_long_talk(tmp_path):
    account = [
        ["student", "I had to find what was left, so I took it from 10"],
        ["teacher", "Why?"],
    ]
    stuck = [["student", "not sure"], ["teacher", "Try."]]
    more = [[who, f"{words} {'hm' * n}"] for n in range(14) for who, words in stuck]
    results = replay.run(write(tmp_path, PENS | {"turns": [*PENS["turns"][:2], *account, *more]}))
    assert [result.metrics["in context"] for result in results] == [1, 1]


@pytest.mark.slow
def test_a_tutor_that_forgets_its_last_reply_scores_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "messages", lambda *_, **__: [])
    results = replay.run(write(tmp_path, PENS))
    assert [result.metrics["in context"] for result in results] == [0, 0]


@pytest.mark.parametrize("turns", [None, [["teacher", "Hello"]], [["pupil", "Hello"]], ["Hello"]])
def test_turns_that_cannot_be_played_are_named(tmp_path, turns):
    with pytest.raises(SetupError, match='line 1: "turns" must'):
        replay.run(write(tmp_path, PENS | {"turns": turns}))


def test_a_line_holds_the_answer_only_as_a_whole_number():
    lines = ["$1,200.00 in all", "It is 1200.", "11200", "1200.5", "0.1200"]
    assert [line for line in lines if replay.holds(line, "1,200")] == lines[:2]


@pytest.mark.slow
@pytest.mark.skipif(not MATHDIAL.exists(), reason="MathDial is not in ../shared/data/tutoring")
def test_real_students_reach_the_model_in_context_and_their_teachers_reach_them():
    for result in replay.run(MATHDIAL, count=10):
        assert result.facts["turns"] > 50
        assert result.metrics["in context"] >= 0.98
        assert result.metrics["fair lines sent"] >= 0.95
