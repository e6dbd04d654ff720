import asyncio
import logging
import socket

import pytest

from adapters.base import Part, RetryLater, SetupError
from adapters.messages import Chat, MenuItem
from adapters.telegram import TelegramAdapter
from tests.support.fakes.telegram import FakeTelegram

CLASS = Chat("telegram", "-100")


def warnings(caplog):
    assert not any(record.exc_info for record in caplog.records)
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize(
    ("token", "url", "setting"),
    [
        ("1:wrong-secret", "{}", "TOKEN"),
        ("wrong secret\n?", "{}", "TOKEN"),
        (FakeTelegram.token, "{}/bot", "API_URL"),
        (FakeTelegram.token, "127.0.0.1", "API_URL"),
        (FakeTelegram.token, "http://127.0.0.1:port", "API_URL"),
    ],
)
async def test_a_wrong_setting_is_named(tg, inbox, caplog, token, url, setting):
    adapter = TelegramAdapter(token, url.format(tg.url))
    with pytest.raises(RetryLater):
        await adapter.send(CLASS, Part("Hello"))
    with pytest.raises(SetupError, match=f"^HOMEROOM_TELEGRAM_{setting} ") as raised:
        await adapter.run(inbox)
    assert token not in str(raised.value)
    with pytest.raises(SetupError, match=f"^HOMEROOM_TELEGRAM_{setting} "):
        await adapter.check()
    assert warnings(caplog) == []


async def test_sending_works_before_connecting_and_logs_no_token(tg, running, group, caplog):
    caplog.set_level(logging.DEBUG)
    adapter = TelegramAdapter(tg.token, tg.url + "/")
    await adapter.send(CLASS, Part("Hello"))
    async with running(adapter):
        await tg.until(lambda: adapter.connected)
    assert not adapter.connected
    assert tg.sent[0].text == "Hello"
    assert "sendMessage" in caplog.text
    assert tg.token.partition(":")[2] not in caplog.text


async def test_a_server_that_starts_late_is_found(running, inbox, caplog, monkeypatch):
    warned = asyncio.Event()
    logger = logging.getLogger("adapters.telegram.connect")
    monkeypatch.setattr(logger, "filters", [lambda record: warned.set() or True])
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        adapter = TelegramAdapter(FakeTelegram.token, f"http://127.0.0.1:{port}")
        with pytest.raises(RetryLater):
            await adapter.send(CLASS, Part("Hello"))
        async with running(adapter):
            await warned.wait()
            reserved.close()
            async with FakeTelegram(port=port) as tg:
                tg.say(tg.user(1, "Student"), "hello")
                await tg.confirmed()
    assert [event.text for event in inbox.events] == ["hello"]
    [warning] = warnings(caplog)
    assert "HOMEROOM_TELEGRAM_API_URL" in warning


async def test_a_second_poller_is_reported_once(tg, running, inbox, student, caplog):
    for _ in range(2):
        tg.fail_next("getUpdates", 409, "Conflict: terminated by other getUpdates request")
    tg.say(student, "hello")
    async with running(TelegramAdapter(tg.token, tg.url)):
        await tg.confirmed()
    assert len(inbox.events) == 1
    [warning] = warnings(caplog)
    assert "HOMEROOM_TELEGRAM_TOKEN" in warning


async def test_an_update_that_was_not_stored_survives_a_restart(tg, running, inbox, student):
    inbox.failures = 100
    tg.say(student, "hello")
    async with running(TelegramAdapter(tg.token, tg.url)):
        await tg.until(lambda: inbox.failures < 100)
    inbox.failures = 0
    async with running(TelegramAdapter(tg.token, tg.url)):
        await tg.confirmed()
    assert [event.text for event in inbox.events] == ["hello"]


async def test_privacy_mode_is_pointed_out(tg, running, caplog):
    tg.privacy = True
    async with running(TelegramAdapter(tg.token, tg.url)) as adapter:
        await tg.until(lambda: adapter.connected)
    [warning] = warnings(caplog)
    assert "privacy mode" in warning


async def test_check_names_the_bot_and_takes_no_updates(tg):
    assert await TelegramAdapter(tg.token, tg.url).check() == "Signed in as @Tutor_Bot."
    assert [method for method, _ in tg.calls] == ["getMe"]


async def test_the_menu_is_in_both_languages_and_admins_see_more(tg, running):
    menu = [
        MenuItem("plan", "计划", "Make a plan", "制定计划"),
        MenuItem("pending", "待办", "Waiting plans", "待审批的计划", for_tutors=True),
    ]
    async with running(TelegramAdapter(tg.token, tg.url, menu)):
        await tg.until(lambda: len(tg.menus) == 4)
    assert tg.menus["default", ""] == {"plan": "Make a plan"}
    assert tg.menus["default", "zh"] == {"plan": "制定计划"}
    assert list(tg.menus["all_chat_administrators", "zh"]) == ["plan", "pending"]
