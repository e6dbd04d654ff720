"""Runs the model's accepted calls, after a button where one is due."""

from collections.abc import Sequence
from typing import Literal

from langgraph.types import Command

from graph.actions.declaration import Action, Step
from graph.actions.registry import SECRET_NODES
from graph.interrupts.options import CONFIRM
from graph.state import State
from graph.texts import Markdown
from graph.turn import Run, Turn

CONFIRM_SECONDS = 600


def queue(turn: Turn, steps: Sequence[tuple[Action, Step]], *, has_read: bool) -> None:
    """`has_read`: the turn read a file, photo, quotation or page, which can hold orders."""
    held = []
    for action, step in steps:
        declared = action.confirm == "always" or (has_read and action.confirm == "after_reading")
        if step.change and (declared or step.reaches_others):
            held.append(step)
            # The question repeats what the action would store.
            turn.unlogged |= action.private
            turn.trace.secret |= action.node in SECRET_NODES
        else:
            turn.later.append(step.state)
    if held:
        changes = [step.change for step in held]
        turn.later.append(State(flow="confirm", held=[s.state for s in held], changes=changes))


async def confirm(state: State, runtime: Run) -> Command[Literal["await_confirmation"]]:
    turn = runtime.context
    changes = Markdown("\n".join(f"- {change}" for change in state["changes"]))
    options = [(CONFIRM, turn.texts.plain("confirm_action")), turn.option("cancel")]
    prompt = turn.prompt(turn.texts("confirm_these", changes=changes), options, "", CONFIRM_SECONDS)
    return Command(goto="await_confirmation", update=State(prompt=prompt))


async def take_confirmation(state: State, runtime: Run) -> None:
    """Time has passed, so each flow checks the sender's rights and its dates again."""
    turn = runtime.context
    if state["answer"]["value"] == CONFIRM:
        turn.later += state["held"]
    else:
        turn.say(turn.texts("not_confirmed"))


NODES = (confirm,)
PAUSES = {"await_confirmation": take_confirmation}
