"""QQ's ration of passive replies: a few for each message or press, for a few minutes."""

import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from adapters.messages import Chat

# QQ's five and sixty minutes, less the time that a send may take.
_GROUP_SECONDS = 290
_PRIVATE_SECONDS = 3590
_SLOTS_PER_CHAT = 200


def event_key(chat: Chat, field: Literal["msg_id", "event_id"], qq_id: str) -> str:
    """An event id that says how to reply to it, and where, so that this survives a restart."""
    return f"{field}.{_tag(chat)}.{qq_id}"


def _tag(chat: Chat) -> str:
    return f"{zlib.crc32(chat.key.encode()):08x}"


@dataclass(slots=True)
class Slot:
    """What is left of the replies to one message or press."""

    # The field that makes a send a reply to it.
    reference: dict[str, str]
    left: int
    expires: float
    answered: bool = False

    def has(self, sends: int) -> bool:
        return self.left >= sends and time.time() < self.expires


class Budget:
    """An estimate, kept in memory. QQ's refusal of a reply has the last word."""

    def __init__(self, group_replies: int, private_replies: int) -> None:
        self._replies = {False: group_replies, True: private_replies}
        self._chats: dict[str, dict[str, Slot]] = {}

    def replies(self, chat: Chat) -> int:
        return self._replies[chat.private]

    def open(self, chat: Chat, event_id: str) -> Slot | None:
        """The event's slot, made if it is new. None for an id that is not from this chat."""
        field, _, rest = event_id.partition(".")
        tag, _, qq_id = rest.partition(".")
        if field not in ("msg_id", "event_id") or tag != _tag(chat):
            return None
        slots = self._chats.setdefault(chat.key, {})
        if event_id not in slots:
            if len(slots) >= _SLOTS_PER_CHAT:
                del slots[next(iter(slots))]
            expires = time.time() + (_PRIVATE_SECONDS if chat.private else _GROUP_SECONDS)
            slots[event_id] = Slot({field: qq_id}, self.replies(chat), expires)
        return slots[event_id]

    def spare(self, chat: Chat, cause: str) -> Slot | None:
        """The slot for a progress notice, if nothing has used it and an answer would still fit."""
        slot = self.open(chat, cause)
        return slot if slot and slot.has(max(4, self.replies(chat))) else None

    def slots(self, chat: Chat, cause: str) -> Iterator[Slot]:
        """What a send may reply to: its cause, then the chat's latest events."""
        own = self.open(chat, cause)
        if own and own.has(1):
            yield own
        for slot in reversed(list(self._chats.get(chat.key, {}).values())):
            # The last send of an unanswered message is kept for its own answer.
            if slot is not own and slot.has(1 if slot.answered else 2):
                yield slot
