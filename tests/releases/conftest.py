import itertools

import pytest

from tests.support.fakes.telegram import FakeTelegram
from tests.support.school import School


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else ""


@pytest.fixture
async def empty_school(database_url, tmp_path):
    async with FakeTelegram() as tg:
        # Telegram never gives an id twice.
        tg._update_ids, tg._message_ids = itertools.count(10**6), itertools.count(10**6)
        school = School(tg, tmp_path / "data")
        if database_url:
            school.settings["database_url"] = database_url
        yield school
        await school.stop()
