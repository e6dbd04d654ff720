"""Replies that need no materials: small talk and help."""

from typing import Literal

from langgraph.types import Command

from graph import recall, self_reports, small_talk
from graph.care import asking
from graph.state import State
from graph.turn import Run
from memory.session import FRESH_START


async def chat(state: State, runtime: Run) -> Command[Literal["crisis", "__end__"]]:
    turn, text = runtime.context, state["text"]
    models, notes = turn.services.models, await recall.notes(turn, text)
    system = f"{turn.instructions('chat')}\n{asking.in_place_of_text(models)}\n{notes}"
    reply = await models.text("main", [("system", system), *turn.so_far(), ("user", text)])
    if asking.raised(reply):
        return Command(goto="crisis")
    plain = "fact_noted" if self_reports.read(text) else small_talk.kind(text) or "lessons_only"
    turn.say(reply or turn.texts(plain))
    return Command(goto="__end__")


async def help(state: State, runtime: Run) -> None:
    turn = runtime.context
    parts = [turn.texts("help")]
    if turn.taught:
        parts.append(turn.texts("help_tutor"))
    if not turn.services.models.has("main"):
        parts.append(turn.texts("help_no_model"))
    turn.say("\n\n".join(parts))


async def new(state: State, runtime: Run) -> State:
    runtime.context.say(runtime.context.texts("fresh_start"))
    return {"intent": FRESH_START}


NODES = (
    chat,
    help,
    new,
)
