"""The reply to what is probably about a plan or a reminder, but was not understood whole."""

from graph.state import State
from graph.turn import Run


async def clarify(state: State, runtime: Run) -> None:
    runtime.context.say(runtime.context.texts("clarify_planning"))


NODES = (clarify,)
