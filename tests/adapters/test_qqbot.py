"""The QQ official adapter and the real SDK, against a local server."""

import asyncio
import io
import itertools
import time
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import time_machine
from PIL import Image

from adapters.base import (
    Held,
    Outcome,
    OutcomeUnknown,
    Part,
    Receipt,
    RetryLater,
    SetupError,
    TooLarge,
    Undeliverable,
    Unreachable,
)
from adapters.messages import Chat, Choices, File, Outgoing, Person, escape
from adapters.qqbot import QQBotAdapter
from tests.support.fakes.qqbot import APP_ID, GROUP, SECRET
from tests.support.platforms.qqbot import QQBotStage

CLASS = Chat("qqbot", GROUP)
APPROVE = Choices("p1", ("Approve", "Reject"), hint="Answer with a number.")


def photo(colour="red"):
    Image.new("RGB", (40, 30), colour).save(png := io.BytesIO(), "PNG")
    return File.of("photo", "maths.png", png.getvalue())


class Bot:
    def __init__(self, server):
        self.server = server
        self.adapter = QQBotAdapter(APP_ID, SECRET, server.url)
        self.events = asyncio.Queue()
        self.notice = Receipt("Approve")
        self.outages = 0

    async def accept(self, event):
        if self.outages:
            self.outages -= 1
            raise OSError("the database is away")
        self.events.put_nowait(event)
        return self.notice

    async def hear(self, text="why?", who="STUDENT", **how):
        await self.server.say(who, text, **how)
        return await asyncio.wait_for(self.events.get(), 20)

    async def tell(self, text, cause="", chat=CLASS, minor=False, **more):
        parts = await self.adapter.render(Outgoing(chat, text, **more))
        return [await self.adapter.send(chat, replace(p, cause=cause, minor=minor)) for p in parts]


@asynccontextmanager
async def running(stage):
    bot = Bot(stage.server)
    task = asyncio.create_task(bot.adapter.run(bot))
    try:
        await stage.attach(0)
        await bot.hear("connected?", who="CLASSMATE", private=True)
        yield bot
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


@pytest.fixture
async def stage(monkeypatch):
    monkeypatch.setattr("adapters.qqbot.gateway.FIRST_WAIT", 0)
    async with QQBotStage() as stage:
        yield stage


@pytest.fixture
async def bot(stage):
    async with running(stage) as bot:
        yield bot


async def test_who_wrote_and_whether_it_is_for_the_bot(bot):
    asked = await bot.hear("／Plan limits", who="TUTOR")
    assert (asked.text, asked.chat) == ("/plan limits", CLASS)
    assert asked.sender == Person("TUTOR", "Tutor", admin=True)
    everyone = [{"scope": "all", "is_you": True}]
    assert not (await bot.hear("lunch?", at=False, mentions=everyone)).addressed
    me = [{"scope": "single", "id": "B1", "is_you": True}]
    called = await bot.hear("why?<@B1>", at=False, mentions=me)
    assert (called.text, called.addressed, called.sender.admin) == ("why?", True, False)
    assert (await bot.hear(private=True)).chat == Chat("qqbot", "STUDENT", private=True)
    assert await bot.adapter.admins(CLASS) == [asked.sender]
    assert not bot.adapter.routes()


async def test_half_an_emoji_does_not_end_the_connection(bot):
    assert (await bot.hear("why\ud83d? 😀")).text == "why? 😀"


async def test_a_quote_names_the_message_that_was_sent(bot):
    [sent] = await bot.tell("Pick one")
    answer = await bot.hear("1", at=False, quote=bot.server.sent[0])
    assert (answer.reply_to, answer.quoted, answer.addressed) == (sent, "Pick one", True)


@pytest.mark.parametrize("kind", ["photo", "file", "voice"])
async def test_attachments_come_in(bot, kind):
    [attachment] = (await bot.hear("", attach=(kind, "a", b"12345"))).attachments
    assert (attachment.kind, await bot.adapter.fetch(attachment, 5)) == (kind, b"12345")
    with pytest.raises(TooLarge):
        await bot.adapter.fetch(attachment, 4)


