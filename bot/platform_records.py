"""Gives an adapter what is stored about its platform."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, select

from adapters import keys
from adapters.base import KnownGroup
from adapters.keys import Key
from adapters.messages import Chat, Outgoing, Person
from graph.context.services import Services
from graph.state import DAY
from graph.texts import Texts
from memory.db.database import upsert
from memory.messaging import outbox
from memory.people import roster
from memory.people.roster import GUEST_STANDINGS
from memory.tables import classes, members, people, private_channels


class PlatformRecords:
    """The `Records` of `adapters/base.py`, which says what each method promises."""

    def __init__(self, services: Services, platform: str) -> None:
        self._services, self._platform = services, platform

    async def groups(self) -> Sequence[KnownGroup]:
        return await self._services.database.read(_groups, self._platform)

    async def private_channel(self, person_id: str) -> str:
        return await self._services.database.read(_channel, keys.make(self._platform, person_id))

    async def keep_private_channel(self, person_id: str, channel_id: str) -> None:
        person_key = keys.make(self._platform, person_id)
        await self._services.database.write(_keep_channel, person_key, channel_id)

    async def ask_for_friendship(self, person_id: str, group_id: str) -> None:
        chat = Chat(self._platform, group_id)
        await self._services.database.write(self._ask, keys.make(self._platform, person_id), chat)
        self._services.deliver([chat.key])

    def _ask(self, sql: Connection, person_key: str, chat: Chat) -> None:
        # The bot says nothing in a group where it has never been used.
        if roster.get_class(sql, chat.key) is None:
            return
        person, now = roster.profile(sql, person_key), self._services.clock.now()
        text = Texts(self._services.language_for(person, chat))("friend_needed")
        notice = Outgoing(chat, text, mentions=(Person.from_key(person_key, person.name),))
        # Hashed, so that no person's id stays in a key after their /forget.
        today = hashlib.sha256(f"{person_key}/{now // DAY:.0f}".encode()).hexdigest()[:24]
        outbox.add(sql, f"friend/{today}", chat.key, asdict(notice), now, person_id=person_key)


def _groups(sql: Connection, platform: str) -> list[KnownGroup]:
    here = classes.c.platform == platform
    admins: dict[str, set[str]] = {}
    running = members.join(classes, classes.c.id == members.c.class_id)
    for row in sql.execute(select(members).select_from(running).where(here, members.c.admin)):
        admins.setdefault(row.class_id, set()).add(Key.parse(row.person_id).id)
    return [
        KnownGroup(
            row.chat_id, row.standing not in GUEST_STANDINGS, frozenset(admins.get(row.id, ()))
        )
        for row in sql.execute(select(classes).where(here))
    ]


def _channel(sql: Connection, person_key: str) -> str:
    query = select(private_channels.c.channel_id).filter_by(person_id=person_key)
    return sql.scalar(query) or ""


def _keep_channel(sql: Connection, person_key: str, channel_id: str) -> None:
    # The reply to /forget is sent after its reader was erased, and must leave no row.
    if sql.scalar(select(people.c.id).filter_by(id=person_key)):
        row = upsert(sql, private_channels).values(person_id=person_key, channel_id=channel_id)
        change = {"channel_id": channel_id}
        sql.execute(row.on_conflict_do_update(index_elements=["person_id"], set_=change))
