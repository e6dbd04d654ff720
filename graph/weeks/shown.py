"""A day's tasks as a student reads them. It needs no query, so a push may use it."""

from graph.texts import Texts
from schedules.study_plans import work_store
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Day, Task


def is_filled_in(plan: Plan) -> bool:
    """False for a plan that 0.1.0 made, none of which has a daily limit."""
    return "daily_limit" in plan["limits"]


def as_shown(texts: Texts, plan: Plan, day: Day) -> Day:
    """A copy for display, whose every `detail` says what to do in the minutes that it has."""
    if not is_filled_in(plan):
        return day
    return {**day, "tasks": [{**task, "detail": _detail(texts, task)} for task in day["tasks"]]}


def _detail(texts: Texts, task: Task) -> str:
    detail, count = task.get("detail", ""), work_store.question_count(task)
    if not detail:
        detail = texts.plain(f"week_unfilled_{task['kind']}", title=task["title"])
    if task["minutes"] * 4 <= work_store.minutes_meant(task) * 3 and task["kind"] == "learn":
        detail = texts.plain("week_part", detail=detail, minutes=task["minutes"])
    if count:
        key = "week_question" if count == 1 else "week_questions"
        detail = texts.plain(key, detail=detail, count=count)
    return detail
