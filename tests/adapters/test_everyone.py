"""Mentioning everyone, and what happens where that is not allowed."""

from dataclasses import asdict

import pytest

from adapters.discord import DiscordAdapter
from adapters.onebot import OneBotAdapter
from graph.context.announcing import to_class
from memory.messaging import outbox
from memory.people.roster import Class
from tests.support.fakes import discord
from tests.support.fakes.onebot import BOT
from tests.support.platforms.discord import DiscordStage
from tests.support.platforms.onebot import GROUP, PEOPLE, OneBotStage
from tests.support.platforms.serving import served

LIVE = "@everyone @here @全体成员 [CQ:at,qq=all]"


async def announce(app, stage, platform, chat_id, tutor, text, everyone=True):
    group = Class(f"{platform}:{chat_id}", platform, str(chat_id), "Maths", "en", "UTC")
    message = asdict(to_class(group, text, everyone=everyone))
    now, author = app.services.clock.now(), f"{platform}:{tutor}"
    await app.services.database.write(outbox.add, text, group.id, message, now, person_id=author)
    app.services.deliver([group.id])
    return await stage.wait_for(text[:6])


@pytest.mark.parametrize(
    ("role", "left", "tells", "told"),
    [
        ("admin", 1, True, ""),
        ("member", 9, True, "make me an admin"),
        ("admin", 0, True, "used up"),
        ("admin", 0, False, "sent it again without"),
    ],
)
async def test_on_qq(tmp_path, monkeypatch, role, left, tells, told):
    monkeypatch.setattr("bot.pipeline.delivery.RESEND_SECONDS", 0)
    async with OneBotStage() as stage:
        stage.qq.groups[GROUP][BOT] = role
        stage.qq.at_all_left, stage.qq.tells_at_all = left, tells
        async with served(tmp_path, stage, OneBotAdapter(stage.qq.token)) as app:
            place = app, stage, "qq", GROUP, PEOPLE["tutor"]
            assert not (await announce(*place, f"Quiet {LIVE}", everyone=False)).notified
            posted = await announce(*place, "Bring a ruler")
            await app.settle()

    assert posted.notified == ([] if told else ["everyone"])
    assert [seen.place for seen in stage.seen] == ["group", "group", *["tutor"] * bool(told)]
    assert told in stage.seen[-1].text


@pytest.mark.slow
@pytest.mark.parametrize("allowed", [True, False])
async def test_on_discord(tmp_path, allowed):
    async with DiscordStage() as stage:
        stage.server.may_mention_everyone = allowed
        async with served(tmp_path, stage, DiscordAdapter(discord.TOKEN, stage.server.url)) as app:
            place = app, stage, "discord", discord.CHANNEL, discord.TUTOR
            assert not (await announce(*place, f"Quiet {LIVE}", everyone=False)).notified
            posted = await announce(*place, "Bring a ruler")
            await announce(*place, "And a pencil")
            await app.settle()

    assert posted.notified == ["everyone"] * allowed
    told = [seen.text for seen in stage.seen if seen.place == "tutor"]
    assert ["Mention Everyone" in text for text in told] == ([] if allowed else [True])
