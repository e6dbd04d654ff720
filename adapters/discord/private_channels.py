"""The ids of direct-message channels. Discord warns bots against opening many of them."""

import discord

from adapters.base import Records
from adapters.recent import Recent


class PrivateChannels:
    def __init__(self) -> None:
        self.records: Records | None = None
        self._seen: Recent[str, str] = Recent()

    def saw(self, person_id: str, channel_id: int) -> None:
        self._seen[person_id] = str(channel_id)

    async def stored(self, person_id: str) -> str:
        return await self.records.private_channel(person_id) if self.records else ""

    async def of(self, client: discord.Client, person_id: str) -> int:
        """Opens a channel only for someone whose own is not known."""
        stored = await self.stored(person_id)
        found = self._seen.get(person_id) or stored
        if not found:
            found = str((await client.create_dm(discord.Object(person_id))).id)
            self._seen[person_id] = found
        if found != stored and self.records:
            await self.records.keep_private_channel(person_id, found)
        return int(found)

    async def discard(self, person_id: str) -> bool:
        """Drop an id that Discord refuses, as after a change of bot. False if it is this bot's."""
        if person_id in self._seen or not (self.records and await self.stored(person_id)):
            return False
        await self.records.keep_private_channel(person_id, "")
        return True
