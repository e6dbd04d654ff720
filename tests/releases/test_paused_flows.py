"""All that 0.1.0 can leave waiting, in today's code: every pause, and all that falls due.

`make_pauses.py` tells how each case came about. Each has a class of its own, so that one restore
serves them all. It is Wednesday 2027-03-03, 07:40.
"""

import asyncio
import itertools
import json
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

import pytest
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from sqlalchemy import text

from adapters.qqbot import QQBotAdapter
from bot.app import running
from bot.cli.backups import restore
from bot.settings import Settings
from schedules.timers.purposes import Purpose
from tests.support.fakes.qqbot import APP_ID, SECRET
from tests.support.fakes.telegram_types import Sent
from tests.support.platforms.qqbot import QQBotStage
from tests.support.school import ZONE

DATA = Path(__file__).with_name("pauses-0.1.0.zip")
WORLD = json.loads(DATA.with_suffix(".json").read_text("utf-8"))
RELEASED = json.loads(DATA.with_name("0.1.0-graph.json").read_text("utf-8"))["pauses"]
QUESTION = "Why do quokkas seem to smile?"
REPLY = "It is the shape of their jaws."
DAY_ONE = "2027-03-03 Wed: mechanics, day 1 of 14"
# In 0.1.0 the empty one is both a student's own reminder and a plan's daily push.
PURPOSES = {"", "alert", "card", "digest", "distil", "ended"}
PURPOSES |= {"nudge", "replan", "resume", "retry", "snooze"}
# The day in March, the time, the case, and the words of each message that its class then gets.
TIMETABLE = [
    (3, "07:45", "await_vote", [("0 of 1 got it right", "The answer: C")]),
    (3, "07:50", "alert_repeat", [("Please check on", "myself today")]),
    (3, "08:15", "push", [(DAY_ONE,)]),
    (3, "08:30", "reminder", [("Reminder: revise derivatives",)]),
    (3, "08:30", "repeating", [("Reminder: read a chapter",)]),
    (3, "08:45", "snooze", [("Here it is again", DAY_ONE)]),
    (3, "09:00", "retry", [(DAY_ONE,)]),
    (3, "09:00", "ended", [("Your plan for momentum has ended", "0 of 1")]),
    (3, "09:00", "replan", [("day 2 of 2",), ("(version 2)", "no longer fit the approved plan")]),
    (3, "20:00", "nudge", [("There is still time today", DAY_ONE)]),
    (4, "07:30", "nudge", [("2027-03-04 Thu: mechanics, day 2 of 14",)]),
    (4, "07:30", "resume", []),
    (4, "08:30", "reminder", []),
    (4, "08:30", "repeating", [("Reminder: read a chapter",)]),
    (5, "07:30", "resume", [("2027-03-05 Fri: mechanics", "Learn: Motion in a straight line")]),
    (5, "07:35", "card", [("This plan is still waiting", "Goal: mechanics")]),
    (7, "18:00", "digest", [("The week in Class", "questions in the group: 1")]),
]


class Class:
    """One case's student, tutor and group. Each action returns what they are then sent."""

    def __init__(self, school, name):
        self.school, tg, number = school, school.tg, WORLD["classes"][name]
        self.student = tg.user(number, f"Student {number}")
        self.tutor = tg.user(100 + number, f"Tutor {number}")
        self.group = tg.group(-number, f"Class {number}", admins=[self.tutor])
        self.student.started = self.tutor.started = True
        if name in WORLD["screens"]:
            self.screen = Sent(**WORLD["screens"][name])
            tg.sent.append(self.screen)
        self._seen = set(tg.sent)

    def news(self):
        """What has come to this class's chats since the last look."""
        chats = (self.group.id, self.student.id, self.tutor.id)
        new = [m for m in self.school.tg.sent if m.chat_id in chats and m not in self._seen]
        self._seen.update(new)
        return new

    async def press(self, label, who=None, on=None):
        toast = await self.school.tg.press(who or self.student, on or self.screen, label)
        assert toast == f"✓ {label}"
        await self.school.app.settle()
        return self.news()

    async def say(self, words, who=None, **more):
        await self.school.say(who or self.student, words, chat=self.group, **more)
        return self.news()

    async def whisper(self, words, who=None, **more):
        await self.school.whisper(who or self.student, words, **more)
        return self.news()


