"""The connection: staying on the gateway, and sending."""

import asyncio
import contextlib
import hashlib
import io
import logging
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Any

import discord

from adapters.base import Adapter, Pace, Part, RetryLater, SetupError, Sink, TooLarge, Undeliverable
from adapters.discord import client, render
from adapters.discord.notices import Notices
from adapters.discord.private_channels import PrivateChannels
from adapters.discord.receive import Receiver
from adapters.discord.tutors import Tutors
from adapters.download import download
from adapters.messages import Attachment, Chat, MenuItem, Outgoing, Person, Unmentioned
from adapters.reactions import ReactionPauses

log = logging.getLogger(__name__)

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 90.0
# The SDK resumes a session, which replays what was missed, but its pauses grow to 17 minutes.
_RESUME_SECONDS = 120
_REQUEST_SECONDS = 45
_BAD_TOKEN_CLOSE = 4004
_WORKING, _THUMBS_UP = "👀", "👍"


class DiscordAdapter(Adapter):
    """`api_url` is the root of a stand-in server; `tutor_role` is a role's name or id."""

    platform = "discord"
    pace = Pace(private=((5, 5.0),), group=((5, 5.0),), overall=((40, 1.0),))
    edits = True
    types_in_groups = True

    def __init__(
        self, token: str, api_url: str = "", tutor_role: str = "", menu: Sequence[MenuItem] = ()
    ) -> None:
        self._token, self._api_url = token.strip().removeprefix("Bot "), api_url.strip()
        self._tutors, self._menu = Tutors(tutor_role), tuple(menu)
        self._client: discord.Client | None = None
        # Which of the two privileged intents to ask for.
        self._content, self._members = True, False
        self._private, self._reactions = PrivateChannels(), ReactionPauses()
        self._lost_at = 0.0
        self._said: set[str] = set()

    async def check(self) -> str:
        try:
            async with (
                client.new_client(self._token, self._api_url, content=False) as bot,
                asyncio.timeout(15),
            ):
                await client.sign_in(bot, self._token, self._api_url)
        except client.FAILURES as failure:
            raise SetupError(_unreachable(failure)) from None
        if bot.application and bot.application.interactions_endpoint_url:
            raise SetupError(client.DIVERTED)
        found = f"Signed in as {bot.user}. Add it to a server at {client.invitation(bot)}"
        return found if client.may_read_content(bot) else f"{client.NO_CONTENT} {found}"

    async def run(self, sink: Sink) -> None:
        self._private.records = self.records
        receiver = Receiver(sink, self._tutors, self._private)
        wait = _FIRST_WAIT
        try:
            while True:
                started = time.monotonic()
                try:
                    await self._session(receiver)
                except SetupError:
                    raise
                except discord.PrivilegedIntentsRequired:
                    self._content = False
                    self._say_once(client.NO_CONTENT)
                except Exception as failure:
                    closed = isinstance(failure, discord.ConnectionClosed) and failure.code
                    if closed == _BAD_TOKEN_CLOSE:
                        raise SetupError(client.WRONG_TOKEN) from None
                    self._say_once(f"{_unreachable(failure)} Homeroom will keep trying.")
                # Only a session that lasted resets the pause: Discord revokes the token of a bot
                # that starts a thousand in a day.
                if time.monotonic() - started > 5 * _LONGEST_WAIT:
                    wait = _FIRST_WAIT
                    self._said = {each for each in self._said if "reached" not in each}
                await asyncio.sleep(wait)
                wait = min(2 * wait, _LONGEST_WAIT)
        finally:
            await receiver.close()

    async def _session(self, receiver: Receiver) -> None:
        async with client.new_client(
            self._token, self._api_url, content=self._content, members=self._members
        ) as bot:
            async with asyncio.timeout(_REQUEST_SECONDS):
                await client.sign_in(bot, self._token, self._api_url)
            if self._members != client.may_list_members(bot):
                # Only signing in tells what the portal allows, and a client's intents are fixed.
                self._members = not self._members
                return
            if bot.application and bot.application.interactions_endpoint_url:
                self._say_once(client.DIVERTED)
            receiver.listen(bot)
            Notices(bot, receiver, self._tutors, self.records).listen()
            self._watch(bot, receiver)
            self._client, self._lost_at = bot, time.monotonic()
            gateway = asyncio.create_task(bot.connect())
            try:
                while not (await asyncio.wait([gateway], timeout=10))[0]:
                    if not self.connected and time.monotonic() - self._lost_at > _RESUME_SECONDS:
                        raise TimeoutError
                gateway.result()
            except discord.PrivilegedIntentsRequired:
                # Otherwise Server Members was switched off just now, as the next sign-in will show.
                if not (self._members and client.may_read_content(bot)):
                    raise
            finally:
                self._client, self.connected = None, False
                gateway.cancel()
                await asyncio.gather(gateway, return_exceptions=True)

    def _watch(self, bot: discord.Client, receiver: Receiver) -> None:
        async def catch_up() -> None:
            if self.written_to:
                await receiver.catch_up(bot, await self.written_to())

        @bot.event
        async def on_ready() -> None:
            self.connected = self._client is bot
            log.info("Signed in to Discord as %s.", bot.user)
            if not bot.guilds:
                self._say_once(f"The Discord bot is in no server; add it: {client.invitation(bot)}")
            elif all(map(self._tutors.role_missing, bot.guilds)):
                self._say_once(
                    "HOMEROOM_DISCORD_TUTOR_ROLE names no role in the bot's servers, so only "
                    "their managers are tutors."
                )
            receiver.start(catch_up())
            await self._publish_menu(bot)

        @bot.event
        async def on_resumed() -> None:
            self.connected = self._client is bot

        @bot.event
        async def on_disconnect() -> None:
            if self.connected:
                self.connected, self._lost_at = False, time.monotonic()

    async def _publish_menu(self, bot: discord.Client) -> None:
        if not self._menu or not bot.application_id:
            return
        try:
            commands = render.commands(self._menu)
            await bot.http.bulk_upsert_global_commands(bot.application_id, commands)
            self._menu = ()
        except client.FAILURES as failure:
            self._say_once(
                f"Discord did not take the slash commands ({client.describe(failure)}); they "
                "still work when typed after a mention of the bot."
            )

    def _say_once(self, sentence: str) -> None:
        if sentence not in self._said:
            self._said.add(sentence)
            log.warning("%s", sentence)

    async def render(self, message: Outgoing) -> Sequence[Part]:
        # A long answer takes tenths of a second to lay out, which would stall every other chat.
        return await asyncio.to_thread(render.to_parts, message)

    @contextlib.asynccontextmanager
    async def _channel(
        self, chat: Chat, *, files: bool = False
    ) -> AsyncIterator[discord.PartialMessageable]:
        """The chat's channel, with a time limit and our errors for whatever is done in it."""
        bot, target = self._client, chat.topic or chat.id
        if not bot:
            raise RetryLater("Discord is not connected yet")
        if not target.isdecimal():
            raise Undeliverable("that is not the id of a Discord chat")
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                channel_id = await self._private.of(bot, chat.id) if chat.private else int(target)
                try:
                    yield bot.get_partial_messageable(channel_id)
                except asyncio.CancelledError:
                    # Cancelled while waiting out a global limit, the SDK would never lift it.
                    bot.http._global_over.set()
                    raise
        # RuntimeError is what a request gets when its session is closed under it.
        except (*client.FAILURES, RuntimeError) as failure:
            unknown = getattr(failure, "code", 0) in client.NO_SUCH_CHANNEL
            if chat.private and unknown and await self._private.discard(chat.id):
                raise RetryLater("the stored channel is not this bot's", 0) from None
            raise client.send_error(failure, chat, files=files) from None

    async def send(self, chat: Chat, part: Part) -> str:
        async with self._channel(chat, files=bool(part.files)) as place:
            try:
                return await _post(place, part)
            except discord.HTTPException as failure:
                if failure.code != client.NO_HISTORY:
                    raise
                return await _post(place, replace(part, reply_to=""))

    async def bars_everyone(self, chat: Chat) -> Unmentioned:
        """Without the permission Discord takes the message, and notifies nobody."""
        if not (self._client and self.connected):
            raise RetryLater("Discord is not connected yet")
        channel = self._client.get_channel(int(chat.id))
        if not isinstance(channel, discord.abc.GuildChannel):
            return ""
        return "" if channel.permissions_for(channel.guild.me).mention_everyone else "rights"

    async def edit(self, chat: Chat, message_id: str, part: Part) -> str:
        if await self._change(
            chat,
            message_id,
            content=part.text,
            attachments=_files(part),
            view=render.buttons(part.choices),
            allowed_mentions=render.allowed(part.mentions),
        ):
            return message_id
        # Under the old nonce, Discord could answer with the message that is gone.
        return await self.send(chat, replace(part, key=part.key and f"{part.key}/{message_id}"))

    async def rewrite(self, chat: Chat, message_id: str, part: Part) -> None:
        # Its buttons stay as they are.
        allowed = render.allowed(part.mentions)
        await self._change(chat, message_id, content=part.text, allowed_mentions=allowed)

    async def remove_buttons(self, chat: Chat, message_id: str) -> None:
        await self._change(chat, message_id, view=None)

    async def _change(self, chat: Chat, message_id: str, **fields: Any) -> bool:
        """False if the message is gone or closed to edits."""
        if not message_id.isdecimal():
            return False
        async with self._channel(chat, files=bool(fields.get("attachments"))) as place:
            try:
                await place.get_partial_message(int(message_id)).edit(**fields)
            except discord.HTTPException as failure:
                if failure.code not in client.NOT_EDITABLE:
                    raise
                return False
        return True

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        if attachment.size > limit:
            raise TooLarge
        return await download(attachment.ref, limit)

    async def show_working(self, chat: Chat) -> None:
        with contextlib.suppress(Exception):
            async with self._channel(chat) as place:
                await place.typing()

    async def react(self, chat: Chat, message_id: str, working: bool = True) -> bool:
        with contextlib.suppress(Exception):
            return await self._react(chat, message_id, _WORKING, add=working)
        return False

    async def thumbs_up(self, chat: Chat, message_id: str) -> None:
        await self._react(chat, message_id, _THUMBS_UP, add=True)

    async def _react(self, chat: Chat, message_id: str, emoji: str, *, add: bool) -> bool:
        me = self._client.user if self._client else None
        if not (me and message_id.isdecimal() and self._reactions.allows(chat)):
            return False
        async with self._channel(chat) as place:
            message = place.get_partial_message(int(message_id))
            try:
                await (message.add_reaction(emoji) if add else message.remove_reaction(emoji, me))
                return True
            except discord.Forbidden as refusal:
                # Discord bans a bot for a while if it is refused very often.
                if refusal.code == client.NO_PERMISSION:
                    self._reactions.pause(chat)
        return False

    async def admins(self, chat: Chat) -> Sequence[Person] | None:
        if chat.private or not self._client:
            return None
        try:
            known = None
            if self.records:
                groups = await self.records.groups()
                known = next((each.admins for each in groups if each.id == chat.id), frozenset())
            return await self._tutors.of(self._client, int(chat.id), known)
        except Exception as failure:
            log.debug("Discord did not list a server's tutors: %s", client.describe(failure))
            return None

    async def members(self, chat: Chat) -> Sequence[Person] | None:
        if chat.private or not self._client:
            return None
        try:
            return await self._tutors.members(self._client, int(chat.id))
        except Exception as failure:
            log.debug("Discord did not list a server's members: %s", client.describe(failure))
            return None


def _unreachable(failure: Exception) -> str:
    return (
        f"Discord cannot be reached ({client.describe(failure)}); check the network, HTTPS_PROXY "
        "and HOMEROOM_DISCORD_API_URL."
    )


def _files(part: Part) -> list[discord.File]:
    return [discord.File(io.BytesIO(each.data), each.name) for each in part.files]


async def _post(place: discord.PartialMessageable, part: Part) -> str:
    extras: dict[str, Any] = {"view": render.buttons(part.choices), "files": _files(part) or None}
    if part.key:
        extras["nonce"] = hashlib.sha256(f"{place.id}/{part.key}".encode()).hexdigest()[:25]
    if part.reply_to.isdecimal():
        extras["reference"] = discord.MessageReference(
            message_id=int(part.reply_to), channel_id=place.id, fail_if_not_exists=False
        )
    allowed = render.allowed(part.mentions, part.everyone)
    sent = await place.send(part.text, allowed_mentions=allowed, suppress_embeds=True, **extras)
    return str(sent.id)
