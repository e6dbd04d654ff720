"""What happens to a daily push that goes stale in the outbox, or that its chat refuses.

This module is the `DeliveryRules` of `bot/pipeline/delivery.py`. It leaves other messages alone.
"""

from dataclasses import asdict, replace

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing, Person, load_outgoing
from graph.daily import agenda, group_day, tally
from memory.messaging import interrupts, outbox
from memory.people import roster
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import PushConditions

with_tally = tally.in_push


def is_current(sql: Connection, item: outbox.Item, now: float) -> bool:
    if item.key.startswith(group_day.NOTICE):
        return f"/{group_day.today_in(sql, load_outgoing(item.message).chat.key, now)}/" in item.key
    if (conditions := _conditions(sql, item)) is None:
        return True
    return not push_policy.is_stale(sql, _for_its_readers(conditions, item), now)


def on_withdrawn(sql: Connection, item: outbox.Item, now: float) -> None:
    after_copy(sql, item, now)
    if conditions := _conditions(sql, item):
        push_policy.take_back(sql, _for_its_readers(conditions, item), now)


def on_sent(sql: Connection, item: outbox.Item, now: float) -> list[str]:
    after_copy(sql, item, now)
    return []


def fall_back(sql: Connection, item: outbox.Item, notice: Outgoing, now: float) -> list[str]:
    """If timers' cards reach no tutor, the group is told only once a day."""
    key = f"fallback/{item.prompt_id}"
    if item.bulk and not (notice.chat.private or outbox.not_failed(sql, [key])):
        return group_day.add_extra(sql, notice, now)
    outbox.add(sql, key, notice.chat.key, asdict(notice), now)
    return [notice.chat.key]


def after_copy(sql: Connection, item: outbox.Item, now: float) -> bool:
    """Once the last private copy of a group's message is settled, follow up in the group.

    False if the item is no such copy.
    """
    if not (item.bulk and item.person_id and item.message.get("chat", {}).get("private")):
        return False
    conditions = _conditions(sql, item)
    if not conditions or "then_in_group" not in conditions or not item.prompt_id:
        return False
    copies = outbox.copies(sql, item.prompt_id)
    if copies.get(item.person_id) == "held":
        # Only a blocked one is kept, as the record that the chat is closed.
        outbox.record(sql, item.id, status="failed")
    if conditions["then_in_group"] and "pending" not in copies.values():
        # A withdrawn copy is written again in private, unless it is a nudge.
        again = () if conditions["purpose"] == Purpose.NUDGE else (outbox.WITHDRAWN,)
        reached = {who for who, status in copies.items() if status in ("sent", "unknown", *again)}
        push_policy.follow_up(sql, item.prompt_id, conditions, reached, now)
    return True


def on_refused(sql: Connection, item: outbox.Item, now: float) -> list[str]:
    """If pushes cannot reach those who asked for them in private, tell their group, once a day."""
    conditions = _conditions(sql, item)
    if after_copy(sql, item, now) or not conditions or not conditions["unreachable"]:
        return []
    if push_policy.is_stale(sql, conditions, now):
        return []
    notice = load_outgoing(conditions["unreachable"])
    chat_key = notice.chat.key
    slot = f"{group_day.today_in(sql, chat_key, now)}/{group_day.EXTRA}"
    if not (queued := outbox.unsent(sql, group_day.notice_key(chat_key, slot))):
        others = _known_to_be_unreachable(sql, chat_key, conditions["readers"][0]["day"])
        return group_day.add_extra(sql, _also_to(notice, others), now)
    if (earlier := load_outgoing(queued.message)).text == notice.text:
        outbox.record(sql, queued.id, message=asdict(_also_to(earlier, list(notice.mentions))))
    return []


def _also_to(notice: Outgoing, people: list[Person]) -> Outgoing:
    everyone = {each.id: each for each in (*notice.mentions, *people)}
    return replace(notice, mentions=tuple(everyone.values()))


def _known_to_be_unreachable(sql: Connection, chat_key: str, day: str) -> list[Person]:
    """Those of a group who want their tasks in private, have some, and cannot be written to."""
    students = roster.profiles(
        sql, {each.person_id for each in timer_store.daily_in(sql, chat_key)}
    )
    chats = {
        Chat.private_with(each.id).key: each.id
        for each in students.values()
        if each.options.get("private")
    }
    days = {chats[key]: day for key in outbox.blocked_among(sql, list(chats))}
    return [
        Person.from_key(person_id, students[person_id].name)
        for person_id, courses in sorted(agenda.load_all(sql, days).items())
        if any(each.saved.status == "active" and each.day and not each.outcome for each in courses)
    ]


def _for_its_readers(conditions: PushConditions, item: outbox.Item) -> PushConditions:
    """A private copy of a group's message has only one."""
    if "then_in_group" not in conditions:
        return conditions
    own = [each for each in conditions["readers"] if each["person_id"] == item.person_id]
    return {**conditions, "readers": own}


def _conditions(sql: Connection, item: outbox.Item) -> PushConditions | None:
    """None for any message that is not a push."""
    stored = interrupts.get(sql, item.prompt_id) if item.bulk and item.prompt_id else None
    return stored.prompt.get("terms") if stored else None
