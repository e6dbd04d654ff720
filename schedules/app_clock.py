"""The application's clock, which `homeroom chat`, evals and tests can move."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator


class Clock:
    def __init__(self) -> None:
        self._ahead = self._skipped = 0.0
        self._moved = asyncio.Event()
        self._deadlines: set[asyncio.Timeout] = set()

    def now(self) -> float:
        return time.time() + self._ahead

    def monotonic(self) -> float:
        """For measuring intervals: setting the machine's clock does not change it."""
        return time.monotonic() + self._skipped

    def advance(self, seconds: float) -> None:
        """Let time pass at once. A negative amount only sets the clock back."""
        self._ahead += seconds
        if seconds < 0:
            return
        self._skipped += seconds
        self._moved.set()
        self._moved = asyncio.Event()
        for deadline in self._deadlines:
            if (when := deadline.when()) is not None and not deadline.expired():
                deadline.reschedule(when - seconds)

    @contextlib.asynccontextmanager
    async def timeout(self, seconds: float | None) -> AsyncIterator[asyncio.Timeout]:
        """`asyncio.timeout`, but time that is skipped counts too."""
        async with asyncio.timeout(seconds) as deadline:
            self._deadlines.add(deadline)
            try:
                yield deadline
            finally:
                self._deadlines.remove(deadline)

    async def sleep(self, seconds: float) -> None:
        """Wait until this much time has passed or been skipped."""
        until = self.monotonic() + seconds
        while (left := until - self.monotonic()) > 0:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._moved.wait()
