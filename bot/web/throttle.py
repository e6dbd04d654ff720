"""Counts wrong sign-in codes and tokens by address.

A right secret is never refused, so someone who shares a school's address can lock nobody out.
"""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from typing import TypeVar

from fastapi import HTTPException, Request

from bot.web.rendering import wording

log = logging.getLogger(__name__)

T = TypeVar("T")

MISSES = 10
SECONDS = 60
ADDRESSES = 10_000


class Throttle:
    def __init__(self) -> None:
        # For each address, when its count ends, and the count.
        self._misses: dict[str, tuple[float, int]] = {}
        self._slow_lane = asyncio.Lock()

    async def attempt(
        self, request: Request, now: float, check: Callable[[], Awaitable[T | None]]
    ) -> T | None:
        """Run `check`. Addresses over the limit share one queue, so cannot flood the database."""
        address = request.client.host if request.client else ""
        if self._count(address, now)[1] < MISSES:
            found = await check()
        else:
            async with self._slow_lane:
                found = await check()
        if found is not None:
            return found
        until, count = self._count(address, now)
        self._misses[address] = until, count + 1
        if len(self._misses) > ADDRESSES:
            del self._misses[next(iter(self._misses))]
        if count < MISSES:
            return None
        if count == MISSES:
            log.warning("%s keeps sending wrong sign-in codes or tokens.", address)
        raise HTTPException(
            429,
            wording(request, "console_signin_too_many_tries"),
            {"Retry-After": str(math.ceil(until - now))},
        )

    def _count(self, address: str, now: float) -> tuple[float, int]:
        until, count = self._misses.get(address, (0, 0))
        return (until, count) if now < until else (now + SECONDS, 0)
