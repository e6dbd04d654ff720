import asyncio

from adapters.base import Pace
from adapters.messages import Chat
from bot.pacing import Pacer
from schedules.present import Clock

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


async def test_reminders_leave_room_for_a_reply_and_no_rate_is_passed():
    clock = Clock()
    pacer = Pacer(Pace(overall=((10, 60),)), clock)

    def sends(count, bulk):
        chats = [Chat("test", f"{bulk}{n}") for n in range(count)]
        return [asyncio.create_task(pacer.take(chat, bulk=bulk)) for chat in chats]

    reminders, replies = sends(12, True), sends(4, False)
    await asyncio.gather(*replies[:3])
    assert (sum(task.done() for task in reminders), replies[3].done()) == (7, False)

    clock.advance(60)
    await asyncio.gather(*reminders, *replies)
