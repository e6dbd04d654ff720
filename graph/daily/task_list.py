"""A day's tasks as a list."""

from collections import defaultdict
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
    """A line each, with its number of questions. Tasks that would read alike share a line."""
    lines, alike = [], defaultdict[tuple[str, str, str], list[Task]](list)
    for task in tasks:
        alike[task["kind"], task["subject"], task["title"]].append(task)
    for parts in alike.values():
        line = _line(texts, {**parts[0], "minutes": sum(each["minutes"] for each in parts)})
        if count := sum(map(work_store.question_count, parts)):
            line = texts(
                "task_question" if count == 1 else "task_questions", task=line, count=count
            )
        lines.append(f"- {line}")
    return Markdown("\n".join(lines))


def _line(texts: Texts, task: Task) -> Markdown:
    title = task["title"] or task["subject"]
    return texts(f"task_{task['kind']}", title=title, minutes=task["minutes"])
