"""A conversation's recent turns: recorded in SQL, and kept at hand in Redis when there is one."""

import json
import logging
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from sqlalchemy import Connection, bindparam, insert, select, update

from memory.db.database import Database, lookup
from memory.tables import turns

if TYPE_CHECKING:
    from redis.asyncio import Redis

log = logging.getLogger(__name__)

WINDOW = 12
TTL_SECONDS = 24 * 3600
# A dead Redis costs one short wait in this many seconds, not one in every turn.
RETRY_SECONDS = 15
# A turn with this intent hides every earlier one.
FRESH_START = "new"

# The prefix of `said` when the person chose an option and did not type those words.
CHOSE = "✓ "
_COLUMNS = ("event_key", "intent", "said", "replied", "created_at", "detail")
_RECORD = insert(turns)
_NEWEST_FIRST = (
    select(*(turns.c[name] for name in _COLUMNS))
    .filter_by(conversation=bindparam("conversation"), status="done")
    .order_by(turns.c.id.desc())
)
_LATEST = _NEWEST_FIRST.with_only_columns(turns.c.event_key).limit(1)
_WINDOW = _NEWEST_FIRST.limit(WINDOW)


class Marked(TypedDict):
    """A quiz question that has been answered or skipped."""

    question: str
    given: str
    # Markdown. Both are empty while the key is `withheld`, which then names the reason.
    key: str
    explanation: str
    withheld: str


class Exchange(TypedDict):
    event_key: str
    intent: str
    said: str
    replied: str
    at: NotRequired[float]
    # How many characters at the start of `replied` the model wrote. If absent, `intent` decides.
    written: NotRequired[int]
    # Whether a file, a photo, a quotation or a web page was read.
    read: NotRequired[bool]
    marked: NotRequired[Marked]
    # The model's description of each figure that went with the reply.
    drew: NotRequired[list[str]]


def exchange_of(
    event_key: str, intent: str, said: str, replied: str, at: float, detail: dict[str, Any]
) -> Exchange:
    found = Exchange(event_key=event_key, intent=intent, said=said, replied=replied, at=at)
    if "written" in detail:
        found["written"] = detail["written"]
    if detail.get("read"):
        found["read"] = True
    if "marked" in detail:
        found["marked"] = detail["marked"]
    if "drew" in detail:
        found["drew"] = detail["drew"]
    return found


def record(
    sql: Connection,
    /,
    conversation: str,
    person_id: str,
    exchange: Exchange,
    now: float,
    **more: object,
) -> None:
    row = {"conversation": conversation, "person_id": person_id, "created_at": now}
    said = {name: value for name, value in exchange.items() if name in _COLUMNS}
    sql.execute(_RECORD, {**row, **said, **more})


def rate(sql: Connection, event_key: str, helpful: bool) -> None:
    sql.execute(update(turns).where(turns.c.event_key == event_key).values(helpful=helpful))


def correct(sql: Connection, event_key: str, wrong: str, mended: str, notice: str) -> None:
    """Put a correction in place of the model's words in a turn, with code's `notice` after it."""
    for row in sql.execute(select(turns).filter_by(event_key=event_key)).all():
        rest = row.replied.replace(wrong, "", 1).strip()
        replied = "\n".join(filter(None, [mended, notice, rest]))
        detail = {**row.detail, "written": len(mended), "outcome": "corrected"}
        sql.execute(update(turns).filter_by(id=row.id).values(replied=replied, detail=detail))


def latest(sql: Connection, conversation: str) -> str | None:
    """The event key of a conversation's last turn."""
    key: str | None = sql.scalar(_LATEST, {"conversation": conversation})
    return key


@lookup
def _recent(sql: Connection, conversation: str) -> list[Exchange]:
    rows = sql.execute(_WINDOW, {"conversation": conversation}).all()
    return [exchange_of(*row) for row in reversed(rows)]


def is_choice(exchange: Exchange) -> bool:
    return exchange["said"].startswith(CHOSE)


def since_fresh_start(window: list[Exchange]) -> list[Exchange]:
    starts = [index for index, turn in enumerate(window) if turn["intent"] == FRESH_START]
    return window[starts[-1] + 1 :] if starts else window


def _keys(conversation: str) -> tuple[str, str]:
    """Where Redis has a conversation's copy, and the mark that it is not to be trusted."""
    return f"homeroom:session:{conversation}", f"homeroom:distrusted:{conversation}"


class Sessions:
    """Gives each conversation's recent turns, even if Redis is absent, down, flushed or stale."""

    def __init__(self, database: Database, redis_url: str = "") -> None:
        self._database = database
        self._redis: Redis | None = None
        self._retry_at = 0.0
        # For each active conversation: the number of turns since distilling was last requested, and
        # when it is next due anyway. Losing this only causes one extra distilling.
        self.undistilled: dict[str, tuple[int, float]] = {}
        if redis_url:
            from redis import asyncio as redis
            from redis.asyncio.retry import Retry
            from redis.backoff import NoBackoff

            self._redis = redis.Redis.from_url(
                redis_url, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 1)
            )

    async def window(self, conversation: str, last_key: str | None) -> list[Exchange]:
        """The last turns, oldest first. `last_key` is what `latest` gave."""
        if last_key is None:
            return []
        saved, distrusted = await self._call("MGET", *_keys(conversation)) or (None, None)
        if saved and not distrusted:
            window: list[Exchange] = json.loads(saved)
            if window[-1]["event_key"] == last_key:
                return window
        return await self._database.read(_recent, conversation)

    async def keep(self, conversation: str, window: list[Exchange]) -> None:
        if self._redis:
            saved = json.dumps(window[-WINDOW:], ensure_ascii=False)
            await self._call("SET", _keys(conversation)[0], saved, "EX", TTL_SECONDS)

    async def distrust(self, conversation: str) -> None:
        """Read a conversation from SQL for longer than its copy lasts, as a past turn will change.

        Deleting the copy would not do: a turn that is running would store its own, older one.
        """
        await self._call("SET", _keys(conversation)[1], 1, "EX", 2 * TTL_SECONDS)

    async def forget(self, conversations: Sequence[str]) -> bool:
        """False if there is a Redis and it could not be reached."""
        for conversation in conversations:
            self.undistilled.pop(conversation, None)
        if self._redis is None or not conversations:
            return True
        self._retry_at = min(self._retry_at, time.monotonic())
        keys = [key for conversation in conversations for key in _keys(conversation)]
        return await self._call("DEL", *keys) is not None

    async def reachable(self) -> bool:
        return bool(await self._call("PING"))

    async def close(self) -> None:
        if self._redis:
            await self._redis.aclose()

    async def _call(self, *command: str | int) -> Any:
        if self._redis is None or time.monotonic() < self._retry_at:
            return None
        from redis import RedisError

        try:
            reply = await self._redis.execute_command(*command)  # type: ignore[no-untyped-call]
        except (RedisError, OSError) as error:
            if not self._retry_at:
                log.warning(
                    "The Redis at HOMEROOM_REDIS_URL cannot be used (%s), so conversations are "
                    "read from SQL until it can.",
                    type(error).__name__,
                )
            self._retry_at = time.monotonic() + RETRY_SECONDS
            return None
        self._retry_at = 0.0
        return reply
