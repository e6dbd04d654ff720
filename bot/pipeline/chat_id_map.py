"""A group keeps its first id inside Homeroom, so all that it owns follows it to a new one."""

from dataclasses import replace

from adapters.messages import Chat
from memory.db.database import Database
from memory.people import roster


class Addresses:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._present: dict[str, str] = {}
        self._first: dict[str, str] = {}

    async def load(self) -> None:
        self._present = await self._database.read(roster.moved)
        self._first = {
            f"{key.partition(':')[0]}:{new_id}": key.partition(":")[2]
            for key, new_id in self._present.items()
        }

    async def move(self, chat: Chat, new_id: str) -> None:
        await self._database.write(roster.move, self.inward(chat).key, new_id)
        await self.load()

    def inward(self, chat: Chat) -> Chat:
        return replace(chat, id=self._first[chat.key]) if chat.key in self._first else chat

    def outward(self, chat: Chat) -> Chat:
        return replace(chat, id=self._present[chat.key]) if chat.key in self._present else chat
