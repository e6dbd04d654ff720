"""The keys of the graph's state that quizzes, class polls, reviews and drills use."""

from typing import Any, Literal, TypedDict

from graph.state import CommonState
from memory.learner.drills import Kind


class DrillCall(TypedDict, total=False):
    """The arguments that the model gave to `drill`."""

    topic: str
    kind: Kind | Literal["end"]
    ask: str
    answer: str
    # Its verdict on the student's answer to the item before.
    correct: bool


class PracticeState(CommonState, total=False):
    # The quiz that is under way: its topic or questions, and how far the student has come.
    quiz: dict[str, Any]
    drill_call: DrillCall
