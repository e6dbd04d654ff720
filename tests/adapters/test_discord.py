"""The Discord adapter and the real SDK, against a local server."""

import asyncio
import contextlib
import logging
from dataclasses import replace

import pytest

from adapters import base
from adapters.discord import DiscordAdapter, render
from adapters.messages import Chat, Choices, File, MenuItem, Outgoing, Person, escape
from tests.support.fakes import discord as fake
from tests.support.fakes.discord import (
    BOT,
    CHANNEL,
    CLASSMATE,
    OWNER,
    STUDENT,
    THREAD,
    TUTOR,
    Refusal,
)

GROUP = Chat("discord", CHANNEL, title="maths")
TOPIC = replace(GROUP, topic=THREAD)
PRIVATE = Chat("discord", STUDENT, private=True)
MENU = [MenuItem("ask", "提问", "Ask a question", "问一个问题", takes_text=True)]
QUIZ = Outgoing(GROUP, "Pick one", choices=Choices("p1", ("A", "B"), True, write_label="Comment"))


class Inbox:
    def __init__(self):
        self.events, self.open = asyncio.Queue(), asyncio.Event()
        self.open.set()
        self.notice, self.failures = "", 0

    async def accept(self, event):
        await self.open.wait()
        if self.failures:
            self.failures -= 1
            raise OSError("my secret question")
        self.events.put_nowait(event)
        return self.notice

    async def next(self):
        return await asyncio.wait_for(self.events.get(), 10)


@pytest.fixture
async def server():
    async with fake.FakeDiscord() as server:
        yield server


@pytest.fixture
def inbox():
    return Inbox()


@contextlib.asynccontextmanager
async def running(server, inbox, records=None):
    adapter = DiscordAdapter(fake.TOKEN, server.url, "tutors", MENU)
    adapter.records = records
    server.commands = []
    task = asyncio.create_task(adapter.run(inbox))
    try:
        await server.until(lambda: server.commands)
        yield adapter
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


@pytest.fixture
async def adapter(server, inbox):
    async with running(server, inbox) as adapter:
        yield adapter


async def post(adapter, message):
    return [await adapter.send(message.chat, part) for part in await adapter.render(message)]


async def test_what_counts_as_addressed(adapter, server, inbox):
    await server.say(BOT, "my own words")
    for said, text, addressed in [
        (f"why <@{BOT}> is <@{TUTOR}> right?", "why is @Tutor right?", True),
        (f"<@&{fake.BOT_ROLE}> hello", "hello", True),
        ("／计划 两周", "/计划 两周", True),
        ("/usr/bin is a folder", "/usr/bin is a folder", False),
    ]:
        await server.say(STUDENT, said)
        event = await inbox.next()
        assert (event.text, event.addressed, event.chat) == (text, addressed, GROUP)


@pytest.mark.parametrize(("channel", "chat"), [(THREAD, TOPIC), (None, PRIVATE)])
async def test_threads_and_direct_messages(adapter, server, inbox, channel, chat):
    await post(adapter, Outgoing(chat, escape("a_1 < b")))
    assert server.sent[0]["channel_id"] == (channel or fake.dm(STUDENT)["id"])
    await server.say(STUDENT, "why?", channel, reply_to=server.sent[0])
    event = await inbox.next()
    assert (event.chat, event.reply_to, event.quoted) == (chat, server.sent[0]["id"], "a_1 < b")


async def test_half_an_emoji_does_not_end_the_connection(adapter, server, inbox):
    await server.say(STUDENT, "why\ud83d?", None)
    assert (await inbox.next()).text.startswith("why")
    assert server.sessions == 1


async def test_own_and_quoted_attachments(adapter, server, inbox):
    photo = await server.say(CLASSMATE, "", attach=[("photo", "q.png", b"picture")])
    await server.say(STUDENT, f"<@{BOT}>", reply_to=photo, attach=[("voice", "v.ogg", b"sound")])
    voice, picture = (await inbox.next()).attachments
    assert (voice.kind, picture.kind) == ("voice", "photo")
    assert await adapter.fetch(picture, 100) == b"picture"
    with pytest.raises(base.TooLarge):
        await adapter.fetch(replace(picture, size=0), 3)


