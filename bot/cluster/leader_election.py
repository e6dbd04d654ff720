"""Elects one leader among the `serve` processes on a PostgreSQL database. The rest stand by."""

import asyncio
import contextlib
import socket
import time

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from bot.settings import Settings
from memory.db import leases
from memory.db.database import Database

_NAME = "serve"


class LeaderElection:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        # The caller has bound this host and port, so any earlier holder of this name is dead.
        self._holder = f"{socket.gethostname()} {settings.host}:{settings.port}"
        self._until = 0.0
        # The database's clock less our monotonic one, at the last look.
        self._offset: float | None = None

    def is_sure(self) -> bool:
        """Whether this process surely still leads. False once its lease may have run out."""
        return time.monotonic() < self._until

    async def take(self) -> bool | None:
        """Take or renew the lease. False if another process leads; None if the database fails."""
        asked = time.monotonic()
        try:
            held = await self._database.write(self._hold)
        except DBAPIError:
            return None
        self._until = asked + leases.SECONDS - 1 if held else 0
        return held

    def _hold(self, sql: Connection) -> bool:
        expected = None if self._offset is None else time.monotonic() + self._offset
        self._offset = leases.follow_clock(sql, expected) - time.monotonic()
        return leases.hold(sql, _NAME, self._holder)

    async def keep(self) -> None:
        """Keep renewing the lease. Returns once another process has become the leader."""
        while await self.take() is not False:  # noqa: ASYNC110
            await asyncio.sleep(leases.RENEW_SECONDS)

    async def release(self) -> None:
        with contextlib.suppress(DBAPIError):
            await self._database.write(leases.release, _NAME, self._holder)
