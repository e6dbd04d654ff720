"""Failures that other Telegram bots have had, tried on the whole product."""

import asyncio
import base64
import io

import pytest
from PIL import Image
from sqlalchemy import text

OPENING = "A **derivative** is a rate of change. " + "It tells how steep a curve is. " * 20


def photo(width):
    data = io.BytesIO()
    Image.new("RGB", (width, 100), "white").save(data, "PNG")
    return "photo", f"{width}.png", data.getvalue()


def width_of(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).width


def writes(tg):
    return [method for method, _ in tg.calls if method in ("sendMessage", "editMessageText")]


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
async def test_report_02_flood_control_leaves_no_answer_half_written(school, model, monkeypatch):
    tg, waiting, sleep = school.tg, asyncio.Event(), school.clock.sleep
    monkeypatch.setattr("graph.context.replies.DRAFT_SECONDS", 0)

    async def watched_sleep(seconds):
        if seconds == 30:
            waiting.set()
        await sleep(seconds)

    async def answer():
        for count, piece in enumerate([OPENING, "One. ", "Two. "], 1):
            yield piece
            await tg.until(lambda count=count: len(writes(tg)) == count)
        tg.flood = 30
        yield "Three. "
        await waiting.wait()
        yield "Four. "
        yield "**The end.**"

    monkeypatch.setattr(school.clock, "sleep", watched_sleep)
    model.reply = lambda _: answer()
    school.post(school.student, "/ask what is a derivative?")
    await tg.confirmed()
    await school.app.dispatcher.tasks.idle()
    school.clock.advance(15)
    tg.say(school.classmate, "lunch?", school.group)
    await tg.confirmed()
    assert waiting.is_set()
    assert len(writes(tg)) == 4

    tg.flood = 0
    await school.skip(seconds=15)

    [shown] = tg.sent
    assert "One. Two. Three. Four. The end." in shown.text
    assert {("b", "derivative", ""), ("b", "The end.", "")} <= set(shown.styles)
    assert len(writes(tg)) == 5


@pytest.mark.parametrize("gone", [False, True])
async def test_report_03_a_reminder_keeps_its_topic_through_a_restart(school, gone):
    await school.say(school.student, "remind me in 1 minute to review limits", topic=42)
    await school.start()
    if gone:
        school.group.topics.clear()

    [push] = await school.skip(minutes=1)

    assert (push.chat_id, push.topic) == (-100, None if gone else 42)
    assert "review limits" in push.text
    notes = await school.app.services.database.read(
        lambda sql: sql.scalars(text("SELECT note FROM outbox")).all()
    )
    assert any("topic 42 is gone" in note for note in notes) == gone


@pytest.mark.slow
@pytest.mark.parametrize("captioned", [0, 2])
async def test_report_04_an_album_with_a_slow_photo_gets_one_reply(school, model, captioned):
    tg = school.tg
    await school.start(**model.settings("llm_vision"))
    model.reply = "<photo>Solve 2x = 6. x = 4</photo>What is 2 times your value?"
    tg.stalled["300.png"] = asyncio.Event()
    for n, width in enumerate((100, 200, 300)):
        caption = "@Tutor_Bot check my working" if n == captioned else None
        tg.say(school.student, caption, school.group, attach=photo(width), media_group_id="a")
    await tg.confirmed()
    await tg.until(lambda: ("download", {"name": "300.png"}) in tg.calls)
    school.clock.advance(6)
    assert not any(request.pictures for request in model.requests)

    await school.after(tg.stalled["300.png"].set)

    [looked] = [request for request in model.requests if request.pictures]
    assert [width_of(url) for url in looked.pictures] == [100, 200, 300]
    [reply] = tg.sent
    assert "What is 2 times your value?" in reply.text


async def test_report_05_a_class_follows_its_group_to_a_supergroup(school):
    tg, student = school.tg, school.student
    old = school.group = tg.group(-501, "Physics", admins=[school.tutor])
    await school.approved_plan()
    await school.say(student, "/remind in 1 minute stretch")
    await school.say(student, "/remind in 2 hours drink water")
    new = school.group = tg.migrate(old, -100501)

    [push] = await school.skip(minutes=1)
    assert (push.chat_id, "stretch" in push.text) == (new.id, True)

    assert not await school.after(lambda: tg.say(student, None, old, migrate_to_chat_id=new.id))
    assert not await school.after(lambda: tg.say(student, None, new, migrate_from_chat_id=old.id))
    await school.start()
    assert "drink water" in (await school.say(student, "/reminders")).text
    assert [push.chat_id for push in await school.skip(hours=2)] == [new.id]
    [tasks] = await school.next_day()
    await school.press(student, tasks, "Done")
    assert "are done" in (await school.say(student, "/today")).text


async def test_report_10_a_reminder_notifies_only_its_owner(school):
    school.tutor.username = "the_tutor"
    title = "@everyone <@&123> [CQ:at,qq=all] revise @the_tutor"
    confirmation = await school.say(school.student, f"/remind in 1 minute {title}")

    [push] = await school.skip(minutes=1)

    assert title in push.text
    assert set(confirmation.notified + push.notified) == {school.student.id}
