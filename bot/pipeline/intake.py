"""Stores each event before its platform is told that it arrived, and rules on presses at once."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace

from sqlalchemy import Connection

from adapters.base import Adapter
from adapters.messages import (
    ButtonPressed,
    Chat,
    ChatMoved,
    Event,
    MemberLeft,
    MessageReceived,
    clean,
)
from bot.pipeline.chat_id_map import Addresses
from bot.pipeline.group_filter import Overhearing
from graph.general import stop as stopping
from graph.intent import match_reply as answers
from graph.texts import Texts, shorten
from graph.turn import Services
from memory.messaging import group_messages as group_talk
from memory.messaging import inbox
from memory.messaging import interrupts as prompts
from memory.messaging.group_messages import Remark
from memory.people import roster
from memory.people.roster import Class

# How long a list of a group's admins is trusted, and how long we wait for a new one.
ADMINS_SECONDS = 60
ADMINS_PATIENCE = 2


class Intake:
    def __init__(
        self,
        services: Services,
        adapters: Mapping[str, Adapter],
        stored: Callable[[Event], None],
        addresses: Addresses,
    ) -> None:
        self._services = services
        self._adapters = adapters
        self._stored = stored
        self._addresses = addresses
        self._overhearing = Overhearing(services.database)
        self._admins_read: dict[str, float] = {}

    async def accept(self, event: Event) -> str:
        if isinstance(event, ChatMoved):
            await self._addresses.move(event.chat, event.new_id)
            return ""
        database = self._services.database
        home = self._addresses.inward(event.chat)
        if (
            isinstance(event, MessageReceived)
            and not event.addressed
            and not await self._overhearing.may_matter(event, home.key)
        ):
            return ""
        event = _cleaned(event, home)
        if isinstance(event, MessageReceived) and not event.addressed:
            is_reply, keep = await database.read(self._overhear, event)
            if keep and not is_reply:
                who, chat, now = event.person_key, event.chat, self._services.clock.now()
                remark = Remark(
                    event.key, chat.key, chat.topic, who, event.sender.name, event.text, now
                )
                await database.write(group_talk.add, remark)
            if not is_reply:
                return ""
        if isinstance(event, ButtonPressed):
            card = await database.read(prompts.get, event.prompt_id)
            if card and card.class_id and (event.chat.private or event.sender.admin is None):
                await self._read_admins(await database.read(roster.get_class, card.class_id))
        is_new, toast = await database.write(self._store, event)
        if is_new:
            self._stored(event)
        return toast

    async def learn_tutors(self, event: Event) -> None:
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
            names = {f"{group.platform}:{admin.id}": _name(admin.name) for admin in admins}
            await self._services.database.write(roster.set_admins, group.id, names)
        self._admins_read[group.id] = now

    def _overhear(self, sql: Connection, event: MessageReceived) -> tuple[bool, bool]:
        """Whether some group talk answers a prompt, and whether its class keeps such talk."""
        person, group = roster.profile(sql, event.person_key), roster.get_class(sql, event.chat.key)
        keep = bool(event.text and group and group.options.get("keeps_messages"))
        return answers.typed_reply(sql, self._services, person, event) is not None, keep

    def _store(self, sql: Connection, event: Event) -> tuple[bool, str]:
        if inbox.status(sql, event.key):
            return False, ""
        if not event.chat.private:
            roster.add_class(sql, self._class(event.chat))
        if not isinstance(event, MemberLeft) and not event.sender.anonymous:
            roster.add_person(sql, event.person_key, event.sender.name)
            if not event.chat.private:
                roster.join(sql, event.chat.key, event.person_key, event.sender.admin)
        if stopping.is_stop(event):
            stopping.halt(sql, event.conversation)
        toast = ""
        if isinstance(event, ButtonPressed):
            won, toast = self._rule_on(sql, event)
            if not won:
                return False, toast
        now = self._services.clock.now()
        return inbox.add(sql, event.key, event.conversation, asdict(event), now), toast

    def _rule_on(self, sql: Connection, press: ButtonPressed) -> tuple[bool, str]:
        person = roster.profile(sql, press.person_key)
        texts = Texts(self._services.language_for(person, press.chat))
        stored = prompts.get(sql, press.prompt_id)
        if stored is None:
            return False, texts.plain("prompt_unknown")
        reply = answers.Reply(stored, press.option)
        if refusal := answers.claim(sql, self._services, person, press, reply):
            return False, refusal
        return True, texts.plain("chosen", label=stored.prompt["options"][press.option][1])


def _name(name: str) -> str:
    return shorten(clean(name), 64)


def _cleaned(event: Event, chat: Chat) -> Event:
    event = replace(
        event,
        chat=replace(chat, title=_name(chat.title)),
        sender=replace(event.sender, name=_name(event.sender.name)),
    )
    if isinstance(event, MessageReceived):
        attachments = tuple(
            replace(attachment, key=f"{event.key}/{index}", name=clean(attachment.name)[-200:])
            for index, attachment in enumerate(event.attachments)
        )
        text, quoted = clean(event.text), clean(event.quoted)
        return replace(event, text=text, quoted=quoted, attachments=attachments)
    return event
