"""Takes events from the inbox to the graph: in order per conversation, otherwise concurrently."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from adapters.base import Adapter
from adapters.messages import Event, MessageReceived, load_event
from bot.pipeline.chat_id_map import ChatIdMap
from bot.pipeline.downloads import Downloads
from bot.pipeline.fair_semaphore import FairSemaphore
from bot.pipeline.keyed_tasks import KeyedTasks
from bot.pipeline.signs_of_work import SignsOfWork
from bot.pipeline.urgency import is_crisis, is_urgent
from graph.commands import may_be_slow
from graph.context.services import Services
from graph.engine.runner import MAX_ATTEMPTS, Runner
from graph.intent import stop_request
from memory.messaging import inbox, outbox

if TYPE_CHECKING:
    from bot.cluster.coordinator import Coordinator

log = logging.getLogger(__name__)

TURNS_AT_ONCE = 256
# Reminders come in floods, and must leave room for replies.
REMINDERS_AT_ONCE = 8
# Background work has slots of its own: one for every so many that replies have.
TURNS_PER_BACKGROUND_SLOT = 4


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
        self._prepare = prepare
        self._deliver = services.deliver
        self._downloads = Downloads(services, adapters)
        self._runner = Runner(services)
        self._signs = SignsOfWork(services, adapters, addresses, self._runner)
        # The conversations that have had a message of danger since their next event was read.
        self._alarmed: set[str] = set()
        self._running: dict[str, tuple[Event, asyncio.Task[set[str]]]] = {}
        self._turns_at_once = turns_at_once
        self._gate = FairSemaphore(self._capacity)
        self._own_gates = {
            "due": FairSemaphore(lambda: REMINDERS_AT_ONCE),
            "background": FairSemaphore(
                lambda: max(self._capacity() // TURNS_PER_BACKGROUND_SLOT, 1)
            ),
        }
        self._closing = False
        self.coordinator: Coordinator | None = None
        self.tasks = KeyedTasks(self._step, services.clock)

    async def recover(self) -> None:
        for item in await self._services.database.write(inbox.recover):
            self.submit(load_event(item.event))

    def submit(self, event: Event) -> None:
        """Start on an event that is in the inbox."""
        self._signs.expect(event)
        running, task = self._running.get(event.queue, (None, None))
        if is_crisis(event):
            self._alarmed.add(event.queue)
            # A turn writes nothing until it ends, so it can be run again after the help lines.
            if running and task and not is_urgent(running):
                task.cancel()
        elif running and task and stop_request.is_stop(event) and stop_request.can_stop(running):
            task.cancel()
        self._downloads.start(event)
        self.tasks.wake(event.queue)

    def start_work(self, keys: Iterable[str]) -> None:
        """Start on background work that is in the inbox. Each has its key for a queue."""
        for key in keys:
            self.tasks.wake(key)

    def drop(self, event: Event) -> None:
        """Stop work on an event that has been taken out of the inbox."""
        running, task = self._running.get(event.queue, (None, None))
        if running and task and running.key == event.key:
            task.cancel()
        self._downloads.cancel(event)
        self._signs.turn_ended(event.chat)

    async def close(self, grace: float) -> None:
        self._closing = True
        await self.tasks.close(grace)
        self._downloads.close()
        self._signs.close()

    async def _step(self, conversation: str) -> bool:
        self._alarmed.discard(conversation)
        item = await self._services.database.read(inbox.first, conversation)
        if item is None or conversation in self._alarmed:
            return item is not None
        event = load_event(item.event)
        if isinstance(event, MessageReceived) and event.album:
            await self._downloads.join_album(event)
            return True
        if item.attempts >= MAX_ATTEMPTS:
            log.error(
                "Event %s was running at %d crashes, so it is given up.", item.key, item.attempts
            )
            chats = await self._runner.give_up(event)
        else:
            chats = await self._handle_until_stopped(event)
        self._signs.turn_ended(event.chat)
        self._deliver(chats)
        return True

    async def _handle_until_stopped(self, event: Event) -> set[str]:
        task = asyncio.create_task(self._handle(event))
        self._running[event.queue] = event, task
        try:
            return await task
        except asyncio.CancelledError:
            if (own := asyncio.current_task()) and own.cancelling():
                raise
            # The turn may have committed just before it was stopped, so wake every waiting chat.
            return set(await self._services.database.write(outbox.waiting_chats))
        finally:
            del self._running[event.queue]

    async def _handle(self, event: Event) -> set[str]:
        urgent = is_urgent(event)
        gate = self._own_gates.get(event.kind, self._gate)
        queues = not urgent and (gate is not self._gate or _is_slow(event))
        try:
            await self._prepare(event)
            if urgent:
                self._downloads.cancel(event)
            else:
                await self._downloads.finish(event)
        except Exception as error:
            return await self._runner.fail(event, error)
        if queues and gate is self._gate and gate.full:
            self._signs.queued.add(event.key)
        line = event.chat.platform if event.chat.private else event.chat.key
        try:
            async with gate.enter(line) if queues else contextlib.nullcontext():
                self._signs.queued.discard(event.key)
                if self._closing:
                    raise asyncio.CancelledError
                if self.coordinator:
                    return await self.coordinator.run(event, self._runner, here=urgent)
                return await self._runner.attempt(event)
        finally:
            self._signs.queued.discard(event.key)

    def _capacity(self) -> int:
        return self._turns_at_once * max(
            len(self.coordinator.workers) if self.coordinator else 1, 1
        )


def _is_slow(event: Event) -> bool:
    """Whether an event may take long, as presses and plain commands do not."""
    return isinstance(event, MessageReceived) and bool(event.attachments or may_be_slow(event.text))
