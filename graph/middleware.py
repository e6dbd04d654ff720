"""What happens around every node: tracing, logging and quotas."""

import functools
import logging
from typing import Any

from langgraph.types import Command

from graph import rationing
from graph.care import weak_signals
from graph.context.turn import Run
from graph.flow import Node
from graph.registry import BY_NODE, SECRET_NODES
from graph.state import CommonState
from graph.traces.live import LiveUpdate

log = logging.getLogger(__name__)


def wrap(node: Node, name: str = "") -> Any:
    """`name` is the one under which the graph knows the node."""
    name = name or node.__name__
    secret, action = name in SECRET_NODES, BY_NODE.get(name)

    @functools.wraps(node)
    async def wrapped(state: CommonState, runtime: Run) -> Any:
        turn = runtime.context
        turn.services.watchers.publish(LiveUpdate(turn.event.key, "node", {"name": name}))
        turn.log.trace.secret |= secret
        turn.log.unlogged |= action is not None and action.private
        with turn.log.trace.step(name, state, turn.services.clock) as step:
            if refusal := await rationing.refusal(turn, name):
                await weak_signals.offer_help(turn)
                turn.say(refusal)
                return Command(goto="__end__", update=CommonState(intent="other"))
            result = await node(state, runtime)
        if isinstance(result, Command):
            step.goto = str(result.goto)
        log.debug("Node %s took %.1f ms.", name, step.seconds * 1000)
        return result

    return wrapped
