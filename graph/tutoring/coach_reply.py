"""Sends the model's coaching reply with its buttons, and stores the problems that it is about."""

from typing import Literal

from langgraph.types import Command

from graph.checks.leak_guard import given_away
from graph.context import photos
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.tutoring import coach, progress, specialist
from graph.tutoring.exercise import overlap
from graph.tutoring.state import TutoringState
from memory.learner.coached_problems import Problem


async def coach_reply(
    state: TutoringState, runtime: Run
) -> Command[Literal["await_rung", "__end__"]]:
    turn, problems = runtime.context, state["problems"]
    turn.log.intent, current = "coaching", problems[-1]
    for place, problem in enumerate(problems):
        photos.keep_with(turn, problem["id"], _shown_in(turn, problem))
        specialist.delegate(turn, problem)
        progress.save(turn, problem, later=place)
    # A source's heading can give the answer away too.
    notes = [note for note in state["notes"] if not await given_away(note, [current])]
    turn.replies.close_with(*notes)
    if current["closed"]:
        turn.say(state["draft"])
        return Command(goto="__end__")
    # The flow is stored while it waits, so it drops what it no longer needs.
    update = coach.with_buttons(turn, current, state["draft"])
    return Command(goto="await_rung", update={**update, "problems": [], "draft": "", "notes": []})


def _shown_in(turn: Turn, problem: Problem) -> list[str]:
    """The last few events with an attachment that holds it, as a worksheet holds question 2."""
    return [
        past["event_key"]
        for past in turn.history[-photos.FOLLOW_UPS :]
        if past.get("read") and overlap(problem["text"], past["said"]) >= 0.5
    ]


FLOW = Flow(nodes={"coach_reply": coach_reply}, state=TutoringState)
