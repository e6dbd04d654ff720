"""The SQL connection: SQLite or PostgreSQL, one whole transaction per write."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Executable, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import InterfaceError, InternalError, OperationalError

from memory import migrations
from memory.db.group_commit import GroupCommit

if TYPE_CHECKING:
    from alembic.config import Config

P = ParamSpec("P")
T = TypeVar("T")
Work = TypeVar("Work", bound=Callable[..., Any])
Upsert = sqlite.Insert | postgresql.Insert

# The database is down, full or has dropped the connection, so the same work may succeed later.
OUTAGES = (OperationalError, InterfaceError, InternalError)
# The most connections that one process holds to PostgreSQL.
CONNECTIONS = 18


class NewerDatabase(Exception):
    """The database was written by a later version of Homeroom."""


class Database:
    """Runs plain functions of a `Connection` off the event loop.

    Once started, a transaction runs to its end even if the task that awaits it is cancelled.
    """

    def __init__(self, url: str | URL) -> None:
        address = make_url(url)
        backend = address.get_backend_name()
        self.embedded = backend == "sqlite"
        if self.embedded:
            self.engine = create_engine(
                address.set(drivername="sqlite"), connect_args={"timeout": 30}, max_overflow=-1
            )
            event.listen(self.engine, "connect", _prepare_sqlite)
            self._reading = self.engine
        else:
            self.engine = create_engine(
                address.set(drivername="postgresql+psycopg"),
                connect_args={
                    "connect_timeout": 5,
                    # A process that freezes in a transaction must not keep its locks.
                    "options": "-c idle_in_transaction_session_timeout=20s",
                },
                # Large enough for search threads too. Overflow connections would not be reused.
                pool_size=CONNECTIONS,
                max_overflow=0,
                pool_pre_ping=True,
            )
            # Reads use autocommit. A transaction would double their round trips, and at READ
            # COMMITTED would not give them a single snapshot anyway.
            self._reading = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        self._readers = ThreadPoolExecutor(4, "sql-read")
        # SQLite has one writer at a time, and a queue is fairer than its busy-wait.
        self._writers = ThreadPoolExecutor(1 if self.embedded else 4, "sql-write")
        self._batches = GroupCommit(self.write_blocking, self._writers)
        # SQLite's idle read connections, kept here as a pool checkout is slower than most reads.
        self._idle: list[Connection] = []

    @classmethod
    def in_folder(cls, folder: Path) -> "Database":
        return cls(URL.create("sqlite", database=str(folder / "homeroom.db")))

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        if self.embedded and hasattr(work, "is_lookup"):
            return self.read_blocking(work, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(
            self._readers, lambda: self.read_blocking(work, *args, **kwargs)
        )

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        if self.embedded:
            return await self._batches.write(lambda sql: work(sql, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(
            self._writers, lambda: self.write_blocking(work, *args, **kwargs)
        )

    def read_blocking(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        sql = None
        with contextlib.suppress(IndexError):
            sql = self._idle.pop()
        sql = sql or self._reading.connect()
        try:
            result = work(sql, *args, **kwargs)
            sql.rollback()
        except BaseException:
            sql.close()
            raise
        if self.embedded:
            self._idle.append(sql)
        else:
            sql.close()
        return result

    def write_blocking(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        with self.engine.begin() as sql:
            if self.embedded:
                # Taking the lock first keeps a read-then-write from failing beside another process.
                sql.exec_driver_sql("BEGIN IMMEDIATE")
            return work(sql, *args, **kwargs)

    def migrate(self) -> None:
        """Bring the tables up to this version's format, in one transaction."""
        self.write_blocking(_upgrade)

    async def empty_log(self) -> bool:
        """Clear SQLite's write-ahead log, where deleted text lingers. False if it is in use."""

        def checkpoint(sql: Connection) -> bool:
            # All other writes wait for this one, so give up soon if a long read is in the way.
            sql.exec_driver_sql("PRAGMA busy_timeout=2000")
            try:
                return not sql.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            finally:
                sql.exec_driver_sql("PRAGMA busy_timeout=30000")

        return not self.embedded or await asyncio.get_running_loop().run_in_executor(
            self._writers, self.read_blocking, checkpoint
        )

    def close(self) -> None:
        self._readers.shutdown()
        self._writers.shutdown()
        while self._idle:
            self._idle.pop().close()
        self.engine.dispose()


def lookup(work: Work) -> Work:
    """Mark a small indexed read. With SQLite it runs on the event loop, as a thread is slower."""
    work.__dict__["is_lookup"] = True
    return work


def upsert(sql: Connection, table: Table) -> Upsert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return _upsert(sql.dialect.name, table)


def prepared(sql: Connection, table: Table, build: Callable[[Upsert], Executable]) -> Executable:
    """A cached upsert, as building one is slower than running it.

    `build` is part of the cache's key, so it must be a module-level function and not a lambda.
    """
    return _prepared(sql.dialect.name, table, build)


def ignoring_duplicates(statement: Upsert) -> Executable:
    return statement.on_conflict_do_nothing()


def _upsert(dialect: str, table: Table) -> Upsert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


@cache
def _prepared(dialect: str, table: Table, build: Callable[[Upsert], Executable]) -> Executable:
    return build(_upsert(dialect, table))


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def migrations_config(sql: Connection | None = None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": sql})
    folder = Path(migrations.__file__).parent
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def _upgrade(sql: Connection) -> None:
    from alembic import command
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    if sql.dialect.name == "postgresql":
        sql.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('homeroom migrations'))")
    config = migrations_config(sql)
    current = MigrationContext.configure(sql).get_current_revision()
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    if current is not None and current not in known:
        raise NewerDatabase(current)
    if current not in known[:1]:
        command.upgrade(config, "head")
