"""What happens around every node: tracing, logging and quotas."""

import functools
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from langgraph.types import Command

from adapters.messages import MessageReceived
from graph.actions.registry import BY_NODE, SECRET_NODES
from graph.care import in_danger
from graph.context.quotas import Quotas
from graph.models import Models
from graph.state import State
from graph.traces.live import Sign
from graph.turn import Run, Turn
from memory.people import usage

log = logging.getLogger(__name__)

Node = Callable[[State, Run], Awaitable[Any]]


def wrap(node: Node) -> Any:
    name = node.__name__
    secret, action = name in SECRET_NODES, BY_NODE.get(name)

    @functools.wraps(node)
    async def wrapped(state: State, runtime: Run) -> Any:
        turn = runtime.context
        turn.services.watchers.publish(Sign(turn.event.key, "node", {"name": name}))
        turn.trace.secret |= secret
        turn.unlogged |= action is not None and action.private
        with turn.trace.step(name, state, turn.services.clock) as step:
            if refusal := await _ration(turn, name):
                turn.say(refusal)
                return Command(goto="__end__", update=State(intent="other"))
            result = await node(state, runtime)
        if isinstance(result, Command):
            step.goto = str(result.goto)
        log.debug("Node %s took %.1f ms.", name, step.seconds * 1000)
        return result

    return wrapped


async def _ration(turn: Turn, node: str) -> str:
    """Count what a node is about to use, and return why it may not run, if so."""
    quotas, event = turn.services.quotas, turn.event
    if turn.used is None and quotas != Quotas() and event.kind in ("message", "press"):
        turn.used, *group = await turn.services.database.read(
            usage.on, turn.holders, turn.quota_day
        )
        if group and 0 < quotas.class_tokens <= group[0].tokens:
            turn.rationed = "class_budget"
        elif not turn.taught and 0 < quotas.tokens <= turn.used.tokens:
            turn.rationed = "token_quota"
        if turn.rationed:
            turn.services = replace(turn.services, models=Models({}))
    used = usage.Usage() if turn.used is None or turn.taught else turn.used
    if node == "route" and isinstance(event, MessageReceived) and event.attachments:
        if 0 < quotas.uploads <= used.uploads and not in_danger(event.text):
            return turn.texts("upload_quota", limit=quotas.uploads, zone=turn.services.timezone)
        turn.spent.uploads += len(event.attachments)
    if node in BY_NODE and BY_NODE[node].counts:
        if turn.is_out_of_requests:
            return turn.texts("request_quota", limit=quotas.requests, zone=turn.services.timezone)
        turn.spent.requests += 1
        if turn.rationed:
            turn.preface.append(turn.texts(turn.rationed, zone=turn.services.timezone))
    return ""
