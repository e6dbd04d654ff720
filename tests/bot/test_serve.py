"""The real `homeroom serve` process, killed at the worst moments."""

import asyncio
import os
import re
from datetime import UTC, datetime, timedelta

import httpx
import pytest
import redis

from bot.evals.harness import open_harness
from bot.settings import Settings
from knowledge.library import SAMPLE
from tests.support.fakes.telegram import FakeTelegram

DAY = 24 * 3600


@pytest.fixture
async def tg(operator):
    async with FakeTelegram() as server:
        server.student, server.classmate = server.user(1, "Student A"), server.user(2, "Student B")
        server.tutor = server.user(3, "Tutor")
        server.room = server.group(-100, "Maths", admins=[server.tutor], topics=[42])
        operator.settings |= {"telegram_token": server.token, "telegram_api_url": server.url}
        yield server


async def ask(tg, text, wanted):
    """Returns once the bot has recorded its reply, which a second reply to that chat proves."""
    last = tg.sent[-1] if tg.sent else None
    tg.say(tg.student, text, tg.room, topic=42)
    reply = await tg.wait_for(wanted, after=last, timeout=150)
    tg.say(tg.classmate, "/new", tg.room)
    await tg.wait_for("afresh", after=reply)
    return reply


def in_days(days):
    return (datetime.now(UTC) + timedelta(days)).date()


def until_push(news):
    first = datetime.fromisoformat(re.search(r"\d{4}-\d\d-\d\d \d\d:\d\d", news.text)[0] + "Z")
    return (first - datetime.now(UTC)).total_seconds()


@pytest.mark.slow
@pytest.mark.parametrize("memory", ["sql", "redis", "flushed"])
async def test_the_whole_story_through_a_crash(operator, tg, model_server, memory, request):
    if memory != "sql":
        operator.settings["redis_url"] = request.getfixturevalue("redis_server").url
    assert operator.run("ingest", SAMPLE).returncode == 0
    await operator.serve(**model_server.settings())

    await ask(tg, "@Tutor_Bot What is the chain rule?", "Source: Calculus.md")
    plan = f"/plan calculus and mechanics, exam on {in_days(90)}, 60 minutes a day"
    card = await ask(tg, plan, lambda message: "Approve" in message.buttons)
    assert "Only a tutor" in await tg.press(tg.classmate, card, "Approve")
    if memory == "flushed":
        with redis.Redis.from_url(operator.settings["redis_url"]) as client:
            assert client.dbsize()
            client.flushall()
    await ask(tg, "@Tutor_Bot What is momentum?", "Source: Mechanics.md")
    assert "What is the chain rule?" in model_server.answered[-1].everything

    await operator.kill()
    await operator.serve()
    assert "Approve" in await tg.press(tg.tutor, card, "Approve")
    news = await tg.wait_for("approved your plan")
    assert "already answered" in await tg.press(tg.tutor, card, "Reject")
    await ask(tg, "/reminders", "your plan for")

    await operator.kill()
    await operator.serve(ahead=until_push(news))
    push = await tg.wait_for(lambda message: "Done" in message.buttons)
    await ask(tg, "/help", "Homeroom")
    await operator.kill()
    await operator.serve(ahead=until_push(news) + 3600)
    await ask(tg, "/reminders", "your plan for")

    assert (push.topic, push.notified) == (42, [tg.student.id])
    assert sum("day 1 of" in message.text for message in tg.sent) == 1
    assert sum("approved your plan" in message.text for message in tg.sent) == 1
    async with httpx.AsyncClient() as client:
        health = await client.get(f"http://127.0.0.1:{operator.settings['port']}/healthz")
    assert health.json()["connected"] == {"telegram": True}
    assert await operator.stop() == 0
    assert "Traceback" not in operator.log


@pytest.mark.slow
async def test_a_question_waiting_on_the_model_is_answered_after_a_crash(
    operator, tg, model_server
):
    model_server.reply = lambda _: asyncio.Event().wait()
    await operator.serve(**model_server.settings())
    update = tg.say(tg.student, "What is a prime number?")
    await model_server.asked("prime")
    await tg.confirmed()

    await operator.kill()
    model_server.reply = "It has exactly two factors."
    tg.redeliver(update)
    await operator.serve()

    await tg.confirmed()
    tg.say(tg.student, "/new")
    await tg.wait_for("afresh")
    assert sum("two factors" in message.text for message in tg.sent) == 1


@pytest.mark.slow
async def test_a_refused_token_is_one_sentence(operator, tg):
    await operator.serve(telegram_token="7000:wrong-secret")

    assert await operator.process.wait() == 2
    assert "HOMEROOM_TELEGRAM_TOKEN" in operator.log.splitlines()[-1]
    assert "wrong-secret" not in operator.log
    assert "Traceback" not in operator.log


@pytest.mark.timeout(900)
@pytest.mark.skipif(not os.environ.get("TEST_LLM_BASE_URL"), reason="needs a real model server")
async def test_the_story_with_a_real_model(operator, tg):
    assert operator.run("ingest", SAMPLE).returncode == 0
    await operator.serve(
        llm_base_url=os.environ["TEST_LLM_BASE_URL"],
        llm_model=os.environ["TEST_LLM_MODEL"],
        llm_api_key=os.environ.get("TEST_LLM_API_KEY", ""),
    )

    answer = await ask(tg, "@Tutor_Bot What is the chain rule?", "Calculus.md")
    plan = f"/plan calculus and world history, exam on {in_days(30)}, 45 minutes a day"
    card = await ask(tg, plan, lambda message: "Approve" in message.buttons)
    await operator.kill()
    await operator.serve()
    await tg.press(tg.tutor, card, "Approve")
    news = await tg.wait_for("approved your plan")
    await operator.stop()
    await operator.serve(ahead=until_push(news))
    push = await tg.wait_for(lambda message: "Done" in message.buttons)

    print(answer.text, card.text, push.text, sep="\n\n")
    assert "not answering" not in answer.text
    assert max(re.findall(r"\d{4}-\d\d-\d\d", card.text)) == str(in_days(30))
    assert 0 < sum(map(int, re.findall(r"\((\d+) min\)", push.text))) <= 45


@pytest.mark.timeout(3600)
@pytest.mark.skipif(not os.environ.get("TEST_LLM_BASE_URL"), reason="needs a real model server")
async def test_a_real_models_words_arrive_at_default_settings(tmp_path):
    settings = Settings(
        data_dir=tmp_path,
        llm_base_url=os.environ["TEST_LLM_BASE_URL"],
        llm_model=os.environ["TEST_LLM_MODEL"],
        llm_api_key=os.environ.get("TEST_LLM_API_KEY", "none"),
    )
    plan = f"/plan world history, exam on {in_days(30)}, 45 minutes a day"
    async with open_harness(settings) as room:
        for text in ("Who painted the Mona Lisa?", "where was he born", "什么是光合作用？", plan):
            reply = await room.say("1", text)
            calls = [(c.outcome, c.tokens_in, c.tokens_out, round(c.seconds)) for c in reply.calls]
            print(f"> {text}\n{reply.text}\n{reply.seconds:.0f} s, calls: {calls}\n")
            assert any(call.outcome == "ok" and call.tokens_out for call in reply.calls)
            assert not re.search("not answering|没有响应|not sure about|no usable", reply.text)
        assert "Approve" in reply.choices.options
