"""Start: takes a student through the day's tasks in private. Finishing them is the check-in.

A task's questions are asked as a quiz, which comes back to `next_task` when it ends. Every answer
is stored as it is given, so starting again goes on from where they stopped.
"""

from dataclasses import dataclass, replace
from datetime import date, datetime, time
from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection

from adapters.messages import Chat, MessageReceived
from graph.context.acknowledge import acknowledge
from graph.context.turn import Run, Turn
from graph.daily import agenda, recording, study_day, tally
from graph.daily.agenda import RunningPlan
from graph.daily.state import DayState, Opened
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.interrupts.resume import supersede
from graph.practice.quiz import Quiz
from graph.practice.state import PracticeState
from graph.retrieval import set_work
from graph.texts import Texts
from graph.weeks.questions import questions_of
from graph.weeks.shown import as_shown
from memory.messaging import interrupts, outbox
from schedules.progress import evidence, mistake_book
from schedules.progress.evidence import How, Work
from schedules.progress.mistake_book import Item
from schedules.study_plans.types import Task

TICK, LATER = "task_tick", "task_later"
# After this long, "done" is about the day again, and not about the task that was left open.
TICK_SECONDS = 6 * 3600
_ENDING = "tasks-ended"


@dataclass(frozen=True, slots=True)
class _Open:
    """A task that is still to be done, or that was only claimed and still has its questions."""

    course: RunningPlan
    # Its place among its plan's tasks of the day.
    at: int
    task: Task
    items: list[Item]
    # Whether each question that they answered earlier that day was right.
    earlier: list[bool]

    @property
    def name(self) -> str:
        return f"{self.course.saved.id}/{self.at}"


async def start_tasks(state: DayState, runtime: Run) -> None:
    turn, texts, event = runtime.context, runtime.context.texts, runtime.context.event
    day, courses = await turn.services.database.read(_choose_day, turn)
    if not courses:
        turn.later.append(DayState(flow="today", text=""))
        return
    agenda.save_caught_up(turn, courses)
    # An earlier question may still be open, or be waiting for them to let the bot write.
    earlier = await turn.services.database.read(interrupts.open_for, turn.student.id)
    for stored in earlier:
        if stored.prompt.get("of_task"):
            turn.write(supersede, turn, stored.id)
    if not event.chat.private:
        # Someone who asks in their own words has not read the line on Start in a push.
        if not state.get("pressed") and isinstance(event, MessageReceived):
            turn.say(texts("start_sent"))
        else:
            acknowledge(turn, texts("start_sent"))
    plan_ids = [each.saved.id for each in courses]
    first = DayState(flow="next_task", day=day, plan_ids=plan_ids, text="", passed=[])
    turn.staged.handed_over.append((turn.student, Chat.private_with(turn.student.id), first))


def _choose_day(sql: Connection, turn: Turn) -> tuple[str, list[RunningPlan]]:
    """After midnight they may finish the day just ended. If it is finished, the new one opens."""
    for day in dict.fromkeys([study_day.meant(sql, turn), study_day.today(turn)]):
        live = study_day.active_here(turn, study_day.running(sql, turn, day))
        courses = [each for each in live if each.day]
        if _open_tasks(sql, turn, courses):
            break
    return day, courses


def _open_tasks(sql: Connection, turn: Turn, courses: list[RunningPlan]) -> list[_Open]:
    found, kept = [], set_work.load(sql, turn)
    for course in courses:
        noon = datetime.combine(date.fromisoformat(course.today), time(12), turn.local_now.tzinfo)
        done = list(course.done)
        for at, task in enumerate(course.day["tasks"] if course.day else ()):
            marks = evidence.answers(sql, _work(course, task))
            items = questions_of(sql, task, turn.student.id, noon.timestamp(), turn.zone)
            items = [item for item in items if item["id"] not in marks and not kept.holds(item)]
            if is_done := task in done:
                done.remove(task)
            if not is_done or not evidence.is_enough(len(marks), len(marks) + len(items)):
                found.append(_Open(course, at, task, items, list(marks.values())))
    return found


def _work(course: RunningPlan, task: Task) -> Work:
    return Work(plan_id=course.saved.id, day=course.today, work=task.get("work", ""))