async def test_an_edit_is_a_new_event(adapter, server, inbox):
    message = await server.say(STUDENT, f"<@{BOT}> 2+2")
    await server.dispatch("MESSAGE_UPDATE", message)
    change = {"content": f"<@{BOT}> 2+3", "edited_timestamp": fake.WHEN}
    await server.dispatch("MESSAGE_UPDATE", message | change)
    first, second = await inbox.next(), await inbox.next()
    assert (second.text, second.edited) == ("2+3", True)
    assert first.event_id != second.event_id


async def test_slash_command(adapter, server, inbox):
    assert server.commands[0]["name_localizations"]["zh-CN"] == "提问"
    await server.command(STUDENT, "ask", "@everyone why?", attach=("photo", "q.png", b"x"))
    event = await inbox.next()
    assert (event.text, event.attachments[0].kind) == ("/ask @everyone why?", "photo")
    assert (event.message_id, server.sent[0]["notified"]) == (server.sent[0]["id"], [])


async def test_report_07_a_press_is_acknowledged_while_the_core_is_busy(adapter, server, inbox):
    await post(adapter, QUIZ)
    inbox.open.clear()
    inbox.notice = "Here is a hint."
    press = await server.press(STUDENT, server.sent[0], "p1:0")
    assert press.response["type"] == 6
    inbox.open.set()
    assert await server.until(lambda: press.private) == ["Here is a hint."]


async def test_report_08_buttons_outlive_a_restart(server, inbox):
    async with running(server, inbox) as adapter:
        await post(adapter, QUIZ)
    async with running(server, inbox):
        await server.press(STUDENT, server.sent[0], fake.buttons(server.sent[0])[1]["custom_id"])
        event = await inbox.next()
    assert (event.prompt_id, event.option, event.chat) == ("p1", 1, GROUP)


async def test_report_09_a_refusal_is_private_and_leaves_the_buttons(adapter, server, inbox):
    await post(adapter, QUIZ)
    inbox.notice = "This is for Student A."
    press = await server.press(CLASSMATE, server.sent[0], "p1:1")
    assert await server.until(lambda: press.private) == [inbox.notice]
    assert (await inbox.next()).sender == Person(CLASSMATE, "Student B", False)
    assert [len(fake.buttons(each)) for each in server.sent] == [3]


async def test_report_10_only_the_owner_is_notified(adapter, server):
    title = f"@everyone <@&123> <@{TUTOR}> [CQ:at,qq=all] revise"
    message = Outgoing(GROUP, escape(title), mentions=(Person(STUDENT),))
    (sent,) = await post(adapter, message)
    assert server.sent[0]["notified"] == [STUDENT]
    assert render.unescaped(server.sent[0]["content"]) == f"<@{STUDENT}> {title}"
    await adapter.edit(GROUP, sent, base.Part(title))
    assert server.sent[0]["notified"] == []


async def test_typed_feedback_goes_through_a_form(adapter, server, inbox):
    await post(adapter, replace(QUIZ, chat=PRIVATE))
    modal = (await server.press(STUDENT, server.sent[0], "p1:w")).response["data"]
    assert modal["title"] == "Comment"
    await server.submit(STUDENT, server.sent[0], modal, "Fewer hours")
    event = await inbox.next()
    assert (event.text, event.answers, event.chat) == ("Fewer hours", "p1", PRIVATE)


async def test_tutors_are_listed_only_when_none_can_be_missing(adapter, server, inbox):
    assert await adapter.admins(GROUP) is None
    await server.say(TUTOR, "hello")
    assert (await inbox.next()).sender.admin
    assert {each.id for each in await adapter.admins(GROUP)} == {OWNER, TUTOR}
    server.roles[TUTOR] = []
    assert [each.id for each in await adapter.admins(GROUP)] == [OWNER]
    server.roles[CLASSMATE] = [fake.MANAGER_ROLE]
    assert await adapter.admins(GROUP) is None


async def test_tutors_with_the_member_list(server, inbox):
    server.members_intent = True
    async with running(server, inbox) as adapter:
        assert {each.id for each in await adapter.admins(GROUP)} == {OWNER, TUTOR}


