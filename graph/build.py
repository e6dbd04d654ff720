"""The wiring of the one graph.

Each module in `graph.flows` lists its `NODES`, and in `PAUSES` each pause with the node that acts
on its answer. A node that chooses its exit lists the exits in its return type.
"""

import importlib
import pkgutil
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from graph import flows
from graph.state import State, wait
from graph.turn import Turn
from graph.wrapping import wrap


def build(saver: BaseCheckpointSaver[Any] | None = None) -> CompiledStateGraph[State, Turn]:
    graph = StateGraph(State, context_schema=Turn)
    for found in pkgutil.iter_modules(flows.__path__):
        flow = importlib.import_module(f"{flows.__name__}.{found.name}")
        pauses = getattr(flow, "PAUSES", {})
        for node in dict.fromkeys([*getattr(flow, "NODES", ()), *pauses.values()]):
            graph.add_node(node.__name__, wrap(node))
        for name, after in pauses.items():
            graph.add_node(name, wait)
            graph.add_edge(name, after.__name__)
    graph.add_edge(START, "route")
    return graph.compile(saver)
