"""Sends the model's coaching reply with its buttons, and stores the problems that it is about."""

from typing import Literal

from langgraph.types import Command

from graph.checks.leak_guard import given_away
from graph.context import photos
from graph.context.turn import Run
from graph.flow import Flow
from graph.tutoring import coach, progress, specialist
from graph.tutoring.state import TutoringState


async def coach_reply(
    state: TutoringState, runtime: Run
) -> Command[Literal["await_rung", "__end__"]]:
    turn, problems = runtime.context, state["problems"]
    turn.log.intent, current = "coaching", problems[-1]
    for place, problem in enumerate(problems):
        brought = problem.get("opened_by") == turn.event.key and problem["origin"] == "student"
        photos.keep_with(turn, problem["id"], or_latest=brought)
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


FLOW = Flow(nodes={"coach_reply": coach_reply}, state=TutoringState)
