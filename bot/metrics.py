"""Figures for Prometheus. No label holds a person, a class or any text of theirs."""

from collections import deque
from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from sqlalchemy import Connection, func, select

from adapters.base import Adapter
from adapters.messages import ReminderDue
from graph.turn import Turn
from memory.database import Database
from memory.tables import inbox, outbox

# How many turns are timed between one scrape and the next.
BACKLOG = 10_000
_QUEUES = {
    "inbox": (inbox, inbox.c.received_at, ("failed",)),
    "outbox": (outbox, outbox.c.created_at, ("held", "blocked", "unknown", "failed")),
}


class Metrics:
    """Is called after every turn. What needs SQL waits for a scrape, so a turn pays for none."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._finished: deque[tuple[str, str, float]] = deque(maxlen=BACKLOG)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, "homeroom", registry=registry)

        def gauge(name: str, about: str, *labels: str) -> Gauge:
            return Gauge(name, about, labels, "homeroom", registry=registry)

        def histogram(name: str, about: str, buckets: list[float], *labels: str) -> Histogram:
            return Histogram(name, about, labels, "homeroom", registry=registry, buckets=buckets)

        self._turns = counter("turns", "Turns committed.", "platform", "outcome")
        self._calls = counter("calls", "Calls of models and tools.", "kind", "outcome")
        self._tokens = counter("tokens", "Tokens to and from models.", "role", "direction")
        self._depth = gauge("queue_depth", "Items waiting.", "queue")
        self._age = gauge("queue_oldest_seconds", "Age of the oldest item waiting.", "queue")
        self._stuck = gauge("queue_troubled", "Stored items that went wrong.", "queue", "status")
        self._up = gauge("platform_up", "1 while a platform is connected.", "platform")
        self._latency = histogram(
            "turn_seconds",
            "From an event's being stored to its turn's commit.",
            [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120],
            "kind",
        )
        self._lateness = histogram(
            "reminder_lateness_seconds",
            "From a reminder's due time to its turn's commit.",
            [1, 2, 5, 10, 30, 60, 300, 1800, 3600],
        )

    def __call__(self, turn: Turn, outcome: str) -> None:
        event = turn.event
        self._turns.labels(event.chat.platform, outcome).inc()
        self._finished.append((event.key, event.kind, turn.now))
        if isinstance(event, ReminderDue) and event.purpose != "distil":
            self._lateness.observe(max(0, turn.now - event.due_at))
        for call in turn.calls:
            self._calls.labels(call.kind, "ok" if call.outcome == "ok" else "failed").inc()
            if call.kind == "model":
                self._tokens.labels(call.role, "in").inc(max(0, call.tokens_in))
                self._tokens.labels(call.role, "out").inc(max(0, call.tokens_out))

    async def scrape(
        self, database: Database, adapters: Mapping[str, Adapter], now: float
    ) -> bytes:
        finished = list(self._finished)
        self._finished.clear()
        await database.read(self._measure, finished, now)
        for platform, adapter in adapters.items():
            self._up.labels(platform).set(adapter.connected)
        return generate_latest(self._registry)

    def _measure(self, sql: Connection, finished: list[tuple[str, str, float]], now: float) -> None:
        keys = inbox.c.key.in_([key for key, _, _ in finished])
        rows = sql.execute(select(inbox.c.key, inbox.c.received_at).where(keys))
        received = {row.key: row.received_at for row in rows}
        for key, kind, at in finished:
            if key in received:
                self._latency.labels(kind).observe(max(0, at - received[key]))
        for name, (table, since, troubles) in _QUEUES.items():
            counted = select(func.count(), func.min(since))
            depth, oldest = sql.execute(counted.where(table.c.status == "pending")).one()
            self._depth.labels(name).set(depth)
            self._age.labels(name).set(max(0, now - oldest) if depth else 0)
            for status in troubles:
                count, _ = sql.execute(counted.where(table.c.status == status)).one()
                self._stuck.labels(name, status).set(count)
