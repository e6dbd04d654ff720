"""What an operator watches: readiness, metrics and logs."""

import json
import logging
import re
import sys
import threading

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import NullPool, create_engine, text
from sqlalchemy.exc import OperationalError

from adapters.base import SetupError
from bot import logs
from bot.settings import Settings
from graph.traces.live import current_event
from memory.messaging import outbox
from memory.people import credentials
from tests.support.console import TUTOR
from tests.support.fakes.embeddings import FakeEmbeddings
from tests.support.services import free_port


@pytest.fixture
async def with_redis(school, redis_server):
    await school.start(redis_url=redis_server.url)
    await school.say(school.student, "/help")
    return redis_server


async def test_readiness_names_what_is_down_and_no_address(school, with_redis, console):
    client = await console.client(None)
    ready = await client.get("/readyz")
    assert ready.json() == {
        "status": "ready",
        "stores": {"database": True, "redis": True},
        "platforms": {"telegram": True},
    }

    with_redis.process.kill()
    with_redis.process.wait()
    chroma = {"chroma_url": f"http://127.0.0.1:{free_port()}"}
    console.web.state.settings = console.web.state.settings.model_copy(update=chroma)
    down = await client.get("/readyz")

    assert (ready.status_code, down.status_code) == (200, 503)
    assert down.json()["stores"] == {"database": True, "redis": False, "chroma": False}
    assert "127.0.0.1" not in down.text
    assert (await client.get("/healthz")).status_code == 200


async def test_metrics_count_what_happened_for_the_operator_alone(school, model, console):
    await school.say(school.student, "What is the chain rule?")
    await school.say(school.student, "/remind in 10 minutes to stretch")
    await school.skip(minutes=15)
    await school.app.services.database.write(outbox.add, "k", "qq:1", {}, school.clock.now() - 90)

    assert (await (await console.client(TUTOR)).get("/metrics")).status_code == 403
    scraped = (await (await console.client()).get("/metrics")).text
    found = {
        (sample.name.removeprefix("homeroom_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(scraped)
        for sample in family.samples
    }

    assert (found["queue_depth", "inbox"], found["queue_depth", "outbox"]) == (0, 1)
    assert 90 <= found["queue_oldest_seconds", "outbox"] < 150
    assert found["turn_seconds_count", "message"] == 2
    assert found["reminder_lateness_seconds_count",] == 1
    assert 240 <= found["reminder_lateness_seconds_sum",] < 400
    assert found["tokens_total", "in", "main"] > 0
    assert found["platform_up", "telegram"] == 1


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("with_text", [False, True])
def test_logs_hold_no_secret_and_by_default_no_students_words(capsys, monkeypatch, form, with_text):
    for owner, name in [(threading, "excepthook"), (sys, "unraisablehook")]:
        monkeypatch.setattr(owner, name, getattr(owner, name))
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    settings = Settings(
        log_format=form, log_text=with_text, llm_api_key="zqkey/1", redis_url="redis://:zq%40pass@h"
    )
    logs.set_up(timestamps=True, settings=settings)
    code, ours = credentials.new_secret(), logging.getLogger("bot.test")
    engine = create_engine("sqlite://", poolclass=NullPool)
    with pytest.raises(OperationalError) as failed, engine.connect() as sql:
        sql.execute(text("SELECT nothing, :said"), {"said": "my diary"})
    wrapped = SetupError(f"Could not: {failed.value}")
    wrapped.__cause__ = failed.value

    reset = current_event.set("telegram:7")
    ours.error("It failed.", exc_info=failed.value)
    ours.error("It failed: %s, %s", failed.value, wrapped)
    logging.getLogger("telegram.ext").error("Bad update: my diary\nand a second line")
    ours.error("Refused.", exc_info=ValueError("zqkey/1 zqkey%2F1 zq@pass Bearer zqother"))
    ours.info("%s", f"https://u:zqpw@h/bot123456:{'zq' * 18}/x?access_token=zqt and {code}")
    current_event.reset(reset)

    written = capsys.readouterr().err
    assert len(written.splitlines()) == 5
    assert "zq" not in written and code not in written
    assert written.count("my diary") == (4 if with_text else 0)
    assert "OperationalError" in written
    if form == "json":
        assert {json.loads(line)["event"] for line in written.splitlines()} == {"telegram:7"}


async def test_the_operator_sees_when_search_falls_back_to_keywords(school, console):
    with FakeEmbeddings() as endpoint:
        keys = {"embedding_base_url": endpoint.url, "embedding_api_key": endpoint.api_key}
        await school.start(**keys, embedding_model="words")
        await console.start()
        await school.app.services.library.settle()
        client = await console.client()

        async def seen():
            ready, lines = await client.get("/readyz"), (await client.get("/metrics")).text
            figures = re.findall(r"^homeroom_search_(?:keywords_only|\w+_total) (.*)", lines, re.M)
            return ready.status_code, ready.json().get("search"), figures

        endpoint.refusals = [429]
        await school.say(school.student, "What is the chain rule?")
        assert await seen() == (200, None, ["0.0", "0.0"])

        endpoint.fault, endpoint.retry_after = (429, {}), "120"
        assert "Calculus.md" in (await school.say(school.student, "What is a limit?")).text
        assert await seen() == (200, "keywords only", ["1.0", "1.0"])
        assert "it answered 429" in (await client.get("/")).text
        assert "it answered" not in (await (await console.client(TUTOR)).get("/")).text
