"""Remembers which chats refuse reactions, so that they are not asked for each message."""

import time

from adapters.messages import Chat

# An admin may allow reactions later.
_REFUSED_SECONDS = 3600


class ReactionPauses:
    def __init__(self) -> None:
        self._until: dict[str, float] = {}

    def allows(self, chat: Chat) -> bool:
        return time.monotonic() >= self._until.get(chat.key, 0)

    def pause(self, chat: Chat, seconds: float = _REFUSED_SECONDS) -> None:
        self._until[chat.key] = time.monotonic() + seconds
