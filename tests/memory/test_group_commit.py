"""Writes that share a commit still stand or fall alone."""

import asyncio
import threading

import pytest
from sqlalchemy import select

from memory.db.database import Database
from memory.people import roster
from memory.tables import people


@pytest.fixture
def store(tmp_path):
    database = Database.in_folder(tmp_path)
    database.migrate()
    yield database
    database.close()


def broken(sql, person_id):
    roster.add_person(sql, person_id, "")
    raise LookupError(person_id)


def stored(database):
    return database.read_blocking(lambda sql: set(sql.scalars(select(people.c.id))))


async def together(database, *writes):
    """Holds the writer until all the writes are waiting."""
    queued = threading.Event()
    tasks = [asyncio.create_task(w) for w in (database.write(lambda _: queued.wait(5)), *writes)]
    await asyncio.sleep(0)
    queued.set()
    return (await asyncio.gather(*tasks, return_exceptions=True))[1:]


async def test_a_failed_write_is_undone_and_its_neighbours_are_kept(store):
    outcomes = await together(
        store,
        store.write(roster.add_person, "qq:1", ""),
        store.write(broken, "qq:2"),
        store.write(roster.add_person, "qq:3", ""),
    )
    assert [type(outcome) for outcome in outcomes] == [type(None), LookupError, type(None)]
    assert stored(store) == {"qq:1", "qq:3"}


async def test_no_write_is_reported_stored_when_its_transaction_was_lost(store):
    def lose_everything(sql):
        sql.exec_driver_sql("ROLLBACK")  # As SQLite does on a full disk.
        raise OSError

    ids = ["qq:1", "qq:2"]
    first, _, last = await together(
        store,
        store.write(roster.add_person, ids[0], ""),
        store.write(lose_everything),
        store.write(roster.add_person, ids[1], ""),
    )
    assert stored(store) == {
        key for key, failed in zip(ids, (first, last), strict=True) if not failed
    }
    assert last is None
