"""Shows that an answer is coming, from when a message arrives until its answer has been sent.

Typing and reactions cost a chat none of its rate, so they do nearly all of that. A notice in words
goes once for everyone who is waiting.
"""

import asyncio
import contextlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection

from adapters.base import Adapter
from adapters.messages import ButtonPressed, Chat, Event, MessageReceived, Outgoing
from bot.pipeline.chat_id_map import ChatIdMap
from bot.pipeline.urgency import is_crisis
from graph.context.replies import CONSOLE
from graph.context.services import Services
from graph.engine.runner import Runner
from graph.intent.check_in_rule import is_check_in
from graph.texts import Texts
from memory.db.database import OUTAGES, lookup
from memory.messaging import inbox, outbox
from memory.people import roster

# How long a message waits before typing is shown, before it gets a reaction, and before a notice.
TYPING_SECONDS = 0.5
REACT_SECONDS = 3
REASSURE_SECONDS = 20
# A platform's typing indicator lasts only a little longer than this. A message that has had no slot
# for this long gets its notice early.
WORKING_SECONDS = 4
LOOK_SECONDS = 1
REACTIONS_PER_LOOK = 5
# A sign that hangs must not hold up the notice.
PATIENCE_SECONDS = 5
# While a group, or a private chat, stays busy, it gets no second notice within this time, unless
# it has no other sign.
GROUP_NOTICE_SECONDS = 300
PRIVATE_NOTICE_SECONDS = 60
# With this many waiting in a group, it is busy: its rate is kept for answers, and it has no drafts.
CROWD = 3
# Past this many waiting events, the later ones get no sign.
MAX_WATCHES = 5000
# Ends the key of the notice to a whole group.
_BUSY = "group_busy"


@dataclass(slots=True)
class _Waiter:
    event: Event
    since: float
    # The message that is still to get a reaction, and the one that has it.
    to_mark: str
    marked: str = ""
    # Its turn is over, and its answer is in the outbox.
    answered: bool = False
    # A notice or a draft has told its sender already, or it is a check-in and gets no notice.
    told: bool = False
    examined: bool = False


@dataclass(slots=True)
class _Room:
    """A chat in which somebody is waiting."""

    waiters: dict[str, _Waiter] = field(default_factory=dict)
    to_unmark: list[_Waiter] = field(default_factory=list)
    # A turn has ended since the last look.
    changed: bool = False
    next_typing: float = 0
    next_notice: float = 0


