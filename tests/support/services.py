"""Real Redis and PostgreSQL for the tests. Without them a test skips, except in CI."""

import os
import shutil
import socket
import subprocess
import uuid

import pytest
from sqlalchemy import create_engine, make_url

from memory.db.database import Database


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RedisServer:
    """A server of the test's own, so that it can be flushed and stopped."""

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert any("Ready to accept" in line for line in self.process.stdout)

    def stop(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def redis_server():
    if not shutil.which("redis-server"):
        missing("redis-server is not installed")
    server = RedisServer()
    server.start()
    yield server
    if server.process.poll() is None:
        server.stop()


@pytest.fixture
def postgres_url():
    """An empty database on the server that TEST_POSTGRES_URL names."""
    if not os.environ.get("TEST_POSTGRES_URL"):
        missing("TEST_POSTGRES_URL is not set")
    url = make_url(os.environ["TEST_POSTGRES_URL"])
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    name = f"test_{uuid.uuid4().hex}"
    with engine.connect() as sql:
        sql.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        sql.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def database(tmp_path):
    database = Database.in_folder(tmp_path)
    database.migrate()
    yield database
    database.close()


@pytest.fixture(params=["sqlite", "postgresql"])
def any_database(request, tmp_path):
    """A test that uses this runs on each engine."""
    if request.param == "sqlite":
        database = Database.in_folder(tmp_path)
    else:
        database = Database(request.getfixturevalue("postgres_url"))
    database.migrate()
    yield database
    database.close()
