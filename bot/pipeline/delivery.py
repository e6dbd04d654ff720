"""Takes messages from the outbox to their platforms, in order within each chat."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Protocol

from sqlalchemy import Connection

from adapters.base import (
    Adapter,
    Held,
    Moved,
    OutcomeUnknown,
    Pace,
    Part,
    RetryLater,
    TopicGone,
    Undeliverable,
    Unreachable,
)
from adapters.keys import Key
from adapters.messages import Chat, Outgoing, load_outgoing
from adapters.typeset import illustrate
from bot.pipeline.chat_id_map import ChatIdMap
from bot.pipeline.keyed_tasks import KeyedTasks, backoff
from bot.pipeline.rate_limit import RateLimiter
from graph.texts import Texts, language_of
from memory.db.database import OUTAGES, Database
from memory.messaging import outbox
from schedules.app_clock import Clock

log = logging.getLogger(__name__)


class DeliveryRules(Protocol):
    """Hooks through which features act on queued messages. Each runs in a delivery transaction."""

    def is_current(self, sql: Connection, item: outbox.Item, now: float) -> bool:
        """Whether a bulk message may still be sent. Asked just before its first part goes."""

    def on_withdrawn(self, sql: Connection, item: outbox.Item, now: float) -> None:
        """Called when a message is dropped because it is no longer current."""

    def on_refused(self, sql: Connection, item: outbox.Item, now: float) -> list[str]:
        """Called when a chat refuses a message. Returns any chats it queued new messages for."""


class Delivery:
    def __init__(
        self,
        database: Database,
        adapters: Mapping[str, Adapter],
        clock: Clock,
        addresses: ChatIdMap,
        paced: bool,
        rules: DeliveryRules,
    ) -> None:
        self._rules = rules
        self._database = database
        self._adapters = adapters
        self._clock = clock
        self._addresses = addresses
        self._pacers = {
            name: RateLimiter(adapter.pace if paced else Pace(), clock)
            for name, adapter in adapters.items()
        }
        for name, adapter in adapters.items():
            adapter.written_to = partial(database.read, outbox.written_to, name)
        self._failures: dict[str, int] = {}
        # By chat, a bulk message's wait for the rate limit. Cancelled to let a reply go first.
        self._yielding: dict[str, asyncio.Task[None]] = {}
        # False while another process may have taken the platforms over.
        self.may_send: Callable[[], bool] = lambda: True
        self.tasks = KeyedTasks(self._step, clock)

    async def recover(self) -> None:
        self.wake(await self._database.read(outbox.waiting_chats))

    def wake(self, chat_keys: Iterable[str]) -> None:
        for key in chat_keys:
            # Messages for a platform that is switched off wait until it is on again.
            if Key.parse(key).platform in self._adapters:
                self.tasks.wake(key)
                if waiting := self._yielding.get(key):
                    waiting.cancel()

    def wake_idle(self, chat_keys: Iterable[str]) -> None:
        self.wake(key for key in chat_keys if not self.tasks.is_running(key))

    async def _step(self, chat_key: str) -> bool:
        item = await self._database.read(outbox.first, chat_key)
        if item is None:
            return False
        failures = self._failures.pop(chat_key, 0)
        message = load_outgoing(item.message)
        chat = self._addresses.outward(message.chat)
        deliver = {"send": self._send, "draft": self._draft, "close": self._close}[item.action]
        try:
            await deliver(item, replace(message, chat=chat))
        except RetryLater as delay:
            self._failures[chat_key] = failures + 1
            await self._clock.sleep(backoff(failures) if delay.seconds is None else delay.seconds)
        except Moved as move:
            await self._addresses.move(message.chat, move.new_id)
            # Message ids mean something else in the new group.
            await self._record(item, message=asdict(replace(message, reply_to="")), replaces=None)
            if item.action != "send" or move.new_id == chat.id:
                await self._record(item, status="failed", note="the group has moved")
        except (Undeliverable, Held) as refusal:
            if isinstance(refusal, TopicGone) and chat.topic and item.action == "send":
                moved = asdict(replace(message, chat=replace(message.chat, topic="")))
                note = f"topic {chat.topic} is gone; sent to the chat"
                await self._record(item, message=moved, note=note, replaces=None)
            else:
                self.wake(await self._database.write(self._refused, item, chat_key, refusal))
        return True

    async def _send(self, item: outbox.Item, message: Outgoing) -> None:
        chat = message.chat
        adapter, pacer = self._adapters[chat.platform], self._pacers[chat.platform]
        if item.bulk:
            if chat.private and await self._database.read(outbox.is_blocked, chat.key):
                await self._record(item, status="blocked")
                self.wake(await self._database.write(self._report_refusal, item))
                return
            if not await self._wait_for_bulk_rate(self._addresses.inward(chat).key, chat):
                return
            if not item.message_ids and not await self._database.read(self._is_current, item):
                await self._database.write(self._withdraw, item)
                return
        pictures = not (adapter.shows_maths or message.text_only)
        parts = await _lay_out(adapter, message, pictures=pictures)
        sent = list(item.message_ids)
        if len(sent) >= len(parts):
            await self._record(item, status="sent")
        for index, part in list(enumerate(parts))[len(sent) :]:
            if not item.bulk or index > len(item.message_ids):
                await pacer.take(chat)
            shown = ""
            if item.replaces and not index:
                shown = await self._database.read(outbox.message_id, item.replaces)
            key = f"{item.key}/{'text/' * message.text_only}{index}"
            part = replace(part, key=key, cause=message.cause, minor=message.minor)
            if not self.may_send():
                raise RetryLater("the lead is in doubt", 1)
            try:
                sent.append(await _put(adapter, chat, part, shown))
            except Undeliverable as refusal:
                if not part.files or isinstance(refusal, Unreachable | TopicGone):
                    raise
                log.warning(
                    "A file to %s was refused (%s); the text goes alone.", chat.key, refusal
                )
                text_only = asdict(_without_files(load_outgoing(item.message), parts[:index]))
                await self._record(item, message=text_only, message_ids=[])
                return
            # A platform may skip a minor message, such as a progress notice, and give it no id.
            outcome = "sent" if all(sent) or message.minor else "unknown"
            status = "pending" if len(sent) < len(parts) else outcome
            await self._record(item, message_ids=sent, status=status)

    def _is_current(self, sql: Connection, item: outbox.Item) -> bool:
        return self._rules.is_current(sql, item, self._clock.now())

    def _withdraw(self, sql: Connection, item: outbox.Item) -> None:
        outbox.record(sql, item.id, status="failed", note="out of date before it could be sent")
        self._rules.on_withdrawn(sql, item, self._clock.now())

    def _report_refusal(self, sql: Connection, item: outbox.Item) -> list[str]:
        return self._rules.on_refused(sql, item, self._clock.now())

    async def _wait_for_bulk_rate(self, chat_key: str, chat: Chat) -> bool:
        """Wait for the rate limit. False if another message for the chat came meanwhile."""
        waiting = asyncio.create_task(self._pacers[chat.platform].take(chat, bulk=True))
        self._yielding[chat_key] = waiting
        try:
            await asyncio.wait([waiting])
            return not waiting.cancelled()
        finally:
            self._yielding.pop(chat_key).cancel()

    async def _draft(self, item: outbox.Item, message: Outgoing) -> None:
        """A draft is optional: it is skipped near the rate limit, and is not retried."""
        adapter = self._adapters[message.chat.platform]
        if not self._pacers[adapter.platform].take_spare(message.chat):
            await self._record(item, status="sent")
            return
        part = replace((await _lay_out(adapter, message, pictures=False))[0], key=item.key)
        try:
            shown = await _put(adapter, message.chat, part, "".join(item.message_ids))
        except RetryLater:
            await self._record(item, status="failed")
            raise
        await self._record(item, message_ids=[shown], status="sent" if shown else "failed")

    async def _close(self, item: outbox.Item, message: Outgoing) -> None:
        adapter = self._adapters[message.chat.platform]
        try:
            await adapter.remove_buttons(message.chat, item.message_ids[0])
        except OutcomeUnknown as error:
            raise RetryLater(str(error)) from error
        await self._record(item, status="sent")

    async def _record(self, item: outbox.Item, **changes: object) -> None:
        """Retries until the database answers, since an unrecorded message would be sent again."""
        for failures in itertools.count():
            try:
                await self._database.write(outbox.record, item.id, **changes)
                return
            except OUTAGES:
                await self._clock.sleep(min(backoff(failures), 2))

    def _refused(
        self, sql: Connection, item: outbox.Item, chat_key: str, refusal: Exception
    ) -> list[str]:
        status = "failed"
        if item.action == "send" and not item.fallback and not item.message.get("minor"):
            status = {Held: "held", Unreachable: "blocked"}.get(type(refusal), "failed")
            fate = "is given up" if status == "failed" else "waits for someone to write there"
            log.warning("A message to %s was refused (%s), and %s.", chat_key, refusal, fate)
        outbox.record(sql, item.id, status=status, note=str(refusal))
        if not (item.fallback and item.prompt_id and outbox.reached_nobody(sql, item.prompt_id)):
            return self._report_refusal(sql, item)
        other_chat = load_outgoing(item.fallback).chat.key
        outbox.add(sql, f"fallback/{item.prompt_id}", other_chat, item.fallback, self._clock.now())
        return [other_chat]


def _without_files(message: Outgoing, delivered: Sequence[Part]) -> Outgoing:
    """The message's words, and the names of its files that did not get through."""
    arrived = {file for part in delivered for file in part.files}
    texts = Texts(language_of(message.text) or "en")
    lost = texts.series(file.name for file in message.files if file not in arrived)
    text = "\n\n".join(filter(None, (message.text, lost and texts("file_refused", name=lost))))
    return replace(message, text=text, files=(), text_only=True)


async def _lay_out(adapter: Adapter, message: Outgoing, *, pictures: bool) -> Sequence[Part]:
    try:
        return await adapter.render(await illustrate(message) if pictures else message)
    except Exception as error:
        log.error("A message to %s could not be laid out.", message.chat.key, exc_info=error)
        raise Undeliverable("it could not be laid out") from error


async def _put(adapter: Adapter, chat: Chat, part: Part, in_place_of: str) -> str:
    """Send or edit a part. Returns its id, or "" if it is unknown whether it arrived."""
    try:
        if in_place_of:
            return await adapter.edit(chat, in_place_of, part)
        return await adapter.send(chat, part)
    except OutcomeUnknown:
        log.warning("A message to %s may not have arrived; it is not sent twice.", chat.key)
        return ""
