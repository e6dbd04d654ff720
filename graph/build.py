"""Wires the flows into the one graph. Every event starts at `route`."""

from typing import Any, TypedDict, get_type_hints

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from graph import registry
from graph.context.turn import Turn
from graph.conversation import confirmation, converse, correction
from graph.intent import entry
from graph.middleware import wrap
from graph.state import wait

# The first four flows lie above the registry, so it cannot list them.
FLOWS = (entry.FLOW, converse.FLOW, confirmation.FLOW, correction.FLOW, *registry.FLOWS)
# Every feature's keys together: what a paused flow stores.
STATE_KEYS = {key: kind for flow in FLOWS for key, kind in get_type_hints(flow.state).items()}
State: Any = TypedDict("State", STATE_KEYS, total=False)  # type: ignore[misc]

Graph = CompiledStateGraph[Any, Turn]


def build(saver: BaseCheckpointSaver[Any] | None = None) -> Graph:
    graph: Any = StateGraph(State, context_schema=Turn)
    for flow in FLOWS:
        for name, node in flow.nodes.items():
            exits = entry.EXITS if name == "route" else None
            # Each node gets every key, so that its trace holds all that a replay needs.
            graph.add_node(name, wrap(node, name), input_schema=State, destinations=exits)
        for pause, after in flow.pauses.items():
            graph.add_node(pause, wait, input_schema=State)
            graph.add_edge(pause, after)
    graph.add_edge(START, "route")
    compiled: Graph = graph.compile(saver)
    return compiled
