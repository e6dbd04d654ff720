"""Recognises /stop on arrival, and halts the conversation's unfinished events at once."""

import re

from sqlalchemy import Connection

from adapters.messages import Event, MessageReceived, load_event
from graph.commands import split_command
from graph.intent.danger import in_danger
from memory.messaging import inbox

_PLAIN = re.compile(r"(?:stop|停|停止|停下|别说了)\W*", re.I)


def is_stop(event: Event) -> bool:
    if not isinstance(event, MessageReceived) or event.edited or not event.addressed:
        return False
    return (
        split_command(event.text)[0] == "stop" or _PLAIN.fullmatch(event.text.strip()) is not None
    )


def can_stop(event: Event) -> bool:
    if isinstance(event, MessageReceived):
        return not is_stop(event) and not in_danger(event.text)
    return event.kind == "press"


def halt(sql: Connection, conversation: str) -> None:
    """Mark the unfinished events as halted, so that no process can commit them."""
    for item in inbox.waiting(sql, conversation):
        if can_stop(load_event(item.event)):
            inbox.finish(sql, item.key, "halted")
