"""The `NODES` and `PAUSES` that each module of `graph.flows` had, made from today's `FLOW`."""

import importlib
from types import SimpleNamespace

from memory.old_names.table import MODULES

_SPLIT_OFF = {
    "approval": ("graph.plans.approving.card", "graph.plans.approving.pending"),
    "caring": ("graph.care.comfort", "graph.learner.privacy_notice"),
}


def __getattr__(name: str) -> SimpleNamespace:
    if not (successor := MODULES.get(f"graph.flows.{name}")):
        raise AttributeError(name)
    flows = [importlib.import_module(each).FLOW for each in (successor, *_SPLIT_OFF.get(name, ()))]
    pauses = {pause: flow.nodes[after] for flow in flows for pause, after in flow.pauses.items()}
    nodes = (node for flow in flows for node in flow.nodes.values())
    return SimpleNamespace(NODES=tuple(n for n in nodes if n not in pauses.values()), PAUSES=pauses)
