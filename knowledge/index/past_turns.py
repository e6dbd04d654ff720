"""Finds a student's past exchanges by meaning. SQL holds the vectors, and Chroma a copy."""

import asyncio
import hashlib
import logging
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection, delete, exists, select

from knowledge import store
from knowledge.index.chroma import ChromaIndex
from knowledge.index.cosine import cosines, matrix
from knowledge.index.vectors import QUERY_SECONDS, RETRY_SECONDS, Vectors
from knowledge.threads import CHROMA_UPKEEP, SEARCHES, Threads, detached
from memory.db.database import Database, upsert
from memory.tables import turns
from memory.tables.learner import recollections, summaries
from memory.tables.materials import library_revision

T = TypeVar("T")
log = logging.getLogger(__name__)

# The least similarity for a match, on a scale from 0 (small talk) to 1 (identical).
CLOSE = 0.4
NEAREST = 16
# Up to this many exchanges of one account, comparing all is quicker than asking Chroma.
FEW = 100
UPKEEP_SECONDS = 120


class PastTurnIndex:
    """Each account has its own Chroma collection, which holds no text and can be dropped whole.

    The vectors in SQL are compared directly while they are few, until Chroma has caught up, and in
    a process that cannot open Chroma.
    """

    def __init__(self, database: Database, chroma: ChromaIndex, vectors: Vectors | None) -> None:
        self._database = database
        self._chroma = chroma
        self._vectors = vectors
        # For each account and model: its collection, and the last turn in it from each place.
        self._copies: dict[tuple[str, str], tuple[Any, dict[str, int]]] = {}
        self._copying: asyncio.Task[None] | None = None
        self._retry_at = 0.0

    async def embed(self, texts: Sequence[str]) -> tuple[str, list[bytes]]:
        """The model's id and a vector for each text, or "" and none."""
        return await self._vectors.embed(texts) if self._vectors and texts else ("", [])

    async def near(self, query: str, latest: Mapping[tuple[str, str], int]) -> list[int]:
        """The ids of the turns closest to a query, best first.

        The query must just have been searched for, as its vector is reused. `latest` gives, for
        each account and place that may be drawn on, the id of its last distilled turn.
        """
        asked = self._vectors.asked.get(query) if self._vectors else None
        if not asked:
            return []
        model, vector, floor = asked
        found: dict[str, float] = {}
        for person_id in {person_id for person_id, _ in latest}:
            places = {place: last for (who, place), last in latest.items() if who == person_id}
            found |= await self._compare(person_id, places, model, vector)
        close = [key for key in found if found[key] >= floor + CLOSE * (1 - floor)]
        return [int(key) for key in sorted(close, key=found.__getitem__, reverse=True)[:NEAREST]]

    async def forget(self, person_ids: Sequence[str]) -> bool:
        await self._database.write(_forget, person_ids)

        def drop(client: Any) -> None:
            theirs = tuple(self._prefix(person_id) for person_id in person_ids)
            self._copies = {k: v for k, v in self._copies.items() if k[0] not in person_ids}
            for collection in client.list_collections():
                if collection.name.startswith(theirs):
                    client.delete_collection(collection.name)

        return self._chroma.unused or await self._change(drop)

    async def prune(self) -> bool:
        await self._database.write(_prune)

        def drop(client: Any) -> None:
            self._copies, ours = {}, self._prefix()
            for collection in client.list_collections():
                if collection.name.startswith(ours):
                    held = collection.get(include=[])["ids"]
                    gone = set(held) - self._database.read_blocking(_present, held)
                    if len(gone) == len(held):
                        client.delete_collection(collection.name)
                    elif gone:
                        collection.delete(list(gone))

        return self._chroma.unused or await self._change(drop)

    async def settle(self) -> None:
        if self._copying:
            await asyncio.wait([self._copying])

    async def close(self) -> None:
        if self._copying:
            self._copying.cancel()
        await self.settle()

    async def _compare(
        self, person_id: str, places: dict[str, int], model: str, vector: bytes
    ) -> dict[str, float]:
        collection, held = self._copies.get((person_id, model), (None, {}))
        if collection and all(held.get(place, 0) >= last for place, last in places.items()):
            here = None if held.keys() <= places.keys() else {"place": {"$in": _marks(places)}}
            try:
                found = await self._ask(
                    lambda: collection.query(
                        matrix([vector]), n_results=NEAREST, where=here, include=["distances"]
                    ),
                    QUERY_SECONDS,
                    SEARCHES,
                )
                pairs = zip(found["ids"][0], found["distances"][0], strict=True)
                return {key: 1 - distance for key, distance in pairs}
            except Exception:
                self._lose()

        def measure(sql: Connection) -> tuple[int, dict[str, float]]:
            rows = _stored(sql, person_id, model).items()
            allowed = {key: its for key, (place, its) in rows if place in places}
            return len(rows), cosines(vector, allowed)

        count, compared = await self._database.read(measure)
        idle = not self._copying or self._copying.done()
        if count > FEW and idle and time.monotonic() >= self._retry_at:
            self._copying = asyncio.create_task(self._copy(person_id, model))
        return compared

    async def _copy(self, person_id: str, model: str) -> None:
        def copy(client: Any) -> None:
            # Read with Chroma's lock held, so that nothing is put back after `forget`.
            latest = self._database.read_blocking(_latest, person_id)
            if not (rows := self._database.read_blocking(_stored, person_id, model)):
                return
            self._database.write_blocking(_name_library)
            collection = client.get_or_create_collection(
                self._prefix(person_id) + model,
                configuration={"hnsw": {"space": "cosine"}},
                embedding_function=None,
            )
            held = set(collection.get(include=[])["ids"])
            if gone := list(held - rows.keys()):
                collection.delete(gone)
            if new := list(rows.keys() - held):
                places, vectors = zip(*(rows[key] for key in new), strict=True)
                collection.upsert(new, matrix(vectors), [{"place": at} for at in _marks(places)])
            self._copies[person_id, model] = collection, latest

        if not await self._change(copy):
            self._retry_at = time.monotonic() + RETRY_SECONDS

    async def _change(self, work: Callable[[Any], None]) -> bool:
        try:
            return await self._ask(lambda: self._chroma.lend(work), UPKEEP_SECONDS, CHROMA_UPKEEP)
        except Exception:
            self._lose()
            return False

    async def _ask(self, work: Callable[[], T], seconds: float, threads: Threads) -> T:
        # Chroma's HTTP client has no timeout of its own.
        async with asyncio.timeout(seconds):
            return await (detached(work) if self._chroma.remote else threads.run(work))

    def _lose(self) -> None:
        log.debug("Chroma failed, so past exchanges are compared from SQL.", exc_info=True)
        self._copies, self._retry_at = {}, time.monotonic() + RETRY_SECONDS

    def _prefix(self, person_id: str = "") -> str:
        ours = f"recall-{self._database.read_blocking(store.library_id)}-"
        return f"{ours}{_marks([person_id])[0]}-" if person_id else ours