def one(messages, chat, *words):
    """The only message, which must be in this chat and hold all of these words."""
    assert [message.chat_id for message in messages] == [chat.id], messages
    for each in words:
        assert each in messages[0].text
    return messages[0]


async def await_amendment(c):
    sent = await c.say("45 minutes a day", reply_to=c.screen)
    assert "Approve" in one(sent, c.group, "(version 2)", "Up to 45 minutes a day").buttons


async def await_book_format(c):
    [(_, name, cards)] = one(await c.press("Anki cards"), c.group, "Cards: 1").files
    assert name == "mistakes-anki.txt" and b"A 1 kg cart" in cards


async def await_cancel(c):
    one(await c.press("Cancel 2"), c.group, "Cancelled: run")
    assert "run" not in one(await c.say("/reminders"), c.group, "read").text


async def await_changes(c):
    sent = await c.say("Sundays off", c.tutor, reply_to=c.screen)
    assert "Approve" in one(sent, c.group, "(version 2)", "Rest days: Sun").buttons


async def await_claim(c):
    asked = one(await c.press("I'll take it", c.tutor), c.group, "It's yours", c.student.name)
    reply, _ = await c.say(REPLY, c.tutor, reply_to=asked)
    one([reply], c.group, QUESTION, REPLY)


async def await_consent(c):
    own, card = sorted(await c.press("Send it"), key=lambda message: message.chat_id)
    one([own], c.student, "waiting for your tutors")
    assert "Approve" in one([card], c.tutor, "Goal: pottery, exam on 2027-03-17").buttons


async def await_decision(c):
    sent = await c.press("Approve", c.tutor)
    one(sent, c.group, "approved your plan for mechanics", "2027-03-04 07:30")


async def await_detail(c):
    sent = await c.say("50 minutes", reply_to=c.screen)
    one(sent, c.group, "Goal: mechanics, exam on 2027-03-17", "Up to 50 minutes a day")


async def await_done(c):
    one(await c.press("Done"), c.group, "2027-03-03 is done", "1 of 14")


async def await_feedback(c):
    told, card = await c.press("Ask my tutor")
    one([told], c.group, "waiting for your tutors")
    assert one([card], c.group, QUESTION, "What I tried").notified == [c.tutor.id]


async def await_forgetting(c):
    one(await c.press("Delete everything"), c.student, "Your data is deleted, and")
    one(await c.whisper("/profile"), c.student, "noted nothing about you")


async def await_keeping(c):
    one(await c.press("Save to materials", c.tutor), c.group, "Saved as Tutor's answer")
    one(await c.say("/ask why does a quokka smile?"), c.group, REPLY)


async def await_kind(c):
    sent = [m for m in await c.press("Lesson outline", c.tutor) if m.files]
    assert one(sent, c.tutor, "Lesson outline: momentum").files[0][1].endswith(".docx")


async def await_lighter(c):
    one(await c.press("Lighten this week"), c.group, "Done: the next 7 days have")


async def await_meaning(c):
    one(await c.press("Yes"), c.group, "Calculus.md", "The chain rule")


async def await_new_time(c):
    sent = await c.say("8pm", reply_to=c.screen)
    one(sent, c.group, "Moved to 2027-03-04 20:00 (Asia/Shanghai): read")


async def await_own_mark(c):
    one(await c.press("Missed it"), c.group, "Score: 0 of 1", "Tides")
    one(await c.say("/mistakes"), c.group, "Why are there tides?", "The Moon pulls the sea")


async def await_profile(c):
    which = one(await c.press("Correct"), c.student, "Which one should I correct?")
    assert which.buttons == ["pass physics", "Cancel"]


async def await_profile_item(c):
    one(await c.press("pass physics"), c.student, "Removed from your profile: pass physics")


