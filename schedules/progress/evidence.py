"""What shows that a study day was done: its questions, a photo, or only the student's word."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, TypedDict

from sqlalchemy import Connection, func, or_, select, update

from memory.db.database import upsert
from memory.tables import progress
from memory.tables.practice import task_answers

How = Literal["questions", "photo", "word"]


class Work(TypedDict):
    """The questions of one task, as a student has them on one day."""

    plan_id: str
    day: str
    work: str


@dataclass(frozen=True, slots=True)
class Evidence:
    """Of one day. A student may answer a few questions, and give their word for the rest."""

    how: How = "word"
    answered: int = 0
    right: int = 0


@dataclass(frozen=True, slots=True)
class Summary:
    """The days that were done or partly done, by their evidence, and all the answers."""

    by_questions: int
    by_photo: int
    by_word: int
    answered: int
    right: int


def note_answer(sql: Connection, work: Work, item_id: str, correct: bool) -> None:
    """The first answer stands, since the key is shown after it."""
    row = upsert(sql, task_answers).values(**work, item_id=item_id, correct=correct)
    sql.execute(row.on_conflict_do_nothing())


def is_enough(answered: int, asked: int) -> bool:
    """A task counts only if at least half of its questions were answered, right or wrong."""
    return answered * 2 >= asked


def note_begun(sql: Connection, work: Work, now: float) -> None:
    """The day is partly done, with no task finished, unless something is recorded for it."""
    day = {"plan_id": work["plan_id"], "day": work["day"], "recorded_at": now}
    row = upsert(sql, progress).values(**day, outcome="partly", tasks_done=[], evidence="questions")
    sql.execute(row.on_conflict_do_nothing())


def answers(sql: Connection, work: Work) -> dict[str, bool]:
    """By question, whether it was answered right."""
    rows = sql.execute(select(task_answers.c.item_id, task_answers.c.correct).filter_by(**work))
    return {row.item_id: row.correct for row in rows}


def note(sql: Connection, plan_id: str, day: str, how: How) -> None:
    """Say what a recorded day rests on. A photo never replaces questions, nor a word a photo."""
    column = progress.c.evidence
    statement = update(progress).filter_by(plan_id=plan_id, day=day)
    if how != "questions":
        kept = "questions" if how == "photo" else "photo"
        statement = statement.where(or_(column.is_(None), column != kept))
    sql.execute(statement.values(evidence=None if how == "word" else how))


def of_plans(sql: Connection, plan_ids: Collection[str]) -> dict[str, dict[str, Evidence]]:
    """By plan and date. A day that is missing has only the student's word."""
    found: dict[str, dict[str, Evidence]] = {plan_id: {} for plan_id in plan_ids}
    shown = select(progress.c.plan_id, progress.c.day, progress.c.evidence).where(
        progress.c.plan_id.in_(list(found)), progress.c.evidence.is_not(None)
    )
    for plan_id, day, how in sql.execute(shown):
        found[plan_id][day] = Evidence(how)
    which = task_answers.c.plan_id, task_answers.c.day
    counts = select(*which, func.count(), func.count().filter(task_answers.c.correct))
    counts = counts.where(task_answers.c.plan_id.in_(list(found))).group_by(*which)
    for plan_id, day, answered, right in sql.execute(counts):
        found[plan_id][day] = Evidence(found[plan_id].get(day, Evidence()).how, answered, right)
    return found


def summary(outcomes: Mapping[str, str], by_day: Mapping[str, Evidence]) -> Summary:
    worked = (day for day, outcome in outcomes.items() if outcome in ("done", "partly"))
    days = Counter(by_day.get(day, Evidence()).how for day in worked)
    return Summary(
        days["questions"],
        days["photo"],
        days["word"],
        sum(each.answered for each in by_day.values()),
        sum(each.right for each in by_day.values()),
    )
