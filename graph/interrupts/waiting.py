"""The prompts that wait for the sender of a turn."""

from typing import NamedTuple

from sqlalchemy import Connection

from adapters.messages import Chat
from graph.context.services import Services
from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.interrupts.options import is_card, may_answer
from memory.messaging import interrupts, outbox
from memory.messaging.interrupts import ShownPrompt, StoredPrompt
from memory.people import roster
from memory.people.roster import Profile


class Cards(NamedTuple):
    here: list[StoredPrompt]
    # How many more began in private, and so may not be shown in this group.
    hidden: int


def shown_here(sql: Connection, turn: Turn) -> list[ShownPrompt]:
    """The open, non-optional prompts in this chat that the sender may answer, newest first."""
    chat, person = turn.chat, turn.student
    return [
        copy
        for copy in interrupts.shown_to_person(sql, chat.key, chat.topic, person.id, turn.now, None)
        if not copy.stored.prompt.get("optional")
        and copy.stored.expires_at > turn.now
        and may_answer(turn.services, person, copy.stored)
    ]


def questions(shown: list[ShownPrompt]) -> list[StoredPrompt]:
    """These prompts without tutors' cards and daily pushes, which have actions of their own."""
    found = {copy.stored.id: copy.stored for copy in shown if not is_card(copy.stored.prompt)}
    return [each for each in found.values() if "snooze" not in dict(each.prompt["options"])]


def run_by(sql: Connection, services: Services, person: Profile, chat: Chat) -> list[str]:
    """The ids of the groups whose cards this person may decide from this chat."""
    return [
        group.id
        for group in roster.all_classes(sql)
        if services.approves(person, group.id)
        and (chat.key == group.id if group.guest else may_show(chat, group.id))
    ]


def to_decide(sql: Connection, services: Services, person: Profile, chat: Chat) -> Cards:
    """The open cards of those groups, oldest first, wherever they were sent."""
    if not person.admin_of and person.id not in services.tutors:
        return Cards([], 0)
    now = services.clock.now()
    found = [
        card
        for card in interrupts.open_in_classes(sql, run_by(sql, services, person, chat))
        if is_card(card.prompt) and card.expires_at > now and may_answer(services, person, card)
    ]
    here = [card for card in found if may_show(chat, Chat(**card.origin["chat"]).key)]
    return Cards(here, len(found) - len(here))


def card_in_view(sql: Connection, turn: Turn) -> StoredPrompt | None:
    """The open plan's card that the message quotes, or that is the last thing in its chat."""
    chat, quoted = turn.chat, getattr(turn.event, "reply_to", "")
    for copy in shown_here(sql, turn) if turn.taught else ():
        if is_card(copy.stored.prompt) and "about" not in copy.stored.prompt:
            if quoted in copy.message_ids and quoted:
                return copy.stored
            if not quoted:
                is_last = copy.row >= outbox.last_to(sql, chat.key, chat.topic, None)
                return copy.stored if is_last else None
    return None


def cards(sql: Connection, turn: Turn) -> list[StoredPrompt]:
    """The plans and questions that wait for a tutor. A group sees only those that began in it."""
    class_ids = [group.id for group in turn.taught]
    return [
        card
        for card in (interrupts.open_in_classes(sql, class_ids) if class_ids else ())
        if card.expires_at > turn.now and may_show(turn.chat, Chat(**card.origin["chat"]).key)
    ]
