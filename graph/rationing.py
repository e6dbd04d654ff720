"""Checks each turn against the daily quotas, and records what it used."""

from adapters.messages import Event, MessageReceived, ReminderDue
from graph import guests
from graph.context.quotas import Quotas
from graph.context.turn import Turn
from graph.intent import hand_in_rule
from graph.registry import BY_NODE
from memory.people import usage
from schedules.timers.purposes import Purpose


async def refusal(turn: Turn, node: str) -> str:
    """Count what a node is about to use, and return why it may not run, or ""."""
    quotas, event, allowance = turn.services.quotas, turn.event, turn.allowance
    texts, zone = turn.texts, turn.services.timezone
    if allowance.used is None and _may_use_model(event):
        await _read_usage(turn)
    unwelcome = allowance.is_guest and not turn.services.serves_guests
    if node == "route" and unwelcome and (why := guests.refusal(turn)):
        return why
    if allowance.is_guest and node in BY_NODE and (why := guests.why_no_tutor(turn, BY_NODE[node])):
        return why
    used = usage.Usage() if allowance.used is None or turn.taught else allowance.used
    allowance.is_out_of_requests = 0 < quotas.requests <= used.requests
    if node == "route" and isinstance(event, MessageReceived) and event.attachments:
        spent = 0 < quotas.uploads <= used.uploads and turn.incoming.signal.level != "alert"
        if spent and not await hand_in_rule.starts(turn, event, guesses=False):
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
    """Whose quotas a turn draws on: the student's, their class's or the guests', and everyone's."""
    shared = [f"class/{class_id}" for class_id in turn.classes.ids[:1]]
    return [
        turn.student.id,
        *([usage.GUESTS] if turn.allowance.is_guest else shared),
        usage.EVERYONE,
    ]


def _may_use_model(event: Event) -> bool:
    if isinstance(event, ReminderDue):
        return event.purpose in (Purpose.DISTIL, Purpose.REPLAN)
    return event.kind in ("message", "press", "joined", "background")


async def _read_usage(turn: Turn) -> None:
    services, allowance, quotas = turn.services, turn.allowance, turn.services.quotas
    allowance.is_guest, allowance.used = await guests.is_guest(turn), usage.Usage()
    if allowance.is_guest and not services.serves_guests:
        turn.model_off = "model_rationed"
    if quotas == Quotas():
        return
    own, *group, total = await services.database.read(usage.on, holders(turn), services.quota_day)
    allowance.used = own
    budget = quotas.guest_tokens if allowance.is_guest else quotas.class_tokens
    if 0 < quotas.total_tokens <= total.tokens:
        allowance.reached = "total_budget"
    elif group and 0 < budget <= group[0].tokens:
        allowance.reached = "guest_budget" if allowance.is_guest else "class_budget"
    elif not turn.taught and turn.event.kind != "due" and 0 < quotas.tokens <= own.tokens:
        allowance.reached = "token_quota"
    if allowance.reached:
        turn.model_off = "model_rationed"
