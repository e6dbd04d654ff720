import asyncio
import contextlib
import time
from dataclasses import asdict

from adapters.base import Pace
from adapters.discord import DiscordAdapter
from adapters.messages import Chat, Choices, File, Outgoing
from bot.app import running
from bot.pipeline.rate_limit import RateLimiter
from bot.settings import Settings
from memory.messaging import outbox
from schedules.app_clock import Clock
from tests.support.fakes import discord as fake

OPENING = "Differentiate the outer function first. " * 6


async def test_an_answer_is_shown_as_it_is_written_and_finished_in_place(school, model):
    async def write(_):
        yield OPENING
        started = school.clock.now()
        while not school.tg.sent:
            school.clock.advance(0.1 * (school.clock.now() - started < 5))
            yield ". "
            await asyncio.sleep(0)
        yield "Then the inner one. [S1]"

    model.reply = write

    sent = await school.after(lambda: school.post(school.student, "What is the chain rule?"))

    [answer] = sent

    assert "inner one" not in answer.versions[0]
    assert "inner one" in answer.text
    assert "Source: Calculus.md" in answer.text


async def test_sends_stop_for_someone_who_blocked_the_bot_and_resume_when_they_write(school):
    await school.whisper(school.student, "/remind every day at 21:00 read")
    school.student.blocked = True
    await school.next_day("21:00")
    calls = sum(method == "sendMessage" for method, _ in school.tg.calls)
    await school.next_day("21:00")
    assert sum(method == "sendMessage" for method, _ in school.tg.calls) == calls

    school.student.blocked = False
    reply, *held = await school.after(lambda: school.tg.say(school.student, "/new"))

    assert "afresh" in reply.text
    assert held
    assert all("Reminder: read" in message.text for message in held)


async def test_a_chat_that_must_wait_holds_up_no_other(school):
    school.tg.fail_next("sendMessage", 429, "Too Many Requests", retry_after=300)
    school.post(school.student, "/new")
    await school.tg.until(lambda: any(method == "sendMessage" for method, _ in school.tg.calls))

    school.tg.say(school.classmate, "/new")
    await school.tg.wait_for("afresh", chat=school.classmate)

    assert len(school.tg.sent) == 1
    assert [message.chat_id for message in await school.skip(seconds=300)] == [school.group.id]


async def deliver(school, key, text, **fields):
    """What a student sees of a message that is put straight in the outbox."""
    replaces, chat = fields.pop("replaces", None), Chat("telegram", str(school.group.id))
    message, write = asdict(Outgoing(chat, text, **fields)), school.app.services.database.write
    if key == "draft":
        await write(outbox.draft, key, chat.key, message, school.clock.now())
    else:
        await write(outbox.add, key, chat.key, message, school.clock.now(), replaces=replaces)
    return await school.after(lambda: school.app.delivery.wake([chat.key]))


async def test_trouble_with_a_send_neither_loses_its_words_nor_repeats_them(school):
    school.tg.fail_next("sendPhoto", 400, "Bad Request: not allowed")
    [answer] = await deliver(school, "maths", "Step. " * 30 + r"So $\frac{a+b}{c+d}$.")
    assert answer.text.endswith("So (a + b)/(c + d).")

    school.tg.fail_next("sendVoice", 400, "Bad Request: not allowed")
    files = (File.of("file", "plan.ics", b"x"), File.of("voice", "answer.mp3", b"ID3"))
    calendar, words = await deliver(school, "files", "这是你的计划", files=files)
    assert calendar.files[0][1] == "plan.ics"
    assert words.text.startswith("这是你的计划\n\nanswer.mp3 没能发出")

    # A draft cannot become a message with a reply box, so that one is sent anew.
    await deliver(school, "draft", "Thinking")
    box = Choices("p1", free_text=True)
    await deliver(school, "box", "Your turn", choices=box, replaces="draft")
    assert [each.text for each in school.tg.deleted] == ["Thinking"]
    assert school.tg.sent[-1].text == "Your turn"


