"""A semaphore that serves its queues round-robin, so that one busy class cannot starve others."""

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator, Callable


class FairSemaphore:
    def __init__(self, capacity: Callable[[], int]) -> None:
        self._capacity = capacity
        self._inside = 0
        self._lines: dict[str, deque[asyncio.Future[None]]] = {}

    @property
    def full(self) -> bool:
        return self._inside >= self._capacity()

    @contextlib.asynccontextmanager
    async def enter(self, line: str) -> AsyncIterator[None]:
        place = asyncio.get_running_loop().create_future()
        self._lines.setdefault(line, deque()).append(place)
        self._admit()
        try:
            await place
            yield
        finally:
            if place.done() and not place.cancelled():
                self._inside -= 1
                self._admit()

    def _admit(self) -> None:
        while self._lines and not self.full:
            name = next(iter(self._lines))
            line = self._lines.pop(name)
            place = line.popleft()
            if line:
                self._lines[name] = line
            if not place.cancelled():
                self._inside += 1
                place.set_result(None)
