"""Maps between a group's present id on its platform and its first id.

Homeroom stores everything under the first id, so a group keeps its data when its id changes.
"""

from dataclasses import replace

from adapters import keys
from adapters.keys import Key
from adapters.messages import Chat
from memory.db.database import Database
from memory.people import roster


class ChatIdMap:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._present: dict[str, str] = {}
        self._first: dict[str, str] = {}

    async def load(self) -> None:
        self._present = await self._database.read(roster.moved)
        moves = ((Key.parse(key), new_id) for key, new_id in self._present.items())
        self._first = {keys.make(first.platform, new_id): first.id for first, new_id in moves}

    async def move(self, chat: Chat, new_id: str) -> None:
        await self._database.write(roster.move, self.inward(chat).key, new_id)
        await self.load()

    def inward(self, chat: Chat) -> Chat:
        return replace(chat, id=self._first[chat.key]) if chat.key in self._first else chat

    def outward(self, chat: Chat) -> Chat:
        return replace(chat, id=self._present[chat.key]) if chat.key in self._present else chat
