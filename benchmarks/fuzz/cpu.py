"""Measures CPU time, so that the figures hold on a busy machine."""

import asyncio
import contextlib
import signal
import sys
import time
from collections.abc import Iterator
from types import FrameType

_TICK_SECONDS = 0.002


class Runaway(BaseException):
    """Stops a call that has used up its CPU. `except Exception` does not catch it."""


@contextlib.contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """Leave the block after this much CPU. Python's patterns can be interrupted by a signal."""

    def stop(_: int, frame: FrameType | None) -> None:
        # The signal repeats, so it can be let pass while the block is waiting or being left.
        while frame and frame is not block:
            if frame.f_code.co_name == "__exit__":
                return
            frame = frame.f_back
        if frame:
            raise Runaway

    block = sys._getframe(2)
    signal.signal(signal.SIGVTALRM, stop)
    with contextlib.suppress(Runaway):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.05)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


class Stretches:
    """Finds the most CPU that the process uses between two ticks of the event loop.

    Worker threads count too: a call into C, such as a pattern's, lets no other thread run.
    """

    def __init__(self) -> None:
        self._longest, self._last = 0.0, time.process_time()

    def take(self) -> float:
        """The longest since the last call, in seconds."""
        self._note()
        longest, self._longest = self._longest, 0.0
        return longest

    def _note(self) -> None:
        now = time.process_time()
        self._longest, self._last = max(self._longest, now - self._last), now

    def _tick(self) -> None:
        self._note()
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def __enter__(self) -> "Stretches":
        self._tick()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
