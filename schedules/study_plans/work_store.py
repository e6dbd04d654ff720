"""The instructions and questions of the tasks that are filled in. A task's `work` names its row."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from sqlalchemy import Connection, Row, select

from memory.db.database import upsert
from memory.tables import work
from schedules.progress.mistake_book import Item
from schedules.study_plans.types import Task

# Ends the id of the work that a model wrote in place of code's.
_WRITTEN = "-written"


@dataclass(frozen=True, slots=True)
class Work:
    id: str
    detail: str
    items: list[Item]
    # The ids of the items that are the bank's, and the shelves that they were drawn from.
    banked: list[str] = field(default_factory=list)
    shelves: list[str] = field(default_factory=list)
    created_at: float = 0.0


def new_id(task: Task, *about: object) -> str:
    """The same for the same task, so that classmates share work and a retry makes no more.

    It holds the task's minutes, so that a push can scale a shortened task with no query.
    """
    what = json.dumps([task["kind"], task["subject"], task["title"], *about], sort_keys=True)
    return f"{hashlib.sha256(what.encode()).hexdigest()[:16]}-{task['minutes']}"


def written_id(work_id: str) -> str:
    return plain_id(work_id) + _WRITTEN


def plain_id(work_id: str) -> str:
    return work_id.removesuffix(_WRITTEN)


def is_written(task: Task) -> bool:
    return task.get("work", "").endswith(_WRITTEN)


def minutes_meant(task: Task) -> int:
    """The minutes that the task had when it was filled in."""
    meant = plain_id(task.get("work", "")).rpartition("-")[2]
    return int(meant) if meant.isdigit() else task["minutes"]


def question_count(task: Task) -> int:
    """How many questions it sets. A task that was shortened sets fewer, and at least one."""
    whole = task.get("questions", 0)
    return min(whole, max(round(whole * task["minutes"] / minutes_meant(task)), 1))


def add(sql: Connection, plan_id: str, several: Sequence[Work]) -> None:
    """Of two with one id, the first to be stored stands."""
    rows = [
        {
            "id": each.id,
            "plan_id": plan_id,
            "detail": each.detail,
            "questions": [{**item, "answer": "", "analysis": ""} for item in each.items],
            "answers": [[item["answer"], item["analysis"]] for item in each.items],
            "banked": each.banked,
            "shelves": each.shelves,
            "created_at": each.created_at,
        }
        for each in several
    ]
    if rows:
        sql.execute(upsert(sql, work).on_conflict_do_nothing(), rows)


def get_all(sql: Connection, ids: Collection[str]) -> dict[str, Work]:
    rows = sql.execute(select(work).where(work.c.id.in_(list(ids))))
    return {row.id: _work(row) for row in rows}


def banked(sql: Connection, plan_id: str) -> set[str]:
    """The ids of all the bank's questions that have been drawn for a plan."""
    return set().union(*sql.scalars(select(work.c.banked).filter_by(plan_id=plan_id)))


def _work(row: Row[Any]) -> Work:
    items = [
        cast(Item, {**question, "answer": answer, "analysis": analysis})
        for question, (answer, analysis) in zip(row.questions, row.answers, strict=True)
    ]
    return Work(row.id, row.detail, items, row.banked, row.shelves, row.created_at)
