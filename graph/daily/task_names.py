"""The names by which the model tells a day's tasks apart, and the task that a name means."""

from collections import Counter
from dataclasses import dataclass

from graph.daily.agenda import RunningPlan
from graph.texts import shorten
from schedules.study_plans.types import Task

TITLE_LENGTH = 40


@dataclass(frozen=True, slots=True)
class NamedTask:
    name: str
    plan_id: str
    task: Task
    done: bool

    @property
    def listed(self) -> str:
        return f"{self.name} {self.task['minutes']} min"


def plain_name(task: Task) -> str:
    return f"{task['kind']} {shorten(task['title'] or task['subject'], TITLE_LENGTH)}"


def named_tasks(courses: list[RunningPlan]) -> list[NamedTask]:
    """The day's tasks of all the plans in a chat. Namesakes get their subject and a number."""
    found = [
        (course, task)
        for course in courses
        if course.day and course.saved.status == "active"
        for task in course.day["tasks"]
    ]
    names = [plain_name(task).casefold() for _, task in found]
    ticks = {course.saved.id: list(course.done) for course in courses}
    named, seen = [], Counter[str]()
    for (course, task), key in zip(found, names, strict=True):
        seen[key] += 1
        which = f" ({shorten(task['subject'], 20)} {seen[key]})" * (names.count(key) > 1)
        if done := task in ticks[course.saved.id]:
            ticks[course.saved.id].remove(task)
        named.append(NamedTask(plain_name(task) + which, course.saved.id, task, done))
    return named


def meant_by(name: str, tasks: list[NamedTask]) -> list[NamedTask]:
    """The tasks that have this name, with or without their kind and minutes."""
    return [each for each in tasks if _key(name) in map(_key, _forms(each))]


def _forms(named: NamedTask) -> list[str]:
    kind, title = named.task["kind"], named.task["title"] or named.task["subject"]
    whole = [named.name, named.listed, f"{kind} {title}"]
    return [*whole, *(form.removeprefix(kind) for form in whole)]


def _key(name: str) -> str:
    return "".join(name.casefold().replace(":", "").split())
