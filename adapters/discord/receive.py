"""Hands gateway events to the sink, and acknowledges interactions in time."""

import asyncio
import contextlib
import logging
import re
from collections.abc import Coroutine, Sequence
from typing import Any
from weakref import WeakValueDictionary

import discord

from adapters.base import Sink
from adapters.discord import backlog, parse, render
from adapters.discord.client import FAILURES, describe
from adapters.discord.private_channels import PrivateChannels
from adapters.discord.tutors import Tutors
from adapters.messages import ButtonPressed, Chat, Event, MessageRecalled, MessageReceived, Person
from adapters.recent import Recent

log = logging.getLogger(__name__)

_BUTTON = re.compile(rf"([A-Za-z0-9]{{1,16}}):([0-9]{{1,3}}|{render.WRITE})")
# Discord wants a press acknowledged within three seconds. We wait this long to store it first.
_STORE_FIRST = 0.5
# Discord never resends an event, so retry storing it for ten minutes, while it can be answered.
_PAUSES = (0.1, 0.5, 1, 2, 5, *[15] * 40)
# For looking up the people whom a slash command mentions, inside those three seconds.
_MAX_NAMED, _NAMING_SECONDS = 5, 1.0


class Receiver:
    """Kept across connections, so that a reconnect loses no event that is waiting to be stored."""

    def __init__(self, sink: Sink, tutors: Tutors, private: PrivateChannels | None = None) -> None:
        self._sink, self._tutors = sink, tutors
        self._private = private or PrivateChannels()
        # The author of each recent message. Discord's notice of a deletion does not name them.
        self._authors: Recent[int, int] = Recent()
        self._places: Recent[int, Chat] = Recent()
        self._turns: WeakValueDictionary[tuple[int, int], asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[Any]] = set()

    def listen(self, client: discord.Client) -> None:
        @client.event
        async def on_message(message: discord.Message) -> None:
            if parse.from_human(message):
                self.start(self._message(client, message, edited=False))

        @client.event
        async def on_raw_message_edit(change: discord.RawMessageUpdateEvent) -> None:
            # A link's preview also arrives as an update, with no time of editing.
            if change.message.edited_at and parse.from_human(change.message):
                self.start(self._message(client, change.message, edited=True))

        @client.event
        async def on_raw_message_delete(gone: discord.RawMessageDeleteEvent) -> None:
            self.start(self._deleted(gone.channel_id, gone.message_id))

        @client.event
        async def on_raw_bulk_message_delete(gone: discord.RawBulkMessageDeleteEvent) -> None:
            for message_id in gone.message_ids:
                self.start(self._deleted(gone.channel_id, message_id))

        @client.event
        async def on_interaction(interaction: discord.Interaction) -> None:
            self.start(self._interaction(interaction))

    async def catch_up(self, client: discord.Client, chat_keys: Sequence[str]) -> None:
        """Resend recent messages to the bot to the sink, which drops those it already has."""
        async for message in backlog.unanswered(client, chat_keys, self._private):
            await self._message(client, message, edited=bool(message.edited_at), late=True)

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (failure := task.exception()):
            log.warning("A Discord event was not fully handled (%s).", describe(failure))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def turn(self, channel_id: int | None, user_id: int) -> asyncio.Lock:
        """Keeps one person's messages in order while an earlier one waits."""
        return self._turns.setdefault((channel_id or 0, user_id), asyncio.Lock())

    async def store(self, event: Event) -> str:
        for attempt, pause in enumerate(_PAUSES):
            try:
                return await self._sink.accept(event)
            except Exception as failure:
                if not attempt:
                    log.warning("A Discord event is waiting to be stored: %s.", describe(failure))
            await asyncio.sleep(pause)
        log.error("A Discord event could not be stored, and was given up.")
        return render.in_every_language("discord_not_stored")

    async def _message(
        self, client: discord.Client, message: discord.Message, *, edited: bool, late: bool = False
    ) -> None:
        author = message.author
        self._authors[message.id] = author.id
        async with self.turn(message.channel.id, author.id):
            chat = parse.chat(message.channel, author.id)
            chat = chat or parse.chat(await client.fetch_channel(message.channel.id), author.id)
            if not chat or not client.user:
                return
            if chat.private:
                self._private.saw(chat.id, message.channel.id)
            sender = self._tutors.person(author)
            event = parse.message(message, chat, sender, client.user.id, edited=edited)
            # Other talk was never stored, and a "1" from hours ago must not answer today's prompt.
            if event and (event.addressed or not late):
                self._places[message.id] = chat
                await self.store(event)

    async def _deleted(self, channel_id: int, message_id: int) -> None:
        if not (author := self._authors.pop(message_id, None)):
            return
        async with self.turn(channel_id, author):
            if chat := self._places.pop(message_id, None):
                await self.store(
                    MessageRecalled(
                        event_id=f"{message_id}:deleted",
                        chat=chat,
                        sender=Person(str(author)),
                        message_id=str(message_id),
                    )
                )

    async def _interaction(self, interaction: discord.Interaction) -> None:
        data: Any = interaction.data or {}
        chat = parse.chat(interaction.channel, interaction.user.id)
        if chat and chat.private and interaction.channel_id:
            self._private.saw(chat.id, interaction.channel_id)
        sender = self._tutors.person(interaction.user)
        button = _BUTTON.fullmatch(data.get("custom_id", ""))
        if chat and interaction.type is discord.InteractionType.application_command:
            await self._command(interaction, chat, sender)
        elif not chat or not button:
            notice = render.in_every_language("discord_unknown_interaction")
            await interaction.response.send_message(notice, ephemeral=True)
        elif interaction.type is discord.InteractionType.modal_submit:
            written = MessageReceived(
                event_id=str(interaction.id),
                chat=chat,
                sender=sender,
                text=parse.typed(data),
                answers=button[1],
            )
            await self._answer(interaction, written)
        elif button[2] == render.WRITE:
            await interaction.response.send_modal(render.form(button[1], _write_label(interaction)))
        else:
            press = ButtonPressed(
                event_id=str(interaction.id),
                chat=chat,
                sender=sender,
                prompt_id=button[1],
                option=int(button[2]),
            )
            await self._answer(interaction, press)

    async def _answer(self, interaction: discord.Interaction, event: Event) -> None:
        storing = self.start(self.store(event))
        await asyncio.wait([storing], timeout=_STORE_FIRST)
        # This kind of deferral shows nothing, so nothing is left thinking if no notice follows.
        await interaction.response.defer()
        if notice := await storing:
            await interaction.followup.send(render.notice(notice), ephemeral=True)

    async def _command(self, interaction: discord.Interaction, chat: Chat, sender: Person) -> None:
        text, files = parse.command(interaction.data)
        text = await _with_names(interaction, text)
        echo = None
        # Discord hides a command's text. Repeating it shows the class what is being answered, and
        # gives the answer a message to reply to.
        shown = render.notice(" ".join([text, *(f"📎 {each.name}" for each in files)]))
        echoing = self.start(interaction.response.send_message(shown, suppress_embeds=True))
        async with self.turn(interaction.channel_id, interaction.user.id):
            with contextlib.suppress(*FAILURES):
                echo = (await asyncio.wait_for(echoing, 3)).message_id
            notice = await self.store(
                MessageReceived(
                    event_id=str(interaction.id),
                    chat=chat,
                    sender=sender,
                    text=text,
                    message_id=str(echo or ""),
                    attachments=files,
                )
            )
        if notice:
            await interaction.followup.send(render.notice(notice), ephemeral=True)


async def _with_names(interaction: discord.Interaction, text: str) -> str:
    """A slash command's text, with "@Name" for each person whom it mentions."""
    guild = interaction.guild
    look_up = guild.fetch_member if guild else interaction.client.fetch_user
    with contextlib.suppress(*FAILURES):
        async with asyncio.timeout(_NAMING_SECONDS):
            for tag, user_id in list(dict(parse.PERSON.findall(text)).items())[:_MAX_NAMED]:
                with contextlib.suppress(discord.NotFound):
                    text = text.replace(tag, f"@{(await look_up(int(user_id))).display_name}")
    return text


def _write_label(interaction: discord.Interaction) -> str:
    for row in interaction.message.components if interaction.message else ():
        for button in getattr(row, "children", ()):
            if (button.custom_id or "").endswith(f":{render.WRITE}"):
                return str(button.label)
    return ""
