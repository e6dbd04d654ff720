import struct

import httpx
import pytest
from telegram.error import NetworkError

from adapters.base import Moved, OutcomeUnknown, RetryLater, TopicGone, Undeliverable, Unreachable
from adapters.messages import Chat, Choices, File, Outgoing, Person, escape
from adapters.telegram import TelegramAdapter
from adapters.telegram.client import send_error

CLASS = Chat("telegram", "-100")
STUDENT = Person("1", "Student")
BAD_MARKUP = ("sendMessage", 400, "Bad Request: can't parse entities: unexpected end tag")


@pytest.fixture
def post(tg, telegram, student, group):
    async def send(text, chat=CLASS, **fields):
        before = len(tg.sent)
        for part in await telegram.render(Outgoing(chat, text, **fields)):
            assert await telegram.send(chat, part) == str(tg.sent[-1].message_id)
        return tg.sent[before:]

    return send


async def test_styles_topic_and_no_preview(post):
    text = "**a** `<b>` $x^2$ [b](https://example.org/?a=1&b=2)\n> c\n```py\nd\n```"
    [sent] = await post(text, Chat("telegram", "-100", "42"))
    assert (sent.text, sent.topic, sent.preview) == ("a <b> x² b\nc\nd", 42, False)
    assert {
        ("b", "a", ""),
        ("code", "<b>", ""),
        ("a", "b", "https://example.org/?a=1&b=2"),
        ("blockquote", "c", ""),
        ("pre", "d", ""),
    } <= set(sent.styles)


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
async def test_report_01_a_long_answer_cut_inside_bold_arrives_whole(post, gap):
    text = f"{'x' * 4000} **{'y' * 150}{gap}{'z' * 150}** a_1 < b_2"
    sent = await post(text, choices=Choices("p", ("OK",)), mentions=(STUDENT,))
    assert [(part.buttons, part.notified) for part in sent] == [([], [1]), (["OK"], [])]
    words = " ".join(part.text for part in sent).replace("*", "").split()
    assert words == ["Student", *text.replace("*", "").split()]


@pytest.mark.parametrize("text", ["😀" * 5000, "<&" * 5000, "@ab " * 3000, "长" * 9000])
async def test_awkward_text_stays_within_the_limits(post, text):
    sent = await post(escape(text))
    assert "".join(part.text for part in sent).replace(" ", "") == text.replace(" ", "")


async def test_no_style_is_lost_to_the_entity_limit(post):
    sent = await post(f"**a** [b](https://example.org/{'p' * 900}) " * 130)
    assert sum(len(part.styles) for part in sent) == 260


async def test_report_01_only_the_rejected_part_is_resent_as_plain_text(tg, post):
    tg.fail_next(*BAD_MARKUP)
    first, second = await post(f"**a** {'x' * 4000}\n\n**{'b' * 200}**", mentions=(STUDENT,))
    assert (first.text, first.notified) == (f"Student\na {'x' * 4000}", [1])
    assert [tag for tag, *_ in first.styles + second.styles] == ["a", "b"]


@pytest.mark.parametrize("rejected", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "@everyone <@&123> [CQ:at,qq=all] revise @the_tutor",
        "[hi](tg://user?id=2) <tg://user?id=2> ![x](tg://user?id=2) [x](javascript:go)",
        '<a href="tg://user?id=2">hi</a>',
        "@**the_tutor** &#64;the_tutor `@the_tutor` $@the\\_tutor$ 叫@the_tutor",
        "http://x/@the_tutor [`@the_tutor`](https://example.org)",
        "x" * 4088 + "@the_tutor",
    ],
)
async def test_report_10_repeated_text_notifies_only_its_owner(tg, post, text, rejected):
    if rejected:
        tg.fail_next(*BAD_MARKUP)
    sent = await post(text, mentions=(Person("1", "<b>@the_tutor"),))
    assert [user for part in sent for user in part.notified] == [1]
    links = {href for part in sent for *_, href in part.styles if href}
    assert links <= {"tg://user?id=1", "https://example.org"}


