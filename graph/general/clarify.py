"""The reply to what is probably about a plan or a reminder, but was not understood whole."""

from graph.context.turn import Run
from graph.flow import Flow
from graph.state import CommonState


async def clarify(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    keys = ["clarify_planning", "clarify_for_tutors"] if turn.taught else ["clarify_planning"]
    turn.say("\n\n".join(map(turn.texts, keys)))


FLOW = Flow(nodes={"clarify": clarify})
