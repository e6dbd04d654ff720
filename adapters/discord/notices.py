"""Turns Discord's notices about a server into events for each of its channels that is in use."""

import uuid
from collections.abc import AsyncIterator
from typing import Any

import discord

from adapters.base import KnownGroup, Records
from adapters.discord.receive import Receiver
from adapters.discord.tutors import Tutors, governing
from adapters.messages import AdminChanged, BotJoined, Chat, MemberJoined, MemberLeft, Person


class Notices:
    def __init__(
        self, client: discord.Client, receiver: Receiver, tutors: Tutors, records: Records | None
    ) -> None:
        self._client, self._receiver = client, receiver
        self._tutors, self._records = tutors, records

    def listen(self) -> None:
        client, start = self._client, self._receiver.start

        # The SDK reports a change only of a member that it has cached, and has no raw event for it.
        parsers = client._connection.parsers
        update_cache = parsers["GUILD_MEMBER_UPDATE"]

        def on_member_update(data: Any) -> None:
            update_cache(data)
            if guild := client.get_guild(int(data["guild_id"])):
                member = discord.Member(data=data, guild=guild, state=guild._state)
                start(self._member_changed(member))

        parsers["GUILD_MEMBER_UPDATE"] = on_member_update

        @client.event
        async def on_member_join(member: discord.Member) -> None:
            if not member.bot:
                start(self._member_joined(member))

        @client.event
        async def on_raw_member_remove(gone: discord.RawMemberRemoveEvent) -> None:
            if not gone.user.bot:
                start(self._member_left(gone.guild_id, Person(str(gone.user.id))))

        @client.event
        async def on_guild_role_update(before: discord.Role, after: discord.Role) -> None:
            if (before.permissions, before.name) != (after.permissions, after.name):
                start(self._rights_changed(after.guild.id))

        @client.event
        async def on_guild_role_delete(role: discord.Role) -> None:
            start(self._rights_changed(role.guild.id))

        @client.event
        async def on_guild_update(before: discord.Guild, after: discord.Guild) -> None:
            if before.owner_id != after.owner_id:
                start(self._rights_changed(after.id))

        @client.event
        async def on_guild_channel_update(
            before: discord.abc.GuildChannel, after: discord.abc.GuildChannel
        ) -> None:
            if before.overwrites != after.overwrites:
                start(self._rights_changed(after.guild.id))

        @client.event
        async def on_guild_join(guild: discord.Guild) -> None:
            start(self._joined(guild))

    async def _groups(
        self, guild_id: int
    ) -> AsyncIterator[tuple[KnownGroup, discord.abc.GuildChannel]]:
        for group in await self._records.groups() if self._records else ():
            channel = governing(self._client, int(group.id))
            if channel and channel.guild.id == guild_id:
                yield group, channel

    async def _member_changed(self, member: discord.Member) -> None:
        # In turn, so that a role that is given and at once taken away ends as taken away.
        async with self._receiver.turn(member.guild.id, 0):
            async for group, channel in self._groups(member.guild.id):
                teaches = self._tutors.teaches_in(channel, member)
                if teaches != (str(member.id) in group.admins):
                    await self._tell(group, Person(str(member.id), member.display_name, teaches))

    async def _rights_changed(self, guild_id: int) -> None:
        async with self._receiver.turn(guild_id, 0):
            async for group, _ in self._groups(guild_id):
                tutors = await self._tutors.of(self._client, int(group.id), group.admins) or []
                for former in sorted(group.admins - {each.id for each in tutors}):
                    await self._tell(group, Person(former, admin=False))
                for new in (each for each in tutors if each.id not in group.admins):
                    await self._tell(group, new)

    async def _tell(self, group: KnownGroup, person: Person) -> None:
        chat = Chat("discord", group.id)
        await self._receiver.store(AdminChanged(event_id=_new_id(), chat=chat, sender=person))

    async def _member_joined(self, member: discord.Member) -> None:
        async for group, channel in self._groups(member.guild.id):
            if channel.permissions_for(member).view_channel:
                teaches = self._tutors.teaches_in(channel, member)
                new = Person(str(member.id), member.display_name, teaches)
                chat = Chat("discord", group.id)
                await self._receiver.store(MemberJoined(event_id=_new_id(), chat=chat, sender=new))

    async def _member_left(self, guild_id: int, person: Person) -> None:
        async for group, _ in self._groups(guild_id):
            chat = Chat("discord", group.id)
            await self._receiver.store(MemberLeft(event_id=_new_id(), chat=chat, sender=person))

    async def _joined(self, guild: discord.Guild) -> None:
        open_to_bot = [c for c in guild.text_channels if c.permissions_for(guild.me).send_messages]
        groups = await self._records.groups() if self._records else ()
        # The first group to be seen becomes a class, so that must not be a guess among channels.
        if not open_to_bot or (len(open_to_bot) > 1 and not any(each.is_class for each in groups)):
            return
        channel = next((c for c in open_to_bot if c == guild.system_channel), open_to_bot[0])
        chat = Chat("discord", str(channel.id), title=channel.name)
        # Only the audit log says who added the bot.
        somebody = Person(chat.id, guild.name, admin=False, anonymous=True)
        await self._receiver.store(BotJoined(event_id=_new_id(), chat=chat, sender=somebody))


def _new_id() -> str:
    """These notices have no id of their own."""
    return uuid.uuid4().hex