async def test_repeated_text_is_shown_as_written(post):
    text = "@everyone <@&123> [CQ:at,qq=all] revise"
    assert (await post(escape(text)))[0].text == text


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        (("A", "B", "C", "D"), [4]),
        (("Approve", "Request changes", "Reject"), [2, 1]),
        (("批准", "要求修改", "拒绝"), [3]),
        (("每天学习三十分钟左右", "每天学习六十分钟左右"), [1, 1]),
    ],
)
async def test_buttons_fit_a_phone(post, options, rows):
    [sent] = await post("Pick", choices=Choices("a" * 16, options))
    assert (sent.buttons, [len(row) for row in sent.keyboard]) == (list(options), rows)


async def test_a_label_too_long_for_its_button_is_spelt_out(post):
    label = "The rate at which a function changes at a point"
    [sent] = await post("Pick", choices=Choices("p", (label, "None")))
    assert sent.text == f"Pick\n\n1. {label}\n2. None"


async def test_a_typed_answer_opens_the_reply_box_of_the_person_asked(tg, post, student, group):
    asked = tg.say(student, "/plan", group)["message"]["message_id"]
    [sent] = await post("When?", reply_to=str(asked), choices=Choices("p", free_text=True))
    assert (sent.reply_to, sent.force_reply["selective"]) == (asked, True)


async def test_a_reply_outlives_its_original(post):
    assert (await post("Answer", reply_to="5"))[0].text == "Answer"


async def test_buttons_can_be_removed_twice(post, telegram):
    [sent] = await post("Pick", choices=Choices("p", ("A",)))
    for _ in range(2):
        await telegram.remove_buttons(CLASS, str(sent.message_id))
    assert sent.buttons == []


@pytest.mark.parametrize(
    ("chat", "error"),
    [
        (Chat("telegram", "1", private=True), Unreachable),
        (Chat("telegram", "-5"), Unreachable),
        (Chat("telegram", "-100", "7"), TopicGone),
    ],
)
async def test_places_that_take_no_message(post, chat, error):
    with pytest.raises(error):
        await post("Hello", chat)


@pytest.mark.parametrize(
    ("code", "description", "error"),
    [
        (502, "Bad Gateway", RetryLater),
        (401, "Unauthorized", RetryLater),
        (400, "Bad Request: TOPIC_CLOSED", TopicGone),
        (400, "Bad Request: something new", Undeliverable),
    ],
)
async def test_refusals(tg, post, code, description, error):
    tg.fail_next("sendMessage", code, description)
    with pytest.raises(error) as raised:
        await post("Hello")
    assert raised.type is error


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
async def test_flood_control_says_how_long_to_wait(tg, post):
    tg.fail_next("sendMessage", 429, "Too Many Requests", retry_after=30)
    with pytest.raises(RetryLater) as raised:
        await post("Hello")
    assert raised.value.seconds == 30


async def test_a_send_that_gets_no_answer_is_not_repeated(tg, post):
    tg.drop_next("sendMessage")
    with pytest.raises(OutcomeUnknown):
        await post("Hello")
    assert len(tg.sent) == 1


@pytest.mark.parametrize(
    ("cause", "meaning"),
    [
        (httpx.ConnectTimeout, RetryLater),
        (httpx.WriteTimeout, RetryLater),
        (httpx.WriteError, RetryLater),
        (httpx.ReadTimeout, OutcomeUnknown),
    ],
)
def test_only_a_request_that_left_whole_is_in_doubt(cause, meaning):
    failure = NetworkError("broken")
    failure.__cause__ = cause("")
    assert type(send_error(failure)) is meaning


async def test_admins_and_typing_never_raise(tg, telegram, group):
    assert await telegram.admins(CLASS) == [Person("2", "老师", admin=True)]
    assert await telegram.admins(Chat("telegram", "-5")) is None
    await telegram.show_working(Chat("telegram", "-5"))
    await telegram.show_working(Chat("telegram", "-100", "42"))
    typing = {"chat_id": "-100", "action": "typing", "message_thread_id": "42"}
    assert ("sendChatAction", typing) in tg.calls


def png(width, height):
    return File.of("photo", "a.png", b"\x89PNG" + bytes(12) + struct.pack(">II", width, height))


