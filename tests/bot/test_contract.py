"""The same story on every platform: the real process and SDKs, against strict local servers."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from knowledge.library import SAMPLE
from tests.support.pictures import photo_of
from tests.support.platforms.discord import DiscordStage
from tests.support.platforms.onebot import OneBotStage
from tests.support.platforms.qqbot import QQBotStage
from tests.support.platforms.telegram import TelegramStage

STAGES = [TelegramStage, DiscordStage, OneBotStage, QQBotStage]
MATHS = r"Integrate: $$\int_0^1 \frac{x^2}{\sqrt{1+\frac{x}{2}}}\,dx = \sum_{n=0}^\infty a_n$$"
LONG = "First sentence. " + "**Keep going, a_1 < b_2.** " * 170 + "Last sentence."
PINGS = "@everyone <@&123> [CQ:at,qq=all] <qqbot-at-everyone /> revise"


def reply(request):
    if request.pictures:
        return "What is the impulse of a force?"
    if "integral" in request.last:
        return MATHS
    return LONG if "at length" in request.last else "Outer times inner. [S1]"


def ruling(request):
    wrong = '"question": "What is impulse?"' in request.last
    return {"correct": not wrong, "correction": "Force times time."}


def offers(label):
    return lambda seen: any(label in option for option in seen.options)


@pytest.mark.slow
@pytest.mark.parametrize("make_stage", STAGES)
async def test_ask_plan_approve_restart_remind(make_stage, operator, model_server):
    model_server.reply, model_server.ruling = reply, ruling
    operator.run("ingest", SAMPLE)
    async with make_stage() as stage:

        async def ask(who, text, wanted, **more):
            last = stage.seen[-1] if stage.seen else None
            await stage.say(who, text, **more)
            return await stage.wait_for(wanted, after=last)

        async def restart(ahead=0):
            # A later reply in the chat proves that the earlier ones are on record.
            await ask("classmate", "/new", "afresh")
            await operator.kill()
            await operator.serve(ahead=ahead)
            await stage.attach(operator.settings["port"])

        models = model_server.settings() | model_server.settings("llm_vision")
        await operator.serve(**stage.settings, **models, limits="off")
        await stage.attach(operator.settings["port"])

        await ask("student", "What is the chain rule?", "Calculus.md")
        await ask("student", "What is this integral?", lambda seen: seen.files)
        await ask("student", "What is momentum, at length?", "Last sentence.")
        await ask("student", "", "impulse of a force", attach=photo_of("impulse"))
        corrected = await ask("tutor", "What is impulse?", "Force times time.")
        assert "Correction" in corrected.text
        await ask("student", f"/remind in 5 hours {PINGS}", "I'll remind you")
        exam = (datetime.now(UTC) + timedelta(90)).date()
        plan = f"/plan calculus, exam on {exam}, 60 minutes a day"
        card = await ask("student", plan, offers("Approve"))
        await stage.choose("classmate", card, "Approve")

        await restart()
        await stage.choose("tutor", card, "Request changes")
        question = await stage.wait_for("What should change")
        card = await ask("tutor", "45 minutes a day", "60 → 45", reply_to=question)
        await stage.choose("tutor", card, "Approve")
        news = await stage.wait_for("approved your plan")
        await stage.choose("tutor", card, "Reject")

        first = datetime.fromisoformat(re.search(r"\d{4}-\d\d-\d\d \d\d:\d\d", news.text)[0] + "Z")
        await restart(ahead=(first - datetime.now(UTC)).total_seconds())
        push = await stage.wait_for(offers("Done"))
        pinging = await stage.wait_for("Reminder:")
        await stage.choose("student", push, "Done")
        await stage.say("student", "/today")
        await stage.wait_for("are done")

        assert push.notified == pinging.notified == ["student"]
        everything = "\n".join(seen.text for seen in stage.seen)
        assert everything.count("approved your plan") == everything.count("day 1 of") == 1
        assert everything.count("Keep going") == 170
        assert "rejected" not in everything
        assert "\\frac" not in everything
        assert not any("everyone" in seen.notified for seen in stage.seen)
        assert await operator.stop() == 0
    assert "Traceback" not in operator.log


@pytest.mark.slow
async def test_a_bad_token_leaves_the_other_platforms_running(operator):
    async with TelegramStage() as telegram, DiscordStage() as discord, OneBotStage() as qq:
        wrong = {"discord_token": "wrong-secret"}
        await operator.serve(**telegram.settings | discord.settings | qq.settings | wrong)
        for stage in (telegram, qq):
            await stage.attach(operator.settings["port"])
            await stage.say("student", "/help")
            await stage.wait_for("Homeroom")
        await operator.stop()

    assert "HOMEROOM_DISCORD_TOKEN" in operator.log
    assert "wrong-secret" not in operator.log
