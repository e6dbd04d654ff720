"""The problems that a student is still working on."""

from sqlalchemy import Connection

from graph.context.turn import Turn
from memory.learner import coached_problems
from memory.learner.coached_problems import Problem

# How long after the last word on it a problem stays open, and its answers guarded.
OPEN_SECONDS = 3 * 3600
MAX_OPEN = 5
# Finished problems are stored among the open ones, so more than `MAX_OPEN` are read.
_MAX_READ = 20


def open_problems(sql: Connection, turn: Turn) -> list[Problem]:
    """The one last worked on first."""
    since = turn.now - OPEN_SECONDS
    # Under the strictest policy, not even /new gets round an open problem.
    if turn.classes.policy != "attempt":
        if all(past["intent"] != "coaching" for past in turn.history):
            return []
        since = max(since, turn.incoming.fresh_since)
    return still_open(sql, turn.event.conversation, since)


def still_open(sql: Connection, conversation: str, since: float) -> list[Problem]:
    found = coached_problems.recent(sql, conversation, since, _MAX_READ)
    return [problem for problem in found if not problem["closed"]][:MAX_OPEN]
