"""Measures CPU time, so that the figures hold on a busy machine."""

import asyncio
import contextlib
import signal
import sys
import time
from collections.abc import Callable, Iterator
from types import FrameType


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


def longest_native_call(work: Callable[[], object]) -> float:
    """How long `work` would hold the event loop from a worker thread.

    Python code hands the interpreter over every 5 ms. A call into C, such as a pattern's, does not.
    """
    longest, last = 0.0, time.thread_time()

    def watch(frame: FrameType, event: str, argument: object) -> None:
        nonlocal longest, last
        now = time.thread_time()
        if event == "c_return" or (event == "call" and frame.f_back):
            longest = max(longest, now - last)
        last = now

    sys.setprofile(watch)
    try:
        work()
    finally:
        sys.setprofile(None)
    return longest


class Stretches:
    """Times each callback of the event loop. Nothing else can run during one."""

    def __init__(self) -> None:
        self._longest = 0.0

    def take(self) -> float:
        """The longest since the last call."""
        longest, self._longest = self._longest, 0.0
        return longest

    def __enter__(self) -> "Stretches":
        self._run = run = asyncio.Handle._run

        def timed(handle: asyncio.Handle) -> None:
            started = time.thread_time()
            run(handle)
            self._longest = max(self._longest, time.thread_time() - started)

        asyncio.Handle._run = timed
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.Handle._run = self._run
