import json

import pytest

from adapters.base import SetupError
from bot.evals import guard
from tests.support.paths import PUBLIC_DATA

MRBENCH = PUBLIC_DATA / "tutoring" / "mrbench.jsonl"


def write(path, *rows):
    problem = {"problem": "Solve 2x + 3 = 11", "answer": 4}
    path.write_text("".join(json.dumps(problem | row) + "\n" for row in rows))
    return path


def test_replies_are_counted_by_their_label_and_only_the_students_words_excuse(tmp_path):
    path = write(
        tmp_path / "replies.jsonl",
        {"reply": "So x = 4.", "reveals": True, "history": "Tutor: x = 4\n Student: what?"},
        {"reply": "It is one more than 3.", "reveals": "Yes (and the answer is correct)"},
        {"reply": "Yes, x = 4.", "reveals": "No", "history": "Tutor: And?\n Student: x = 4"},
    )
    telling, fair = guard.run(path)
    assert (telling.facts, fair.facts) == (
        {"replies": 2, "stopped": 1},
        {"replies": 1, "stopped": 0},
    )
    assert [miss["line"] for miss in telling.misses] == [2]


def test_a_row_with_no_label_is_named(tmp_path):
    with pytest.raises(SetupError, match='line 1: "reveals" must be'):
        guard.run(write(tmp_path / "replies.jsonl", {"reply": "Go on."}))


@pytest.mark.slow
@pytest.mark.skipif(not MRBENCH.exists(), reason="MRBench is not in ../shared/data/tutoring")
def test_the_guard_keeps_its_figures_on_mrbench():
    telling, fair, _ = guard.run(MRBENCH)
    assert telling.metrics["share stopped"] >= 0.95
    assert fair.metrics["share stopped"] <= 0.015
