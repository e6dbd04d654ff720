"""The Prometheus metrics. No label holds a person, a class or any text of theirs."""

from collections import deque
from collections.abc import Mapping
from typing import TypedDict

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from sqlalchemy import Connection, func, select

from adapters.base import Adapter
from adapters.messages import ReminderDue
from graph.context.turn import Turn
from knowledge.library import Library
from memory.db.database import Database
from memory.tables import inbox, outbox
from schedules.timers.purposes import Purpose

# The most turns that are kept for timing between one scrape and the next.
BACKLOG = 10_000
_QUEUES = {
    "inbox": (inbox, inbox.c.received_at, ("failed",)),
    "outbox": (outbox, outbox.c.created_at, ("held", "blocked", "unknown", "failed")),
}


class Tally(TypedDict):
    """What is counted of one turn. It is plain data, so another process can send it."""

    key: str
    kind: str
    platform: str
    outcome: str
    at: float
    # Seconds after its due time that a timer was handled. None for any other event.
    lateness: float | None
    # Each call's kind, role, whether it worked, and its tokens in and out.
    calls: list[tuple[str, str, bool, int, int]]


def tally(turn: Turn, outcome: str) -> Tally:
    event, lateness = turn.event, None
    if isinstance(event, ReminderDue) and event.purpose != Purpose.DISTIL:
        lateness = max(0, turn.now - event.due_at)
    return Tally(
        key=event.key,
        kind=event.kind,
        platform=event.chat.platform,
        outcome=outcome,
        at=turn.now,
        lateness=lateness,
        calls=[
            (call.kind, call.role, call.outcome == "ok", call.tokens_in, call.tokens_out)
            for call in turn.log.calls
        ],
    )


class Metrics:
    """Counts each finished turn. Figures that need SQL wait for a scrape, to keep turns fast."""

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
        self._files = gauge("files", "Files that wait for a reader, or are being read.", "state")
        self._keywords_only = gauge("search_keywords_only", "1 while search by meaning is down.")
        self._fallbacks = counter("search_fallbacks", "Searches that fell back to keywords.")
        self._fallbacks_counted = 0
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
        self.count(tally(turn, outcome))

    def count(self, turn: Tally) -> None:
        self._turns.labels(turn["platform"], turn["outcome"]).inc()
        self._finished.append((turn["key"], turn["kind"], turn["at"]))
        if turn["lateness"] is not None:
            self._lateness.observe(turn["lateness"])
        for kind, role, worked, tokens_in, tokens_out in turn["calls"]:
            self._calls.labels(kind, "ok" if worked else "failed").inc()
            if kind == "model":
                self._tokens.labels(role, "in").inc(max(0, tokens_in))
                self._tokens.labels(role, "out").inc(max(0, tokens_out))

    def look_at(self, library: Library) -> None:
        """Take the library's figures for the next scrape."""
        for state, count in library.readers.files.items():
            self._files.labels(state).set(count)
        self._keywords_only.set(bool(library.keywords_only))
        self._fallbacks.inc(library.fallbacks - self._fallbacks_counted)
        self._fallbacks_counted = library.fallbacks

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
