"""What the model is told, what it is kept from, and how much room that takes."""

import json

import pytest
from sqlalchemy import select

from graph.models import estimate_tokens
from memory import tables
from tests.support.fakes.model import Refusal
from tests.support.school import PLAN
from tests.support.scripting import acts, look, run, tag_of
from tests.support.study_days import in_group


@pytest.mark.slow
async def test_the_model_sees_the_push_and_a_check_in_is_recorded(school, model):
    model.reply = "No JSON."
    await school.approved_plan()
    await school.next_day()
    seen = await look(school, model)
    assert (
        "day 1 of" in seen.everything
        and "Today (not checked in, streak 0): learn Limits" in seen.system
    )
    acts(model, ("check_in", {"status": "done"}))
    assert "1/77" in (await school.whisper(school.student, "今天的我在车上就弄掉了")).text

    await school.next_day()
    acts(model, ("check_in", {"status": "excused"}))
    assert await in_group(school, "@Tutor_Bot im off sick, sorry about the plan") == ([], "👍")
    assert await school.skip(hours=14) == []
    await school.next_day()
    assert "2" in (await school.whisper(school.student, "I'm done")).text.rpartition("days.")[2]


async def test_a_group_is_told_nothing_from_a_private_chat(school, model):
    model.reply = "No JSON."
    await school.say(school.student, "/help")
    await school.whisper(school.student, "/remind tomorrow 7pm see the zqdoctor")
    assert "zqdoctor" in (await look(school, model, private=True)).system
    assert "zqdoctor" not in (await look(school, model)).everything


async def test_a_refused_message_stays_out_of_the_history(school, model):
    model.reply = lambda request: (
        Refusal("Content Exists Risk") if "zqtaboo" in request.everything else "Fine."
    )
    assert "refused" in (await school.say(school.student, "who was zqtaboo?")).text
    assert (await school.say(school.student, "what is a limit?")).text == "Fine."


async def test_starting_afresh_in_words_drops_the_history(school, model):
    await school.say(school.student, "tell me about zqtopic")
    acts(model, run("new_chat"))
    await school.say(school.student, "start over please")
    assert "zqtopic" not in (await look(school, model)).everything


async def test_a_tutors_history_says_that_a_report_was_sent_and_no_more(school, model):
    model.reply = "No JSON."
    await school.approved_plan()
    await school.whisper(school.tutor, "/help")
    acts(model, ("class_report", {}))
    assert "Student A" in (await school.whisper(school.tutor, "hows everyone doing")).text
    seen = (await look(school, model, school.tutor, private=True)).everything
    assert "hows everyone doing" in seen and "was sent" in seen and "Student A" not in seen


async def test_forgetting_reaches_what_a_tutor_was_told(school, model):
    model.reply = "No JSON."
    await school.say(school.student, PLAN)
    model.reply = "Student A wants a plan for zqcalculus."
    await school.say(school.tutor, "what is waiting for me?")
    acts(model, ("decide_plan", {"ids": [tag_of(model, "Plan card")], "do": "approve"}))
    await school.press(school.tutor, await school.say(school.tutor, "approve it"), "Confirm")
    await school.whisper(school.student, "/forget")
    await school.whisper(school.student, "Confirm")
    for table in (tables.turns, tables.prompts):
        rows = await school.app.services.database.read(
            lambda s, t=table: s.execute(select(t)).all()
        )
        assert "Student A" not in repr([tuple(row) for row in rows])


def size(seen):
    """The tokens of a request's instructions, tools and situation."""
    fixed = seen.system.partition("Passages found")[0]
    return estimate_tokens(fixed + json.dumps(seen.body["tools"], ensure_ascii=False))


@pytest.mark.parametrize(
    "text",
    ["what is the chain rule?", "文言文怎么翻译", "debug my python loop", "solve 2x + 3 = 17"],
)
async def test_an_ordinary_briefing_leaves_room_in_a_4k_context(school, model, text):
    model.reply = "Hi."
    await school.say(school.student, text)
    assert size(model.answered[0]) <= 2670


@pytest.mark.slow
async def test_a_busy_students_briefing_is_bounded(school, model):
    model.reply = "No JSON."
    await school.approved_plan()
    await school.approved_plan("/plan physics and chemistry, exam on 7 June, 3 hours a day")
    await school.next_day()
    for number in range(12):
        await school.say(school.student, f"/提醒 明晚7点复习第{number}章的错题和笔记")
        await school.say(school.student, f"/profile add weak 第{number}章的综合题总是做不完整")
    # Whichever come first, four are missed and one stays open. Each is too long to be told whole.
    stem = "关于斑马在草原上迁徙时的速度、加速度和位移，下列说法中哪一个是正确的？" * 3
    options = {letter: f"说法{letter}" for letter in "ABCD"}
    rows = [{"question": f"{stem}（{n}）", "options": options, "answer": "B"} for n in range(5)]
    sheet = "\n".join(map(json.dumps, rows)).encode()
    await school.app.services.library.add(sheet, "bank.jsonl", "telegram:-100")
    await school.say(school.student, "/quiz 5")
    for _ in range(4):
        await school.say(school.student, "A")
    await school.say(school.student, "solve 3x = 12")
    await school.say(school.student, "x = 5")
    model.reply = "Hi."
    sizes = []
    for text in ("solve 2x + 3 = 17", "is it 5 then?", "debug my python loop", "文言文怎么翻译"):
        await school.say(school.student, text)
        sizes.append(size(model.answered[-1]))
    fixed = model.answered[-1].system
    for part in ("Mistake book: 5", "Open exercise", "Open prompt", "Plan #", "weak point"):
        assert part in fixed
    assert max(sizes) <= 3280
    assert len({json.dumps(seen.body["tools"]) for seen in model.answered[-4:]}) == 1
