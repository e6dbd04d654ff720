"""Setting the machine's clock changes no interval."""

import asyncio
import time

import pytest
import time_machine
from sqlalchemy import update

from adapters.base import Pace
from adapters.messages import Chat
from bot.cluster.leader_election import LeaderElection
from bot.pipeline.rate_limit import RateLimiter
from bot.settings import Settings
from graph.models.breaker import FIRST_PAUSE, Breaker
from memory import tables
from memory.db import leases
from schedules.app_clock import Clock
from tests.support.waiting import until

HOUR = 3600


@pytest.fixture
def set_clock(monkeypatch):
    real = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: real() + seconds)


async def test_an_active_chat_is_answered_after_the_clock_is_set_back(school, set_clock):
    await school.start(limits="on")
    await school.say(school.student, "/new")
    set_clock(-HOUR)
    school.post(school.student, "/new")

    assert await until(lambda: len(school.tg.sent) == 2, school.clock) < 60


@pytest.mark.parametrize("jump", [-HOUR, HOUR])
async def test_rates_and_breakers_last_as_long_as_they_would_have(set_clock, jump):
    clock, chat = Clock(), Chat("test", "1")
    pacer, breaker = RateLimiter(Pace(overall=((1, FIRST_PAUSE),)), clock), Breaker(clock)
    await pacer.take(chat)
    breaker.failed(object())

    set_clock(jump)
    clock.advance(FIRST_PAUSE - 5)
    assert (pacer.take_spare(chat), breaker.blocks) == (False, True)
    clock.advance(5)
    assert (pacer.take_spare(chat), breaker.blocks) == (True, False)


async def test_a_student_still_hears_soon_that_a_tutor_was_reached(school, set_clock):
    await school.whisper(school.tutor, "/help")
    await school.say(school.student, "/new")
    await school.whisper(school.student, "I want to kill myself")
    before = len(school.tg.sent)

    set_clock(-HOUR)
    await school.skip(seconds=10)

    assert [each.chat_id for each in school.tg.sent[before:]] == [school.student.id]


async def test_a_reminder_keeps_its_time_of_day_and_comes_once(school, set_clock):
    await school.whisper(school.student, "/remind every day at 21:00 stretch")
    assert len(await school.skip(hours=11, minutes=1)) == 1

    set_clock(-HOUR)
    assert await school.skip(hours=24, minutes=55) == []
    assert len(await school.skip(minutes=5)) == 1


@pytest.mark.slow
async def test_the_scheduler_goes_on_ticking(school):
    await school.whisper(school.student, "/remind in 5 minutes stretch")
    # APScheduler reads the time through `datetime`, which `set_clock` leaves alone.
    with time_machine.travel(time.time() - HOUR):
        school.clock.advance(HOUR + 360)
        await school.tg.wait_for("Reminder: stretch")


@pytest.mark.slow
@pytest.mark.parametrize("jump", [-HOUR, HOUR])
async def test_a_lease_is_neither_lost_nor_stretched(school, postgres_url, monkeypatch, jump):
    await school.start(database_url=postgres_url)
    database = school.app.services.database
    leader, standby = (LeaderElection(database, Settings(port=port)) for port in (1, 2))
    assert (await leader.take(), await standby.take()) == (True, False)

    monkeypatch.setattr(leases, "_NOW", leases._NOW + jump)
    assert await standby.take() is False

    run_out = update(tables.leases).values(expires_at=tables.leases.c.expires_at - leases.SECONDS)
    await database.write(lambda sql: sql.execute(run_out))
    assert await standby.take() is True


async def test_an_answer_is_still_shown_as_it_is_written(school, model, set_clock):
    async def write(_):
        yield "Momentum is mass times velocity. " * 6
        set_clock(-HOUR)
        while not school.tg.sent:
            school.clock.advance(0.1)
            yield "And so on. "
            await asyncio.sleep(0.01)

    model.reply = write
    started = school.clock.monotonic()
    answer = await school.whisper(school.student, "What is momentum?")

    assert answer.versions[0].endswith("…")
    assert school.clock.monotonic() - started < 60
