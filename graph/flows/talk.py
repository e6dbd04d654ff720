"""Replies that need no materials: small talk and help."""

from graph import recall, self_reports, small_talk
from graph.state import State
from graph.turn import Run, Turn
from memory.session import FRESH_START


async def chat(state: State, runtime: Run) -> None:
    plain = small_talk.kind(state["text"]) or "lessons_only"
    if self_reports.read(state["text"]):
        plain = "fact_noted"
    await converse(runtime.context, "chat", state["text"], plain)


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


async def converse(turn: Turn, task: str, text: str, without_model: str) -> None:
    system = f"{turn.instructions(task)}\n{await recall.notes(turn, text)}"
    reply = await turn.services.models.text(
        "main", [("system", system), *turn.so_far(), ("user", text)]
    )
    turn.say(reply or turn.texts(without_model))


NODES = (
    chat,
    help,
    new,
)
