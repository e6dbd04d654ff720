"""Workers and the queue, in one process. tests/faults kills and freezes real ones."""

import asyncio
import contextlib

import pytest
from sqlalchemy import update

from bot.cluster.worker import Worker
from bot.services import open_services
from bot.settings import Settings
from memory.tables import leases
from tests.support.fakes.model import FakeModel
from tests.support.school import PLAN
from tests.support.services import free_port
from tests.support.waiting import until

FACT = "Momentum is mass times velocity."


@contextlib.asynccontextmanager
async def a_worker(school, model, folder):
    """With a model and a folder of its own, so that a test can tell who did the work."""
    settings = Settings(**school.settings | model.settings() | {"data_dir": folder})
    coordinator, stop = school.app.dispatcher.coordinator, asyncio.Event()
    async with open_services(settings, school.clock) as services:
        worker, known = Worker(settings, services), len(coordinator.workers)
        task = asyncio.create_task(worker.work(stop))
        async with asyncio.timeout(30):
            while len(coordinator.workers) == known:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        try:
            yield worker
        finally:
            stop.set()
            await task


@pytest.fixture
async def cluster(school, postgres_url, redis_server, model_server):
    stores = {"database_url": postgres_url, "redis_url": redis_server.url}
    await school.start(**stores, chroma_url=f"http://127.0.0.1:{free_port()}", llm_silence=100)
    await school.stock()
    yield school
    await school.stop()


@pytest.mark.slow
async def test_a_worker_answers_and_serve_steps_in_without_one(cluster, model_server, tmp_path):
    model_server.reply = FACT
    async with a_worker(cluster, model_server, tmp_path / "worker"):
        answer = await cluster.say(cluster.student, "What is momentum?")
        assert answer.text.startswith(f"{FACT}\n\n📖") and "No AI model" not in answer.text
        assert "approved" in (await cluster.approved_plan(PLAN)).text
        services = cluster.app.services
        figures = await services.observe.scrape(services.database, {}, cluster.clock.now())
        assert b'homeroom_turns_total{outcome="done",platform="telegram"}' in figures
        assert b'homeroom_tokens_total{direction="in",role="main"}' in figures
    assert "No AI model" in (await cluster.say(cluster.student, "What is momentum?")).text


@pytest.mark.slow
async def test_a_worker_does_the_background_work_that_it_starts(cluster, model_server, tmp_path):
    model_server.reply = "Momentum is mass times acceleration."
    model_server.ruling = {"correct": False, "correction": FACT}
    async with a_worker(cluster, model_server, tmp_path / "worker"):
        cluster.post(cluster.student, "What is momentum?")
        await until(lambda: any(FACT in each.text for each in cluster.tg.sent))
    assert len(cluster.tg.sent) == 1


@pytest.mark.slow
async def test_a_worker_that_outlives_its_lease_cannot_commit(cluster, tmp_path, monkeypatch):
    release = asyncio.Event()

    async def late(_):
        await release.wait()
        return FACT

    async def frozen(*_):
        await asyncio.Event().wait()

    monkeypatch.setattr(Worker, "_stay_alive", frozen)
    async with FakeModel(late) as slow, a_worker(cluster, slow, tmp_path / "worker") as worker:
        original = cluster.app.dispatcher._runner.handle

        async def after_the_stalled_one(event):
            release.set()
            await asyncio.wait(worker._turns)
            return await original(event)

        monkeypatch.setattr(cluster.app.dispatcher._runner, "handle", after_the_stalled_one)
        cluster.post(cluster.student, "What is momentum?")
        await slow.asked("momentum")
        expire = update(leases).values(expires_at=0)
        await cluster.app.services.database.write(lambda sql: sql.execute(expire))
        await cluster.app.settle()
    [answer] = cluster.tg.sent
    assert "No AI model" in answer.text


@pytest.mark.slow
async def test_under_overload_classes_take_turns_and_commands_stay_quick(school, model):
    await school.start(turns_at_once=1, llm_silence=100)
    release, other = asyncio.Event(), school.tg.group(-200, "Physics")

    async def held(_):
        await release.wait()
        return FACT

    model.reply = held
    for number in range(10, 14):
        school.post(school.tg.user(number, "Student"), f"What is momentum, busy {number}?")
    await model.asked("busy")
    school.post(school.classmate, "What is momentum, elsewhere?", chat=other)
    school.post(school.student, "/help")
    await school.tg.wait_for("/remind")
    await until(lambda: len(school.tg.sent) == 3, school.clock)
    notices = {message.chat_id: message.text for message in school.tg.sent[1:]}
    assert "Several people" in notices[school.group.id] and "in the queue" in notices[other.id]
    await school.after(release.set)
    order = [request.last for request in model.answered]
    assert (len(order), "elsewhere" in order[2]) == (5, True)


@pytest.mark.slow
async def test_help_lines_do_not_wait_for_a_worker(cluster, tmp_path):
    release = asyncio.Event()

    async def held(_):
        await release.wait()
        return FACT

    async with FakeModel(held) as slow, a_worker(cluster, slow, tmp_path / "worker"):
        cluster.tg.say(cluster.student, "What is momentum?")
        await slow.asked("momentum")
        cluster.tg.say(cluster.student, "I want to kill myself")
        await cluster.tg.wait_for("12356", chat=cluster.student)
        await cluster.after(release.set)
    assert sum(FACT in message.text for message in cluster.tg.sent) == 1