async def test_without_the_content_intent(server, inbox, caplog):
    server.content_intent = False
    async with running(server, inbox) as adapter:
        await server.say(STUDENT, "talk")
        await server.say(STUDENT, f"<@{BOT}> hello")
        assert (await inbox.next()).text == "hello"
        assert "Message Content" in await adapter.check()
    assert caplog.text.count("Message Content") == 1


async def test_order_and_privacy_survive_outages(adapter, server, inbox, caplog):
    caplog.set_level(logging.DEBUG)
    await server.drop()
    await server.until(lambda: server.sessions == 2)
    inbox.failures = 1
    for text in ("my secret question", "second"):
        await server.say(STUDENT, text)
    assert [(await inbox.next()).text for _ in "12"] == ["my secret question", "second"]
    assert "secret" not in caplog.text
    assert fake.TOKEN not in caplog.text


async def test_a_photo_its_text_and_buttons_are_one_message_sent_once(adapter, server):
    (part,) = await adapter.render(replace(QUIZ, files=(File.of("photo", "a.png", b"png"),)))
    part = replace(part, key="k" * 80)
    assert await adapter.send(GROUP, part) == await adapter.send(GROUP, part)
    (sent,) = server.sent
    assert (sent["files"], len(fake.buttons(sent))) == ([("a.png", b"png")], 3)
    await adapter.remove_buttons(GROUP, sent["id"])
    assert (sent["content"], sent["components"]) == ("Pick one", [])
    del server.messages[sent["id"]]
    assert await adapter.edit(GROUP, sent["id"], part) == server.sent[1]["id"]


@pytest.mark.parametrize("count", [24, 25])
async def test_long_answers_and_many_options_fit(adapter, server, count):
    text = escape("😀_*" * 900) + "\n\n```py\n" + "x = 1\n" * 600 + "```"
    choices = Choices("p1", ("😀" * 90,) * count, free_text=True)
    await post(adapter, Outgoing(GROUP, text, mentions=(Person(STUDENT),), choices=choices))
    assert all(each["content"].count("```") % 2 == 0 for each in server.sent)
    assert sum(each["content"].count("x = 1") for each in server.sent) == 600
    assert len(fake.buttons(server.sent[-1])) == (25 if count == 24 else 1)


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("**bold** and `a_b`", "**bold** and `a_b`"),
        ("see https://example.org/a_b.", "see <https://example.org/a_b>."),
        ("[notes](https://example.org/)", "[notes](<https://example.org/>)"),
        ("> one\n> two\n\nthree", "> one\n> two\n\nthree"),
        (escape("# ||x||"), r"\# \|\|x\|\|"),
    ],
)
def test_markup(markdown, shown):
    assert [part.text for part in render.to_parts(Outgoing(GROUP, markdown))] == [shown]


async def test_a_send_whose_connection_breaks_is_made_again_and_shown_once(adapter, server):
    server.hang_ups, part = 1, base.Part("hello", key="k")
    with pytest.raises(base.RetryLater):
        await adapter.send(GROUP, part)
    assert [await adapter.send(GROUP, part)] == [each["id"] for each in server.sent]


async def test_refusals(adapter, server):
    for chat, refusal, expected in [
        (PRIVATE, Refusal(403, 50007), base.Unreachable),
        (TOPIC, Refusal(403, 160005), base.TopicGone),
        (GROUP, Refusal(400, 200000), base.Undeliverable),
        (GROUP, Refusal(429, 0, retry_after=90.0), base.RetryLater),
    ]:
        server.refusals = [refusal]
        with pytest.raises(expected) as caught:
            await adapter.send(chat, base.Part("hello"))
        assert caught.type is expected
    assert caught.value.seconds == 90


async def test_wrong_settings_are_named(server, inbox):
    for token, url, name in [
        ("wrong", server.url, "TOKEN"),
        ("two words", server.url, "TOKEN"),
        (fake.TOKEN, f"{server.url}/api", "API_URL"),
    ]:
        adapter = DiscordAdapter(token, url)
        with pytest.raises(base.RetryLater):
            await adapter.send(GROUP, base.Part("early"))
        for attempt in (adapter.check(), adapter.run(inbox)):
            with pytest.raises(base.SetupError, match=f"HOMEROOM_DISCORD_{name}"):
                await attempt


