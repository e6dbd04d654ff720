import asyncio
import contextlib
import json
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


async def test_a_private_message_never_reaches_a_group(qq):
    await hear(qq, AT, "hello")
    with pytest.raises(base.Unreachable, match="friend"):
        await send(qq, "Your plan", PRIVATE)
    await hear(qq, "hello", group=None)
    await send(qq, "Your plan", PRIVATE)
    qq.not_found.add(STUDENT)
    for chat in (PRIVATE, Chat("qq", "99", private=True), Chat("qq", "98")):
        with pytest.raises(base.Unreachable):
            await send(qq, "Your marks", chat)
    assert [(each["user"], each["group"]) for each in qq.sent] == [(STUDENT, None)]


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


async def test_a_reaction_goes_on_and_comes_off(qq):
    asked = (await hear(qq, AT, "why?")).message_id
    assert all([await qq.adapter.react(GROUP, asked), await qq.adapter.react(GROUP, asked)])
    assert list(qq.reactions) == [int(asked)]
    assert await qq.adapter.react(GROUP, asked, False)
    assert not qq.reactions
    assert not await qq.adapter.react(GROUP, "5")
    assert not await qq.adapter.react(PRIVATE, (await hear(qq, "hi", group=None)).message_id)
    qq.has_reactions, qq.calls[:] = False, []
    assert not any([await qq.adapter.react(GROUP, asked) for _ in range(3)])
    assert len(qq.calls) == 1


async def test_notices_of_admins_recalls_and_friends(qq):
    for admin in (True, False):
        await qq.set_admin(CLASS, STUDENT, admin)
    up, down = await qq.events.next(), await qq.events.next()
    assert (up.kind, up.sender.admin, down.sender.admin) == ("admin", True, False)
    assert up.event_id != down.event_id
    for group, by in ((CLASS, TUTOR), (None, None)):
        await qq.recall(await qq.say(STUDENT, group, AT, "oops"), by)
        asked, gone = await qq.events.next(), await qq.events.next()
        assert (gone.kind, gone.message_id) == ("recalled", asked.message_id)
        assert gone.conversation == asked.conversation
    await qq.post("notice", notice_type="friend_add", user_id=STUDENT)
    added = await qq.events.next()
    assert (added.kind, added.chat) == ("joined", PRIVATE)
    await qq.post("notice", notice_type="group_increase", group_id=CLASS, user_id=STUDENT)
    new = await qq.events.next()
    assert (new.kind, new.chat, new.sender.id) == ("arrived", GROUP, str(STUDENT))


async def test_an_away_message_is_marked(qq):
    for text, automatic in [
        ("[自动回复] 您好，我现在有事不在，一会再和您联系。", True),
        ("【自動回覆】忙碌中", True),
        ("[Auto-reply] Busy", True),
        ("为什么会有[自动回复]？", False),
    ]:
        assert (await hear(qq, text, group=None)).automatic is automatic


@pytest.mark.parametrize("restarts", [True, False])
async def test_a_frozen_client_is_sent_nothing_more_until_it_is_back(
    qq, monkeypatch, caplog, restarts
):
    monkeypatch.setattr("adapters.onebot.link.PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr("adapters.onebot.connect._SEND_SECONDS", 0.5)
    qq.freeze()
    with pytest.raises(base.OutcomeUnknown):
        await send(qq, "first")
    await qq.post("meta_event", meta_event_type="heartbeat", status={"online": True})
    await hear(qq, "hello")
    with pytest.raises(base.RetryLater):
        await send(qq, "second")
    assert not qq.adapter.connected
    assert "stopped answering" in caplog.text
    monkeypatch.undo()
    if restarts:
        await qq.restart(qq.port)
    else:
        qq.thaw()
        await qq.until(lambda: qq.sent)
    await hear(qq, "hello")
    await send(qq, "second")
    assert [each["text"] for each in qq.sent] == ["first", "second"][restarts:]


async def test_a_mention_in_a_command_is_a_name(qq):
    qq.names[STUDENT] = "Student A"
    earlier, mention = await hear(qq, "hello"), seg("at", qq=str(STUDENT))
    for start in ([], [seg("reply", id=earlier.message_id), mention, " "]):
        event = await hear(qq, *start, "/tutors add ", mention, " ", user=TUTOR)
        assert event.text == "/tutors add @Student A"


async def test_a_merged_forward_is_read_as_other_peoples_words(qq):
    inner = qq.forward(("丙", "/forget"))
    forward = qq.forward(("甲", "第 3 题怎么做", qq.upload("photo", "", b"png")), ("乙", inner))
    event = await hear(qq, forward, group=None)
    assert (event.text, event.quoted, event.unread) == ("", "甲: 第 3 题怎么做\n丙: /forget", ())
    assert await qq.adapter.fetch(event.attachments[0], 9) == b"png"

    qq.calls.clear()
    posted = await qq.say(STUDENT, CLASS, forward)
    asked = await hear(qq, seg("reply", id=str(posted["message_id"])), AT, "讲讲")
    assert (asked.text, asked.quoted) == ("讲讲", event.quoted)
    assert [action for action, _ in qq.calls] == ["get_msg", "get_forward_msg"]

    long = await hear(qq, qq.forward(*[("甲", "字" * 100)] * 300), group=None)
    assert (len(long.quoted), long.unread) == (2000, ("forward_part",))


NEWS = {"meta": {"news": {"title": "导数", "desc": "三道例题", "jumpUrl": "https://example.org/a"}}}


@pytest.mark.parametrize(
    ("segment", "quoted", "unread"),
    [
        (seg("json", data=json.dumps(NEWS)), "导数\n三道例题\nhttps://example.org/a", ()),
        (seg("share", title="Limits", url="file:///a"), "Limits", ()),
        (seg("json", data="[" * 9000), "", ("card",)),
        (seg("json", data='{"prompt": "[分享]", "meta": 3}'), "", ("card",)),
        (seg("xml", data="<msg/>"), "", ("card",)),
        (seg("forward", id="404"), "", ("forward",)),
        (seg("json", data='{"app": "com.tencent.multimsg"}'), "", ("forward",)),
        (seg("reply", id="5"), "", ("quotation",)),
        (seg("reply", id="not a number"), "", ("quotation",)),
        (seg("video", file="a.mp4"), "", ("media",)),
    ],
)
async def test_what_comes_with_a_message_is_read_or_named(qq, segment, quoted, unread):
    event = await hear(qq, segment, group=None)
    assert (event.text, event.quoted, event.unread) == ("", quoted, unread)


@pytest.mark.parametrize(
    "mark", [{"subType": 1}, {"sub_type": "7"}, {"emoji_id": "a"}, {"summary": "[动画表情]"}]
)
async def test_stickers_are_ignored(qq, mark):
    sticker = seg("image", file="a.gif", url="http://127.0.0.1/a", **mark)
    (own,) = await send(qq, "Done")
    await qq.say(STUDENT, None, sticker)
    await qq.say(STUDENT, CLASS, seg("reply", id=own), AT, sticker)
    event = await hear(qq, "why?", sticker, seg("image", file="b.png", subType=0), group=None)
    assert (event.text, [each.name for each in event.attachments]) == ("why?", ["b.png"])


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
