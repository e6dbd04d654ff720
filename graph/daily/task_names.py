"""The names by which the model or a student tells a day's tasks apart, and what a name means."""

import re
from collections import Counter
from dataclasses import dataclass

from graph.daily.agenda import RunningPlan
from graph.texts import shorten
from schedules.study_plans.types import Task

TITLE_LENGTH = 40
_PLACES = [
    rf"{word}|{number}(?:st|nd|rd|th)|(?:task|number|no) ?{number}|(?:第|任务)[{number}{chinese}]"
    for number, (word, chinese) in enumerate(
        zip(["first", "second", "third", "fourth", "fifth", "sixth"], "一二三四五六", strict=True),
        1,
    )
]
_KINDS = {
    "learn": r"lesson|learning|reading|新课|学习",
    "practise": r"practi[sc]e|练习题?",
    "review": r"review|复习",
    "mock": r"mock(?: test)?|模拟(?:测验|卷)?",
}
_TRIMMINGS = re.compile(
    r"^(?:the|my) |(?<=.) (?:ones?|tasks?|part|work|homework)$"
    r"|(?<=.)的?[那这]?[个项]?(?:任务|作业|部分)?$"
)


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


def as_spoken(words: str, tasks: list[NamedTask]) -> list[list[NamedTask]]:
    """Each set of tasks that a student's words could mean: none, one, or several if unclear."""
    name, left = _TRIMMINGS.sub("", words.strip()), [each for each in tasks if not each.done]
    for at, place in enumerate(_PLACES):
        if re.fullmatch(place, name) and at < len(tasks):
            # /today lists only what is left, so they may be counting in either list.
            other = [] if tasks[at].done or left[at : at + 1] == [tasks[at]] else left[at : at + 1]
            return [[each] for each in (tasks[at], *other)]
    if re.fullmatch(r"first (?:two|2)|前[两2]", name):
        return [tasks[:2]]
    if re.fullmatch(r"last|最后一", name):
        return [tasks[-1:]]
    if re.fullmatch(r"one|one of them|a|1|(?:其中)?[一1]|other|another|另外?一", name):
        return [[each] for each in left or tasks]
    if of_subject := [each for each in tasks if _is_in(name, each.task["subject"])]:
        return [of_subject]
    titled = [each for each in tasks if _is_in(name, each.task["title"])]
    titled = titled or [each for each in tasks if re.fullmatch(_KINDS[each.task["kind"]], name)]
    titled = titled or meant_by(name, tasks)
    return [[each] for each in [each for each in titled if not each.done] or titled[:1]]


def _is_in(name: str, title: str) -> bool:
    """As whole words, but "math" is "maths". A scrap such as "of" or "的" names nothing."""
    whole = rf"(?<![a-z]){re.escape(name.removesuffix('s'))}(?:s|ematics|istry|logy)?(?![a-z])"
    long_enough = len(name) >= (3 if name.isascii() else 2) and name not in ("the", "and")
    return long_enough and re.search(whole, title.casefold()) is not None


def with_done(tasks: list[NamedTask], picked: list[NamedTask]) -> dict[str, list[Task]]:
    """For each plan that has a task among `picked`: those, and the ones that were done before."""
    return {
        plan_id: [e.task for e in tasks if e.plan_id == plan_id and (e.done or e in picked)]
        for plan_id in {each.plan_id for each in picked}
    }
