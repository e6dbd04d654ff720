"""The Redis queue and channel between `serve` and its workers. Any message may be lost."""

import asyncio
import hashlib
from collections.abc import Iterable
from typing import Any

from redis.asyncio import Redis
from sqlalchemy import make_url
from taskiq_redis import RedisStreamBroker

from bot.settings import Settings

TASK = "turn"
_PATIENCE: dict[str, Any] = {"socket_timeout": 5, "socket_connect_timeout": 1}


def channel(settings: Settings) -> str:
    """The channel's name. It depends on the database's, so that two schools can share a Redis."""
    name = make_url(settings.database_url).database or ""
    return f"homeroom:turns:{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def broker(settings: Settings) -> RedisStreamBroker:
    return RedisStreamBroker(
        settings.redis_url,
        queue_name=channel(settings),
        xread_block=500,
        xread_count=8,
        maxlen=10_000,
        unacknowledged_lock_timeout=5,
        **_PATIENCE,
    )


def client(settings: Settings) -> Redis:
    redis: Redis = Redis.from_url(settings.redis_url, **_PATIENCE)
    return redis


async def end(tasks: Iterable["asyncio.Task[None]"]) -> None:
    """Cancel tasks repeatedly until they end, as Redis's client can swallow a cancellation."""
    running = set(tasks)
    while running:
        for task in running:
            task.cancel()
        _, running = await asyncio.wait(running, timeout=0.5)
