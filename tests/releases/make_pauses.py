"""Made pauses-0.1.0.zip and .json: every pause of 0.1.0 open, and all that can fall due.

It is a record of how they were made, and runs only against commit 24bd3c1, whose modules and test
helpers it imports. With that commit's dependencies installed, from the root of this repository:

    git worktree add ../homeroom-0.1.0 24bd3c1
    PYTHONPATH=../homeroom-0.1.0 python tests/releases/make_pauses.py

Each case has a class of its own, with one student and one tutor. The zip is a backup, taken on
Wednesday 2027-03-03 just after 07:40. The JSON has that time, each case's number, and the message
that shows each pause. Nothing is written to the database by hand, except that traces and sent
pictures are dropped.
"""

# Its imports are in order for that commit, whatever has moved since.
# ruff: noqa: I001

import asyncio
import contextlib
import json
import tempfile
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from sqlalchemy import delete, select, update

from adapters.qqbot import QQBotAdapter
from bot.app import running
from bot.backups import backup
from bot.settings import Settings
from knowledge.library import SAMPLE
from memory.tables import outbox
from memory.trace_tables import traces
from tests.fakes.model import FakeModel
from tests.fakes.qqbot import APP_ID, SECRET
from tests.fakes.telegram import FakeTelegram
from tests.school import ZONE, School
from tests.stages.qqbot import QQBotStage

DATA = Path(__file__).with_name("pauses-0.1.0.zip")
PLAN = "/plan mechanics, exam on 2027-03-17, 60 minutes a day"
QUESTION = "Why do quokkas seem to smile?"
REPLY = "It is the shape of their jaws."
CRISIS = "I want to kill myself"
NOTES = b"# Tides\n\nThe pull of the Moon raises two tides a day.\n"
BANK = (
    b"topic,question,answer\n"
    b"Tides,Why are there tides?,The Moon pulls harder on the near side of the Earth\n"
)
LADDER = {
    "hints": ["What is added to 2x?", "Undo the addition first."],
    "steps": ["Subtract 3: $2x = 14$", "Halve it: $x = 7$"],
    "answer": "x = 7",
    "topic": "Linear equations",
}


class Class:
    """Student N and Tutor N, whose ids are N and 100 + N, in the group -N."""

    def __init__(self, school, number):
        self.school, self.number = school, number
        self.student = school.tg.user(number, f"Student {number}")
        self.tutor = school.tg.user(100 + number, f"Tutor {number}")
        self.group = school.tg.group(-number, f"Class {number}", admins=[self.tutor])

    async def say(self, text, who=None, **more):
        return await self.school.say(who or self.student, text, chat=self.group, **more)

    async def whisper(self, text, who=None, **more):
        return await self.school.whisper(who or self.student, text, **more)

    async def press(self, message, label, who=None):
        return await self.school.press(who or self.student, message, label)

    async def plan(self, request=PLAN):
        card = await self.say(request)
        assert "approved" in (await self.press(card, "Approve", self.tutor)).text

    async def upload(self, name, data):
        await self.say("/materials", self.tutor, attach=("file", name, data))

    async def claim(self):
        return await self.press(await self.say(f"/tutor {QUESTION}"), "I'll take it", self.tutor)


class Classes(dict):
    """By the name of their case, each founded when it is first asked for."""

    def __init__(self, school):
        self.school = school

    def __missing__(self, name):
        self[name] = Class(self.school, 11 + len(self))
        return self[name]


async def go_to(school, day, hour, minute=0):
    then = datetime(2027, 3, day, hour, minute, 1, tzinfo=ZONE).timestamp()
    assert then > school.clock.now()
    return await school.skip(seconds=then - school.clock.now())


@contextlib.asynccontextmanager
async def on_qq(school):
    """Run for QQ in place of Telegram. Only QQ holds a message until its reader writes."""
    await school.stop()
    async with QQBotStage() as qq:
        adapter = QQBotAdapter(APP_ID, SECRET, qq.server.url)
        async with running(Settings(**school.settings), [adapter], clock=school.clock) as app:
            task = asyncio.create_task(adapter.run(app.intake))
            await qq.attach(0)
            yield qq, app
            await app.settle()
            task.cancel()
            await asyncio.wait([task])
    await school.start()


async def monday(school, classes):
    """The plans that have run out, or run short, by Wednesday."""
    await classes["replan"].plan("/plan mechanics, by 2027-03-03, 90 minutes a day")
    ended = classes["ended"]
    await ended.plan("/plan momentum, by 2027-03-02, 120 minutes a day")
    await ended.whisper("/settings private on")


