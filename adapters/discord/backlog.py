"""What was written while the bot was away. Discord replays none of it, but keeps it as history."""

import logging
from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta

import discord

from adapters.discord import parse
from adapters.discord.client import FAILURES, describe
from adapters.discord.private_channels import PrivateChannels
from adapters.keys import Key

log = logging.getLogger(__name__)

# The inbox remembers an event for at least this long, so nothing is answered twice.
_WINDOW = timedelta(days=1)
_MAX_MESSAGES = 500


async def unanswered(
    client: discord.Client, chat_keys: Sequence[str], private: PrivateChannels | None = None
) -> AsyncIterator[discord.Message]:
    """People's recent messages in these chats and their threads, each place's oldest first."""
    for key in map(Key.parse, chat_keys):
        places: Sequence[discord.abc.Messageable] = ()
        if not key.private:
            places = _active(client, int(key.id))
        elif private and (stored := await private.stored(key.id)):
            places = [client.get_partial_messageable(int(stored), type=discord.ChannelType.private)]
        for place in places:
            for message in await _history(client, place):
                yield message


def _since() -> datetime:
    return discord.utils.utcnow() - _WINDOW


def _active(client: discord.Client, chat_id: int) -> list[discord.abc.Messageable]:
    channel = client.get_channel(chat_id)
    threads = [each for each in getattr(channel, "threads", ()) if not each.is_private()]
    return [
        each
        for each in (channel, *threads)
        if isinstance(each, discord.TextChannel | discord.Thread)
        and discord.utils.snowflake_time(each.last_message_id or 0) > _since()
    ]


async def _history(client: discord.Client, place: discord.abc.Messageable) -> list[discord.Message]:
    latest = place.history(limit=_MAX_MESSAGES, after=_since(), oldest_first=False)
    try:
        found = [each async for each in latest]
    except FAILURES as failure:
        log.warning("Discord did not show what a chat missed (%s).", describe(failure))
        return []
    # A restored backup does not know of the latest answers.
    answered = {m.reference.message_id for m in found if m.reference and m.author == client.user}
    return [each for each in found[::-1] if parse.from_human(each) and each.id not in answered]
