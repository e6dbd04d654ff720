"""Batches SQLite writes into shared commits, so that several wait for the disk only once."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import Connection

T = TypeVar("T")

# No further write joins a transaction that has been open for this long.
BATCH_SECONDS = 0.05


@dataclass(slots=True)
class _Write:
    work: Callable[[Connection], Any]
    done: asyncio.Future[Any]
    result: Any = None
    error: BaseException | None = None


class GroupCommit:
    """A write that raises is rolled back alone. No write returns before it is committed."""

    def __init__(
        self, transact: Callable[[Callable[[Connection], None]], None], writer: Executor
    ) -> None:
        self._transact = transact
        self._writer = writer
        self._waiting: deque[_Write] = deque()

    async def write(self, work: Callable[[Connection], T]) -> T:
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Write(work, done))
        self._writer.submit(self._commit)
        return await done

    def _commit(self) -> None:
        if (first := self._next()) is None:
            return
        batch = [first]
        try:
            self._transact(lambda sql: self._fill(sql, batch))
        except BaseException as error:
            for write in batch:
                write.error = write.error or error
        for loop in {write.done.get_loop() for write in batch}:
            with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
                loop.call_soon_threadsafe(_tell, [w for w in batch if w.done.get_loop() is loop])

    def _fill(self, sql: Connection, batch: list[_Write]) -> None:
        until = time.monotonic() + BATCH_SECONDS
        batch[0].result = batch[0].work(sql)
        while time.monotonic() < until and (write := self._next()):
            batch.append(write)
            sql.exec_driver_sql("SAVEPOINT one")
            try:
                write.result = write.work(sql)
            except Exception as error:
                write.error = error
                # After a full disk, SQLite has undone everything: this raises, and all fail.
                sql.exec_driver_sql("ROLLBACK TO one")
            sql.exec_driver_sql("RELEASE one")

    def _next(self) -> _Write | None:
        while self._waiting:
            if not (write := self._waiting.popleft()).done.cancelled():
                return write
        return None


def _tell(batch: list[_Write]) -> None:
    for write in batch:
        if write.done.cancelled():
            continue
        if write.error:
            write.done.set_exception(write.error)
        else:
            write.done.set_result(write.result)