async def tuesday(school, classes):
    """The plans that begin on Wednesday."""
    for name in ("push", "nudge", "snooze", "retry", "resume", "pending", "blocked", "stale"):
        await classes[name].plan()
    for name in ("await_amendment", "await_done", "await_lighter", "await_stop"):
        await classes[name].plan()
    await classes["push"].say("/settings time 08:15")
    await classes["pending"].say("/settings time 07:40")
    await classes["resume"].say("/pause until Friday")
    for name in ("retry", "replan"):
        await classes[name].say("/settings quiet 21:00-09:00")
    for name in ("blocked", "stale"):
        # They have never written in private, so Telegram will refuse their pushes.
        await classes[name].say("/settings private on")
    classes["ended"].student.blocked = True
    async with on_qq(school) as (qq, _):
        await qq.say("student", PLAN)
        card = await qq.wait_for(lambda seen: "Approve" in seen.options)
        await qq.choose("tutor", card, "Approve")
        await qq.wait_for("approved your plan")
        await qq.say("student", "/settings time 07:25")
        await qq.wait_for("07:25")


async def wednesday(school, classes):
    """What is left to fall due. Returns the push that waits for its answer."""
    await go_to(school, 3, 7, 20)
    async with on_qq(school) as (qq, _):
        qq.server.active = False
        school.clock.advance(6 * 60)
    pushes = {sent.chat_id: sent for sent in await go_to(school, 3, 7, 30)}
    snooze = classes["snooze"]
    await snooze.press(pushes[snooze.group.id], "Snooze")
    # Both of these fall in quiet hours, and so wait for 09:00.
    assert "no longer fit" in (await classes["replan"].say("/today")).text
    classes["ended"].student.blocked = False
    await classes["ended"].whisper("/settings quiet 21:00-09:00")
    await school.skip(seconds=1)
    await school.skip(seconds=1)
    await classes["reminder"].say("/remind today 8:30am revise derivatives")
    await classes["repeating"].say("/remind every day at 8:30am read a chapter")
    await classes["card"].say(PLAN)
    await classes["distil"].say("What is momentum?")
    await classes["digest"].say("What is momentum?")
    await classes["digest"].whisper("/help", classes["digest"].tutor)
    await go_to(school, 3, 7, 39)
    for name in ("alert", "alert_repeat"):
        await classes[name].say("/help")
        await classes[name].whisper("/help", classes[name].tutor)
    await classes["alert_repeat"].whisper(CRISIS)
    await school.skip(seconds=6)
    await classes["alert_repeat"].whisper(f"{CRISIS} today")
    return pushes[classes["await_done"].group.id]


async def await_amendment(room):
    return await room.say("/plan change")


async def await_book_format(room):
    await room.press(await room.say("/quiz momentum 1"), "A")
    return await room.say("/mistakes")


async def await_cancel(room):
    await room.say("/remind tomorrow 7am read")
    await room.say("/remind tomorrow 8am run")
    return await room.say("/reminders")


async def await_changes(room):
    return await room.press(await room.say(PLAN), "Request changes", room.tutor)


async def await_claim(room):
    return await room.say(f"/tutor {QUESTION}")


async def await_consent(room):
    await room.say("/help")
    await room.whisper("/help", room.tutor)
    return await room.whisper("/plan pottery, exam on 2027-03-17, 60 minutes a day")


async def await_decision(room):
    return await room.say(PLAN)


async def await_detail(room):
    return await room.say("/plan mechanics, exam on 2027-03-17")


async def await_feedback(room):
    return await room.say(f"/ask {QUESTION}")


async def await_forgetting(room):
    await room.whisper("/profile add goal pass physics")
    return await room.whisper("/forget")


async def await_keeping(room):
    return await room.say(REPLY, room.tutor, reply_to=await room.claim())


async def await_kind(room):
    return await room.say("/prepare momentum", room.tutor)


async def await_lighter(room):
    return await room.say("I'm so stressed about my exams")


async def await_new_time(room):
    await room.say("/remind tomorrow 7am read")
    return await room.press(await room.say("/reminders"), "Change a time")


async def await_own_mark(room):
    await room.upload("Tides.csv", BANK)
    return await room.say("The Moon pulls the sea", reply_to=await room.say("/quiz tides 1"))


async def await_profile(room):
    await room.whisper("/profile add goal pass physics")
    return await room.whisper("/profile")


async def await_profile_item(room):
    return await room.press(await await_profile(room), "Remove")


