"""The SDK's client, set up so that logs stay clean and failures can be told apart."""

import json
import logging
import re
from urllib.request import getproxies

import aiohttp
import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from adapters.base import (
    RetryLater,
    SetupError,
    TopicGone,
    Undeliverable,
    Unreachable,
)
from adapters.messages import Chat

WRONG_TOKEN = (
    "HOMEROOM_DISCORD_TOKEN is not a working bot token; press Reset Token on the Bot page of "
    "Discord's Developer Portal and copy the new one."
)
WRONG_URL = (
    "HOMEROOM_DISCORD_API_URL must be the root of a server that stands in for Discord, such as "
    "http://127.0.0.1:8082, without /api; leave it empty for Discord's own."
)
NO_CONTENT = (
    "Discord's Message Content intent is off, so the bot reads only mentions, slash commands and "
    "direct messages; turn it on in the Developer Portal's Bot page and restart Homeroom."
)
DIVERTED = (
    "Discord sends this bot's buttons and slash commands elsewhere; clear Interactions Endpoint "
    "URL in the Developer Portal, or set HOMEROOM_DISCORD_TOKEN to a bot of Homeroom's own."
)

FAILURES = (discord.DiscordException, aiohttp.ClientError, OSError)

# Codes in Discord's error bodies.
NOT_EDITABLE = {10008, 30046, 50083}
NO_HISTORY = 160002
NO_SUCH_CHANNEL = {10003, 50001}
NO_PERMISSION = 50013
_DMS_TOO_FAST = 40003
_THREAD_GONE = {10003, 50001, 50083, 160005}
_CHAT_GONE = {10003, 10013, 50001, 50007, 50013, 50278}

_OFFICIAL = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY


def new_client(token: str, api_url: str, *, content: bool, members: bool = False) -> discord.Client:
    """A client that has not signed in yet. `content` and `members` ask for those intents."""
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise SetupError(WRONG_TOKEN)
    # The SDK has no per-client address.
    Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = _addresses(api_url) if api_url else _OFFICIAL
    # It would use orjson, which refuses half a surrogate: one such message ends the connection.
    discord.utils._from_json = json.loads  # type: ignore[assignment]
    # It logs whole messages and interaction tokens, and a traceback for each lost connection.
    logging.getLogger("discord").setLevel(logging.CRITICAL)
    return discord.Client(
        intents=discord.Intents(
            guilds=True, messages=True, message_content=content, members=members
        ),
        member_cache_flags=discord.MemberCacheFlags.none(),
        chunk_guilds_at_startup=False,
        allowed_mentions=discord.AllowedMentions.none(),
        max_messages=None,
        max_ratelimit_timeout=30,
        guild_ready_timeout=0.1,
        # Unlike our other clients, it does not look at the environment by itself.
        proxy=None if api_url else getproxies().get("https"),
    )


def _addresses(api_url: str) -> tuple[str, URL]:
    try:
        root = URL(api_url.rstrip("/"))
    except ValueError:
        raise SetupError(WRONG_URL) from None
    if root.scheme not in ("http", "https") or not root.host:
        raise SetupError(WRONG_URL)
    return str(root / "api/v10"), (root / "gateway").with_scheme(root.scheme.replace("http", "ws"))


async def sign_in(client: discord.Client, token: str, api_url: str) -> None:
    """Raises `SetupError` if waiting cannot help, and one of `FAILURES` if it may."""
    try:
        await client.login(token)
    except discord.LoginFailure:
        raise SetupError(WRONG_TOKEN) from None
    except (discord.NotFound, TypeError, KeyError, ValueError):
        if api_url:
            raise SetupError(WRONG_URL) from None
        raise ConnectionError from None  # a captive portal or a proxy's own page


def may_read_content(client: discord.Client) -> bool:
    flags = client.application_flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


def may_list_members(client: discord.Client) -> bool:
    flags = client.application_flags
    return flags.gateway_guild_members or flags.gateway_guild_members_limited


def invitation(client: discord.Client) -> str:
    """The link that adds the bot to a server with just the permissions that it uses."""
    needed = discord.Permissions(
        view_channel=True,
        send_messages=True,
        send_messages_in_threads=True,
        attach_files=True,
        add_reactions=True,
        mention_everyone=True,
        read_message_history=True,
    )
    return discord.utils.oauth_url(client.application_id or 0, permissions=needed)


def describe(failure: BaseException) -> str:
    """What went wrong, fit for a log: the failure's own text can quote a message or an address."""
    if isinstance(failure, discord.HTTPException):
        return f"HTTP {failure.status}, Discord error {failure.code}"
    if isinstance(failure, discord.ConnectionClosed):
        return f"gateway code {failure.code}"
    return type(failure).__name__


def send_error(failure: Exception, chat: Chat, *, files: bool) -> Exception:
    """The error of `adapters.base` that says what became of a message."""
    reason = describe(failure)
    if isinstance(failure, discord.RateLimited):
        return RetryLater(reason, failure.retry_after)
    if isinstance(failure, discord.HTTPException) and failure.status < 500:
        if failure.status == 429:
            wait = failure.response.headers.get("Retry-After", "")
            return RetryLater(reason, int(wait) if wait.isdecimal() else None)
        # A message should outlive the operator's mending a refused token.
        if failure.status == 401 or failure.code == _DMS_TOO_FAST:
            return RetryLater(reason)
        if files and failure.code == NO_PERMISSION:
            # Holding it would hold up the texts behind it, which may well be allowed.
            return Undeliverable(f"{reason}; the bot needs the Attach Files permission")
        if chat.topic and failure.code in _THREAD_GONE:
            return TopicGone(reason)
        return Unreachable(reason) if failure.code in _CHAT_GONE else Undeliverable(reason)
    # Even if it did arrive: Discord knows a second try by its nonce.
    return RetryLater(reason)