async def await_profile_words(c):
    one(await c.whisper("pass chemistry"), c.student, "Noted. Goal: pass chemistry")
    assert "physics" not in one(await c.whisper("/profile"), c.student, "pass chemistry").text


async def await_question(c):
    _, card = await c.press("Send it")
    one([card], c.group, "asks a tutor", "What is momentum?", "mass times velocity")


async def await_quiz_answer(c):
    one(await c.press("B"), c.group, "Right: B", "Score: 1 of 1")


async def await_removal(c):
    one(await c.press("Remove", c.tutor), c.group, "Removed Tides.md")
    assert "Tides" not in one(await c.say("/materials", c.tutor), c.group, "Calculus.md").text


async def await_rung(c):
    step = one(await c.press("Next step"), c.group, "Subtract 3", "14")
    one(await c.press("Full solution", on=step), c.group, "x = 7")


async def await_shelf(c):
    one(await c.press(c.group.title, c.tutor), c.tutor, "Added Tides.md")
    one(await c.say("/ask What raises the tides?"), c.group, "two tides a day")


async def await_stop(c):
    one(await c.press("Stop the plan"), c.group, "The plan is stopped")
    one(await c.say("/reminders"), c.group, "no reminders")


async def await_tally(c):
    # The student's vote was cast in 0.1.0.
    one(await c.press("Close now", c.tutor), c.group, "1 of 1 got it right", "The answer: C")


async def await_time(c):
    sent = await c.press("2027-03-04 21:00")
    one(sent, c.group, "2027-03-04 21:00 (Asia/Shanghai)", "water the plants")


async def await_topic(c):
    sent = [m for m in await c.say("momentum", c.tutor, reply_to=c.screen) if m.files]
    assert one(sent, c.tutor, "Worksheet: momentum").files[0][1].endswith(".docx")


async def await_tutor_reply(c):
    reply, offer = await c.say(REPLY, c.tutor, reply_to=c.screen)
    assert one([reply], c.group, c.tutor.name, QUESTION, REPLY).notified == [c.student.id]
    assert offer.buttons == ["Save to materials"]


async def await_vote(c):
    """Nothing is said until the time is up, and `TIMETABLE` has the tally."""
    assert await c.press("A") == []


async def await_which(c):
    one(await c.press("Change 2"), c.group, "Moved to 2027-03-04 21:00 (Asia/Shanghai): run")


async def await_work(c):
    sent = await c.say("Solve 2x + 3 = 17\n2x = 20\nx = 10", reply_to=c.screen)
    one(sent, c.group, "can't give a score", "2x = 20")


async def rows(school, query):
    return await school.app.services.database.read(lambda sql: sql.execute(text(query)).all())


def paused_at(checkpoint):
    """The node that LangGraph would run next."""
    kind, _, data = bytes(checkpoint).partition(b":")
    saved, *_ = JsonPlusSerializer().loads_typed((kind.decode(), data))
    [node] = [name for name in saved["channel_values"] if name.startswith("branch:to:")]
    return node.removeprefix("branch:to:")


async def every_released_pause_is_open(school):
    shown = await rows(
        school,
        "SELECT checkpoint, chat_key, CAST(message_ids AS TEXT) FROM prompts"
        " JOIN outbox ON prompt_id = prompts.id"
        f" WHERE prompts.status = 'open' AND expires_at > {school.clock.now()}",
    )
    pauses = {key: paused_at(saved) for saved, _, ids in shown for key in json.loads(ids)}
    assert set(pauses.values()) == set(RELEASED)
    # The message that each case answers is one that waits at that very pause.
    answered = {name: pauses[str(sent["message_id"])] for name, sent in WORLD["screens"].items()}
    assert answered == {name: name for name in RELEASED}


