"""Builds a running Homeroom from settings and adapters."""

import asyncio
import contextlib
import signal
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy.exc import DBAPIError

from adapters.base import Adapter, SetupError
from adapters.messages import Event
from bot.pipeline.chat_id_map import Addresses
from bot.pipeline.delivery import Courier
from bot.pipeline.dispatch import TURNS_AT_ONCE, Dispatcher
from bot.pipeline.intake import Intake
from bot.pipeline.scheduler import Scheduler
from bot.services import open_services
from bot.settings import Settings
from bot.stores import data_folder
from graph.turn import Services
from memory.messaging import inbox, outbox
from schedules.app_clock import Clock

GRACE_SECONDS = 4.0
# After SIGTERM, for the turns that are running. Docker is told to wait 30 s.
DRAIN_SECONDS = 20.0
SWEEP_SECONDS = 5.0


class Homeroom:
    """The way of a message: intake, inbox, graph, outbox, courier."""

    def __init__(
        self,
        services: Services,
        adapters: Sequence[Adapter],
        paced: bool,
        turns_at_once: int = TURNS_AT_ONCE,
    ) -> None:
        self.adapters = {adapter.platform: adapter for adapter in adapters}
        self.addresses = Addresses(services.database)
        self.courier = Courier(
            services.database, self.adapters, services.clock, self.addresses, paced
        )
        streams = frozenset(adapter.platform for adapter in adapters if adapter.edits)
        self.services = services = replace(services, deliver=self.courier.wake, streams=streams)
        self.intake = Intake(services, self.adapters, self._stored, self.addresses)
        self.dispatcher = Dispatcher(
            services, self.adapters, self.intake.learn_tutors, self.addresses, turns_at_once
        )
        self.scheduler = Scheduler(services, self._stored)

    async def settle(self) -> None:
        """Wait until all that is due has been handled and sent."""
        await self.scheduler.deliver_due()
        while self.dispatcher.lanes.busy or self.courier.lanes.busy:
            await self.dispatcher.lanes.idle()
            await self.courier.lanes.idle()

    async def drain(self) -> None:
        """Finish the turns that are running and send their replies. The rest stays stored."""
        await self.scheduler.close()
        await self.dispatcher.close(DRAIN_SECONDS)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                await self.courier.lanes.idle()

    async def sweep(self) -> None:
        """Start on stored work that nobody announced.

        A commit can land although its connection fails, or be made by a serve that was deposed.
        """
        database, lanes = self.services.database, self.dispatcher.lanes
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            with contextlib.suppress(DBAPIError):
                for conversation in await database.read(inbox.waiting_conversations):
                    if not lanes.is_running(conversation):
                        lanes.wake(conversation)
                if not self.scheduler.flooded:
                    self.courier.wake_idle(await database.read(outbox.waiting_chats))

    def _stored(self, event: Event) -> None:
        self.dispatcher.submit(event)


def stop_signal() -> asyncio.Event:
    """Set by Ctrl+C or SIGTERM, which from now on no longer end the process by themselves."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with contextlib.suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


@contextlib.asynccontextmanager
async def running(
    settings: Settings,
    adapters: Sequence[Adapter],
    *,
    clock: Clock | None = None,
    models_folder: Path | None = None,
    grace: float = GRACE_SECONDS,
    may_send: Callable[[], bool] = lambda: True,
) -> AsyncIterator[Homeroom]:
    """Picks up whatever an earlier process left. The caller runs the adapters on `intake`."""
    async with contextlib.AsyncExitStack() as stack:
        try:
            if not settings.clustered:
                stack.enter_context(FileLock(data_folder(settings) / "serve.lock", timeout=0))
        except Timeout:
            raise SetupError(
                "Another Homeroom is already running on this HOMEROOM_DATA_DIR."
            ) from None
        services = await stack.enter_async_context(open_services(settings, clock, models_folder))
        app = Homeroom(services, adapters, settings.limits == "on", settings.turns_at_once)
        app.courier.may_send = may_send
        stack.push_async_callback(app.courier.lanes.close, grace)
        if settings.clustered:
            from bot.cluster.coordinator import Foreman

            app.dispatcher.foreman = Foreman(settings, app.services, app.courier.wake_idle)
            stack.push_async_callback(app.dispatcher.foreman.close)
        stack.push_async_callback(app.dispatcher.close, grace)
        stack.push_async_callback(app.scheduler.close)
        await app.addresses.load()
        await app.courier.recover()
        await app.dispatcher.recover()
        app.scheduler.start()
        stack.callback(asyncio.create_task(app.sweep()).cancel)
        yield app
