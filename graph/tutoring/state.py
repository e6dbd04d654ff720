"""The keys of the graph's state that answering, coaching and handing off use."""

from typing import TypedDict

from graph.retrieval.sources import Source
from graph.state import CommonState


class Coaching(TypedDict, total=False):
    """What one message does for the open problem."""

    tried: bool
    correct: bool | None
    # The student asked for the full solution.
    solution: bool


class TutoringState(CommonState, total=False):
    # The question as it would be asked with no conversation before it.
    question: str
    # What is searched for, and the earlier question that a follow-up refers to.
    query: str
    about: str
    sources: list[Source]
    # The right final answer, where a bank or a computation gives one, and the bank's working.
    key: str
    analysis: str
    # The paper that a question from the bank is in.
    bank_source: str
    draft: str
    # The closing notes that go with `draft`, if it is sent.
    notes: list[str]
    computed: list[str]
    # Why each earlier draft failed its check.
    objections: list[str]
    # The problem being coached, whose answer nothing may give away, and an attempt at it.
    problem_id: str
    work: str
    coaching: Coaching
    # What an unclear question might mean, offered as options.
    guesses: list[str]
    # The event whose answer the feedback buttons rate.
    turn_key: str
    # For a human tutor: the "question", and what the bot "tried".
    handoff: dict[str, str]
