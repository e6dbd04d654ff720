import pytest

from adapters.base import TooLarge, Unavailable
from adapters.messages import (
    Attachment,
    BotJoined,
    Chat,
    Choices,
    MemberJoined,
    MemberLeft,
    Outgoing,
    Person,
)
from tests.support.fakes.telegram import BOT

CLASS = Chat("telegram", "-100", title="Maths")
PHOTO = [{"file_id": "f", "file_unique_id": "u", "width": 1, "height": 1}]
ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group"}


@pytest.fixture
def heard(tg, telegram, inbox):
    async def events():
        await tg.confirmed()
        return inbox.events

    return events


@pytest.fixture
async def card(tg, telegram, group):
    message = Outgoing(Chat("telegram", "-100", "42"), "Pick", choices=Choices("p1", ("A", "B")))
    await telegram.send(message.chat, *await telegram.render(message))
    return tg.sent[-1]


@pytest.mark.parametrize(
    ("typed", "text", "addressed"),
    [
        ("/计划 微积分", "/计划 微积分", True),
        ("／计划@Tutor_Bot 微积分", "/计划 微积分", True),
        ("@Tutor_Bot /plan maths", "/plan maths", True),
        ("😀 hey @tutor_bot what is x?", "😀 hey what is x?", True),
        ("请问@Tutor_Bot，什么是导数", "请问 什么是导数", True),
        ("@Tutor_Bot", "", True),
        ("ask @Tutor_Bot_2", "ask @Tutor_Bot_2", False),
        ("me@Tutor_Bot.org", "me@Tutor_Bot.org", False),
        ("/usr/bin is full", "/usr/bin is full", False),
        ("lunch?", "lunch?", False),
    ],
)
async def test_group_messages(tg, heard, student, group, typed, text, addressed):
    update = tg.say(student, typed, group)
    [event] = await heard()
    assert (event.text, event.addressed) == (text, addressed)
    assert (event.chat, event.sender) == (CLASS, Person("1", "Student"))
    assert event.event_id == str(update["update_id"])


async def test_other_bots_stand_ins_and_service_messages_are_dropped(tg, heard, student, group):
    tg.say(student, "/计划@other_bot", group)
    tg.say(student, "/quiz", group, **{"from": BOT | {"id": 9}})
    tg.say(tg.user(777000, "Telegram"), "/quiz", group)
    tg.say(student, None, write_access_allowed={"from_request": True})
    tg.say(student, None, group, photo=PHOTO)
    assert await heard() == []


async def test_private_chat_and_attachments(tg, heard, student, group):
    tg.say(student, None, photo=PHOTO)
    tg.say(student, None, group, photo=PHOTO, caption="@Tutor_Bot check this")
    private, captioned = await heard()
    assert private.chat == Chat("telegram", "1", private=True)
    assert (private.text, private.addressed) == ("", True)
    assert (captioned.text, captioned.addressed) == ("check this", True)


async def test_only_a_real_reply_addresses_the_bot(tg, heard, student, group, card):
    tg.say(student, "chatter", group, topic=42)
    tg.say(student, "why?", group, topic=42, reply_to=card)
    tg.say(student, "outside any topic", group, reply_to=card)
    chatter, reply, threaded = await heard()
    assert (chatter.chat.topic, chatter.addressed, chatter.reply_to) == ("42", False, "")
    assert (reply.addressed, reply.reply_to, reply.quoted) == (True, str(card.message_id), "Pick")
    assert threaded.chat.topic == ""


async def test_a_press_is_stored_and_its_notice_shown(tg, inbox, student, card):
    inbox.toast = "😀" * 150
    assert await tg.press(student, card, "B") == "😀" * 99 + "…"
    [press] = inbox.events
    assert (press.prompt_id, press.option, press.chat.topic) == ("p1", 1, "42")


@pytest.mark.parametrize("data", ["", "p1", "p1:-1", "p1:²", "a b:1"])
async def test_malformed_button_data_is_answered_and_ignored(tg, inbox, student, card, data):
    assert await tg.press(student, card, "A", data=data) == ""
    assert inbox.events == []


async def test_a_press_too_old_to_answer_still_counts(tg, heard, student, card, caplog):
    message = {"message_id": card.message_id, "date": 0, "chat": {"id": -100, "type": "group"}}
    query = {"id": "old", "from": student.json(), "chat_instance": "1", "data": "p1:0"}
    tg.push(callback_query=query | {"message": message})
    await tg.until(lambda: any(method == "answerCallbackQuery" for method, _ in tg.calls))
    assert [event.option for event in await heard()] == [0]
    assert not caplog.records


