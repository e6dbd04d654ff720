"""Telegram's reactions, its notices, and what comes with a message."""

import pytest

from adapters.base import OutcomeUnknown, Part, RetryLater
from adapters.messages import Chat, Person

CLASS = Chat("telegram", "-100")
FILE = {"file_id": "f", "file_unique_id": "f", "width": 1, "height": 1}


async def test_a_reaction_goes_on_and_comes_off(tg, telegram, student, group):
    asked = tg.say(student, "why?", group)["message"]["message_id"]
    assert await telegram.react(CLASS, str(asked))
    assert tg.reactions == {asked: "👀"}
    assert await telegram.react(CLASS, str(asked), False)
    assert not tg.reactions
    assert not await telegram.react(CLASS, "999999")


@pytest.mark.parametrize("cause", ["switched off", "too fast"])
async def test_a_group_that_refuses_reactions_is_not_asked_again(
    tg, telegram, student, group, cause
):
    asked = str(tg.say(student, "why?", group)["message"]["message_id"])
    if cause == "too fast":
        tg.reaction_rate = (0, 60)
    else:
        group.reactions = []
    assert not any([await telegram.react(CLASS, asked) for _ in range(3)])
    assert [method for method, _ in tg.calls].count("setMessageReaction") == 1


async def test_a_change_of_admin_is_reported_or_read(tg, telegram, inbox, student, tutor, group):
    await tg.until(lambda: telegram.connected)
    tg.set_admin(group, student, True)
    tg.set_admin(group, student, False)
    await tg.confirmed()
    assert [(each.kind, each.sender) for each in inbox.events] == [
        ("admin", Person("1", "Student", admin)) for admin in (True, False)
    ]
    assert len(await telegram.admins(CLASS)) == 1
    tg.set_admin(group, tutor, False, tell=False)
    assert await telegram.admins(CLASS) == []


async def test_a_mention_in_a_command_is_a_name(tg, telegram, inbox, student, tutor, group):
    tg.say(student, "hello", group)
    tg.say(tutor, "/tutors add @The_Student", group)
    by_name = {"type": "text_mention", "offset": 12, "length": 3, "user": student.json()}
    tg.say(tutor, "/tutors add Stu", group, entities=[by_name])
    tg.say(tutor, "/tutors add @never_seen", group)
    await tg.confirmed()
    named = [each.text.removeprefix("/tutors add ") for each in inbox.events[1:]]
    assert named == ["@Student", "@Student", "@never_seen"]


async def test_stickers_quotations_and_automatic_posts(tg, telegram, inbox, student, group):
    sticker = FILE | {"type": "regular", "is_animated": False, "is_video": False}
    tg.say(student, None, sticker=sticker)
    tg.say(student, None, animation=FILE | {"duration": 1}, document=FILE)
    elsewhere = {"origin": {"type": "hidden_user", "date": 1, "sender_user_name": "A"}}
    tg.say(student, "why?", external_reply=elsewhere, quote={"text": "x = 2", "position": 0})
    tg.say(student, "why?", external_reply=elsewhere)
    tg.say(student, "/help", group, is_automatic_forward=True)
    tg.say(student, "scheduled", is_from_offline=True)
    await tg.confirmed()
    assert [(each.quoted, each.unread, each.automatic) for each in inbox.events] == [
        ("x = 2", (), False),
        ("", ("quotation",), False),
        ("", (), True),
        ("", (), False),
    ]


@pytest.mark.parametrize(
    ("status", "error"), [(502, OutcomeUnknown), (504, OutcomeUnknown), (503, RetryLater)]
)
async def test_a_proxy_that_is_down_puts_only_one_try_in_doubt(tg, telegram, group, status, error):
    await tg.until(lambda: telegram.connected)
    tg.outage = status
    for expected in (error, RetryLater, RetryLater):
        with pytest.raises(expected):
            await telegram.send(CLASS, Part("Hello"))
    tg.outage = None
    await telegram.send(CLASS, Part("Hello"))
    assert len(tg.sent) == 1
