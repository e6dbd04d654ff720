"""The prompts that wait for the sender of a turn."""

from sqlalchemy import Connection

from adapters.messages import Chat
from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.interrupts.options import is_card, may_answer
from memory.messaging import interrupts
from memory.messaging.interrupts import ShownPrompt, StoredPrompt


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


def cards(sql: Connection, turn: Turn) -> list[StoredPrompt]:
    """The plans and questions that wait for a tutor. A group sees only those that began in it."""
    class_ids = [group.id for group in turn.taught]
    return [
        card
        for card in (interrupts.open_in_classes(sql, class_ids) if class_ids else ())
        if card.expires_at > turn.now and may_show(turn.chat, Chat(**card.origin["chat"]).key)
    ]