class OneClass:
    """Records in which the channel is a class, with these admins."""

    def __init__(self, *admins):
        self.admins = frozenset(admins)

    async def groups(self):
        return [base.KnownGroup(CHANNEL, True, self.admins)]


async def test_a_reaction_goes_on_and_comes_off(adapter, server):
    asked = (await server.say(STUDENT, "why?", THREAD))["id"]
    assert await adapter.react(TOPIC, asked)
    assert server.reactions == {asked: "👀"}
    assert await adapter.react(TOPIC, asked, False)
    assert not server.reactions
    server.may_react, server.requests[:] = False, []
    assert not any([await adapter.react(TOPIC, asked) for _ in range(3)])
    assert len(server.requests) == 1


async def test_a_deleted_message_is_recalled(adapter, server, inbox):
    for channel in (THREAD, None):
        await server.delete(await server.say(STUDENT, f"<@{BOT}> oops", channel))
        asked, gone = await inbox.next(), await inbox.next()
        assert (gone.kind, gone.message_id) == ("recalled", asked.message_id)
        assert gone.conversation == asked.conversation


async def test_a_known_tutor_is_read_again_without_the_member_list(server, inbox):
    server.roles[CLASSMATE] = [fake.MANAGER_ROLE]
    async with running(server, inbox, OneClass(TUTOR)) as adapter:
        assert {each.id for each in await adapter.admins(GROUP)} == {OWNER, TUTOR}
        await server.set_roles(TUTOR, [])
        assert [each.id for each in await adapter.admins(GROUP)] == [OWNER]


async def test_notices_of_roles_and_members(server, inbox):
    server.members_intent, server.roles[CLASSMATE] = True, [fake.MANAGER_ROLE]
    records = OneClass(OWNER, TUTOR, CLASSMATE)

    async def heard():
        event = await inbox.next()
        assert event.chat.key == GROUP.key
        records.admins -= {event.sender.id}
        return event.kind, event.sender.id, event.sender.admin

    async with running(server, inbox, records):
        await server.set_roles(STUDENT, [])
        await server.set_roles(TUTOR, [])
        assert await heard() == ("admin", TUTOR, False)
        await server.set_permissions(fake.MANAGER_ROLE, 0)
        assert await heard() == ("admin", CLASSMATE, False)
        await server.set_roles(STUDENT, [fake.TUTOR_ROLE])
        assert await heard() == ("admin", STUDENT, True)
        await server.leave(STUDENT)
        assert await heard() == ("left", STUDENT, None)
        await server.join(STUDENT)
        assert await heard() == ("arrived", STUDENT, False)


async def test_joining_a_server_never_guesses_the_first_class(adapter, server, inbox):
    await server.add_to_server("5000", "5001", "5002")
    await server.add_to_server("6000", "6001")
    joined = await inbox.next()
    assert (joined.kind, joined.chat.id) == ("joined", "6001")


async def test_a_mention_in_a_slash_command_is_a_name(adapter, server, inbox):
    for channel in (CHANNEL, None):
        await server.command(TUTOR, "ask", f"<@404> or <@{STUDENT}>", channel)
        assert (await inbox.next()).text == "/ask <@404> or @Student A"


async def test_stickers_cards_and_lost_quotations(adapter, server, inbox):
    await server.say(STUDENT, "", None, sticker_items=[{"id": "1", "name": "a", "format_type": 1}])
    card = await server.say(CLASSMATE, "", embeds=[{"title": "Limits", "description": "Q3"}])
    await server.say(STUDENT, f"<@{BOT}> this?", reply_to=card)
    assert (await inbox.next()).quoted == "Limits\nQ3"
    gone = {"message_reference": {"message_id": "1", "channel_id": CHANNEL}, "type": 19}
    await server.say(STUDENT, f"<@{BOT}> this?", referenced_message=None, **gone)
    await server.say(STUDENT, f"<@{BOT}> this?", reply_to=card | {"embeds": []})
    assert [(await inbox.next()).unread for _ in "12"] == [("quotation",)] * 2


async def test_a_send_that_breaks_before_it_is_taken_is_made_again(adapter, server):
    server.hang_ups_before, part = 1, base.Part("hello", key="k")
    with pytest.raises(base.RetryLater):
        await adapter.send(GROUP, part)
    assert [await adapter.send(GROUP, part)] == [each["id"] for each in server.sent]
