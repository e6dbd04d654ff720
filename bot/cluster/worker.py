"""`homeroom worker`: runs the turns that `serve` hands out, through the same graph."""

import asyncio
import contextlib
import json
import logging
import secrets
from dataclasses import astuple, replace
from typing import Any

from redis import RedisError
from sqlalchemy.exc import DBAPIError
from taskiq.acks import AcknowledgeType
from taskiq.receiver import Receiver

from adapters.base import SetupError
from adapters.messages import load_event
from bot.app import DRAIN_SECONDS, stop_signal
from bot.cluster import protocol
from bot.metrics import tally
from bot.preload import preload
from bot.services import open_services
from bot.settings import Settings
from graph.context.services import Services
from graph.engine.runner import Runner
from graph.traces.live import LiveUpdate
from memory.db import leases
from memory.messaging import inbox

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, settings: Settings, services: Services) -> None:
        self._id = secrets.token_hex(6)
        self._settings = settings
        self._services = replace(
            services,
            deliver=lambda chats: self._tell("deliver", list(chats)),
            start_work=lambda keys: self._tell("start_work", list(keys)),
            observe=lambda turn, outcome: self._tell("tally", [tally(turn, outcome)]),
        )
        self._runners: dict[frozenset[str], Runner] = {}
        self._turns: dict[asyncio.Task[None], tuple[str, str]] = {}
        self._news: asyncio.Queue[str] = asyncio.Queue(10_000)

    async def work(self, stop: asyncio.Event) -> None:
        database, name = self._services.database, f"worker/{self._id}"
        await database.write(leases.hold, name, self._id)
        chores = [asyncio.create_task(self._stay_alive(name)), asyncio.create_task(self._report())]
        log.info("The worker is ready.")
        await self._receive(stop)
        if self._turns:
            await asyncio.wait(self._turns, timeout=DRAIN_SECONDS)
        await protocol.end([*self._turns, *chores])
        with contextlib.suppress(DBAPIError):
            await database.write(leases.release, name, self._id)

    async def _receive(self, stop: asyncio.Event) -> None:
        async def turn(key: str, claim: str, streams: list[str], watched: bool) -> None:
            # A task of its own, so that trouble with Redis cannot cut it short.
            task = asyncio.create_task(self._run(key, claim, frozenset(streams), watched))
            self._turns[task] = key, claim
            task.add_done_callback(self._turns.pop)

        broker, failing = protocol.broker(self._settings), False
        broker.register_task(turn, protocol.TASK)
        broker.is_worker_process = True
        while not stop.is_set():
            try:
                # Repeated on every try, since flushing Redis deletes the stream.
                await broker.startup()
                failing = False
                receiver = Receiver(
                    broker,
                    validate_params=False,
                    run_startup=False,
                    ack_type=AcknowledgeType.WHEN_RECEIVED,
                )
                await receiver.listen(stop)
            except Exception:  # Taskiq raises Redis's errors in groups.
                if not failing:
                    log.warning("The Redis at HOMEROOM_REDIS_URL cannot be used; trying again.")
                failing = True
                await asyncio.sleep(0.5)
        await broker.shutdown()

    async def _run(self, key: str, claim: str, streams: frozenset[str], watched: bool) -> None:
        if streams not in self._runners:
            self._runners[streams] = Runner(replace(self._services, streams=streams))
        watching = self._services.watchers.watch(key) if watched else contextlib.nullcontext()
        try:
            stored = await self._services.database.write(inbox.take, key, claim, self._id)
        except DBAPIError:
            stored = None
        if stored is not None:
            with watching as signs:
                relay = asyncio.create_task(self._relay(signs)) if signs else None
                try:
                    await self._attempt(self._runners[streams], stored, claim)
                    await asyncio.sleep(0)
                finally:
                    if relay:
                        relay.cancel()

    async def _attempt(self, runner: Runner, stored: dict[str, Any], claim: str) -> None:
        event = load_event(stored)
        while True:
            try:
                self._tell("deliver", list(await runner.attempt(event, claim)))
            except DBAPIError:
                await asyncio.sleep(1)  # Retry until the database is back or the claim is lost.
            else:
                self._tell("done", [event.key, claim])
                return

    async def _relay(self, signs: "asyncio.Queue[LiveUpdate]") -> None:
        while True:
            self._tell("sign", astuple(await signs.get()))

    def _tell(self, kind: str, body: object) -> None:
        if not self._news.full():
            self._news.put_nowait(json.dumps([kind, body]))

    async def _report(self) -> None:
        async with protocol.client(self._settings) as redis:
            while True:
                news = await self._news.get()
                with contextlib.suppress(RedisError, OSError):
                    await redis.publish(protocol.channel(self._settings), news)

    async def _stay_alive(self, name: str) -> None:
        """Renews the lease, and drops turns that were stopped or given to another worker."""
        database = self._services.database
        while True:
            await asyncio.sleep(leases.RENEW_SECONDS)
            turns = dict(self._turns)
            with contextlib.suppress(DBAPIError):
                await database.write(leases.hold, name, self._id)
                runs = await database.read(inbox.runs, [key for key, _ in turns.values()])
                for task, (key, claim) in turns.items():
                    run = runs.get(key)
                    if run and (run.claim != claim or run.status in ("halted", "cancelled")):
                        task.cancel()


async def work(settings: Settings) -> None:
    if not settings.clustered:
        raise SetupError(
            "A worker needs HOMEROOM_DATABASE_URL (PostgreSQL), HOMEROOM_REDIS_URL and "
            "HOMEROOM_CHROMA_URL, the same as serve's."
        )
    stop = stop_signal()
    async with open_services(settings) as services:
        freezing = preload()
        await Worker(settings, services).work(stop)
        freezing.cancel()
    log.info("Stopped.")
