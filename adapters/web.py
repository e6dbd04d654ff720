"""The adapter for chats in the browser.

Pages read a chat's history from the outbox, so sending only tells open pages to read it again.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Iterator, Sequence

from adapters.base import Adapter, Part, Sink
from adapters.messages import Chat, Outgoing


class WebAdapter(Adapter):
    platform = "web"
    # There is no connection to lose.
    connected = True
    edits = True
    shows_maths = True

    def __init__(self) -> None:
        self._bells: dict[asyncio.Event, str] = {}
        # The outbox blanks a secret message once it is sent, so pages read recent ones from here.
        self.recent: deque[Part] = deque(maxlen=32)

    async def run(self, sink: Sink) -> None:
        await asyncio.Event().wait()

    async def render(self, message: Outgoing) -> Sequence[Part]:
        return [Part(message.text, files=message.files)]

    async def send(self, chat: Chat, part: Part) -> str:
        return await self.edit(chat, part.key, part)

    async def edit(self, chat: Chat, message_id: str, part: Part) -> str:
        self.recent.append(part)
        self.ring(chat)
        return message_id

    async def rewrite(self, chat: Chat, message_id: str, part: Part) -> None:
        self.ring(chat)

    async def remove_buttons(self, chat: Chat, message_id: str) -> None:
        self.ring(chat)

    def ring(self, chat: Chat) -> None:
        """Tell the listening pages that something has changed in a chat."""
        for bell, prefix in self._bells.items():
            if chat.id.startswith(prefix):
                bell.set()

    @contextlib.contextmanager
    def listen(self, prefix: str) -> Iterator[asyncio.Event]:
        """An event that is set whenever a chat whose id starts with `prefix` changes."""
        bell = asyncio.Event()
        self._bells[bell] = prefix
        try:
            yield bell
        finally:
            del self._bells[bell]