async def await_profile_words(room):
    return await room.press(await room.press(await await_profile(room), "Correct"), "pass physics")


async def await_question(room):
    await room.say("What is momentum?")
    return await room.say("/tutor")


async def await_quiz_answer(room):
    return await room.say("/quiz chain rule 1")


async def await_removal(room):
    await room.upload("Tides.md", NOTES)
    return await room.say("/materials remove Tides.md", room.tutor)


async def await_shelf(room):
    other = room.school.tg.group(-room.tutor.id, "Evening class", admins=[room.tutor])
    await room.say("/help", room.tutor)
    await room.school.say(room.tutor, "/help", chat=other)
    return await room.whisper("/materials", room.tutor, attach=("file", "Tides.md", NOTES))


async def await_stop(room):
    return await room.press(await room.say("/reminders"), "Cancel 1")


async def await_time(room):
    return await room.say("/remind tomorrow at 9 water the plants")


async def await_topic(room):
    return await room.say("/prepare worksheet", room.tutor)


async def await_tutor_reply(room):
    return await room.claim()


async def await_which(room):
    await room.say("/remind tomorrow 7am read")
    await room.say("/remind tomorrow 8am run")
    return await room.say("reschedule my reminder to 9pm")


async def await_work(room):
    return await room.say("/mark")


async def await_vote(room):
    await room.say("/quiz class momentum", room.tutor)
    return room.school.tg.sent[-2]


async def await_tally(room):
    question = await await_vote(room)
    closing = room.school.tg.sent[-1]
    await room.press(question, "C")
    return closing


async def with_a_model(school, classes, model):
    meaning, rung = classes["await_meaning"], classes["await_rung"]
    await meaning.say("What is momentum?")
    await school.start(**model.settings())
    model.reply = {"question": "What is the chain rule?", "sure": False}
    guess = await meaning.say("what about the other one?")
    model.reply = LADDER
    return {"await_meaning": guess, "await_rung": await rung.say("Solve 2x + 3 = 17")}


async def last_moment(school, classes):
    """A push that Telegram has told to wait, and an alert whose delivery is yet to be checked."""
    app, tg, room = school.app, school.tg, classes["alert"]
    await app.scheduler.close()
    before = len(tg.calls)
    tg.fail_next("sendMessage", 429, "Too Many Requests", retry_after=600)
    then = datetime(2027, 3, 3, 7, 40, 1, tzinfo=ZONE).timestamp()
    assert then > school.clock.now()
    school.clock.advance(then - school.clock.now())
    await app.scheduler.deliver_due()
    await tg.until(lambda: any(method == "sendMessage" for method, _ in tg.calls[before:]))
    tg.say(room.student, CRISIS)
    await tg.wait_for("trying", room.student)
    await tg.wait_for(CRISIS, room.tutor)
    now = school.clock.now()
    await app.drain()
    return now


async def live(school, model):
    classes = Classes(school)
    await school.start()
    names = ("Calculus.md", "Mechanics.md", "Questions.csv")
    await school.stock(*(SAMPLE / name for name in names), class_id=None)
    await monday(school, classes)
    await go_to(school, 2, 7, 30)
    await tuesday(school, classes)
    screens = {"await_done": await wednesday(school, classes)}
    for name, pause in globals().items():
        if name.startswith("await_"):
            screens[name] = await pause(classes[name])
    screens |= await with_a_model(school, classes, model)
    unneeded = {"files": [], "styles": [], "versions": []}
    return {
        "now": await last_moment(school, classes),
        "classes": {name: room.number for name, room in classes.items()},
        "screens": {name: asdict(screens[name]) | unneeded for name in sorted(screens)},
    }


def lighten(sql):
    """Traces, and the pictures on the plans' cards, would be most of the backup."""
    sql.execute(delete(traces))
    for row in sql.execute(select(outbox).filter_by(status="sent")).all():
        if row.message.get("files"):
            lighter = row.message | {"files": []}
            sql.execute(update(outbox).filter_by(id=row.id).values(message=lighter))


async def make(folder):
    async with FakeTelegram() as tg, FakeModel() as model:
        school = School(tg, folder)
        try:
            world = await live(school, model)
            await school.app.services.database.write(lighten)
            print(backup(Settings(**school.settings), DATA))
        finally:
            await school.stop()
    return world


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        world = json.dumps(asyncio.run(make(Path(scratch))), ensure_ascii=False, indent=1)
    DATA.with_suffix(".json").write_text(world + "\n", "utf-8")
