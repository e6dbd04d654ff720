"""Keeps the roster true: who is in which group, and who runs it."""

import asyncio
import contextlib
from collections.abc import Mapping

from sqlalchemy import Connection

from adapters import keys
from adapters.base import Adapter
from adapters.messages import ButtonPressed, Chat, Event, MemberLeft, MessageReceived, clean
from bot.pipeline.chat_id_map import ChatIdMap
from graph.context.services import Services
from graph.texts import shorten
from memory.messaging import interrupts
from memory.people import roster
from memory.people.roster import Class

# How long a list of a group's admins is trusted, and how long we wait for a new one.
ADMINS_SECONDS = 60
ADMINS_PATIENCE = 2


class Membership:
    def __init__(
        self, services: Services, adapters: Mapping[str, Adapter], addresses: ChatIdMap
    ) -> None:
        self._services = services
        self._adapters = adapters
        self._addresses = addresses
        self._admins_read: dict[str, float] = {}

    def record(self, sql: Connection, event: Event) -> None:
        """Store what an event shows of its group and its sender."""
        if not event.chat.private:
            roster.add_class(sql, self._class(event.chat))
        if not isinstance(event, MemberLeft) and not event.sender.anonymous:
            roster.add_person(sql, event.person_key, event.sender.name)
            if not event.chat.private:
                roster.join(sql, event.chat.key, event.person_key, event.sender.admin)

    async def before_press(self, event: ButtonPressed) -> None:
        """Bring up to date who may answer the prompt that was pressed."""
        database = self._services.database
        card = await database.read(interrupts.get, event.prompt_id)
        if card and card.class_id and (event.chat.private or event.sender.admin is None):
            await self._read_admins(await database.read(roster.get_class, card.class_id))

    async def before_turn(self, event: Event) -> None:
        """Bring up to date who runs the groups that an event's turn may concern."""
        if not isinstance(event, MessageReceived) and event.kind != "joined":
            return
        if event.chat.private:
            profile = await self._services.database.read(roster.profile, event.person_key)
            await asyncio.gather(*map(self._read_admins, profile.classes))
        else:
            await self._read_admins(self._class(event.chat))

    def _class(self, chat: Chat) -> Class:
        services = self._services
        return Class(
            chat.key, chat.platform, chat.id, chat.title, services.language, services.timezone
        )

    async def _read_admins(self, group: Class | None) -> None:
        now = self._services.clock.now()
        if group is None or now - self._admins_read.get(group.id, 0) < ADMINS_SECONDS:
            return
        admins = None
        if adapter := self._adapters.get(group.platform):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(ADMINS_PATIENCE):
                    admins = await adapter.admins(
                        self._addresses.outward(Chat(group.platform, group.chat_id))
                    )
        if admins is not None:
            names = {
                keys.make(group.platform, admin.id): short_name(admin.name) for admin in admins
            }
            await self._services.database.write(roster.set_admins, group.id, names)
        self._admins_read[group.id] = now


def short_name(name: str) -> str:
    return shorten(clean(name), 64)
