"""A day's tasks as a list."""

from collections.abc import Iterable

from graph.texts import Markdown, Texts
from schedules.study_plans import work_store
from schedules.study_plans.types import Task


def in_full(texts: Texts, tasks: Iterable[Task]) -> Markdown:
    """Each task has its source and instructions, unless one above it had them."""
    lines, told = [], set()
    for task in tasks:
        line = _line(texts, task)
        about = task["title"], task["source"], task.get("detail"), task.get("outcome")
        if about not in told:
            if task["source"]:
                line = texts("task_source", task=line, source=task["source"])
            details = (texts("verbatim", text=text) for text in about[2:] if text)
            line = Markdown("\n  ".join([line, *details]))
        lines.append(f"- {line}")
        told.add(about)
    return Markdown("\n".join(lines))


def in_brief(texts: Texts, tasks: Iterable[Task]) -> Markdown:
    """A line each, with the number of questions that a task's instructions would give."""
    lines = []
    for task in tasks:
        line = _line(texts, task)
        if count := work_store.question_count(task):
            line = texts(
                "task_question" if count == 1 else "task_questions", task=line, count=count
            )
        lines.append(f"- {line}")
    return Markdown("\n".join(lines))


def _line(texts: Texts, task: Task) -> Markdown:
    title = task["title"] or task["subject"]
    return texts(f"task_{task['kind']}", title=title, minutes=task["minutes"])
