"""/pause and /resume. Paused days break no streak, and their work is rescheduled afterwards."""

import re
from datetime import date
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
from graph.plans.state import PlanState
from graph.texts import shorten
from schedules.parsing.short_answers import read_date
from schedules.study_plans.layout import MAX_DAYS
from schedules.timers import push_policy

_PADDING = re.compile(
    r"\b(?:please|pause|all|my|study|plans?|until|till|for)\b|\bthe(?= (?:study )?plan)"
    r"|请|帮我|我想|我要|暂停|一下|我的|学习|计划|直到|到|至|为止|吧",
    re.I,
)


async def pause(state: PlanState, runtime: Run) -> None:
    turn = runtime.context
    texts, today = turn.texts, turn.local_now.date()
    courses = await _approved(turn, state)
    words = state["text"]
    for name in (name for each in courses for name in each.saved.plan["subjects"]):
        words = re.sub(re.escape(name), " ", words, flags=re.I)
    words = _PADDING.sub(" ", words).strip(" \n.,!。，！的")
    until: date | None = read_date(words, today) if words else None
    if not courses:
        turn.say(texts("today_no_plan"))
    elif words and (until is None or not 0 < (until - today).days <= MAX_DAYS):
        turn.say(texts("pause_when", text=shorten(words, 40)))
    else:
        courses = _named(courses, state["text"])
        for push in filter(None, (each.push for each in courses)):
            turn.write(push_policy.pause, push, until, turn.now)
        day = texts.day(str(until)) if until else ""
        key = "paused_until" if until else "paused_open"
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
    turn = runtime.context
    paused = [each for each in await _approved(turn, state) if each.saved.status == "paused"]
    paused = _named(paused, state["text"])
    for course in paused:
        turn.write(push_policy.resume, course.saved.id, course.today)
    turn.say(
        turn.texts("plan_resumed" if paused else "nothing_paused", subjects=_subjects(turn, paused))
    )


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
