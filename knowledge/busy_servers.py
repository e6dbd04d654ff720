"""Asks a busy server again, after the wait that it names."""

import contextlib
import time
from asyncio import sleep
from collections.abc import Awaitable, Callable
from email.utils import parsedate_to_datetime
from typing import NamedTuple

# The wait if the server names none. It doubles with each try.
FIRST_WAIT_SECONDS = 0.25
# A rate limit passes by itself, but a failing server may stay down.
_RETRIES = {429: 8, 408: 1, 500: 1, 502: 1, 503: 1, 504: 1, 529: 1}


class Answer(NamedTuple):
    status: int
    body: bytes
    retry_after: float | None


async def patiently(ask: Callable[[], Awaitable[Answer]], seconds: float) -> Answer:
    """The first answer that is not "busy", or the last one. It waits `seconds` in all, at most."""
    retries = 0
    while True:
        answer = await ask()
        wait = answer.retry_after or FIRST_WAIT_SECONDS * 2**retries
        if retries >= _RETRIES.get(answer.status, 0) or wait > seconds:
            return answer
        await sleep(wait)
        retries, seconds = retries + 1, seconds - wait


def retry_after(header: str) -> float | None:
    """The seconds in a `Retry-After` header, which holds a number or a date."""
    with contextlib.suppress(ValueError):
        return seconds if (seconds := float(header)) > 0 else None
    with contextlib.suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0) or None
    return None
