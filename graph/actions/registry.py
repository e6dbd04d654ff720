"""Every action, in the order of the command menu."""

from graph.actions.declaration import Action
from graph.daily import actions as daily
from graph.general import actions as general
from graph.interrupts import actions as interrupts
from graph.learner import actions as learner
from graph.plans import actions as plans
from graph.practice import actions as practice
from graph.teaching import actions as teaching
from graph.tutoring import actions as tutoring

ACTIONS: tuple[Action, ...] = (
    *tutoring.ACTIONS,
    *plans.ACTIONS,
    *daily.ACTIONS,
    *practice.ACTIONS,
    *teaching.ACTIONS,
    *learner.ACTIONS,
    *general.ACTIONS,
    *interrupts.ACTIONS,
)

BY_NAME = {action.name: action for action in ACTIONS}
BY_NODE = {action.node: action for action in ACTIONS}
BY_COMMAND = {action.commands[0]: action for action in ACTIONS if action.commands}
SECRET_NODES = frozenset(node for action in ACTIONS for node in action.secret_nodes)


def for_flow(flow: str) -> Action | None:
    """The action behind what the local rules found: a command's English name, or a node."""
    return BY_COMMAND.get(flow) or BY_NODE.get(flow)
