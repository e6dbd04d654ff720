"""Long and background jobs with a slow model."""

import asyncio
import json

import pytest

from graph.models.client import BACKGROUND_AT_ONCE


async def test_twenty_questions_at_thirty_tokens_a_second_arrive_with_progress(school, model):
    answer = "Momentum is mass times velocity."
    question = {
        "answer": answer,
        "wrong": ["Heat", "Charge", "Power"],
        "analysis": "",
        "passage": 1,
    }
    written = [json.dumps({"stem": f"What is momentum{'?' * n}", **question}) for n in range(1, 21)]

    async def slowly():
        yield '{"questions": ['
        for number, text in enumerate(written, 1):
            school.clock.advance(5)
            yield text + ("," if number < 20 else "]}")
            if number == 10:
                await school.tg.wait_for("Writing question ")

    model.reply = lambda request: slowly() if '"wrong"' in request.system else {"correct": True}
    first = await school.say(school.student, "/quiz momentum 20")
    assert "Question 1 of 20" in first.text
    assert answer in first.text


@pytest.mark.slow
async def test_summaries_leave_room_for_a_reminder_and_are_all_written_later(school, model):
    release, summarised = asyncio.Event(), []

    async def reply(request):
        if "Summary so far" not in request.last:
            return "Good."
        summarised.append(request)
        await release.wait()
        return {"summary": "Vectors."}

    model.reply = reply
    students = [school.tg.user(100 + n, f"Student {n}") for n in range(9)]
    for student in students:
        await school.whisper(student, "/ask I struggle with vectors. What is momentum?")
    await school.whisper(school.student, "/remind in 35 minutes drink water")
    school.clock.advance(31 * 60)
    await model.asked("Summary so far")
    school.clock.advance(5 * 60)
    await school.tg.wait_for("drink water", after=school.tg.sent[-1])
    assert len(summarised) == BACKGROUND_AT_ONCE

    release.set()
    for _ in students:
        await school.skip(minutes=1)
    assert len(summarised) == len(students)
