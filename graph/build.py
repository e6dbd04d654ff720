"""The wiring of the one graph.

Each module of flows lists its `NODES`, and in `PAUSES` each pause with the node that acts on its
answer. A node that chooses its exit lists the exits in its return type.
"""

from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from graph.care import crisis
from graph.conversation import confirmation, converse
from graph.daily import check_in, pause, progress, reminders, today
from graph.general import chat_help, clarify, settings, stop
from graph.intent import entry
from graph.interrupts import resume
from graph.learner import export_forget, link, profile, summarise
from graph.middleware import wrap
from graph.plans import amend_export, approval, request
from graph.practice import class_poll, mistakes, quiz
from graph.state import State, wait
from graph.teaching import console_link, mark, materials, prepare
from graph.turn import Turn
from graph.tutoring import answer, ask, coach, coach_reply, handoff

FLOWS = (
    crisis,
    confirmation,
    converse,
    check_in,
    pause,
    progress,
    reminders,
    today,
    chat_help,
    clarify,
    settings,
    stop,
    entry,
    resume,
    export_forget,
    link,
    profile,
    summarise,
    amend_export,
    approval,
    request,
    class_poll,
    mistakes,
    quiz,
    console_link,
    mark,
    materials,
    prepare,
    answer,
    ask,
    coach,
    coach_reply,
    handoff,
)


def build(saver: BaseCheckpointSaver[Any] | None = None) -> CompiledStateGraph[State, Turn]:
    graph = StateGraph(State, context_schema=Turn)
    for flow in FLOWS:
        pauses = getattr(flow, "PAUSES", {})
        for node in dict.fromkeys([*getattr(flow, "NODES", ()), *pauses.values()]):
            exits = entry.EXITS if node is entry.route else None
            graph.add_node(node.__name__, wrap(node), destinations=exits)
        for name, after in pauses.items():
            graph.add_node(name, wait)
            graph.add_edge(name, after.__name__)
    graph.add_edge(START, "route")
    return graph.compile(saver)
