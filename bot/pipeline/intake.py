"""Stores each event before its adapter acknowledges it, and accepts or refuses button presses."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace

from sqlalchemy import Connection

from adapters.base import Adapter, Outcome, Receipt
from adapters.messages import (
    AdminChanged,
    ButtonPressed,
    Chat,
    ChatMoved,
    Event,
    MemberJoined,
    MessageRecalled,
    MessageReceived,
    Outgoing,
    clean,
)
from bot.pipeline.chat_id_map import ChatIdMap
from bot.pipeline.group_filter import GroupFilter
from bot.pipeline.loop_guard import LoopGuard, Pause
from bot.pipeline.membership import Membership, short_name
from bot.pipeline.recalls import Recalls
from bot.pipeline.urgency import is_urgent
from graph.context.services import Services
from graph.intent import check_in_rule, hand_in_rule, match_reply, stop_request
from graph.interrupts import claim
from graph.plans.running import class_members
from graph.texts import Texts
from memory.messaging import group_messages, inbox, interrupts, outbox
from memory.messaging.group_messages import GroupMessage
from memory.people import roster

log = logging.getLogger(__name__)


class Intake:
    def __init__(
        self,
        services: Services,
        adapters: Mapping[str, Adapter],
        stored: Callable[[Event], None],
        addresses: ChatIdMap,
        dropped: Callable[[Event], None] = lambda _: None,
        limits: bool = True,
    ) -> None:
        self._services = services
        self._stored = stored
        self._addresses = addresses
        self._group_filter = GroupFilter(services.database)
        self._dropped = dropped
        self._recalls = Recalls(services)
        self.loop_guard = LoopGuard(services.clock, limits)
        self.membership = Membership(services, adapters, addresses)

    async def accept(self, event: Event) -> Receipt:
        if isinstance(event, ChatMoved):
            await self._addresses.move(event.chat, event.new_id)
            return Receipt()
        database = self._services.database
        home = self._addresses.inward(event.chat)
        if isinstance(event, MessageReceived) and (
            event.automatic
            or not (event.addressed or await self._group_filter.may_matter(event, home.key))
        ):
            return Receipt()
        event = await self._without_quoted_secret(_cleaned(event, home))
        if isinstance(event, AdminChanged):
            await database.write(self.membership.record, event)
            await self.membership.keep_in_step(event.person_key)
            return Receipt()
        if isinstance(event, MemberJoined):
            await self.membership.welcome(event, [event.sender, *event.others])
            return Receipt()
        if isinstance(event, MessageRecalled):
            for recalled in await self._recalls.take_back(event):
                self._dropped(recalled)
            return Receipt()
        if isinstance(event, MessageReceived) and self._recalls.came_first(event):
            return Receipt()
        if isinstance(event, MessageReceived) and not event.addressed:
            if await database.read(class_members.is_stranger, home.key, event.person_key):
                await self.membership.welcome(event, [event.sender])
            is_reply, keep = await database.read(self._read_group_talk, event)
            if keep and not is_reply:
                who, chat, now = event.person_key, event.chat, self._services.clock.now()
                remark = GroupMessage(
                    event.key, chat.key, chat.topic, who, event.sender.name, event.text, now
                )
                await database.write(group_messages.add, remark)
            if not is_reply:
                return Receipt()
        if (admitted := self.loop_guard.admits(event)) is not True:
            if admitted:
                await database.write(self._announce_pause, event, admitted)
                self._services.deliver([event.chat.key])
            return Receipt()
        if isinstance(event, ButtonPressed):
            await self.membership.before_press(event)
        receipt = await database.write(self._store, event, is_urgent(event))
        if receipt.outcome is Outcome.ACCEPTED:
            self._stored(event)
        return receipt

    async def learn_tutors(self, event: Event) -> None:
        await self.membership.before_turn(event)

    async def _without_quoted_secret(self, event: Event) -> Event:
        """Drop a quoted sign-in link or link code, so that it reaches no trace or model."""
        if not (isinstance(event, MessageReceived) and event.reply_to and event.quoted):
            return event
        read = self._services.database.read
        is_secret = await read(outbox.is_secret, event.chat.key, event.reply_to)
        return replace(event, quoted="") if is_secret else event

    def _read_group_talk(self, sql: Connection, event: MessageReceived) -> tuple[bool, bool]:
        """Whether group talk answers a prompt or checks in, and whether its class keeps it."""
        person, group = roster.profile(sql, event.person_key), roster.get_class(sql, event.chat.key)
        keep = bool(event.text and group and group.options.get("keeps_messages"))
        is_reply = match_reply.typed_reply(sql, self._services, person, event) is not None
        is_reply = is_reply or hand_in_rule.is_overheard(sql, self._services, person, event)
        return is_reply or check_in_rule.is_overheard(sql, self._services, person, event), keep

    def _announce_pause(self, sql: Connection, event: Event, pause: Pause) -> None:
        services, chat, who = self._services, event.chat, event.person_key
        log.warning("%s seems to answer automatically in %s, so it is paused.", who, chat.key)
        texts = Texts(services.language_for(roster.profile(sql, who), chat))
        text = texts("loop_repeats" if pause.only_repeats else "loop_run", seconds=pause.seconds)
        mentions = () if chat.private else (event.sender,)
        notice = asdict(Outgoing(chat, text, mentions=mentions, cause=event.event_id))
        outbox.add(sql, f"{event.key}/loop", chat.key, notice, services.clock.now(), person_id=who)

    def _store(self, sql: Connection, event: Event, urgent: bool) -> Receipt:
        if inbox.status(sql, event.key):
            return Receipt("", Outcome.REPEATED)
        self.membership.record(sql, event)
        if stop_request.is_stop(event):
            stop_request.halt(sql, event.conversation)
        receipt = self._rule_on(sql, event) if isinstance(event, ButtonPressed) else Receipt()
        if receipt.outcome is Outcome.REFUSED:
            return receipt
        now = self._services.clock.now()
        is_new = inbox.add(sql, event.key, event.conversation, asdict(event), now, urgent=urgent)
        return receipt if is_new else Receipt(receipt, Outcome.REPEATED)

    def _rule_on(self, sql: Connection, press: ButtonPressed) -> Receipt:
        person = roster.profile(sql, press.person_key)
        texts = Texts(self._services.language_for(person, press.chat))
        stored = interrupts.get(sql, press.prompt_id)
        if stored is None:
            return Receipt(texts.plain("prompt_unknown"), Outcome.REFUSED)
        reply = claim.Reply(stored, press.option)
        if refusal := claim.claim(sql, self._services, person, press, reply):
            return Receipt(refusal, Outcome.REFUSED)
        value, label = stored.prompt["options"][press.option]
        toast = stored.prompt.get("toasts", {}).get(value, "chosen")
        return Receipt(texts.plain(toast, label=label))


def _cleaned(event: Event, chat: Chat) -> Event:
    event = replace(
        event,
        chat=replace(chat, title=short_name(chat.title)),
        sender=replace(event.sender, name=short_name(event.sender.name)),
    )
    if isinstance(event, MessageReceived):
        attachments = tuple(
            replace(attachment, key=f"{event.key}/{index}", name=clean(attachment.name)[-200:])
            for index, attachment in enumerate(event.attachments)
        )
        text, quoted = clean(event.text), clean(event.quoted)
        return replace(event, text=text, quoted=quoted, attachments=attachments)
    return event
