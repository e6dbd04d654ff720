"""What one module adds to the graph. The module calls it `FLOW`; `graph/registry.py` lists it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from graph.actions.declaration import Action
from graph.context.turn import Run
from graph.state import CommonState
from schedules.timers.purposes import Purpose

Node = Callable[[Any, Run], Awaitable[Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Flow:
    """A paused flow is stored by node name and state key, so neither may change once released.

    The functions may be renamed freely. A node that chooses its exit lists the exits in its
    return type.
    """

    nodes: Mapping[str, Node] = field(default_factory=dict)
    # The name of each pause, and of the node that acts on its answer.
    pauses: Mapping[str, str] = field(default_factory=dict)
    # The node that a timer of each purpose starts when it falls due.
    timers: Mapping[Purpose, str] = field(default_factory=dict)
    # The TypedDict of the keys that its nodes use.
    state: type = CommonState
    actions: tuple[Action, ...] = ()
    # A turn that runs one of these nodes leaves no text in its trace. That text would be a
    # secret, such as a sign-in link, or something that the person has asked to have erased.
    secret: bool = False
