"""Times how long a server has been silent, leaving out time spent behind our own requests."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator
from dataclasses import dataclass

from schedules.app_clock import Clock

# The waiting requests are told of a stream's progress this often, to keep each chunk cheap.
_TELL_SECONDS = 1


@dataclass(eq=False, slots=True)
class Wait:
    """One request's limit on silence."""

    deadline: asyncio.Timeout
    seconds: float
    sent: float
    told: float = -math.inf

    def restart(self) -> None:
        if not self.deadline.expired():
            self.deadline.reschedule(asyncio.get_running_loop().time() + self.seconds)


class ServerQueue:
    """Our requests to one server, which may well serve them one at a time."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._unanswered: set[Wait] = set()

    @contextlib.asynccontextmanager
    async def waiting(self, seconds: float) -> AsyncIterator[Wait]:
        """Raises TimeoutError after this much silence."""
        async with self._clock.timeout(seconds) as deadline:
            wait = Wait(deadline, seconds, self._clock.monotonic())
            self._unanswered.add(wait)
            try:
                yield wait
            finally:
                self._unanswered.discard(wait)
                # A request that timed out restarts nobody's timer. Otherwise each request to a dead
                # server would add its wait to the next one's.
                if not deadline.expired():
                    self._moved(wait)

    def heard(self, wait: Wait, seconds: float) -> None:
        """Note that this request got output, and allow `seconds` until the next."""
        self._unanswered.discard(wait)
        wait.seconds = seconds
        wait.restart()
        if self._clock.monotonic() - wait.told >= _TELL_SECONDS:
            self._moved(wait)

    def _moved(self, served: Wait) -> None:
        served.told = self._clock.monotonic()
        for wait in self._unanswered:
            # Progress on one request restarts the timers of those that wait behind it. A much later
            # request does not count: on a busy server, that would keep a lost request waiting for
            # ever.
            if served.sent < wait.sent + wait.seconds:
                wait.restart()
