import asyncio
import json
import os
import time
from contextlib import closing
from zipfile import ZipFile

import pytest
from alembic import command
from sqlalchemy import func, insert, select, text

from adapters.base import SetupError
from bot.app import running
from bot.cli.backups import backup, restore
from bot.settings import Settings
from bot.stores import data_folder, open_database
from memory.db import backup as copies
from memory.db import leases
from memory.db.database import Database
from memory.learner import session
from memory.messaging.uploads import Upload
from memory.people import credentials, roster
from memory.tables import inbox, people, turns
from memory.tables.materials import library_revision
from schedules.assignments import file_store
from tests.support.paths import ROOT
from tests.support.school import START

RELEASE = min((ROOT / "tests" / "releases").glob("*.zip"))


def at(folder, **more):
    return Settings(data_dir=folder, embedding_model="none", **{k: v for k, v in more.items() if v})


def opened(settings):
    return closing(open_database(settings))


def contents(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(path):
    """A restore gives the library a new id, and keeps all else."""
    return {
        name: sorted(data.splitlines())
        for name, data in contents(path).items()
        if name not in ("manifest.json", "tables/library_revision.jsonl")
    }


def altered(path, changes):
    with ZipFile(path, "w") as archive:
        for name, data in (contents(RELEASE) | changes).items():
            archive.writestr(name, data)
    return path


def say(sql, words):
    exchange = {"event_key": words, "intent": "other", "said": words, "replied": ""}
    session.record(sql, "chat", "telegram:1", exchange, START.timestamp())
    return sql.scalar(select(func.max(turns.c.id)))


@pytest.mark.slow
async def test_from_sqlite_to_postgresql_and_back(tmp_path, postgres_url):
    first, last = at(tmp_path / "first"), at(tmp_path / "last")
    server = at(tmp_path / "server", database_url=postgres_url)
    await restore(first, RELEASE, False)
    (first.prompts / "specialists").mkdir(parents=True)
    (first.prompts / "specialists/化学.md").write_text("Be brief.")
    with opened(first) as database:
        spent = database.write_blocking(say, "forgotten")
        database.write_blocking(lambda sql: sql.execute(turns.delete().filter_by(id=spent)))
        page = Upload("page", "photo", "page.jpg", bytes(range(256)))
        database.write_blocking(file_store.add, page, "work", 0.0, "essay", "telegram:1")

    backup(first, tmp_path / "1.zip")
    await restore(server, tmp_path / "1.zip", False)
    backup(server, tmp_path / "2.zip")
    await restore(server, tmp_path / "2.zip", True)
    await restore(last, tmp_path / "2.zip", False)
    backup(last, tmp_path / "3.zip")

    assert rows(tmp_path / "1.zip") == rows(tmp_path / "2.zip") == rows(tmp_path / "3.zip")
    assert (last.prompts / "specialists/化学.md").read_text() == "Be brief."
    for settings in (server, last):
        with opened(settings) as database:
            assert database.write_blocking(say, "next") == spent + 1
            assert database.read_blocking(file_store.read, ["page"]) == [page]
    with opened(server) as database:
        database.write_blocking(leases.hold, "worker/1", "1")
    with pytest.raises(SetupError, match="is running"):
        await restore(server, RELEASE, True)


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_backup_is_of_one_moment(engine, request, tmp_path, monkeypatch):
    url = request.getfixturevalue("postgres_url") if engine == "postgresql" else ""
    settings, write = at(tmp_path / "data", database_url=url), copies._write
    with opened(settings) as database:
        database.write_blocking(say, "before")

        def meanwhile(sql, table, archive):
            database.write_blocking(say, "during")
            return write(sql, table, archive)

        monkeypatch.setattr(copies, "_write", meanwhile)
        backup(settings, tmp_path / "b.zip")
    said = [json.loads(line)["said"] for line in rows(tmp_path / "b.zip")["tables/turns.jsonl"]]
    assert said == ["before"]


async def test_an_older_backup_is_migrated_and_its_source_is_not(tmp_path, postgres_url):
    old = at(tmp_path / "old")
    with closing(Database.in_folder(data_folder(old))) as database:
        database.write_blocking(lambda sql: command.upgrade(copies.migrations_config(sql), "0001"))
        add = text("INSERT INTO people (id, name) VALUES ('qq:1', :name)")
        database.write_blocking(lambda sql: sql.execute(add, {"name": "小\0明"}))
        backup(old, tmp_path / "b.zip")
        assert database.read_blocking(copies._revision) == "0001"
    new = at(tmp_path / "new", database_url=postgres_url)
    await restore(new, tmp_path / "b.zip", False)
    with closing(Database(postgres_url)) as database:
        person = database.read_blocking(lambda sql: sql.execute(select(people)).one())
    assert (person.name, person.options) == ("小\ufffd明", {})


async def test_a_refused_restore_changes_nothing(tmp_path):
    settings = at(tmp_path / "data")
    with opened(settings) as database:
        database.write_blocking(roster.add_person, "qq:1", "Kept")
    backup(settings, tmp_path / "before.zip")
    whole, manifest = RELEASE.read_bytes(), json.loads(contents(RELEASE)["manifest.json"])
    said = contents(RELEASE)["tables/turns.jsonl"].splitlines(keepends=True)
    bad = tmp_path / "bad.zip"
    flipped = whole[:9000] + bytes(200) + whole[9200:]
    for data in (b"", b"notes", whole[:-500], flipped):
        bad.write_bytes(data)
        with pytest.raises(SetupError, match="damaged"):
            await restore(settings, bad, True)
    for changes, words in [
        ({"manifest.json": "[]"}, "not a Homeroom backup"),
        ({"manifest.json": json.dumps(manifest | {"revision": "9999"})}, "newer Homeroom"),
        ({"manifest.json": json.dumps(manifest | {"format": 2})}, "newer Homeroom"),
        ({"prompts/../outside.md": "x"}, "damaged"),
        ({"tables/turns.jsonl": b"".join(said[1:]), "prompts/a.md": "x"}, "damaged"),
        ({"tables/turns.jsonl": b"".join([said[1], *said[1:]])}, "damaged"),
    ]:
        with pytest.raises(SetupError, match=words):
            await restore(settings, altered(bad, changes), True)
    with pytest.raises(SetupError, match="No such file"):
        await restore(settings, tmp_path / "absent.zip", True)
    with pytest.raises(SetupError, match="has data, which --replace"):
        await restore(settings, RELEASE, False)
    backup(settings, tmp_path / "after.zip")
    assert rows(tmp_path / "after.zip") == rows(tmp_path / "before.zip")
    assert not settings.prompts.exists()


@pytest.mark.slow
async def test_what_came_after_the_backup_is_not_served(school, redis_server, tmp_path):
    await school.start(redis_url=redis_server.url)
    settings, database = Settings(**school.settings), school.app.services.database
    await database.write(say, "before")
    now = time.time()
    cookie = await database.write(credentials.issue, "session", "operator", now)
    token = await database.write(credentials.add_token, "operator", now, "")
    claimed = {"key": "k", "conversation": "c", "event": {}, "status": "done", "attempts": 0}
    claimed |= {"received_at": START.timestamp(), "claim": "old", "worker": "gone"}
    await database.write(lambda sql: sql.execute(insert(inbox), claimed))
    library = await database.read(lambda sql: sql.scalar(select(library_revision.c.library_id)))
    await asyncio.to_thread(backup, settings, tmp_path / "b.zip")
    await school.app.services.library.add(b"A quokka is a marsupial.", "q.md", "telegram:-100")
    assert "q.md" in (await school.say(school.student, "/ask What is a quokka?")).text
    await school.app.services.sessions.keep("chat", [{"event_key": "after"}])
    with pytest.raises(SetupError, match="is running"):
        await restore(settings, tmp_path / "b.zip", True)
    with pytest.raises(SetupError, match=r"^Another Homeroom is already running[^.]*\.$"):
        async with running(settings, []):
            pass

    await school.stop()
    await restore(settings, tmp_path / "b.zip", True)
    await school.start()

    read = school.app.services.database.read
    assert "marsupial" not in (await school.say(school.student, "/ask What is a quokka?")).text
    window = await school.app.services.sessions.window("chat", await read(session.latest, "chat"))
    assert [turn["said"] for turn in window] == ["before"]
    assert await read(credentials.holder, "session", cookie, now) is None
    assert await read(credentials.holder, "token", token, now) == "operator"
    assert await read(lambda sql: sql.scalar(select(func.count(inbox.c.claim)))) == 0
    assert await read(lambda sql: sql.scalar(select(library_revision.c.library_id))) != library


def test_a_newer_database_is_refused(tmp_path):
    settings = at(tmp_path / "data")
    with opened(settings) as database:
        later = text("UPDATE alembic_version SET version_num = '9999'")
        database.write_blocking(lambda sql: sql.execute(later))
    for attempt in (lambda: opened(settings), lambda: backup(settings, tmp_path)):
        with pytest.raises(SetupError, match=r"^[^.]*written by a newer Homeroom[^.]*\.$"):
            attempt()


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and limits")
def test_the_commands(operator, tmp_path):
    import resource

    settings = at(operator.settings["data_dir"])
    with pytest.raises(SetupError, match="nothing to back up"):
        backup(settings, tmp_path)
    assert operator.run("restore", RELEASE).stdout.startswith("Restored")
    printed = operator.run("backup").stdout
    [file] = tmp_path.glob("homeroom-*.zip")
    assert file.name in printed
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(SetupError, match="exists already"):
        backup(settings, file)
    # The system refuses a write part of the way through, as a full disk does.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with opened(settings):
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
        try:
            with pytest.raises(SetupError, match=r"^No backup was written .*: File too large\.$"):
                backup(settings, tmp_path / "full.zip")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path.name for path in tmp_path.iterdir()} == {"data", file.name}