async def test_joining_and_leaving(tg, heard, student, tutor, group):
    def change(by, user, old, new):
        return {
            "chat": group.json(),
            "from": by,
            "date": 1,
            "old_chat_member": {"user": user, "status": old},
            "new_chat_member": {"user": user, "status": new},
        }

    tg.push(my_chat_member=change(tutor.json(), BOT, "left", "member"))
    tg.push(my_chat_member=change(ANONYMOUS, BOT, "left", "member"))
    tg.push(my_chat_member=change(tutor.json(), BOT, "member", "left"))
    tg.say(tutor, None, group, left_chat_member=student.json())
    tg.push(chat_member=change(tutor.json(), student.json(), "member", "left"))
    tg.push(chat_member=change(tutor.json(), student.json(), "left", "member"))
    assert [(type(event), event.sender.id) for event in await heard()] == [
        (BotJoined, "2"),
        (BotJoined, "-100"),
        (MemberLeft, "1"),
        (MemberLeft, "1"),
        (MemberJoined, "1"),
    ]


async def test_an_update_is_fetched_again_until_it_is_stored(tg, heard, inbox, student):
    inbox.failures = 2
    tg.say(student, "one")
    tg.say(student, "two")
    assert [event.text for event in await heard()] == ["one", "two"]


async def test_a_redelivery_keeps_its_id(tg, heard, inbox, student):
    update = tg.say(student, "one")
    await heard()
    tg.redeliver(update)
    tg.say(student, "two")
    first, again, _ = await heard()
    assert first == again


async def test_an_unreadable_update_does_not_block_the_rest(tg, heard, student):
    tg.say(student, None, photo=[{"new": "shape"}])
    tg.say(student, "next")
    assert [event.text for event in await heard()] == ["next"]


async def test_report_06_commands_run_with_our_name_or_none(tg, heard, student, group):
    for typed in ("/quiz@Tutor_Bot algebra", "/QUIZ@tutor_bot", "/quiz", "/quiz@other_bot"):
        tg.say(student, typed, group)
    events = await heard()
    assert [event.text for event in events if event.addressed] == [
        "/quiz algebra",
        "/quiz",
        "/quiz",
    ]
    assert len(events) == 3


async def test_anonymous_admins_and_channels(tg, heard, student, group):
    channel = {"id": -7, "type": "channel", "title": "News"}
    for behalf in (group.json(), channel):
        tg.say(student, "/quiz", group, sender_chat=behalf, **{"from": ANONYMOUS})
    assert [event.sender for event in await heard()] == [
        Person("-100", "Maths", admin=True, anonymous=True),
        Person("-7", "News", admin=False, anonymous=True),
    ]


async def test_an_edit_counts_only_when_addressed(tg, heard, student, group):
    original = tg.say(student, "what is x?", group)
    tg.edit(original, "what is y?")
    tg.edit(original, "@Tutor_Bot what is y?")
    talk, edit = await heard()
    assert (edit.text, edit.edited, edit.message_id) == ("what is y?", True, talk.message_id)


async def test_both_migration_notices_are_one_event(tg, heard, student, group):
    tg.say(student, None, group, migrate_to_chat_id=-100501)
    tg.say(student, None, tg.migrate(group, -100501), migrate_from_chat_id=-100)
    first, second = await heard()
    assert (first, first.chat, first.new_id) == (second, CLASS, "-100501")


@pytest.mark.parametrize("captioned", [0, 1, 2, None])
async def test_one_mention_addresses_a_whole_album(
    tg, heard, inbox, telegram, student, group, captioned
):
    for n in range(3):
        caption = "@Tutor_Bot check" if n == captioned else None
        inbox.failures = int(n == captioned)
        tg.say(student, caption, group, attach=("photo", "p", b"%d" % n), media_group_id="a")
        events = await heard()
    assert all(event.addressed and event.album == "a" for event in events)
    photos = [await telegram.fetch(*event.attachments, 9) for event in events]
    assert photos == ([] if captioned is None else [b"0", b"1", b"2"])


async def test_own_and_quoted_attachments_are_fetched(tg, heard, telegram, student, group, caplog):
    caplog.set_level("DEBUG")
    quoted = tg.say(student, None, group, attach=("file", "notes.pdf", b"notes"))["message"]
    voice = ("voice", "v", b"speech")
    tg.say(student, "@Tutor_Bot", group, attach=voice, reply_to_message=quoted)
    [event] = await heard()
    assert [(a.kind, a.name, await telegram.fetch(a, 9)) for a in event.attachments] == [
        ("voice", "voice.ogg", b"speech"),
        ("file", "notes.pdf", b"notes"),
    ]
    assert tg.token.partition(":")[2] not in caplog.text + repr(event)


async def test_a_download_that_is_too_large_or_gone(tg, heard, telegram, student):
    tg.say(student, None, attach=("file", "a.pdf", b"x" * 10))
    [event] = await heard()
    understated = Attachment("file", event.attachments[0].ref)
    tg.fail_next("getFile", 400, "Bad Request: file is too big")
    for limit in (99, 9):
        with pytest.raises(TooLarge):
            await telegram.fetch(understated, limit)
    with pytest.raises(Unavailable):
        await telegram.fetch(Attachment("file", "unknown"), 9)
