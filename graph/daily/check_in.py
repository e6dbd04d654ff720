"""Records a day that a student reported on in their own words, or asks which task they mean."""

from typing import Literal

from langgraph.types import Command

from graph.context.acknowledge import acknowledge
from graph.context.turn import Run, Turn
from graph.daily import agenda, recording, study_day
from graph.daily.agenda import RunningPlan
from graph.daily.state import DayState
from graph.daily.task_names import named_tasks, with_done
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.texts import shorten
from schedules.progress.evidence import How
from schedules.study_plans.types import Task

MAX_CHOICES = 8
ASKING_SECONDS = 3600


async def check_in(state: DayState, runtime: Run) -> None:
    turn, named = runtime.context, state.get("tasks_done")
    courses = await _courses(turn, state, as_listed=bool(named))
    how: How = "photo" if state.get("photo") else "word"
    # An excused day is stored as paused: it breaks no streak, and its work is rescheduled.
    outcome = "paused" if state["text"] == "excused" else state["text"]
    if not courses:
        turn.say(turn.texts("push_plan_over"))
        return
    if named:
        agenda.save_caught_up(turn, courses)
        lines = _record_tasks(turn, courses, named, how, excused=outcome == "paused")
    else:
        lines = [recording.record_day(turn, each, outcome, how) for each in courses]
    acknowledge(turn, "\n".join(dict.fromkeys(lines)))


async def _courses(turn: Turn, state: DayState, *, as_listed: bool) -> list[RunningPlan]:
    live = await turn.services.database.read(
        study_day.running, turn, state["day"], as_listed=as_listed
    )
    return [each for each in live if each.saved.id in state["plan_ids"]]


def _record_tasks(
    turn: Turn, courses: list[RunningPlan], named: dict[str, list[Task]], how: How, *, excused: bool
) -> list[str]:
    """The tasks decide whether a plan's day is done or partly done, whatever the model said."""
    after = []
    for course in courses:
        if tasks := named.get(course.saved.id):
            course = recording.record_tasks(turn, course, tasks, how, excused=excused)
        elif excused and course.left:
            recording.store(turn, course, "paused", None, "word")
        after.append(course)
    if not any(each.left for each in after):
        return [recording.day_done(turn, each) for each in after]
    lines = [recording.done_and_left(turn.texts, after)]
    return [*lines, turn.texts("rest_excused")] if excused else lines


async def ask_which_task(
    state: DayState, runtime: Run
) -> Command[Literal["await_which_task", "check_in"]]:
    turn, texts = runtime.context, runtime.context.texts
    tasks = named_tasks(await _courses(turn, state, as_listed=True))
    if not (left := [each for each in tasks if not each.done]):
        return Command(goto="check_in", update=DayState(text="done"))
    options = [
        (
            each.name,
            texts.plain(
                f"task_{each.task['kind']}",
                title=shorten(each.task["title"] or each.task["subject"], 30),
                minutes=each.task["minutes"],
            ),
        )
        for each in left[:MAX_CHOICES]
    ]
    options += map(texts.option, ["did_all"] * (len(left) > 1) + ["did_none"])
    prompt = new_prompt(turn, texts("which_task_done"), options, lasts=ASKING_SECONDS)
    return Command(goto="await_which_task", update=DayState(prompt=prompt))


async def take_which_task(state: DayState, runtime: Run) -> Command[Literal["check_in", "__end__"]]:
    turn, value = runtime.context, state["answer"]["value"]
    if value == "did_all":
        return Command(goto="check_in", update=DayState(text="done"))
    tasks = named_tasks(await _courses(turn, state, as_listed=True))
    if not (picked := [each for each in tasks if each.name == value]):
        turn.say(turn.texts("nothing_checked_in"))
        return Command(goto="__end__")
    update = DayState(text="partly", tasks_done=with_done(tasks, picked))
    return Command(goto="check_in", update=update)


async def nothing_to_do(state: DayState, runtime: Run) -> None:
    """`text` is the key of the sentence that says why there is nothing to check in to."""
    turn = runtime.context
    turn.say(turn.texts(state["text"], day=turn.texts.day(state["day"])))


FLOW = Flow(
    nodes={
        "check_in": check_in,
        "ask_which_task": ask_which_task,
        "take_which_task": take_which_task,
        "nothing_to_do": nothing_to_do,
    },
    pauses={"await_which_task": "take_which_task"},
    state=DayState,
)
