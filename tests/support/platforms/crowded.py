"""A stage with a whole class on it, of whom only some can be written to in private."""

import contextlib
from dataclasses import dataclass
from unittest.mock import patch

from tests.support.fakes import discord as fake_discord
from tests.support.fakes import qqbot as fake_qq
from tests.support.platforms import discord, onebot
from tests.support.platforms.qqbot import QQBotStage
from tests.support.platforms.telegram import TelegramStage


@dataclass
class Crowded:
    stage: object
    group_id: str
    # The platform's id for each student, by their name on the stage.
    ids: dict
    # The emoji now on each message.
    reactions: dict


def name_of(who):
    return f"Student {who[1:]}"


@contextlib.asynccontextmanager
async def telegram(students, reachable):
    async with TelegramStage() as stage:
        for number, who in enumerate(students, 100):
            stage.people[who] = stage.tg.user(number, name_of(who))
            stage.people[who].started = who in reachable
        ids = {who: str(stage.people[who].id) for who in students}
        yield Crowded(stage, str(stage.group.id), ids, stage.tg.reactions)


@contextlib.asynccontextmanager
async def napcat(students, reachable):
    numbers = {who: number for number, who in enumerate(students, 30000)}
    ids = {who: str(number) for who, number in numbers.items()}
    async with onebot.OneBotStage() as stage:
        stage.qq.groups[onebot.GROUP] |= dict.fromkeys(numbers.values(), "member")
        stage.qq.names |= {number: name_of(who) for who, number in numbers.items()}
        stage.qq.friends |= {numbers[who] for who in reachable}
        with (
            patch.dict(onebot.PEOPLE, numbers),
            patch.dict(onebot._WHO, {each: who for who, each in ids.items()}),
        ):
            yield Crowded(stage, str(onebot.GROUP), ids, stage.qq.reactions)


@contextlib.asynccontextmanager
async def discord_server(students, reachable):
    # As long as real ones, since a mention counts towards a message's length.
    ids = {who: str(number) for number, who in enumerate(students, 10**18)}
    with (
        patch.dict(fake_discord.NAMES, {each: name_of(who) for who, each in ids.items()}),
        patch.dict(discord.PEOPLE, ids),
        patch.dict(discord.WHO, {each: who for who, each in ids.items()}),
        patch.dict(discord.PLACES, {fake_discord.dm(each)["id"]: who for who, each in ids.items()}),
    ):
        async with discord.DiscordStage() as stage:
            stage.server.closed_to_dms = {ids[who] for who in students if who not in reachable}
            yield Crowded(stage, fake_discord.CHANNEL, ids, stage.server.reactions)


@contextlib.asynccontextmanager
async def official_qq(students, reachable):
    ids = {who: who.upper() for who in students}
    async with QQBotStage() as stage:
        stage.server.roles |= dict.fromkeys(ids.values(), "member")
        stage.server.friends = {"TUTOR", *(ids[who] for who in reachable)}
        yield Crowded(stage, fake_qq.GROUP, ids, {})


CROWDED = {"telegram": telegram, "onebot": napcat, "discord": discord_server, "qqbot": official_qq}
