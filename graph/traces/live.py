"""Live updates on running turns, for whoever is watching. Nothing here is stored."""

import asyncio
import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

BACKLOG = 1000

# The key of the event being handled, for log lines.
current_event: ContextVar[str] = ContextVar("current_event", default="")


@dataclass(frozen=True, slots=True)
class LiveUpdate:
    event_key: str
    # "node" as one starts, "text" with the reply so far, "usage", and then "done" or "error".
    kind: Literal["node", "text", "usage", "done", "error"]
    data: dict[str, Any]


class Watchers:
    def __init__(self) -> None:
        self._queues: dict[asyncio.Queue[LiveUpdate], str] = {}

    def wants(self, event_key: str) -> bool:
        return any(wanted in ("", event_key) for wanted in self._queues.values())

    def publish(self, sign: LiveUpdate) -> None:
        """Send an update. A watcher whose queue is full misses it, so that no turn has to wait."""
        for queue, wanted in self._queues.items():
            if wanted in ("", sign.event_key) and not queue.full():
                queue.put_nowait(sign)

    @contextlib.contextmanager
    def watch(self, event_key: str = "") -> Iterator[asyncio.Queue[LiveUpdate]]:
        """A queue of one event's updates or, with no key, of every event's."""
        queue: asyncio.Queue[LiveUpdate] = asyncio.Queue(BACKLOG)
        self._queues[queue] = event_key
        try:
            yield queue
        finally:
            del self._queues[queue]
