"""The problems that a student is being coached through, and how far they have come."""

from typing import NotRequired, TypedDict

from sqlalchemy import Connection, select

from memory.db.database import upsert
from memory.tables.tutoring import problems


class Problem(TypedDict):
    id: str
    text: str
    topic: str
    # The place in the materials that covers it, or "".
    source: str
    # The hints and steps that are yet to be given. None of them holds the answer.
    hints: list[str]
    steps: list[str]
    steps_given: int
    solution: list[str]
    answer: str
    # What vouches for the answer: "key", "computed", "" for nothing, or "failed".
    basis: str
    attempted: bool
    expects_work: bool
    # Solved, or its solution was shown.
    closed: bool
    # Present until the hints and steps are worked out, which happens when they are first asked for.
    # It holds the question bank's worked solution, or "".
    unworked: NotRequired[str]


def save(sql: Connection, problem: Problem, conversation: str, person_id: str, now: float) -> None:
    changes = {"problem": problem, "updated_at": now}
    row = {"id": problem["id"], "conversation": conversation, "person_id": person_id, **changes}
    statement = upsert(sql, problems).values(row)
    sql.execute(statement.on_conflict_do_update(index_elements=["id"], set_=changes))


def get(sql: Connection, problem_id: str) -> Problem | None:
    found: Problem | None = sql.scalar(select(problems.c.problem).filter_by(id=problem_id))
    return found


def latest(sql: Connection, conversation: str, since: float) -> Problem | None:
    query = select(problems.c.problem).filter_by(conversation=conversation)
    query = query.where(problems.c.updated_at > since).order_by(problems.c.updated_at.desc())
    found: Problem | None = sql.scalar(query.limit(1))
    return found
