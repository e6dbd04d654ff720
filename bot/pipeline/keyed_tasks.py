"""Runs one task per key, so that work is in order within a key and concurrent across keys."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from memory.db.database import OUTAGES
from schedules.app_clock import Clock

log = logging.getLogger(__name__)


class KeyedTasks:
    """Calls `step(key)` until it returns False. A step that raises is tried again."""

    def __init__(self, step: Callable[[str], Awaitable[bool]], clock: Clock) -> None:
        self._step = step
        self._clock = clock
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._failing: set[str] = set()
        self._closed = False

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def is_running(self, key: str) -> bool:
        return key in self._tasks

    def wake(self, key: str) -> None:
        self._woken.add(key)
        if key not in self._tasks and not self._closed:
            self._tasks[key] = asyncio.create_task(self._run(key))

    async def idle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks.values())

    async def close(self, grace: float) -> None:
        """Let running steps finish for `grace` seconds, then cancel them."""
        self._closed = True
        if tasks := list(self._tasks.values()):
            _, unfinished = await asyncio.wait(tasks, timeout=grace)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)

    async def _run(self, key: str) -> None:
        failures = 0
        try:
            while key in self._woken and not self._closed:
                self._woken.discard(key)
                try:
                    if await self._step(key):
                        self._woken.add(key)
                    failures = 0
                    self._failing.discard(key)
                except Exception as error:
                    # An outage holds up every key at once, so only the first key logs it.
                    if not (failures or (self._failing and isinstance(error, OUTAGES))):
                        log.error("Work is held up and will be tried again.", exc_info=error)
                    self._failing.add(key)
                    self._woken.add(key)
                    await self._clock.sleep(backoff(failures))
                    failures += 1
        finally:
            self._failing.discard(key)
            del self._tasks[key]


def backoff(failures: int) -> float:
    return float(min(2 ** min(failures, 5), 30))
