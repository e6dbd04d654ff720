"""Works out what a refused message was for, who caused it, and which classes it concerns."""

from dataclasses import dataclass

from sqlalchemy import Connection

from adapters import keys
from adapters.messages import Chat, Event, Outgoing, ReminderDue, load_event, load_outgoing
from graph.context.replies import CONSOLE
from graph.context.services import Services
from graph.interrupts.options import is_card
from graph.plans.approving.running_edits import EDITED
from graph.state import DAY
from memory.learner import alerts
from memory.messaging import interrupts, outbox, undelivered
from memory.messaging.interrupts import StoredPrompt
from memory.messaging.undelivered import Kind
from memory.people import roster
from memory.people.credentials import OPERATOR
from memory.people.roster import Profile
from schedules.timers.purposes import Purpose

# Starts the key of the message that tells a student that a tutor stopped their plan.
STOPPED = "stop/"
# In the key of a tutor's copy of a care alert, follows the key of the event that raised it.
ALERT = "/alert/"


@dataclass(frozen=True, slots=True)
class Refused:
    item: outbox.Item
    message: Outgoing
    kind: Kind
    # Whose flow sent it. The id is empty if it was nobody's.
    owner: Profile
    # What led to it, and the id of the person who wrote or pressed, if anyone did.
    event: Event | None
    actor_id: str
    # The tutors' card that it shows, or that its event answered.
    card: StoredPrompt | None
    # For help lines and alerts: the classes whose tutors were alerted about the owner.
    alerted: list[str]


def examine(sql: Connection, item: outbox.Item, person_id: str | None, now: float) -> Refused:
    message = load_outgoing(item.message)
    event_key, stored_event = undelivered.cause(sql, item.key)
    event = load_event(stored_event) if stored_event else None
    closed = interrupts.closed_by(sql, event_key) if event else None
    actor_id = _actor(event, closed) if event else ""
    shown = interrupts.get(sql, undelivered.card_answered_by(item.key) or item.prompt_id or "")
    decided = closed if closed and is_card(closed.prompt) else None
    owner = roster.profile(sql, person_id) if person_id else Profile("")
    card = shown if shown and is_card(shown.prompt) and shown.owner_id == owner.id else None
    raised = alerts.sent_since(sql, owner.id, now - DAY)
    alerted = list(dict.fromkeys(alert.class_id for alert in raised))
    reader = reader_of(message.chat)
    to_actor = event is not None and _is_for_sender(message, event, actor_id)
    kind: Kind = "notice"
    if undelivered.card_answered_by(item.key):
        kind = "reply"
    elif card and card.class_id and reader != owner.id:
        kind = "question" if "about" in card.prompt else "plan"
    elif reader not in ("", owner.id) and (message.urgent or ALERT in item.key):
        kind = "alert"
    elif message.urgent and alerted and actor_id:
        kind = "help_lines"
    elif shown and "terms" in shown.prompt:
        kind = "push"
    elif isinstance(event, ReminderDue):
        kind = "reminder" if event.purpose == Purpose.REGULAR else "notice"
    elif item.key.startswith((STOPPED, EDITED)):
        kind = "decision"
    elif item.bulk and "due/" in item.key:
        kind = "reminder"  # One of a flood, which has no row in the inbox.
    elif event and actor_id and not to_actor and reader in ("", owner.id):
        kind = "decision" if decided or actor_id != owner.id else "answer"
    elif event and to_actor and not from_console(event):
        kind = "answer" if message.chat.key == event.chat.key else "file"
    return Refused(item, message, kind, owner, event, actor_id, card or decided, alerted)


def class_ids(sql: Connection, services: Services, refused: Refused) -> list[str]:
    """The classes whose tutors may learn of it."""
    chat = refused.message.chat
    if refused.card and refused.card.class_id:
        return [refused.card.class_id]
    if refused.kind == "help_lines":
        return refused.alerted
    if not chat.private:
        return [chat.key]
    reader = roster.profile(sql, reader_of(chat))
    if refused.kind == "alert":
        return [each for each in refused.alerted if services.teaches(reader, each)]
    if refused.owner.id in ("", reader.id):
        return [group.id for group in reader.classes]
    return [group.id for group in refused.owner.classes if services.teaches(reader, group.id)]


def reader_of(chat: Chat) -> str:
    """The id of the person in a private chat; "" for a group."""
    return keys.make(chat.platform, chat.id) if chat.private else ""


def from_console(event: Event) -> bool:
    return event.event_id.startswith(CONSOLE)


def _actor(event: Event, closed: StoredPrompt | None) -> str:
    if not from_console(event):
        return event.person_key if event.kind in ("message", "press") else ""
    by = closed.answer["by"] if closed else "" if event.sender.anonymous else event.person_key
    # Like the operator, someone who is unknown or has been forgotten has no chat to be told in.
    return by if keys.Key.parse(by).id else OPERATOR


def _is_for_sender(message: Outgoing, event: Event, actor_id: str) -> bool:
    if message.chat.private:
        return reader_of(message.chat) == actor_id
    return bool(message.reply_to) or any(each.id == event.sender.id for each in message.mentions)
