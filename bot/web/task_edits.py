"""A tutor's edits to tasks as the console and the API send them, and why some cannot be made."""

import asyncio
import datetime as dt
import json
import re
from typing import Annotated

from fastapi import HTTPException, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from adapters.messages import clean
from bot.app import Homeroom
from bot.web.plan_case import Case
from bot.web.rendering import wording
from schedules.study_plans import manual_edits, plan_store
from schedules.study_plans.layout import MAX_MINUTES

MAX_TITLE = 200
MAX_DETAIL = 600
MAX_EDITS = 2000
MAX_PROBLEMS = 5

# The catalogue's key for each problem that `manual_edits.problems` reports after a date.
_EDIT_PROBLEMS = {
    r"takes (?P<minutes>\d+) minutes, over (?P<limit>\d+)": "console_plan_edit_over_minutes",
    r"teaches (?P<topic>.+) before (?P<earlier>.+)": "console_plan_edit_out_of_order",
    r"uses (?P<topic>.+) before it is learned": "console_plan_edit_not_learned",
    "is before the start": "console_plan_edit_before_start",
    "is not before the exam": "console_plan_edit_not_before_exam",
    "is after the end": "console_plan_edit_after_end",
    "is a rest day": "console_plan_edit_rest_day",
    "is a holiday": "console_plan_edit_holiday",
    r"is not before the exam in (?P<subject>.+)": "console_plan_edit_after_own_exam",
    r"has a mock exam in (?P<subject>.+)": "console_plan_edit_mock_day",
    "is blocked": "console_plan_edit_blocked",
    "has a mock with no exam near": "console_plan_edit_early_mock",
    "has begun or is over": "console_plan_edit_day_begun",
    "has no such task": "console_plan_edit_no_such_task",
    "has two edits to one task": "console_plan_edit_task_twice",
    "has a new task without a title or minutes": "console_plan_edit_incomplete_task",
    "had the last task; a plan needs at least one": "console_plan_edit_last_task",
}


def _line(value: object) -> object:
    return " ".join(clean(value).split()) if isinstance(value, str) else value


class TaskEdit(BaseModel):
    """Changes, moves or removes the task at `index` of `day`. Without `index`, adds one."""

    model_config = ConfigDict(extra="forbid")

    day: dt.date
    index: int | None = Field(None, ge=0, le=MAX_MINUTES)
    title: (
        Annotated[str, Field(min_length=1, max_length=MAX_TITLE), BeforeValidator(_line)] | None
    ) = None
    detail: Annotated[str, Field(max_length=MAX_DETAIL), BeforeValidator(_line)] | None = Field(
        None, description="What exactly to do. It replaces the task's instruction and questions."
    )
    was: str | None = Field(
        None, description="The title that was read there. If it has moved since, nothing changes."
    )
    minutes: int | None = Field(None, ge=1, le=MAX_MINUTES)
    move_to: dt.date | None = None
    remove: bool = False


async def checked(
    request: Request, app: Homeroom, found: Case, given: list[TaskEdit]
) -> list[manual_edits.Edit]:
    """The edits as plain data, or none if they change nothing."""
    if not given:
        return []
    edits: list[manual_edits.Edit] = [
        json.loads(edit.model_dump_json(exclude_none=True, exclude={"was"})) for edit in given
    ]
    plan, saved = found.latest, found.saved
    titles = {day["date"]: [task["title"] for task in day["tasks"]] for day in plan["days"]}
    for edit in (each for each in given if each.was is not None and each.index is not None):
        if titles.get(str(edit.day), [])[edit.index :][:1] != [edit.was]:
            raise HTTPException(409, wording(request, "console_plan_moved_on"))
    busy = await app.services.database.read(plan_store.busy, saved.person_id, saved.id)
    problems = await asyncio.to_thread(
        manual_edits.problems, plan, edits, found.today, {} if found.for_class else busy
    )
    if problems:
        lines = [_worded(request, problem) for problem in problems[:MAX_PROBLEMS]]
        if (rest := len(problems) - MAX_PROBLEMS) > 0:
            lines.append(wording(request, "console_plan_edit_more_problems", count=rest))
        raise HTTPException(422, "\n".join(lines))
    edited = await asyncio.to_thread(manual_edits.applied, plan, edits)
    return edits if manual_edits.differences(plan, edited) else []


def _worded(request: Request, problem: str) -> str:
    day, _, what = problem.partition(" ")
    for pattern, key in _EDIT_PROBLEMS.items():
        if match := re.fullmatch(pattern, what):
            return wording(request, key, day=day, **match.groupdict())
    return f"{problem}."
