"""`Courier` and `Scheduler`, built with release 0.1.0's arguments, still follow plans' rules."""

import pkgutil
from datetime import date

import pytest

from adapters.messages import Chat, Person
from tests.support.enrolment import enrol


@pytest.fixture
async def school(school, monkeypatch):
    courier, scheduler = map(
        pkgutil.resolve_name, ("bot.courier:Courier", "bot.scheduler:Scheduler")
    )
    monkeypatch.setattr("bot.app.Delivery", lambda *given: courier(*given[:5]))
    monkeypatch.setattr("bot.app.Scheduler", lambda *given: scheduler(*given[:2]))
    await school.start()
    assert isinstance(school.app.delivery, courier) and isinstance(school.app.scheduler, scheduler)
    for number in ("1", "2"):
        where = (Chat("telegram", "-100"), Person(number, f"Student {number}"), "Asia/Shanghai")
        when = (date(2027, 3, 2), 60, school.clock.now())
        await school.app.services.database.write(enrol, *where, *when)
    return school


async def test_a_class_shares_one_push_and_a_stale_one_is_written_again(school):
    await school.hold_next_push(due_in=21.5 * 3600 + 60, held_for=3600)

    [push] = [*await school.skip(seconds=2), *await school.skip(seconds=1)]

    assert sorted(push.notified) == [1, 2] and "late" in push.text


async def test_a_private_push_that_is_refused_is_announced_in_the_group(school):
    await school.say(school.student, "/settings private on")

    sent = {tuple(message.notified): message.text for message in await school.next_day()}

    assert "Maths" not in sent[1,] and "Maths" in sent[2,]
