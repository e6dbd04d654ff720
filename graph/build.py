"""The wiring of the one graph.

Each module of flows lists its `NODES`, and in `PAUSES` each pause with the node that acts on its
answer. A node that chooses its exit lists the exits in its return type.
"""

import importlib
import pkgutil
from types import ModuleType
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from graph import flows
from graph.actions import confirmation
from graph.conversation import node as conversation
from graph.daily import check_in
from graph.flows import entry
from graph.interrupts import resume
from graph.state import State, wait
from graph.turn import Turn
from graph.tutoring import coach_reply
from graph.wrapping import wrap


def build(saver: BaseCheckpointSaver[Any] | None = None) -> CompiledStateGraph[State, Turn]:
    graph = StateGraph(State, context_schema=Turn)
    for flow in _flows():
        pauses = getattr(flow, "PAUSES", {})
        for node in dict.fromkeys([*getattr(flow, "NODES", ()), *pauses.values()]):
            exits = entry.EXITS if node is entry.route else None
            graph.add_node(node.__name__, wrap(node), destinations=exits)
        for name, after in pauses.items():
            graph.add_node(name, wait)
            graph.add_edge(name, after.__name__)
    graph.add_edge(START, "route")
    return graph.compile(saver)


def _flows() -> list[ModuleType]:
    found = pkgutil.iter_modules(flows.__path__)
    in_flows = [importlib.import_module(f"{flows.__name__}.{each.name}") for each in found]
    return [*in_flows, conversation, confirmation, resume, coach_reply, check_in]
