"""From a student's own words to a day checked in, on every platform, with a slow model."""

import asyncio
import re
from datetime import UTC, datetime, timedelta

import pytest

from knowledge.library import SAMPLE
from tests.bot.test_contract import STAGES, offers
from tests.support.fakes.model import Calls, deltas

EXAM = (datetime.now(UTC) + timedelta(100)).date()
WISH = f"我数学90分想提到120，{EXAM.month}月{EXAM.day}日高考，平时40分钟，周末2小时，周三有补习班"
MATHS = {"name": "数学", "exam_date": str(EXAM), "aim": "90分提到120"}
FEEDBACK = "周末太多了，改成一个半小时吧，另外让他多睡点觉"
THOUGHT = "Let me think about what they want."
TOPICS = [{"subject": "数学", "title": title, "task": "做5道题"} for title in ("导数", "圆锥曲线")]


def decide(request):
    if "Draft the content" in request.system:
        return {"topics": TOPICS}
    if "asked for changes" in request.system:
        return {"minutes": [40, 40, 0, 40, 40, 90, 90], "not_applied": ["让他多睡点觉"]}
    if request.wants_json:
        return {"criteria": ["Fits the aim"], "approves": True, "summary": "Maths."}
    if request.last == WISH:
        wishes = {"subjects": [MATHS], "minutes": [40, 40, 0, 40, 40, 120, 120]}
        return Calls(("request_plan", wishes))
    if request.last == FEEDBACK:
        card = re.search(r"Plan card (#\w+)", request.system)[1]
        return Calls(("decide_plan", {"ids": [card], "do": "change"}))
    return (
        "Each layer scales the change." if "Outer" in request.everything else "Outer times inner."
    )


@pytest.mark.slow
@pytest.mark.parametrize("make_stage", STAGES)
async def test_the_main_job(make_stage, operator, model_server):
    go_on, thinking = asyncio.Event(), asyncio.Event()

    async def aloud(request):
        """It thinks both ways that providers show, and waits in mid-thought if it is told to."""
        yield {"reasoning_content": THOUGHT}
        yield f"<think>{THOUGHT}"
        thinking.set()
        await go_on.wait()
        yield "</think>"
        async for delta in deltas(decide(request)):
            yield delta

    model_server.reply = aloud
    operator.run("ingest", SAMPLE)
    async with make_stage() as stage:

        async def ask(who, text, wanted):
            last = stage.seen[-1] if stage.seen else None
            await stage.say(who, text)
            return await stage.wait_for(wanted, after=last)

        await operator.serve(**stage.settings, **model_server.settings(), limits="off")
        await stage.attach(operator.settings["port"])
        await stage.say("student", "What is the chain rule?")
        await thinking.wait()
        await ask("classmate", "/new", "afresh")
        go_on.set()
        await stage.wait_for("Outer times inner.")
        await ask("student", "but why", "Each layer")

        card = await ask("student", WISH, offers("批准"))
        shown = "\n".join(seen.text for seen in stage.seen)
        assert all(
            part in shown for part in ("90分提到120", "40 分钟", "120 分钟", "每周休息：周三")
        )
        card = await ask("tutor", FEEDBACK, offers("批准"))
        assert "90 分钟" in card.text and "让他多睡点觉" in card.text
        await stage.choose("tutor", card, "批准")
        news = await stage.wait_for("已批准你的计划")

        # A later reply in the chat proves that the earlier ones are on record.
        await ask("classmate", "/new", "afresh")
        await operator.kill()
        first = datetime.fromisoformat(re.search(r"\d{4}-\d\d-\d\d \d\d:\d\d", news.text)[0] + "Z")
        await operator.serve(ahead=(first - datetime.now(UTC)).total_seconds())
        await stage.attach(operator.settings["port"])
        push = await stage.wait_for(offers("完成"))
        await stage.say("student", "今天的做完了")
        await ask("student", "今天还有什么要做的吗", "Each layer")
        await ask("student", "/today", "已完成")

        assert "导数" in push.text and first.weekday() != 2
        assert "导数" in model_server.answered[-1].everything
        assert any(
            "90分提到120" in r.last for r in model_server.requests if "Draft the" in r.system
        )
        shown = "\n".join(seen.text for seen in stage.seen)
        assert "think" not in shown and "1. 👍" not in shown
        assert await operator.stop() == 0
    assert "Traceback" not in operator.log
