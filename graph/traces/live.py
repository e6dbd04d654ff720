"""What turns are doing just now, for whoever is watching. Nothing here is stored."""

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
class Sign:
    event_key: str
    # "node" as one starts, "text" with the reply so far, "usage", and then "done" or "error".
    kind: Literal["node", "text", "usage", "done", "error"]
    data: dict[str, Any]


class Watchers:
    def __init__(self) -> None:
        self._queues: dict[asyncio.Queue[Sign], str] = {}

    def wants(self, event_key: str) -> bool:
        return any(wanted in ("", event_key) for wanted in self._queues.values())

    def publish(self, sign: Sign) -> None:
        """A watcher who falls behind misses signs; no turn waits for one."""
        for queue, wanted in self._queues.items():
            if wanted in ("", sign.event_key) and not queue.full():
                queue.put_nowait(sign)

    @contextlib.contextmanager
    def watch(self, event_key: str = "") -> Iterator[asyncio.Queue[Sign]]:
        """One event's signs, or everyone's."""
        queue: asyncio.Queue[Sign] = asyncio.Queue(BACKLOG)
        self._queues[queue] = event_key
        try:
            yield queue
        finally:
            del self._queues[queue]
