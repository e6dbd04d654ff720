"""A day's tasks as a student reads them. It needs no query, so a push may use it."""

import re
from collections.abc import Callable

from graph.texts import Texts
from schedules.study_plans import work_store
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Day, Task

_SENTENCES = re.compile(
    r"(?<=[。！？；])|(?<=[.!?;] )(?<!\bp\. )(?<!pp\. )(?<!e\.g\. )(?<!i\.e\. )"
)
_COUNT = r"(?:\d+|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty)"
# Only code knows how many questions a task carries, and which pages exist.
_UNFOUNDED = re.compile(
    rf"\b{_COUNT} (?:[\w-]+ ){{0,3}}(?:questions|problems|exercises)\b"
    r"|(?:\d+|[两二三四五六七八九十]+)\s*(?:道|[个条]?[小大习例]?题)"
    r"|\b(?:pp?\.|pages?|chapter|unit|exercise|section) ?\d|(?<![A-Za-z])P\d{2}"
    r"|[\d一二三四五六七八九十]\s*页(?!纸|笔记)|第\s*[\d一二三四五六七八九十]+\s*(?:章|节|单元|课)"
    r"|[必选]修\s*[\d一二三四五第]|https?:|www\.",
    re.IGNORECASE,
)


def is_filled_in(plan: Plan) -> bool:
    """False for a plan that 0.1.0 made, none of which has a daily limit."""
    return "daily_limit" in plan["limits"]


def as_shown(texts: Texts, plan: Plan, day: Day) -> Day:
    """A copy for display, whose every `detail` says what to do in the minutes that it has."""
    if not is_filled_in(plan):
        return day
    tasks: list[Task] = [{**task, "detail": _detail(texts, task)} for task in day["tasks"]]
    for task in tasks:
        if not _ends_topic(plan, day, task):
            task.pop("outcome", None)
    return {**day, "tasks": tasks}


def kept_sentences(text: str, unwanted: Callable[[str], object] = lambda _: False) -> str:
    """A model's instruction, less each sentence that promises questions or cites a page."""
    sentences = _SENTENCES.split(text)
    kept = "".join(each for each in sentences if not (_UNFOUNDED.search(each) or unwanted(each)))
    return re.sub(r"；$", "。", re.sub(r";$", ".", kept.strip()))


def _ends_topic(plan: Plan, day: Day, task: Task) -> bool:
    """Whether it is a topic's last lesson, after which its outcome should hold."""
    return task["kind"] == "learn" and not any(
        other["title"] == task["title"] and other["kind"] == "learn"
        for later in plan["days"]
        if later["date"] > day["date"]
        for other in later["tasks"]
    )


def _detail(texts: Texts, task: Task) -> str:
    detail, count = task.get("detail", ""), work_store.question_count(task)
    if "work" not in task and not task.get("edited"):
        detail = kept_sentences(detail) if task["kind"] == "learn" else ""
    if not detail:
        detail = texts.plain(f"week_unfilled_{task['kind']}", title=task["title"])
    if task["minutes"] * 4 <= work_store.minutes_meant(task) * 3 and task["kind"] == "learn":
        detail = texts.plain("week_part", detail=detail, minutes=task["minutes"])
    if count:
        key = "week_question" if count == 1 else "week_questions"
        detail = texts.plain(key, detail=detail, count=count)
    return detail
