import asyncio
import contextlib

import pytest

from adapters.telegram import TelegramAdapter
from tests.support.fakes.telegram import FakeTelegram


class Inbox:
    """A sink that keeps what it is given, after refusing it `failures` times."""

    def __init__(self):
        self.events = []
        self.toast = ""
        self.failures = 0

    async def accept(self, event):
        if self.failures:
            self.failures -= 1
            raise OSError("disk full")
        self.events.append(event)
        return self.toast


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
async def tg():
    async with FakeTelegram() as server:
        yield server


@pytest.fixture
def running(inbox):
    @contextlib.asynccontextmanager
    async def run(adapter):
        task = asyncio.create_task(adapter.run(inbox))
        try:
            yield adapter
        finally:
            task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await task

    return run


@pytest.fixture
async def telegram(tg, running):
    async with running(TelegramAdapter(tg.token, tg.url)) as adapter:
        yield adapter


@pytest.fixture
def student(tg):
    return tg.user(1, "Student", "the_student")


@pytest.fixture
def tutor(tg):
    return tg.user(2, "老师", "the_tutor")


@pytest.fixture
def group(tg, tutor):
    return tg.group(-100, "Maths", admins=[tutor], topics=[42])
