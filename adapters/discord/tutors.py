"""Who a server's tutors are: its managers, and the holders of one role."""

import asyncio
from collections.abc import Collection

import discord

from adapters.discord.client import may_list_members
from adapters.messages import Person

_PAGE = 1000
# Reading a larger server would take too long for someone who is waiting on a button.
_MAX_PAGES = 10


class Tutors:
    def __init__(self, role: str) -> None:
        """`role` is a name or an id, or empty for managers only."""
        self._role = role.strip().removeprefix("@").casefold()
        self._seen: dict[int, set[int]] = {}

    def person(self, user: discord.User | discord.Member) -> Person:
        admin = None
        # Until a server has arrived over the gateway, its roles are unknown.
        if isinstance(user, discord.Member) and not user.guild.unavailable:
            admin = self._teaches(user)
            if admin:
                self._seen.setdefault(user.guild.id, set()).add(user.id)
        return Person(str(user.id), user.display_name, admin)

    def role_missing(self, guild: discord.Guild) -> bool:
        return bool(self._role) and not any(map(self._named, guild.roles))

    async def of(
        self, client: discord.Client, channel_id: int, known: Collection[str] | None = None
    ) -> list[Person] | None:
        """The tutors who can see a channel, each read again from Discord.

        Without the member list, only the owner, those seen lately and those `known` to have been
        tutors can be read. With no `known`, the answer is None if there may be others.
        """
        if not (channel := governing(client, channel_id)):
            return None
        guild = channel.guild
        members = await _everyone(client, guild) if may_list_members(client) else None
        if members is None:
            members = await self._read_again(guild, known or ())
            if known is None and not await self._is_everyone(guild, members):
                return None
        return [self.person(each) for each in members if self.teaches_in(channel, each)]

    async def members(self, client: discord.Client, channel_id: int) -> list[Person] | None:
        """Everyone who can see a channel. A private thread is not for all who see its parent."""
        channel = client.get_channel(channel_id)
        if not (isinstance(channel, discord.abc.GuildChannel) and may_list_members(client)):
            return None
        if channel.guild.unavailable or not (everyone := await _everyone(client, channel.guild)):
            return None
        seeing = (each for each in everyone if channel.permissions_for(each).view_channel)
        return [self.person(each) for each in seeing if not each.bot]

    def teaches_in(self, channel: discord.abc.GuildChannel, member: discord.Member) -> bool:
        teaches = not member.bot and self._teaches(member)
        return teaches and channel.permissions_for(member).view_channel

    async def _read_again(
        self, guild: discord.Guild, known: Collection[str]
    ) -> list[discord.Member]:
        seen = self._seen.setdefault(guild.id, set())

        async def read(user_id: int) -> discord.Member | None:
            try:
                return await guild.fetch_member(user_id)
            except discord.NotFound:
                seen.discard(user_id)
                return None

        wanted = {*seen, *map(int, known), guild.owner_id or guild.me.id}
        return [each for each in await asyncio.gather(*map(read, wanted)) if each]

    async def _is_everyone(self, guild: discord.Guild, members: list[discord.Member]) -> bool:
        """Whether each role's head count shows that no tutor is missing."""
        if self._grants(guild.default_role):
            return False
        totals = {role.id: count for role, count in (await guild.role_member_counts()).items()}
        return all(
            len({each.id for each in (guild.me, *members) if each.get_role(role.id)})
            == totals.get(role.id)
            for role in guild.roles
            if self._grants(role) and not role.is_bot_managed()
        )

    def _named(self, role: discord.Role) -> bool:
        return bool(self._role) and self._role in (str(role.id), role.name.casefold())

    def _grants(self, role: discord.Role) -> bool:
        return role.permissions.manage_guild or role.permissions.administrator or self._named(role)

    def _teaches(self, member: discord.Member) -> bool:
        return member.id == member.guild.owner_id or any(map(self._grants, member.roles))


def governing(client: discord.Client, channel_id: int) -> discord.abc.GuildChannel | None:
    """The channel whose permissions hold in a chat: for a thread, its parent."""
    channel = client.get_channel(channel_id)
    if isinstance(channel, discord.Thread):
        channel = channel.parent
    return channel if isinstance(channel, discord.abc.GuildChannel) else None


async def _everyone(client: discord.Client, guild: discord.Guild) -> list[discord.Member] | None:
    # Discord asks only that the portal allow it; `fetch_members` also wants the gateway intent.
    members: list[discord.Member] = []
    for _ in range(_MAX_PAGES):
        page = await client.http.get_members(guild.id, _PAGE, members[-1].id if members else None)
        members += (discord.Member(data=each, guild=guild, state=guild._state) for each in page)
        if len(page) < _PAGE:
            return members
    return None