@pytest.fixture
def edit(telegram):
    async def change(sent, text, **fields):
        [part] = await telegram.render(Outgoing(CLASS, text, **fields))
        return await telegram.edit(CLASS, str(sent.message_id), part)

    return change


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        (png(800, 600), "photo"),
        (png(800, 9900), "file"),
        (File.of("file", "计划.ics", b"x"), "file"),
        (File.of("voice", "a.mp3", b"x"), "voice"),
    ],
)
async def test_a_file_its_caption_and_buttons_are_one_message(post, file, kind):
    [sent] = await post("**a**", files=(file,), choices=Choices("p", ("OK",)), mentions=(STUDENT,))
    assert sent.files == [(kind, file.name, file.data)]
    assert (sent.text, sent.buttons, sent.notified) == ("Student a", ["OK"], [1])


async def test_a_text_too_long_for_a_caption_follows_its_photo(post):
    photo, text = await post("😀" * 513, files=(png(9, 9),), choices=Choices("p", ("OK",)))
    assert (photo.text, photo.buttons, text.text, text.buttons) == ("", [], "😀" * 513, ["OK"])


async def test_an_edit_can_be_repeated(tg, post, edit):
    [sent] = await post("Half")
    tg.drop_next("editMessageText")
    with pytest.raises(RetryLater):
        await edit(sent, "**Whole**", choices=Choices("p", ("OK",)))
    assert await edit(sent, "**Whole**", choices=Choices("p", ("OK",))) == str(sent.message_id)
    assert (tg.sent, sent.versions, sent.buttons) == ([sent], ["Half", "Whole"], ["OK"])


@pytest.mark.parametrize(
    "fields", [{"files": (png(9, 9),)}, {"choices": Choices("p", free_text=True)}, {}]
)
async def test_what_cannot_be_edited_is_replaced(tg, post, edit, fields):
    [sent] = await post("Half")
    if not fields:
        tg.sent.clear()
    new_id = await edit(sent, "Whole", **fields)
    assert [(str(m.message_id), m.text) for m in tg.sent] == [(new_id, "Whole")]


@pytest.mark.parametrize("rejected", [False, True])
async def test_report_10_edits_and_captions_notify_only_their_owner(tg, post, edit, rejected):
    text = "@everyone <@&123> [CQ:at,qq=all] revise @the_tutor"
    [sent] = await post("Half")
    for method in ("editMessageText", "sendPhoto") if rejected else ():
        tg.fail_next(method, *BAD_MARKUP[1:])
    await edit(sent, text, mentions=(STUDENT,))
    await post(text, mentions=(STUDENT,), files=(png(9, 9),))
    assert [(m.text, m.notified) for m in tg.sent] == [(f"Student {text}", [1])] * 2


async def test_an_anonymous_sender_is_not_mentioned(post):
    [sent] = await post("Hello", mentions=(Person("-100", "Maths", anonymous=True),))
    assert (sent.text, sent.styles) == ("Hello", [])


async def test_a_send_to_an_upgraded_group_gives_its_new_id(tg, post, group):
    tg.migrate(group, -100501)
    with pytest.raises(Moved, match="-100501"):
        await post("Hello")


@pytest.mark.parametrize("refusal", [None, (400, "Bad Request: bad formula"), (404, "Not Found")])
async def test_native_maths(tg, running, inbox, student, group, refusal):
    text = '**So** $a<b$ <tg-button data="p:0">x</tg-button> @the_tutor\n$$\\frac{1}{2}mv^2$$'
    if refusal:
        tg.fail_next("sendRichMessage", *refusal)
    async with running(TelegramAdapter(tg.token, tg.url, native_maths=True)) as adapter:
        [part] = await adapter.render(Outgoing(CLASS, text, choices=Choices("p", ("OK",))))
        await adapter.edit(CLASS, await adapter.send(CLASS, part), part)
        [sent] = tg.sent
        tg.say(student, "why?", group, reply_to=sent)
        await tg.confirmed()
    assert sent.formulas == ["a<b", "\\frac{1}{2}mv^2"]
    assert ("mv²" in sent.versions[0]) == bool(refusal)
    assert (sent.notified, sent.buttons) == ([], ["OK"])
    assert ("b", "So", "") in sent.styles
    assert "<tg-button" in inbox.events[0].quoted
