"""A day's tasks as a list."""

from collections.abc import Iterable

from graph.texts import Markdown, Texts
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
    return Markdown("\n".join(f"- {_line(texts, task)}" for task in tasks))


def _line(texts: Texts, task: Task) -> Markdown:
    title, count = task["title"] or task["subject"], task.get("questions")
    line = texts(f"task_{task['kind']}", title=title, minutes=task["minutes"])
    if not count:
        return line
    return texts("task_question" if count == 1 else "task_questions", task=line, count=count)
