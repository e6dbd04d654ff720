"""Checks each turn against the daily quotas, and records what it used."""

from adapters.messages import MessageReceived
from graph.context.quotas import Quotas
from graph.context.turn import Turn
from graph.intent.danger import in_danger
from graph.registry import BY_NODE
from memory.people import usage


async def refusal(turn: Turn, node: str) -> str:
    """Count what a node is about to use, and return why it may not run, or ""."""
    quotas, event, allowance = turn.services.quotas, turn.event, turn.allowance
    texts, zone = turn.texts, turn.services.timezone
    if allowance.used is None and quotas != Quotas() and event.kind in ("message", "press"):
        await _read_usage(turn)
    used = usage.Usage() if allowance.used is None or turn.taught else allowance.used
    allowance.is_out_of_requests = 0 < quotas.requests <= used.requests
    if node == "route" and isinstance(event, MessageReceived) and event.attachments:
        if 0 < quotas.uploads <= used.uploads and not in_danger(event.text):
            return texts("upload_quota", limit=quotas.uploads, zone=zone)
        allowance.spent.uploads += len(event.attachments)
    if node in BY_NODE and BY_NODE[node].counts:
        if allowance.is_out_of_requests:
            return texts("request_quota", limit=quotas.requests, zone=zone)
        allowance.spent.requests += 1
        if allowance.reached:
            turn.replies.preface.append(texts(allowance.reached, zone=zone))
    return ""


def charge(turn: Turn) -> None:
    """Add what the turn has used to the day's totals, in its commit."""
    spent = turn.allowance.spent
    spent.tokens = sum(call.tokens_in + call.tokens_out for call in turn.log.calls)
    if spent != usage.Usage():
        turn.write(usage.add, holders(turn), turn.services.quota_day, spent)


def holders(turn: Turn) -> list[str]:
    """Whose quotas a turn draws on: the student's, then their class's."""
    return [turn.student.id, *(f"class/{class_id}" for class_id in turn.classes.ids[:1])]


async def _read_usage(turn: Turn) -> None:
    services, allowance = turn.services, turn.allowance
    own, *group = await services.database.read(usage.on, holders(turn), services.quota_day)
    allowance.used = own
    if group and 0 < services.quotas.class_tokens <= group[0].tokens:
        allowance.reached = "class_budget"
    elif not turn.taught and 0 < services.quotas.tokens <= own.tokens:
        allowance.reached = "token_quota"
    if allowance.reached:
        turn.model_off = "model_rationed"