class SignsOfWork:
    def __init__(
        self,
        services: Services,
        adapters: Mapping[str, Adapter],
        addresses: ChatIdMap,
        runner: Runner,
    ) -> None:
        self._services = services
        self._clock = services.clock
        self._adapters = adapters
        self._addresses = addresses
        self._runner = runner
        self._rooms: dict[str, _Room] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._count = 0
        # The keys of the events that wait for a free slot.
        self.queued: set[str] = set()

    def expect(self, event: Event) -> None:
        awaited = isinstance(event, MessageReceived | ButtonPressed)
        if not awaited or event.event_id.startswith(CONSOLE) or self._count >= MAX_WATCHES:
            return
        if (room := self._rooms.get(event.chat.key)) is None:
            room = self._rooms[event.chat.key] = _Room()
            task = asyncio.create_task(self._watch(event.chat, room))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        to_mark = ""
        # A cheerful emoji is no answer to someone in danger.
        if isinstance(event, MessageReceived) and not (event.chat.private or is_crisis(event)):
            to_mark = event.message_id
        self._count += event.key not in room.waiters
        room.waiters[event.key] = _Waiter(event, self._clock.monotonic(), to_mark)

    def turn_ended(self, chat: Chat) -> None:
        if room := self._rooms.get(chat.key):
            room.changed = True

    def close(self) -> None:
        for task in list(self._tasks):
            task.cancel()

    async def _watch(self, chat: Chat, room: _Room) -> None:
        adapter = self._adapters.get(chat.platform)
        first = next(iter(room.waiters.values())).since + TYPING_SECONDS
        try:
            await self._clock.sleep(first - self._clock.monotonic())
            while True:
                with contextlib.suppress(*OUTAGES):
                    await self._release_answered(chat, room)
                    await self._notify(chat, room)
                if adapter:
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(PATIENCE_SECONDS):
                            await self._show_typing(adapter, room)
                            await self._react(adapter, room)
                if not (room.waiters or room.to_unmark):
                    return
                await self._clock.sleep(LOOK_SECONDS)
        finally:
            self._count -= len(room.waiters)
            del self._rooms[chat.key]

    async def _release_answered(self, chat: Chat, room: _Room) -> None:
        waiters = list(room.waiters.values())
        if not (room.changed or any(each.answered for each in waiters)):
            return
        room.changed = False
        try:
            running, unsent = await self._services.database.read(_backlog, chat.key)
        except OUTAGES:
            room.changed = True
            raise
        for waiter in waiters:
            key = waiter.event.key
            waiter.answered = key not in running
            if waiter.answered and key not in unsent:
                del room.waiters[key]
                self._count -= 1
                room.to_unmark += [waiter] if waiter.marked else []

    async def _show_typing(self, adapter: Adapter, room: _Room) -> None:
        now = self._clock.monotonic()
        if now >= room.next_typing:
            # One for each of a group's topics.
            for chat in {each.event.chat for each in self._older(room, TYPING_SECONDS)}:
                room.next_typing = now + WORKING_SECONDS - LOOK_SECONDS / 2
                await adapter.show_working(self._addresses.outward(chat))

    async def _react(self, adapter: Adapter, room: _Room) -> None:
        unmarked = [each for each in self._older(room, REACT_SECONDS) if each.to_mark]
        for waiter in [*unmarked, *room.to_unmark][:REACTIONS_PER_LOOK]:
            chat = self._addresses.outward(waiter.event.chat)
            if waiter.marked:
                room.to_unmark.remove(waiter)
                await adapter.react(chat, waiter.marked, working=False)
            else:
                message_id, waiter.to_mark = waiter.to_mark, ""
                waiter.marked = message_id if await adapter.react(chat, message_id) else ""

    async def _notify(self, chat: Chat, room: _Room) -> None:
        now, database = self._clock.monotonic(), self._services.database
        if not any(map(self._is_overdue, room.waiters.values())):
            return
        for waiter in [each for each in room.waiters.values() if not each.examined]:
            waiter.told |= not chat.private and await database.read(is_check_in, waiter.event)
            waiter.examined = True
        if now < room.next_notice and not self._has_unseen_work(chat, room):
            return
        for waiter in [each for each in room.waiters.values() if not each.told]:
            draft = await database.read(outbox.message_id, f"{waiter.event.key}/draft")
            waiter.told = bool(draft)
        untold = [each for each in room.waiters.values() if not each.told]
        overdue = [each for each in untold if self._is_overdue(each)]
        if overdue and len({each.event.person_key for each in untold}) > 1:
            await database.write(self._tell_group, overdue[-1].event)
            self._services.deliver([chat.key])
        elif running := [each.event for each in overdue if not each.answered]:
            wording = "queued" if running[0].key in self.queued else "still_working"
            self._services.deliver(await self._runner.reassure(running[0], wording))
        else:
            return
        for waiter in untold:
            waiter.told = True
        room.next_notice = now + (PRIVATE_NOTICE_SECONDS if chat.private else GROUP_NOTICE_SECONDS)

    def _has_unseen_work(self, chat: Chat, room: _Room) -> bool:
        """Whether someone in a group has waited long with no typing, reaction or notice."""
        adapter = self._adapters.get(chat.platform)
        if chat.private or adapter is None or adapter.types_in_groups:
            return False
        return any(not (each.marked or each.told) for each in self._older(room, REASSURE_SECONDS))

    def _tell_group(self, sql: Connection, event: Event) -> None:
        group = roster.get_class(sql, event.chat.key)
        texts = Texts(group.language if group else self._services.language)
        notice = Outgoing(event.chat, texts(_BUSY), cause=event.event_id, minor=True)
        outbox.add(sql, f"{event.key}/{_BUSY}", event.chat.key, asdict(notice), self._clock.now())

    def _is_overdue(self, waiter: _Waiter) -> bool:
        patience = WORKING_SECONDS if waiter.event.key in self.queued else REASSURE_SECONDS
        return not waiter.told and self._clock.monotonic() - waiter.since >= patience

    def _older(self, room: _Room, seconds: float) -> list[_Waiter]:
        now = self._clock.monotonic()
        return [each for each in room.waiters.values() if now - each.since >= seconds]


@lookup
def _backlog(sql: Connection, chat_key: str) -> tuple[set[str], set[str]]:
    """The keys of a chat's events that are unfinished, and of those whose replies are unsent."""
    return inbox.waiting_in_chat(sql, chat_key), outbox.waiting_replies(sql, chat_key)


@lookup
def is_busy(sql: Connection, chat_key: str) -> bool:
    running, unsent = _backlog(sql, chat_key)
    return len(running | unsent) >= CROWD


def is_stale(sql: Connection, chat_key: str, notice: outbox.Item) -> bool:
    """Whether a minor message has nothing left to say."""
    if notice.replaces:
        return not outbox.message_id(sql, notice.replaces)
    event_key, _, name = notice.key.rpartition("/")
    if name == _BUSY:
        running, unsent = _backlog(sql, chat_key)
        return not running and len(unsent) <= CROWD
    return inbox.status(sql, event_key) not in ("pending", None)
