"""Takes events from the inbox to the graph: in order per conversation, otherwise concurrently."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING

from adapters.base import Adapter
from adapters.messages import ButtonPressed, Event, MessageReceived, load_event
from bot.pipeline.chat_id_map import ChatIdMap
from bot.pipeline.downloads import Downloads
from bot.pipeline.fair_semaphore import FairSemaphore
from bot.pipeline.keyed_tasks import KeyedTasks
from graph.commands import may_be_slow
from graph.context.replies import CONSOLE
from graph.context.services import Services
from graph.engine.runner import MAX_ATTEMPTS, Runner
from graph.intent import stop_request
from graph.intent.danger import in_danger
from memory.db.database import OUTAGES
from memory.messaging import inbox, outbox

if TYPE_CHECKING:
    from bot.cluster.coordinator import Coordinator

log = logging.getLogger(__name__)

TURNS_AT_ONCE = 256
# Reminders come in floods, and must leave room for replies.
REMINDERS_AT_ONCE = 8
# Past this many waiting events, the later ones get no notice that they are slow.
MAX_WATCHES = 5000
REASSURE_SECONDS = 20
WORKING_SECONDS = 4


class Dispatcher:
    def __init__(
        self,
        services: Services,
        adapters: Mapping[str, Adapter],
        prepare: Callable[[Event], Awaitable[None]],
        addresses: ChatIdMap,
        turns_at_once: int = TURNS_AT_ONCE,
    ) -> None:
        self._services = services
        self._adapters = adapters
        self._prepare = prepare
        self._deliver = services.deliver
        self._addresses = addresses
        self._downloads = Downloads(services, adapters)
        self._runner = Runner(services)
        self._watches: dict[str, asyncio.Task[None]] = {}
        self._running: dict[str, tuple[Event, asyncio.Task[set[str]]]] = {}
        self._turns_at_once = turns_at_once
        self._gate, self._due_gate = (
            FairSemaphore(self._capacity),
            FairSemaphore(lambda: REMINDERS_AT_ONCE),
        )
        self._queued: set[str] = set()
        self._closing = False
        self.coordinator: Coordinator | None = None
        self.tasks = KeyedTasks(self._step, services.clock)

    async def recover(self) -> None:
        for item in await self._services.database.write(inbox.recover):
            self.submit(load_event(item.event))

    def submit(self, event: Event) -> None:
        """Start on an event that is in the inbox."""
        awaited = not event.event_id.startswith(CONSOLE)
        if (
            awaited
            and isinstance(event, MessageReceived | ButtonPressed)
            and len(self._watches) < MAX_WATCHES
        ):
            watch = asyncio.create_task(self._watch(event, self._services.clock.monotonic()))
            self._watches[event.key] = watch
            watch.add_done_callback(lambda _: self._watches.pop(event.key, None))
        running = self._running.get(event.conversation)
        if running and stop_request.is_stop(event) and stop_request.can_stop(running[0]):
            running[1].cancel()
        self._downloads.start(event)
        self.tasks.wake(event.conversation)

    async def close(self, grace: float) -> None:
        self._closing = True
        await self.tasks.close(grace)
        self._downloads.close()
        for watch in list(self._watches.values()):
            watch.cancel()

    async def _step(self, conversation: str) -> bool:
        item = await self._services.database.read(inbox.first, conversation)
        if item is None:
            return False
        event = load_event(item.event)
        if isinstance(event, MessageReceived) and event.album:
            self._unwatch(*await self._downloads.join_album(event))
            return True
        if item.attempts >= MAX_ATTEMPTS:
            log.error(
                "Event %s was running at %d crashes, so it is given up.", item.key, item.attempts
            )
            chats = await self._runner.give_up(event)
        else:
            chats = await self._handle_until_stopped(event)
        self._unwatch(event.key)
        self._deliver(chats)
        return True

    def _unwatch(self, *keys: str) -> None:
        for key in keys:
            if watch := self._watches.get(key):
                watch.cancel()

    async def _handle_until_stopped(self, event: Event) -> set[str]:
        task = asyncio.create_task(self._handle(event))
        self._running[event.conversation] = event, task
        try:
            return await task
        except asyncio.CancelledError:
            if (own := asyncio.current_task()) and own.cancelling():
                raise
            # The turn may have committed just before it was stopped, so wake every waiting chat.
            return set(await self._services.database.write(outbox.waiting_chats))
        finally:
            del self._running[event.conversation]

    async def _handle(self, event: Event) -> set[str]:
        gate = self._due_gate if event.kind == "due" else None if _is_quick(event) else self._gate
        try:
            await self._prepare(event)
            await self._downloads.finish(event)
        except Exception as error:
            return await self._runner.fail(event, error)
        if gate is self._gate and gate.full:
            self._queued.add(event.key)
        line = event.chat.platform if event.chat.private else event.chat.key
        try:
            async with gate.enter(line) if gate else contextlib.nullcontext():
                self._queued.discard(event.key)
                if self._closing:
                    raise asyncio.CancelledError
                if self.coordinator:
                    return await self.coordinator.run(event, self._runner)
                return await self._runner.attempt(event)
        finally:
            self._queued.discard(event.key)

    def _capacity(self) -> int:
        return self._turns_at_once * max(
            len(self.coordinator.workers) if self.coordinator else 1, 1
        )

    async def _watch(self, event: Event, since: float) -> None:
        """Show that an answer is coming, and say so in words if it is slow or has to queue."""
        clock, adapter = self._services.clock, self._adapters.get(event.chat.platform)
        pause, notice = 0.5, "still_working"
        while (left := since + REASSURE_SECONDS - clock.monotonic()) > 0:
            await clock.sleep(min(pause, left))
            if event.key in self._queued and pause == WORKING_SECONDS:
                notice = "queued"
                break
            pause = WORKING_SECONDS
            if adapter:
                await adapter.show_working(self._addresses.outward(event.chat))
        with contextlib.suppress(*OUTAGES):
            self._deliver(await self._runner.reassure(event, notice))
        # A slow model can take minutes, and a platform's typing indicator lasts only seconds.
        while adapter:
            await clock.sleep(WORKING_SECONDS)
            if event.key not in self._queued:
                await adapter.show_working(self._addresses.outward(event.chat))


def _is_quick(event: Event) -> bool:
    """Whether an event skips the queue, as presses, plain commands and signs of danger do."""
    if not isinstance(event, MessageReceived):
        return True
    light = not event.attachments and not may_be_slow(event.text)
    return light or in_danger(event.text)
