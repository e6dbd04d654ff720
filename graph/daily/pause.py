"""/pause and /resume. Paused days break no streak, and their work is rescheduled afterwards."""

import re
from typing import Literal

from langgraph.types import Command

from graph.actions.declaration import Action
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.daily import agenda
from graph.daily.agenda import RunningPlan
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.plans.managing import tutor_orders
from graph.plans.managing.pause_words import bare, pause_end
from graph.plans.state import PlanState
from graph.plans.subcommands import after_subcommand
from graph.texts import shorten
from graph.weeks.schedule import fill_soon
from schedules.school_year import excuses
from schedules.study_plans.plan_store import OPEN
from schedules.timers import class_pushes


async def pause(state: PlanState, runtime: Run) -> None:
    turn, words = runtime.context, after_subcommand(state["text"])
    texts, today = turn.texts, turn.local_now.date()
    courses = await _approved(turn, state)
    if await tutor_orders.handed_on(turn, "pause", words, has_own=bool(courses)):
        return
    for name in (name for each in courses for name in each.saved.plan["subjects"]):
        words = re.sub(re.escape(name), " ", words, flags=re.I)
    until = pause_end(words, today)
    if not courses:
        turn.say(texts("today_no_plan"))
    elif until is None:
        turn.say(texts("pause_when", text=shorten(bare(words), 40)))
    else:
        courses = _named(courses, state["text"])
        for each in courses:
            if each.push:
                turn.write(class_pushes.pause_own, each.push, each.saved.copy_of, until, turn.now)
        day = texts.day(until) if until != OPEN else ""
        key = "paused_until" if day else "paused_open"
        turn.say(texts(key, subjects=_subjects(turn, courses), day=day))


async def offer_pause(state: PlanState, runtime: Run) -> Command[Literal["await_pause", "__end__"]]:
    """The local rules only guess that the student wants no more pushes, so ask."""
    turn = runtime.context
    active = [each for each in await _approved(turn, state) if each.saved.status == "active"]
    if not active:
        turn.say(turn.texts("no_pushes_here"))
        return Command(goto="__end__")
    options = [(CONFIRM, turn.texts.plain("stop_pushes")), turn.texts.option("keep_pushes")]
    prompt = new_prompt(turn, turn.texts("offer_pause", subjects=_subjects(turn, active)), options)
    plan_ids = [each.saved.id for each in active]
    return Command(goto="await_pause", update=PlanState(prompt=prompt, plan_ids=plan_ids, text=""))


async def take_pause(state: PlanState, runtime: Run) -> None:
    if state["answer"]["value"] == CONFIRM:
        await pause(state, runtime)
    else:
        runtime.context.say(runtime.context.texts("not_confirmed"))


async def resume(state: PlanState, runtime: Run) -> None:
    """A student ends their own pause. Their class's goes on until a tutor ends it."""
    turn, words = runtime.context, after_subcommand(state["text"])
    texts, read = turn.texts, turn.services.database.read
    paused = [each for each in await _approved(turn, state) if each.saved.status == "paused"]
    if await tutor_orders.handed_on(turn, "resume", words, has_own=bool(paused)):
        return
    resumed, lines = [], []
    for course in _named(paused, words):
        saved = course.saved
        if course.push:
            turn.write(class_pushes.pause_own, course.push, saved.copy_of, "", turn.now)
        if until := await read(class_pushes.held_until, saved.copy_of, course.today):
            key, day = (
                ("class_holds", "") if until == OPEN else ("class_holds_until", texts.day(until))
            )
            lines.append(texts(key, subjects=_subjects(turn, [course]), day=day))
        else:
            resumed.append(course)
            fill_soon(turn, saved)
    if resumed:
        lines.insert(0, texts("plan_resumed", subjects=_subjects(turn, resumed)))
    excused = excuses.excused_days(turn.student.options, *turn.classes.ids)
    if back := str(turn.local_now.date()) in excused:
        turn.later.append(PlanState(flow="end_excuse", text=""))
    if lines or not back:
        turn.say("\n".join(lines) or texts("nothing_paused"))


async def _approved(turn: Turn, state: PlanState) -> list[RunningPlan]:
    today = str(turn.local_now.date())
    live = await turn.services.database.read(agenda.load, turn.student.id, today)
    return [
        each
        for each in live
        if each.push and may_show(turn.chat, each.saved.chat_key)
        if each.saved.id in state.get("plan_ids", [each.saved.id])
    ]


def _named(courses: list[RunningPlan], text: str) -> list[RunningPlan]:
    """The plans whose subjects the text names, or else all of them."""
    return [
        each
        for each in courses
        if any(name.casefold() in text.casefold() for name in each.saved.plan["subjects"])
    ] or courses


def _subjects(turn: Turn, courses: list[RunningPlan]) -> str:
    return turn.texts.series(name for each in courses for name in each.saved.plan["subjects"])


FLOW = Flow(
    nodes={"pause": pause, "offer_pause": offer_pause, "take_pause": take_pause, "resume": resume},
    pauses={"await_pause": "take_pause"},
    state=PlanState,
    actions=(Action(name="offer_pause", node="offer_pause", intent="planning"),),
)
