"""Who a server's tutors are: its managers, and the holders of one role."""

import discord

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

    async def of(self, client: discord.Client, channel_id: int) -> list[Person] | None:
        """Every tutor who can see the channel, or None if there may be others."""
        channel = client.get_channel(channel_id)
        if isinstance(channel, discord.Thread):
            channel = channel.parent
        if not isinstance(channel, discord.abc.GuildChannel):
            return None
        flags = client.application_flags
        if flags.gateway_guild_members or flags.gateway_guild_members_limited:
            members = await _everyone(client, channel.guild)
        else:
            members = await self._counted(channel.guild)
        if members is None:
            return None
        return [
            self.person(each)
            for each in members
            if not each.bot and self._teaches(each) and channel.permissions_for(each).view_channel
        ]

    async def _counted(self, guild: discord.Guild) -> list[discord.Member] | None:
        """The owner and the tutors seen so far, if each role's head count shows that is all."""
        if self._grants(guild.default_role):
            return None
        counts = await guild.role_member_counts()
        members = [guild.me]
        for user_id in self._seen.get(guild.id, set()) | {guild.owner_id or guild.me.id}:
            try:
                members.append(await guild.fetch_member(user_id))
            except discord.NotFound:
                self._seen.get(guild.id, set()).discard(user_id)
        totals = {role.id: count for role, count in counts.items()}
        for role in guild.roles:
            if self._grants(role) and not role.is_bot_managed():
                holders = {each.id for each in members if each.get_role(role.id)}
                if len(holders) != totals.get(role.id):
                    return None
        return members

    def _named(self, role: discord.Role) -> bool:
        return bool(self._role) and self._role in (str(role.id), role.name.casefold())

    def _grants(self, role: discord.Role) -> bool:
        return role.permissions.manage_guild or role.permissions.administrator or self._named(role)

    def _teaches(self, member: discord.Member) -> bool:
        return member.id == member.guild.owner_id or any(map(self._grants, member.roles))


async def _everyone(client: discord.Client, guild: discord.Guild) -> list[discord.Member] | None:
    # Discord asks only that the portal allow it; `fetch_members` also wants the gateway intent.
    members: list[discord.Member] = []
    for _ in range(_MAX_PAGES):
        page = await client.http.get_members(guild.id, _PAGE, members[-1].id if members else None)
        members += (discord.Member(data=each, guild=guild, state=guild._state) for each in page)
        if len(page) < _PAGE:
            return members
    return None
