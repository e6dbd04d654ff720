"""Hands turns to workers, and reassigns them when a worker dies or stalls."""

import asyncio
import contextlib
import json
import logging
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from redis import RedisError
from sqlalchemy.exc import DBAPIError
from taskiq.kicker import AsyncKicker

from adapters.messages import Event
from bot.cluster import protocol
from bot.metrics import Metrics
from bot.settings import Settings
from graph.context.services import Services
from graph.engine.runner import MAX_ATTEMPTS, Runner
from graph.traces.live import LiveUpdate
from memory.db import leases
from memory.messaging import inbox, outbox

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
# A turn that no worker has taken after this long is reassigned: either Redis lost it, or a frozen
# worker read it.
TAKE_SECONDS = 3.0


@dataclass(slots=True)
class _Job:
    claim: str
    since: float
    # "done", "untaken", or "crashed" when its worker's lease ran out.
    end: asyncio.Future[str]


class Coordinator:
    def __init__(
        self, settings: Settings, services: Services, wake_idle: Callable[[Iterable[str]], None]
    ) -> None:
        self._services = services
        self._wake_idle = wake_idle
        self._channel = protocol.channel(settings)
        self._broker = protocol.broker(settings)
        self._redis = protocol.client(settings)
        self._jobs: dict[str, _Job] = {}
        self._listening = False
        self.workers: set[str] = set()
        self._tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._supervise())]

    async def close(self) -> None:
        await protocol.end(self._tasks)
        await self._broker.shutdown()
        await self._redis.aclose()

    async def run(self, event: Event, runner: Runner, *, here: bool = False) -> set[str]:
        """Get a worker to finish the event. If none can be reached, `runner` runs it here.

        `here` is for an event that cannot wait to find out that a worker has stalled.
        """
        end, untaken = "", 0
        while end != "done":
            claim = secrets.token_hex(8)
            attempts = await self._services.database.write(
                inbox.assign, event.key, claim, end == "crashed"
            )
            if attempts is None:
                break
            if attempts >= MAX_ATTEMPTS:
                return await runner.give_up(event)
            if here or not (self.workers and self._listening) or untaken > 1:
                return await runner.attempt(event, claim)
            end = await self._hand_over(event, claim)
            untaken += end == "untaken"
        return set()

    async def _hand_over(self, event: Event, claim: str) -> str:
        services, key = self._services, event.key
        job = self._jobs[key] = _Job(
            claim, time.monotonic(), asyncio.get_running_loop().create_future()
        )
        try:
            kicker: AsyncKicker[..., None] = AsyncKicker(protocol.TASK, self._broker, {})
            await kicker.kiq(key, claim, sorted(services.streams), services.watchers.wants(key))
        except Exception:  # Taskiq wraps whatever Redis raised.
            self._end(key, claim, "untaken")
        try:
            return await job.end
        finally:
            del self._jobs[key]

    def _end(self, key: str, claim: str, how: str) -> None:
        if (job := self._jobs.get(key)) and job.claim == claim and not job.end.done():
            job.end.set_result(how)

    async def _listen(self) -> None:
        while True:
            try:
                async with self._redis.pubsub(ignore_subscribe_messages=True) as news:
                    await news.subscribe(self._channel)
                    self._listening = True
                    while True:
                        if message := await news.get_message(timeout=2):
                            self._hear(*json.loads(message["data"]))
            except (RedisError, OSError):
                if self._listening:
                    log.warning("Redis does not answer, so turns run in serve until it does.")
                self._listening = False
                await asyncio.sleep(1)

    def _hear(self, kind: str, body: list[Any]) -> None:
        if kind == "deliver":
            self._services.deliver(body)
        elif kind == "start_work":
            self._services.start_work(body)
        elif kind == "sign":
            self._services.watchers.publish(LiveUpdate(*body))
        elif kind == "tally":
            assert isinstance(self._services.observe, Metrics)
            self._services.observe.count(body[0])
        else:
            self._end(body[0], body[1], "done")

    async def _supervise(self) -> None:
        while True:
            with contextlib.suppress(DBAPIError):
                await self._look()
            await asyncio.sleep(LOOK_SECONDS)

    async def _look(self) -> None:
        jobs = dict(self._jobs)
        # Read the runs before the workers. Otherwise a worker that started and took a turn between
        # the two reads would look dead.
        runs, workers, chats = await self._services.database.read(
            lambda sql: (
                inbox.runs(sql, list(jobs)),
                leases.workers(sql),
                outbox.waiting_chats(sql),
            )
        )
        if len(workers) != len(self.workers):
            log.info("Workers: %d.%s", len(workers), "" if workers else " Turns run in serve.")
        self.workers = workers
        self._wake_idle(chats)
        for key, job in jobs.items():
            run = runs.get(key)
            if run is None or run.status != "pending":
                self._end(key, job.claim, "done")
            elif run.worker and run.worker not in workers:
                self._end(key, job.claim, "crashed")
            elif run.claim != job.claim or (
                not run.worker and time.monotonic() - job.since > TAKE_SECONDS
            ):
                self._end(key, job.claim, "untaken")
