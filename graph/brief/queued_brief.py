"""Withdraws a brief that waited in the outbox until it was out of date, or no longer theirs."""

from sqlalchemy import Connection

from graph.context.services import Services
from memory.messaging import interrupts, outbox
from memory.people import roster


def is_current(sql: Connection, services: Services, item: outbox.Item, now: float) -> bool:
    """True for any message that is no brief."""
    if not (item.prompt_id and item.action == "send" and item.message["chat"]["private"]):
        return True
    stored = interrupts.get(sql, item.prompt_id)
    if stored is None or "brief_of" not in stored.prompt:
        return True
    tutor = roster.profile(sql, stored.owner_id)
    theirs = all(services.teaches(tutor, each) for each in stored.prompt["brief_of"])
    return theirs and stored.status == "open" and stored.expires_at > now
