import asyncio
import contextlib
import socket

import aiohttp
import pytest
import uvicorn
from starlette.applications import Starlette

from adapters import base
from adapters.messages import Chat, Choices, File, Outgoing, Person
from adapters.onebot import OneBotAdapter
from tests.support.fakes.onebot import BOT, FakeNapCat, seg

CLASS, STUDENT, TUTOR = 700, 21, 22
GROUP, PRIVATE = Chat("qq", str(CLASS)), Chat("qq", str(STUDENT), private=True)
AT = seg("at", qq=str(BOT))


class Events(asyncio.Queue):
    failures = 0

    async def accept(self, event):
        if self.failures:
            self.failures -= 1
            raise OSError("disk full")
        self.put_nowait(event)
        return ""

    async def next(self):
        return await asyncio.wait_for(self.get(), 10)


@pytest.fixture
async def qq():
    adapter, events = OneBotAdapter(FakeNapCat.token), Events()
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=adapter.routes()), log_config=None))
    server.capture_signals = contextlib.nullcontext
    listener = socket.create_server(("127.0.0.1", 0))
    serving = asyncio.create_task(server.serve([listener]))
    running = asyncio.create_task(adapter.run(events))
    async with FakeNapCat() as qq:
        qq.adapter, qq.events, qq.port = adapter, events, listener.getsockname()[1]
        qq.groups[CLASS] = {BOT: "admin", STUDENT: "member", TUTOR: "owner"}
        await qq.connect(qq.port)
        yield qq
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
    server.should_exit = True
    await serving


async def hear(qq, *body, user=STUDENT, group=CLASS, **fields):
    await qq.say(user, group, *body, **fields)
    return await qq.events.next()


async def send(qq, text, chat=GROUP, **fields):
    parts = await qq.adapter.render(Outgoing(chat, text, **fields))
    return [await qq.adapter.send(chat, part) for part in parts]


async def test_only_one_account_with_the_token_gets_in(qq, caplog):
    for attempt in ({"token": ""}, {"token": "wrong"}, {"account": 5}):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await qq.connect(qq.port, **attempt)
    assert "HOMEROOM_ONEBOT_TOKEN" in caplog.text
    async with aiohttp.ClientSession(f"http://127.0.0.1:{qq.port}") as http:
        for path in ("", "http", "ws"):
            async with http.post(f"/onebot/v11/{path}", json={}) as response:
                assert response.status == 404


async def test_before_connecting():
    with pytest.raises(base.RetryLater):
        await OneBotAdapter("token").send(PRIVATE, base.Part("hello"))
    with pytest.raises(base.SetupError, match="HOMEROOM_ONEBOT_TOKEN"):
        await OneBotAdapter(" ").run(Events())


async def test_what_addresses_the_bot(qq):
    for body, text, addressed in [
        (["so ", AT, " what is it?"], "so what is it?", True),
        (["／计划 函数"], "/计划 函数", True),
        (["/HELP"], "/help", True),
        (["1"], "1", False),
        (["/usr/bin"], "/usr/bin", False),
        ([seg("at", qq="all"), " /help"], "@all /help", False),
    ]:
        event = await hear(qq, *body)
        assert (event.text, event.addressed, event.sender.admin) == (text, addressed, False)
    event = await hear(qq, message=f"[CQ:at,qq={BOT}] a&#91;0&#93;", user=TUTOR)
    assert (event.text, event.addressed, event.sender.admin) == ("a[0]", True, True)
    assert (await hear(qq, "hi", group=None, group_id=CLASS)).chat == PRIVATE


async def test_ids_survive_collisions_and_redelivery(qq):
    ids = [(await hear(qq, "a", message_id=7, time=when)).event_id for when in (1, 1, 2)]
    assert ids[0] == ids[1] != ids[2]


async def test_quotes(qq):
    (own,) = await send(qq, "Which one?")
    for _ in ("known to NapCat", "forgotten"):
        event = await hear(qq, seg("reply", id=own), "2")
        assert (event.reply_to, event.quoted, event.addressed) == (own, "Which one?", True)
        qq.messages.clear()
    sheet = await hear(qq, "sheet", qq.upload("photo", "", b"png"), user=TUTOR)
    quote = seg("reply", id=sheet.message_id)
    event = await hear(qq, quote, seg("at", qq=str(TUTOR)), " ", AT, " /ask why")
    assert (event.text, event.reply_to, event.quoted) == ("/ask why", "", "sheet")
    assert await qq.adapter.fetch(event.attachments[0], 99) == b"png"
    qq.groups[701] = {}
    assert not (await hear(qq, quote, AT, "why", group=701)).quoted


