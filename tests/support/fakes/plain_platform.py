"""A platform with no SDK and no server, for tests that send thousands of messages."""

import asyncio

from adapters.base import Adapter, Part, Unreachable


class PlainPlatform(Adapter):
    def __init__(self, platform, sent):
        self.platform, self.connected = platform, True
        # Each group's admins, by its id, and the ids of those who have written in private.
        self.admins_of, self.started = {}, set()
        # The list to which each (chat, part) is added.
        self._sent = sent

    async def run(self, sink):
        await asyncio.Event().wait()

    async def render(self, message):
        return [Part(message.text, choices=message.choices, files=message.files)]

    async def send(self, chat, part):
        if chat.private and chat.id not in self.started:
            raise Unreachable("they have never written to the bot")
        self._sent.append((chat, part))
        return str(len(self._sent))

    async def admins(self, chat):
        return self.admins_of[chat.id]
