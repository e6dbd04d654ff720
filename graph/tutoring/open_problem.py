"""The problem that a student is still working on."""

import re

from sqlalchemy import Connection

from graph.context.turn import Turn
from memory.learner import coached_problems
from memory.learner.coached_problems import Problem

# How long after its last hint a problem's answer is kept out of other replies.
OPEN_SECONDS = 3 * 3600
_PRIES = re.compile(
    r"\b(?:answer|result|solution|value|[b-hj-z])\b|\d|答案|结果|等于|多少|选", re.I
)


def open_problem(sql: Connection, turn: Turn) -> Problem | None:
    # Under the strictest policy, not even /new gets round an open problem.
    if turn.classes.policy != "attempt" and all(
        past["intent"] != "coaching" for past in turn.history
    ):
        return None
    problem = coached_problems.latest(sql, turn.event.conversation, turn.now - OPEN_SECONDS)
    return problem if problem and not problem["closed"] else None


def may_concern_it(turn: Turn, text: str) -> bool:
    """Whether the text may be about the open problem, so that replies must hide its answer.

    Not every message is: a new question's answer may be the same number by chance.
    """
    return turn.classes.policy == "attempt" or _PRIES.search(text) is not None


def has_sure_answer(problem: Problem) -> bool:
    return problem["basis"] in ("key", "computed")