async def test_order_holds_through_bad_frames_and_a_failing_store(qq):
    qq.events.failures = 2
    await qq.socket.send_str("not json")
    await qq.say(STUDENT, CLASS, {"type": "text"})
    await qq.say(BOT, CLASS, "my own")
    await qq.say(STUDENT, CLASS, seg("reply", id="5"), AT, "first")
    assert (await hear(qq, "second")).text == "first"
    assert (await qq.events.next()).text == "second"


async def test_members_and_admins(qq):
    for notice, user, kind in [("increase", BOT, "joined"), ("decrease", STUDENT, "left")]:
        await qq.post("notice", notice_type=f"group_{notice}", group_id=CLASS, user_id=user)
        assert (await qq.events.next()).kind == kind
    assert [each.id for each in await qq.adapter.admins(GROUP)] == [str(TUTOR)]
    assert await qq.adapter.admins(Chat("qq", "9")) is None


async def test_long_prompts_and_files(qq):
    await send(qq, "**Step** $x^2$. " * 400, choices=Choices("p", ("Yes", "No"), hint="Pick."))
    assert "".join(each["text"] for each in qq.sent).count("x²") == 400
    assert qq.sent[-1]["text"].endswith("1. Yes\n2. No\nPick.")
    await send(qq, "See", files=tuple(File.of(k, "n", b"x") for k in ("photo", "voice", "file")))
    shown = [(each["text"], each["files"][0][0]) for each in qq.sent[-3:]]
    assert shown == [("", "voice"), ("", "file"), ("See", "photo")]


async def test_strangers_are_reached_through_a_shared_group(qq):
    await send(qq, "Your plan", PRIVATE)
    assert (qq.sent[0]["user"], qq.sent[0]["group"]) == (STUDENT, None)
    for chat in (Chat("qq", "99", private=True), Chat("qq", "98")):
        with pytest.raises(base.Unreachable):
            await send(qq, "hello", chat)


async def test_a_recalled_question_or_absent_person_loses_no_message(qq):
    await send(qq, "Here", reply_to="5", mentions=(Person("99", "Student B"),))
    assert [each["text"] for each in qq.sent] == ["Student B Here"]


async def test_what_surely_did_not_arrive_is_not_left_in_doubt(qq):
    for words, error in [
        ("网络连接异常!", base.RetryLater),
        ("rich media transfer failed", base.Undeliverable),
        ("文件上传失败: timeout", base.Undeliverable),
    ]:
        qq.faults.append((1200, words, False))
        with pytest.raises(error):
            await send(qq, "See", files=(File.of("photo", "a.png", b"x"),))


async def test_reconnecting_and_signing_out(qq):
    await qq.connect(qq.port)
    await send(qq, "again")
    await qq.post("notice", notice_type="bot_offline")
    await hear(qq, "hello")
    with pytest.raises(base.RetryLater):
        await send(qq, "later")
    await qq.post("meta_event", meta_event_type="heartbeat", status={"online": True})
    await hear(qq, "hello")
    assert await send(qq, "now")


async def test_working_is_one_reaction(qq):
    event = await hear(qq, AT, "why?")
    await qq.adapter.show_working(GROUP)
    await qq.adapter.show_working(GROUP)
    await qq.changed()
    assert [(a, p["message_id"]) for a, p in qq.calls] == [("set_msg_emoji_like", event.message_id)]


async def test_report_10_only_the_owner_is_notified(qq):
    title = "@everyone <@&123> [CQ:at,qq=all] revise"
    await send(qq, title, mentions=(Person(str(STUDENT)), Person("all")))
    assert (qq.sent[0]["text"], qq.sent[0]["notified"]) == (title, [str(STUDENT)])


async def test_report_15_a_timeout_is_not_resent_and_can_be_answered(qq):
    qq.faults.append((1200, "Timeout: NTEvent serviceAndMethod:NodeIKernelMsgService", True))
    with pytest.raises(base.OutcomeUnknown):
        await send(qq, "Revise", mentions=(Person(str(STUDENT)),))
    (sent,) = qq.sent
    assert (await hear(qq, seg("reply", id=str(sent["id"])), "1")).addressed


@pytest.mark.parametrize("kind", ["photo", "file", "voice"])
async def test_report_16_downloads_outlive_an_expired_address(qq, kind):
    (attachment,) = (await hear(qq, qq.upload(kind, "a.pdf", b"data"), group=None)).attachments
    qq.rkey += 1
    assert (attachment.kind, await qq.adapter.fetch(attachment, 4)) == (kind, b"data")
    with pytest.raises(base.TooLarge):
        await qq.adapter.fetch(attachment, 3)
    qq.files.clear()
    with pytest.raises(base.Unavailable):
        await qq.adapter.fetch(attachment, 4)
