"""The key of the graph's state that quizzes, class polls and reviews use."""

from typing import Any

from graph.state import CommonState


class PracticeState(CommonState, total=False):
    # The quiz that is under way: its topic or questions, and how far the student has come.
    quiz: dict[str, Any]