async def next_task(state: DayState, runtime: Run) -> Command[Literal["await_task", "__end__"]]:
    """Settle any task that has just ended, and open the next. `text` is said first."""
    turn = runtime.context
    texts, read = turn.texts, turn.services.database.read
    live = await read(study_day.running, turn, state["day"])
    courses = [each for each in live if each.saved.id in state["plan_ids"] and each.day]
    parts, passed, ended = [state["text"]], state["passed"], state.get("opened")
    if not courses:
        turn.say(_join(*parts, texts("push_plan_over")))
        return Command(goto="__end__")
    if ended:
        passed = [*passed, ended["name"]]
        courses, line = _settle(turn, courses, ended, state["marks"])
        parts.append(line)
        if len(state["marks"]) < ended["count"]:
            turn.say(_join(*parts, texts("start_stopped")))
            return Command(goto="__end__")
    found = [each for each in await read(_open_tasks, turn, courses) if each.name not in passed]
    if not found:
        turn.send(turn.to_student(_join(*parts, await _ending(turn, courses))), name=_ENDING)
        return Command(goto="__end__")
    # This turn's answer is not stored yet, and the next task may share that question.
    asked = ended["item_ids"] if ended else []
    now = replace(found[0], items=[item for item in found[0].items if item["id"] not in asked])
    opened = Opened(
        name=now.name,
        plan_id=now.course.saved.id,
        task=now.task,
        item_ids=[item["id"] for item in now.items],
        count=len(now.items) + len(now.earlier) if now.items else 1,
    )
    text = _join(*parts, _heading(texts, courses, now))
    if now.items:
        then = DayState(
            flow="next_task", day=state["day"], plan_ids=state["plan_ids"], passed=passed
        )
        quiz: Quiz = {"items": now.items, "lead": text, "earlier": now.earlier}
        quiz |= {"work": _work(now.course, now.task), "then": {**then, "opened": opened}}
        turn.later.append(PracticeState(flow="pose", quiz=quiz))
        return Command(goto="__end__")
    options = map(texts.option, (TICK, LATER, "quiz_stop"))
    prompt = new_prompt(
        turn, _join(text, texts("task_tick_how")), list(options), lasts=TICK_SECONDS
    )
    prompt["of_task"] = True
    return Command(goto="await_task", update=DayState(prompt=prompt, opened=opened, passed=passed))


async def take_task(state: DayState, runtime: Run) -> Command[Literal["next_task"]]:
    """A task with no questions counts as one that the student marks."""
    marks: dict[str, list[bool | None]] = {TICK: [True], LATER: [None]}
    return Command(
        goto="next_task", update=DayState(text="", marks=marks.get(state["answer"]["value"], []))
    )


def _settle(
    turn: Turn, courses: list[RunningPlan], ended: Opened, marks: list[bool | None]
) -> tuple[list[RunningPlan], str]:
    """Record what the task came to. Returns the plans afterwards, and a line on it."""
    texts, answered = turn.texts, len(marks) - marks.count(None)
    course = next((each for each in courses if each.saved.id == ended["plan_id"]), None)
    enough, whole = evidence.is_enough(answered, ended["count"]), len(marks) == ended["count"]
    has_questions = bool(ended["item_ids"])
    score = texts("task_score", right=marks.count(True), count=answered)
    score_line = score if has_questions and answered else ""
    if course is None or not enough:
        skipped = texts("task_skipped") if whole and has_questions else ""
        return courses, " ".join(filter(None, [score_line, skipped]))
    if not whole:
        tally.refresh(turn, course.today)
        return courses, score_line
    how: How = "questions" if has_questions else "word"
    # Its wording may have been filled in since it was opened.
    alike = [task for task in course.left if _is_same(task, ended["task"])]
    task = [ended["task"]] if ended["task"] in alike else alike[:1]
    after = recording.record_tasks(turn, course, [*course.done, *task], how)
    line = " ".join(filter(None, [texts("task_finished"), score_line]))
    return [after if each is course else each for each in courses], line


def _is_same(one: Task, other: Task) -> bool:
    return all(one[key] == other[key] for key in ("kind", "subject", "title"))


def _heading(texts: Texts, courses: list[RunningPlan], now: _Open) -> str:
    sizes = [len(each.day["tasks"]) if each.day else 0 for each in courses]
    number = sum(sizes[: courses.index(now.course)]) + now.at + 1
    # With no `questions`, it is not told to press Start.
    task: Task = {**now.task, "questions": 0}
    [task] = as_shown(
        texts, now.course.saved.plan, {"date": now.course.today, "phase": "learn", "tasks": [task]}
    )["tasks"]
    title = task["title"] or task["subject"]
    line = texts(f"task_{task['kind']}", title=title, minutes=task["minutes"])
    if task["source"]:
        line = texts("task_source", task=line, source=task["source"])
    heading = texts("task_heading", number=number, count=sum(sizes), task=line)
    return "\n".join([heading, texts("verbatim", text=task.get("detail", ""))]).strip()


async def _ending(turn: Turn, courses: list[RunningPlan]) -> str:
    texts = turn.texts
    if left := sum(len(each.left) for each in courses):
        return texts("start_left", count=left)
    lines = list(dict.fromkeys(recording.day_done(turn, each) for each in courses))
    until = {turn.student.id: mistake_book.day_end(turn.now, turn.zone)}
    (due,) = (await turn.services.database.read(mistake_book.count_due, until, "")).values()
    return "\n".join([*lines, texts("book_due", count=due)] if due else lines)


def is_from_start(sql: Connection, item: outbox.Item) -> bool:
    """Whoever chose Start has been told what to do if such a message cannot reach them."""
    asked = interrupts.get(sql, item.prompt_id) if item.prompt_id else None
    return bool(asked and asked.prompt.get("of_task")) or item.key.endswith(f"/{_ENDING}")


def _join(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


FLOW = Flow(
    nodes={"start_tasks": start_tasks, "next_task": next_task, "take_task": take_task},
    pauses={"await_task": "take_task"},
    state=DayState,
)
