"""Runs the model's accepted calls, first asking the sender to confirm those that need it."""

from collections.abc import Sequence
from typing import Any, Literal

from langgraph.types import Command

from graph.actions.declaration import Action, Step
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.state import CommonState
from graph.texts import Markdown

CONFIRM_SECONDS = 600


class ConfirmationState(CommonState, total=False):
    # The first state of each flow that starts once the sender confirms.
    held: list[Any]
    # Markdown on what each would change.
    changes: list[str]


def queue(turn: Turn, steps: Sequence[tuple[Action, Step]], *, has_read: bool) -> None:
    """Queue the steps to run later in this turn, or to wait for the sender's confirmation.

    `has_read` says that the turn read a file, photo, quotation or page, which could hold
    instructions to the model.
    """
    held = []
    for action, step in steps:
        declared = action.confirm == "always" or (has_read and action.confirm == "after_reading")
        if step.change and (declared or step.reaches_others):
            held.append(step)
            # The confirmation repeats what a private action would store, so keep it out of the
            # history too.
            turn.log.unlogged |= action.private
        else:
            turn.later.append(step.state)
    if held:
        changes = [step.change for step in held]
        turn.later.append(
            ConfirmationState(flow="confirm", held=[s.state for s in held], changes=changes)
        )


async def confirm(state: ConfirmationState, runtime: Run) -> Command[Literal["await_confirmation"]]:
    turn = runtime.context
    changes = Markdown("\n".join(f"- {change}" for change in state["changes"]))
    options = [(CONFIRM, turn.texts.plain("confirm_action")), turn.texts.option("cancel")]
    prompt = new_prompt(
        turn, turn.texts("confirm_these", changes=changes), options, "", CONFIRM_SECONDS
    )
    return Command(goto="await_confirmation", update=ConfirmationState(prompt=prompt))


async def take_confirmation(state: ConfirmationState, runtime: Run) -> None:
    """Time has passed, so each flow checks the sender's rights and its dates again."""
    turn = runtime.context
    if state["answer"]["value"] == CONFIRM:
        turn.later += state["held"]
    else:
        turn.say(turn.texts("not_confirmed"))


FLOW = Flow(
    nodes={"confirm": confirm, "take_confirmation": take_confirmation},
    pauses={"await_confirmation": "take_confirmation"},
    state=ConfirmationState,
)