def test_the_data_holds_all_that_can_fall_due_or_be_kept_back():
    with ZipFile(DATA) as archive:
        reminders, outbox = (
            [json.loads(line) for line in archive.read(f"tables/{name}.jsonl").splitlines()]
            for name in ("reminders", "outbox")
        )
    assert {row["purpose"] for row in reminders if row["due_at"]} == PURPOSES
    assert set(Purpose) >= PURPOSES
    pushes = {row["status"] for row in outbox if row["bulk"] and row["prompt_id"]}
    assert pushes >= {"pending", "blocked", "held"}


async def go_to(school, day, time):
    then = datetime.fromisoformat(f"2027-03-{day:02} {time}").replace(tzinfo=ZONE).timestamp()
    await school.skip(seconds=max(then + 1 - school.clock.now(), 0))


async def a_held_push_follows_its_readers_next_message(school):
    async with QQBotStage() as qq:
        qq.server.active = False
        # QQ never gives an id twice.
        qq.server._ids = itertools.count(10**6)
        adapter = QQBotAdapter(APP_ID, SECRET, qq.server.url)
        async with running(Settings(**school.settings), [adapter], clock=school.clock) as app:
            task = asyncio.create_task(adapter.run(app.intake))
            try:
                await qq.attach(0)
                await qq.say("student", "/reminders")
                push = await qq.wait_for(DAY_ONE)
                assert push.notified == ["student"]
                await qq.choose("student", push, "Done")
                await qq.wait_for("2027-03-03 is done")
                await app.settle()
                assert sum(DAY_ONE in seen.text for seen in qq.seen) == 1
            finally:
                task.cancel()
                await asyncio.wait([task])


@pytest.mark.slow
async def test_all_that_was_waiting_goes_on(empty_school, subtests):
    school = empty_school
    classes = {name: Class(school, name) for name in WORLD["classes"]}
    await restore(Settings(**school.settings), DATA, replace=False)
    school.clock.advance(WORLD["now"] - school.clock.now())
    await school.start()

    await every_released_pause_is_open(school)
    await school.skip(seconds=6)
    with subtests.test("a push that was queued is sent"):
        c = classes["pending"]
        assert one(c.news(), c.group, DAY_ONE).notified == [c.student.id]
    with subtests.test("a student hears that an alert has arrived"):
        c = classes["alert"]
        one(c.news(), c.student, "has arrived in a tutor's private chat")
    assert [name for name, c in classes.items() if c.news()] == []

    # The polls close first.
    for name in sorted(RELEASED, key=lambda name: name not in ("await_tally", "await_vote")):
        with subtests.test(name):
            await globals()[name](classes[name])

    with subtests.test("a blocked push follows its reader's first message"):
        c = classes["blocked"]
        _, push = await c.whisper("/reminders")
        assert "late" not in one([push], c.student, DAY_ONE).text
    with subtests.test("a held push"):
        await school.stop()
        await a_held_push_follows_its_readers_next_message(school)
    await school.start()

    summary = f"SELECT text FROM summaries WHERE place = 'telegram:{classes['distil'].group.id}'"
    assert not any(words for (words,) in await rows(school, summary))
    await as_the_days_pass(school, classes, subtests, TIMETABLE[:3])
    with subtests.test("a conversation is distilled"):
        assert await rows(school, summary) == [("- What is momentum?",)]
    with subtests.test("a blocked push that has gone stale is worded afresh"):
        c = classes["stale"]
        _, push = [*await c.whisper("/reminders"), *await school.skip(seconds=1)]
        one([push], c.student, DAY_ONE, "this is late. It was due on 2027-03-03 07:30")
    await as_the_days_pass(school, classes, subtests, TIMETABLE[3:])


async def as_the_days_pass(school, classes, subtests, timetable):
    for (day, time), cases in itertools.groupby(timetable, lambda row: row[:2]):
        await go_to(school, day, time)
        for *_, name, expected in cases:
            with subtests.test(f"{name} on March {day} at {time}"):
                # No timer of that release sends a brief.
                sent = [each for each in classes[name].news() if "Your brief" not in each.text]
                assert len(sent) == len(expected), sent
                for words in expected:
                    assert any(all(each in m.text for each in words) for m in sent), (words, sent)
                assert not any("this is late" in message.text for message in sent)
