"""Of the `serve` processes on one PostgreSQL database, one leads and the others stand by."""

import asyncio
import contextlib
import socket
import time

from sqlalchemy.exc import DBAPIError

from bot.settings import Settings
from memory.db import leases
from memory.db.database import Database

_NAME = "serve"


class Lead:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        # The caller has bound this address, so an earlier holder of the same name is dead.
        self._holder = f"{socket.gethostname()} {settings.host}:{settings.port}"
        self._until = 0.0

    def is_sure(self) -> bool:
        """False once the lease may have run out, as it has after a freeze."""
        return time.monotonic() < self._until

    async def take(self) -> bool | None:
        """False if another process leads; None if the database does not say."""
        asked = time.monotonic()
        try:
            held = await self._database.write(leases.hold, _NAME, self._holder)
        except DBAPIError:
            return None
        self._until = asked + leases.SECONDS - 1 if held else 0
        return held

    async def keep(self) -> None:
        """Returns when the lead has gone to another process."""
        while await self.take() is not False:  # noqa: ASYNC110
            await asyncio.sleep(leases.RENEW_SECONDS)

    async def release(self) -> None:
        with contextlib.suppress(DBAPIError):
            await self._database.write(leases.release, _NAME, self._holder)