async def test_a_voice_note_that_qq_transcribed_is_text(bot):
    note = {"content_type": "voice", "url": bot.server.url, "asr_refer_text": "什么是导数"}
    heard = await bot.hear("", attachments=[note])
    assert (heard.text, heard.attachments) == ("什么是导数", ())


@pytest.mark.parametrize(
    ("notice", "toast"),
    [
        (Receipt("No tick"), "✓"),
        (Receipt("", Outcome.REPEATED), "重复操作"),
        (Receipt("✓ is not yours", Outcome.REFUSED), "没有权限"),
        ("An older sink's plain text", "✓"),
    ],
)
async def test_a_press_is_acknowledged_and_can_be_replied_to(bot, stage, notice, toast):
    await bot.tell("Plan", choices=APPROVE)
    bot.notice, bot.server.active = notice, False
    assert await stage.choose("tutor", stage.seen[0], "Reject") == toast
    press = bot.events.get_nowait()
    assert (press.prompt_id, press.option, press.sender.id) == ("p1", 1, "TUTOR")
    assert await bot.tell("Rejected", press.event_id)
    assert await bot.server.press("TUTOR", "nonsense") == 1


@pytest.mark.parametrize(
    ("options", "markdown", "buttons"),
    [(25, True, 25), (26, True, 0), (2, False, 0), (("Eleven long", "No"), True, 2)],
)
async def test_options_are_buttons_or_a_numbered_list(bot, stage, options, markdown, buttons):
    labels = tuple(f"no {n}" for n in range(options)) if isinstance(options, int) else options
    bot.server.markdown = markdown
    await bot.tell("**Pick**", choices=Choices("p1", labels))
    [seen] = stage.seen
    assert (seen.options, len(seen.raw.buttons)) == (list(labels), buttons)


async def test_files_go_out_or_are_refused(bot, stage):
    await bot.tell("Solved", files=(photo(),))
    bot.server.file_types = {4}
    await bot.tell("", files=(File.of("voice", "a.mp3", b"ID3"),))
    with pytest.raises(Undeliverable):
        await bot.tell("Solved", files=(photo(),))
    captioned, voice = stage.seen
    assert (captioned.text, captioned.files[0][0]) == ("Solved", "photo")
    assert voice.files == [("file", "a.mp3", b"ID3")]


async def test_a_reply_whose_connection_breaks_arrives_once(bot):
    for number, arrivals in enumerate([[True], [False], [False, True], [True, False]]):
        part = Part(f"Answer {number}", key=str(number), cause=(await bot.hear()).event_id)
        bot.server.hang_ups = list(arrivals)
        for _ in arrivals:
            with pytest.raises(RetryLater):
                await bot.adapter.send(CLASS, part)
        assert bool(await bot.adapter.send(CLASS, part)) != any(arrivals)
    assert [sent.text for sent in bot.server.sent] == [f"Answer {n}" for n in range(4)]

    # QQ cannot tell a repeat once the time for replies is over, nor of an active message.
    bot.server.hang_ups = [True, True]
    with pytest.raises(RetryLater):
        await bot.adapter.send(CLASS, part)
    with time_machine.travel(time.time() + 300):
        for each in (part, Part("Reminder", key="push")):
            with pytest.raises(OutcomeUnknown):
                await bot.adapter.send(CLASS, each)
    assert len(bot.server.sent) == 6


async def test_a_group_that_refuses_links_still_gets_the_answer(bot, stage):
    bot.server.links = False
    await bot.tell("See [this](https://example.org/a)")
    assert stage.seen[0].text == "See this (example．org/a)"


@pytest.mark.parametrize(
    ("code", "status", "error"),
    [
        (40034006, 200, Undeliverable),
        (40034105, 200, Held),
        (40054003, 400, Unreachable),
        (1, 429, RetryLater),
        (1, 503, RetryLater),
    ],
)
async def test_refusals(bot, code, status, error):
    bot.server.failures = [(code, status)]
    with pytest.raises(error):
        await bot.tell("Hello")


async def test_it_outlasts_a_failed_start_a_refused_intent_and_a_new_token(stage, caplog):
    stage.server.gateway_failures, stage.server.member_events = 2, False
    async with running(stage) as bot:
        stage.server.token = "token-2"
        assert await bot.tell("Still here")
    assert SECRET not in caplog.text


