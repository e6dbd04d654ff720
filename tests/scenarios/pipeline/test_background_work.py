"""Work that a turn leaves for afterwards, of which the judging of an answer is the example."""

import asyncio
import zlib

import pytest
from sqlalchemy import select

from graph.conversation import correction
from memory.messaging import traces
from memory.privacy import ownership
from memory.tables import inbox
from tests.scenarios.tutoring.test_corrections import FAILED, QUESTION, RIGHT, WRONG
from tests.support.fakes.model import HANG
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def mistaken(model):
    model.reply, model.ruling = WRONG, FAILED


async def test_it_survives_a_restart(school, model):
    model.ruling = HANG
    school.post(school.student, QUESTION)
    shown = await school.tg.wait_for(WRONG)
    await until(lambda: model.judged and not school.app.delivery.tasks.busy)
    model.ruling = FAILED
    await school.start()
    await school.app.settle()
    assert (school.tg.sent, shown.text.endswith(RIGHT)) == ([shown], True)


async def test_it_holds_up_nobody_shows_no_sign_and_keeps_to_its_slots(school, model):
    await school.start(turns_at_once=1, llm_silence=600)
    model.ruling = HANG
    for count, user in enumerate([school.student, school.student, school.classmate], 1):
        school.post(user, QUESTION)
        await until(lambda count=count: len(school.tg.sent) == count)
    school.post(school.student, "/remind in 2 minutes stretch")
    await school.tg.wait_for("stretch")
    # In one step: a clock that ran on while the test waited would outlast the model's silence.
    school.clock.advance(180)
    await school.app.scheduler.deliver_due()
    await school.tg.wait_for("Reminder: stretch")
    assert not any("working" in each.text for each in school.tg.sent)
    assert len(model.judged) == 1


async def test_its_failure_is_traced_and_not_told(school, model, monkeypatch):
    monkeypatch.setattr(correction, "review_sent", None)
    [shown] = await school.after(lambda: school.post(school.student, QUESTION))
    [failed] = await school.app.services.database.read(traces.recent, "failed", "", 9)
    assert (shown.text, failed.path) == (WRONG, "route judge_sent")


async def test_its_tokens_count_and_it_has_no_model_once_they_are_spent(school, model):
    model.ruling = {"correct": True}
    await school.start(limits="on", daily_tokens=100_000)
    await school.say(school.student, QUESTION)
    rows = await school.app.services.database.read(traces.recent, "", "", 9)
    assert [bool(row.tokens) for row in rows] == [True, True]
    await school.start(daily_tokens=sum(row.tokens for row in rows))
    assert "allowance" in (await school.say(school.student, QUESTION)).text
    await school.start(daily_tokens=1)
    assert (await school.say(school.classmate, QUESTION)).text == WRONG
    assert len(model.judged) == 1


async def test_forget_reaches_work_that_has_run_and_work_that_is_running(school, model):
    await school.say(school.student, QUESTION)
    release = asyncio.Event()

    async def late(_):
        await release.wait()
        return FAILED

    model.ruling = late
    school.post(school.student, QUESTION)
    await until(lambda: len(model.judged) == 2)
    school.tg.say(school.student, "/forget")
    asked = await school.tg.wait_for(lambda sent: sent.chat_id == school.student.id)
    await until(lambda: not school.app.delivery.tasks.busy)
    await school.tg.press(school.student, asked, "Delete everything")
    await until(lambda: school.tg.sent[-1] is not asked)
    assert await school.after(release.set) == []

    def dump(sql):
        rows = [row for table in ownership.tables().values() for row in sql.execute(select(table))]
        return str([rows, [zlib.decompress(row.body) for row in traces.recent(sql, "", "", 99)]])

    assert "Australia" not in await school.app.services.database.read(dump)


async def test_the_inbox_keeps_none_of_its_words_once_it_has_run(school):
    await school.say(school.student, QUESTION)
    query = select(inbox.c.event).where(inbox.c.key.contains("background"))
    [event] = await school.app.services.database.read(lambda sql: sql.scalars(query).all())
    assert "Australia" not in str(event)


async def test_its_trace_is_on_the_page_of_the_turn_that_started_it(school, console):
    await school.say(school.student, QUESTION)
    work, turn = await school.app.services.database.read(traces.recent, "", "", 9)
    client = await console.client()
    page = (await client.get(f"/turns/{turn.event_key}")).text
    assert all(words in page for words in ("Background work", "It is Canberra.", "judge_sent"))
    assert "started this work" in (await client.get(f"/turns/{work.event_key}")).text
