"""The prompts that wait for the sender of a turn."""

from sqlalchemy import Connection

from graph.interrupts.options import is_card, may_answer
from graph.turn import Turn
from memory.messaging import interrupts as prompts
from memory.messaging.interrupts import Shown, Stored


def shown_here(sql: Connection, turn: Turn) -> list[Shown]:
    """The open prompts in this chat that the sender may answer, newest first. None is optional."""
    chat, person = turn.chat, turn.student
    return [
        copy
        for copy in prompts.facing(sql, chat.key, chat.topic, person.id, turn.now, None)
        if not copy.stored.prompt.get("optional")
        and copy.stored.expires_at > turn.now
        and may_answer(turn.services, person, copy.stored)
    ]


def questions(shown: list[Shown]) -> list[Stored]:
    """Less the tutors' cards and the day's tasks, which have actions of their own."""
    found = {copy.stored.id: copy.stored for copy in shown if not is_card(copy.stored.prompt)}
    return [each for each in found.values() if "snooze" not in dict(each.prompt["options"])]


def cards(sql: Connection, turn: Turn) -> list[Stored]:
    """The plans and questions that wait for a tutor. A group sees only those that began in it."""
    class_ids = [group.id for group in turn.taught]
    return [
        card
        for card in (prompts.open_in_classes(sql, class_ids) if class_ids else ())
        if card.expires_at > turn.now and (turn.chat.private or not card.origin["chat"]["private"])
    ]