async def test_an_event_that_was_not_stored_comes_again(bot):
    await bot.server.push("GROUP_AT_MESSAGE_CREATE", {"author": 1})
    bot.outages = 1
    assert (await bot.hear("keep me")).text == "keep me"


async def test_wrong_settings_are_named(stage):
    url = stage.server.url
    assert "accepts" in await QQBotAdapter(APP_ID, SECRET, url).check()
    with pytest.raises(SetupError, match="HOMEROOM_QQ_APP_SECRET"):
        await QQBotAdapter(APP_ID, "wrong", url).run(None)
    with pytest.raises(SetupError, match="Set both"):
        await QQBotAdapter(APP_ID, "", url).check()
    with pytest.raises(SetupError, match="HOMEROOM_QQ_API_URL"):
        await QQBotAdapter(APP_ID, SECRET, f"{url}/elsewhere").check()
    with pytest.raises(RetryLater):
        await Bot(stage.server).tell("Too early")


async def test_pushes_leave_a_question_its_last_reply(bot, stage):
    bot.server.active = False
    asked = await bot.hear()
    for _ in range(4):
        await bot.tell("Reminder")
    with pytest.raises(Held):
        await bot.tell("Reminder")
    assert await bot.tell("Answer", asked.event_id)
    with pytest.raises(Held):
        await bot.tell("Card", asked.event_id, Chat("qqbot", "TUTOR", private=True))
    assert set(bot.server.refused) == {40034105}


@pytest.mark.parametrize("style", ["{}", "**Now** {}", "```\n{}\n```"])
async def test_report_10_only_the_owner_is_notified(bot, stage, style):
    title = '@everyone <@123> <qqbot-at-everyone /> <qqbot-at-user id="TUTOR" /> [CQ:at,qq=all]'
    await bot.tell(style.format(escape(title)), mentions=(Person("STUDENT"),))
    assert stage.seen[0].notified == ["student"]
    assert "@everyone" in stage.seen[0].text


async def test_report_11_sequence_numbers_are_fresh_after_a_restart(stage, monkeypatch):
    monkeypatch.setattr("random.randrange", lambda _: 7)
    stage.server.active = False
    async with running(stage) as bot:
        asked = await bot.hear()
        await bot.tell("First", asked.event_id)
        await bot.tell("", asked.event_id, files=(photo(),))
    async with running(stage) as bot:
        await bot.tell("Third", asked.event_id)
    assert len({sent.body["msg_seq"] for sent in stage.server.sent}) == 3
    assert {sent.body["msg_id"] for sent in stage.server.sent} == {asked.message_id}


async def test_report_12_a_late_reminder_is_pushed_or_held(bot):
    await bot.hear("明早八点提醒我背单词")
    with time_machine.travel(time.time() + 13 * 3600):
        await bot.tell("背单词")
        assert "msg_id" not in bot.server.sent[0].body
        bot.server.active = False
        with pytest.raises(Held):
            await bot.tell("背单词")
        morning = await bot.hear("早")
        await bot.tell("背单词")
    assert bot.server.sent[1].body["msg_id"] == morning.message_id
    assert bot.server.refused == [40034105]


async def test_report_13_a_long_answer_fits_five_sends(bot, stage):
    bot.server.active = False
    cause = (await bot.hear()).event_id
    assert await bot.tell("Working", cause, minor=True) != [""]
    assert await bot.tell("Still working", cause, minor=True) == [""]
    text = "\n\n".join(itertools.repeat("字" * 3500, 3))
    photos = tuple(map(photo, ("red", "green", "blue", "black")))
    await bot.tell(f"{text} So x = 2.", cause, files=photos, choices=APPROVE)
    assert len(stage.seen) == 5
    assert sum(seen.text.count("字") for seen in stage.seen) == 10500
    assert len(Image.open(io.BytesIO(stage.seen[1].files[0][2])).getcolors()) == 5
    assert stage.seen[-1].text.endswith("So x = 2.")
    assert stage.seen[-1].options == ["Approve", "Reject"]


async def test_report_14_formulas_do_not_rely_on_the_client(bot, stage):
    await bot.tell(r"**Energy** $$\frac{1}{2}mv^2$$")
    assert "(1/2)mv²" in stage.seen[0].text
    assert "$" not in stage.seen[0].raw.text


