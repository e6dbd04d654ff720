"""What happens to a daily push that goes stale in the outbox, or that its chat refuses.

This module is the `DeliveryRules` of `bot/pipeline/delivery.py`. It leaves other messages alone.
"""

from sqlalchemy import Connection

from adapters.messages import load_outgoing
from memory.messaging import interrupts, outbox
from schedules.timers import push_policy
from schedules.timers.push_policy import PushConditions


def is_current(sql: Connection, item: outbox.Item, now: float) -> bool:
    conditions = _conditions(sql, item)
    return conditions is None or not push_policy.is_stale(sql, conditions, now)


def on_withdrawn(sql: Connection, item: outbox.Item, now: float) -> None:
    if conditions := _conditions(sql, item):
        push_policy.take_back(sql, conditions, now)


def on_refused(sql: Connection, item: outbox.Item, now: float) -> list[str]:
    """If a push cannot reach a private chat, say so in the plan's group, once a day."""
    conditions = _conditions(sql, item)
    if not conditions or not (notice := conditions["unreachable"]):
        return []
    if push_policy.is_stale(sql, conditions, now):
        return []
    reader, group = conditions["readers"][0], load_outgoing(notice).chat.key
    key = f"unreachable/{reader['person_id']}/{reader['day']}"
    outbox.add(sql, key, group, notice, now, bulk=True)
    return [group]


def _conditions(sql: Connection, item: outbox.Item) -> PushConditions | None:
    """None for any message that is not a push."""
    stored = interrupts.get(sql, item.prompt_id) if item.bulk and item.prompt_id else None
    return stored.prompt.get("terms") if stored else None