async def test_files_that_waited_under_one_caption_all_arrive(school):
    for name in ("week1.pdf", "week2.pdf", "week2.pdf"):
        school.tg.fail_next("sendDocument", 403, "Forbidden: bot was kicked from the group chat")
        file = File.of("file", name, name.encode())
        await deliver(school, f"{len(school.tg.calls)}", "Worksheet", files=(file,))

    sent = await school.after(lambda: school.post(school.student, "/new"))

    assert [name for each in sent for _, name, _ in each.files] == ["week1.pdf", "week2.pdf"]


@contextlib.asynccontextmanager
async def on_discord(server, folder):
    adapter, sessions = DiscordAdapter(fake.TOKEN, server.url), server.sessions
    settings = Settings(data_dir=folder, embedding_model="none", limits="off")
    async with running(settings, [adapter], grace=0) as app:
        task = asyncio.create_task(adapter.run(app.intake))
        try:
            await server.until(lambda: server.sessions > sessions)
            yield app
            await app.settle()
        finally:
            task.cancel()
            await asyncio.wait([task])
    await server.until(lambda: not server.online)


def shown(server, words):
    """The Discord channels in which the bot has said this."""
    return [each["channel_id"] for each in server.sent if words in each["content"]]


async def test_nothing_from_a_private_discord_thread_reaches_its_channel(tmp_path):
    async with fake.FakeDiscord() as server, on_discord(server, tmp_path) as app:
        for thread, what in [(fake.PRIVATE_THREAD, "resit"), (fake.THREAD, "stretch")]:
            await server.say(fake.STUDENT, f"/remind in 1 hour {what}", thread)
            assert await server.until(lambda what=what: shown(server, what)) == [thread]
        await server.say(fake.STUDENT, "/reminders")
        await server.until(lambda: len(shown(server, "stretch")) == 2)
        tutors = await app.adapters["discord"].admins(Chat("discord", fake.PRIVATE_THREAD))

        server.deleted = {fake.THREAD, fake.PRIVATE_THREAD}
        app.services.clock.advance(3600)
        await app.settle()

    assert shown(server, "stretch") == [fake.THREAD, fake.CHANNEL, fake.CHANNEL]
    assert shown(server, "resit") == [fake.PRIVATE_THREAD]
    assert [tutor.id for tutor in tutors] == [fake.OWNER]


async def test_what_was_asked_on_discord_while_homeroom_was_off_is_answered_once(tmp_path):
    direct = fake.dm(fake.STUDENT)["id"]
    async with fake.FakeDiscord() as server:
        long_ago = str(fake.snowflake(time.time() - 25 * 3600))
        await server.say(fake.STUDENT, "/remind in 1 hour stale", id=long_ago)
        async with on_discord(server, tmp_path):
            await server.say(fake.STUDENT, "/remind in 1 hour breathe", None)
            await server.until(lambda: shown(server, "breathe"))
            await server.say(fake.CLASSMATE, "1")
            await server.say(fake.CLASSMATE, "/remind at 8 either")
            await server.until(lambda: len(server.sent) > 1 and fake.buttons(server.sent[-1]))

        before = len(server.sent)
        for channel in (fake.CHANNEL, fake.THREAD, None):
            await server.say(fake.STUDENT, f"<@{fake.BOT}> remind me in 1 hour missed", channel)
        for _ in range(120):
            await server.say(fake.CLASSMATE, "lunch?")
        async with on_discord(server, tmp_path):
            await server.until(lambda: len(shown(server, "missed")) == 3)

    places = [each["channel_id"] for each in server.sent[before:]]
    assert sorted(places) == [fake.CHANNEL, fake.THREAD, direct]


async def test_reminders_leave_room_for_a_reply_and_no_rate_is_passed():
    clock = Clock()
    pacer = RateLimiter(Pace(overall=((10, 60),)), clock)

    def sends(count, bulk):
        chats = [Chat("test", f"{bulk}{n}") for n in range(count)]
        return [asyncio.create_task(pacer.take(chat, bulk=bulk)) for chat in chats]

    reminders, replies = sends(12, True), sends(4, False)
    await asyncio.gather(*replies[:3])
    assert (sum(task.done() for task in reminders), replies[3].done()) == (7, False)

    clock.advance(60)
    await asyncio.gather(*reminders, *replies)