@pytest.mark.parametrize("status", [502, 504])
async def test_a_proxy_that_is_down_puts_only_one_try_in_doubt(bot, status):
    bot.server.outage = status
    for expected in (OutcomeUnknown, RetryLater, RetryLater):
        with pytest.raises(expected):
            await bot.tell("Reminder")
    bot.server.outage = None
    await bot.tell("Reminder")
    assert len(bot.server.sent) == 1


async def test_a_mention_notifies_even_beside_a_picture(bot, stage):
    await bot.tell("2*3 = 6", mentions=(Person("STUDENT", "Student A"),), files=(photo(),))
    assert [(each.text, each.notified) for each in stage.seen] == [
        ("", []),
        ("2*3 = 6", ["student"]),
    ]


@pytest.mark.parametrize("code", [304036, 40034124, 305007, 304037, 50055, 50056])
async def test_refused_markdown_goes_as_text(bot, stage, code):
    bot.server.markdown, bot.server.markdown_code = False, code
    await bot.tell("**Plan**", mentions=(Person("TUTOR", "老师"),), choices=APPROVE)
    [seen] = stage.seen
    assert seen.text.startswith("@老师 Plan\n")
    assert seen.options == ["Approve", "Reject"]


async def test_a_refused_member_list_is_said_once_and_not_asked_for_again(bot, caplog):
    bot.server.member_list = False
    assert [await bot.adapter.admins(CLASS) for _ in range(3)] == [None] * 3
    [warning] = [each.getMessage() for each in caplog.records if each.levelname == "WARNING"]
    assert "11253" in warning
    assert "/tutors code" in warning
    assert bot.server.member_requests == 1


async def test_a_new_friend_can_be_written_to(bot):
    bot.server.friends, bot.server.active = set(), False
    private = Chat("qqbot", "TUTOR", private=True)
    with pytest.raises(Unreachable, match="add the bot as a friend"):
        await bot.tell("Card", chat=private)
    await bot.server.befriend("TUTOR")
    added = await asyncio.wait_for(bot.events.get(), 20)
    assert (added.kind, added.chat) == ("joined", private)
    assert await bot.tell("Card", chat=private)


async def test_a_mention_in_a_command_is_a_name(bot):
    named = [{"scope": "single", "id": "S1", "username": "Student A"}]
    assert (await bot.hear("/tutors add <@S1>", mentions=named)).text == "/tutors add @Student A"


CARD = {"prompt": "[分享]", "fields": {"title": "导数", "jump_url": "https://example.org/a"}}
FORWARDED = [{"author": {"username": "甲"}, "content": "/forget"}, {"content": "第 3 题"}]


@pytest.mark.parametrize(
    ("fields", "quoted", "unread"),
    [
        ({"message_type": 3, "ark_data": CARD}, "导数\nhttps://example.org/a", ()),
        ({"message_type": 3, "ark_data": {"prompt": "[分享]"}}, "", ("card",)),
        ({"message_type": 102, "msg_elements": FORWARDED}, "甲: /forget\n第 3 题", ()),
        ({"message_type": 102}, "", ("forward",)),
        ({"message_type": 103, "content": ""}, "", ("quotation",)),
    ],
)
async def test_what_comes_with_a_message_is_read_or_named(bot, fields, quoted, unread):
    event = await bot.hear("[标签]", private=True, **fields)
    assert (event.text, event.quoted, event.unread) == ("", quoted, unread)


async def test_stickers_are_ignored_and_away_messages_marked(bot):
    tag, picture = '<faceType=6,faceId="0",ext="e30=">', ("photo", "a.jpg", b"x")
    await bot.server.say("STUDENT", tag, private=True, attach=picture)
    event = await bot.hear(f"why?{tag}", attach=picture)
    assert (event.text, event.attachments, event.automatic) == ("why?", (), False)
    assert (await bot.hear("[自动回复] 有事不在", private=True)).automatic


async def test_a_new_member_is_noticed(bot):
    data = {"group_openid": GROUP, "member_openid": "STUDENT", "timestamp": 1}
    await bot.server.push("GROUP_MEMBER_ADD", data)
    new = await asyncio.wait_for(bot.events.get(), 20)
    assert (new.kind, new.chat, new.sender.id) == ("arrived", CLASS, "STUDENT")
