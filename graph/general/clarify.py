"""The reply to what is probably about a plan or a reminder, but was not understood whole."""

from graph.context.turn import Run
from graph.flow import Flow
from graph.state import CommonState


async def clarify(state: CommonState, runtime: Run) -> None:
    runtime.context.say(runtime.context.texts("clarify_planning"))


FLOW = Flow(nodes={"clarify": clarify})