def _marks(names: Sequence[str] | Mapping[str, int]) -> list[str]:
    return [hashlib.sha256(name.encode()).hexdigest()[:24] for name in names]


def _name_library(sql: Connection) -> None:
    """Give the library an id if it has none yet, since collection names include it."""
    row = {"id": 1, "token": "", "library_id": uuid.uuid4().hex}
    sql.execute(upsert(sql, library_revision).on_conflict_do_nothing(), row)


def _stored(sql: Connection, person_id: str, model: str) -> dict[str, tuple[str, bytes]]:
    rows = sql.execute(select(recollections).filter_by(person_id=person_id, model=model))
    return {str(row.turn_id): (row.place, row.vector) for row in rows}


def _latest(sql: Connection, person_id: str) -> dict[str, int]:
    query = select(summaries).filter_by(person_id=person_id).order_by(summaries.c.through)
    return {row.place: row.through for row in sql.execute(query)}


def _present(sql: Connection, keys: Sequence[str]) -> set[str]:
    ids = recollections.c.turn_id
    return set(map(str, sql.scalars(select(ids).where(ids.in_([int(key) for key in keys])))))


def _forget(sql: Connection, person_ids: Sequence[str]) -> None:
    sql.execute(delete(recollections).where(recollections.c.person_id.in_(person_ids)))


def _prune(sql: Connection) -> None:
    """Delete the recollections whose turn is gone, and the summaries whose last turn is."""
    for table, turn_id in ((recollections, "turn_id"), (summaries, "through")):
        sql.execute(delete(table).where(~exists().where(turns.c.id == table.c[turn_id])))
