"""What people see when a platform's quirks meet the whole of Homeroom."""

import json
from functools import partial

import pytest
from sqlalchemy import select

from adapters.discord import DiscordAdapter
from adapters.friend_hint import with_friend_hint
from adapters.messages import Chat, Outgoing
from adapters.onebot import OneBotAdapter
from adapters.qqbot import QQBotAdapter
from graph.texts import Texts
from memory.tables import private_channels
from tests.support.fakes import discord, qqbot
from tests.support.fakes.onebot import seg
from tests.support.platforms.discord import DiscordStage
from tests.support.platforms.onebot import GROUP, PEOPLE, OneBotStage
from tests.support.platforms.qqbot import QQBotStage
from tests.support.platforms.serving import served
from tests.support.waiting import until

STUDENT = PEOPLE["student"]


@pytest.fixture
def serving(tmp_path):
    return partial(served, tmp_path)


@pytest.fixture
async def napcat(serving):
    async with OneBotStage() as stage, serving(stage, OneBotAdapter(stage.qq.token)):
        yield stage


async def reply_to(stage, sending):
    last = stage.seen[-1] if stage.seen else None
    await sending
    return await stage.wait_for(lambda seen: seen.text, after=last)


async def test_a_student_is_told_to_add_the_bot_and_then_gets_what_waited(napcat):
    told = await reply_to(napcat, napcat.say("student", "/export"))
    assert told.place == "group"
    assert "add me as a friend" in told.text

    await napcat.qq.ask_to_be_friends(999)
    await napcat.qq.ask_to_be_friends(STUDENT)
    export = await napcat.wait_for(lambda seen: seen.files)
    assert export.place == "student"
    assert 999 not in napcat.qq.friends


async def test_a_private_question_that_cannot_be_answered_is_not_met_with_silence(napcat):
    napcat.qq.answers_strangers = False
    await reply_to(napcat, napcat.say("tutor", "/new"))
    told = await reply_to(napcat, napcat.say("student", "/提醒 2小时后 吃药", private=True))
    assert (told.place, told.notified) == ("group", ["student"])
    assert "吃药" not in told.text

    await napcat.qq.ask_to_be_friends(STUDENT)
    assert (await napcat.wait_for("吃药")).place == "student"
    assert [seen.place for seen in napcat.seen].count("group") == 2


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_invitation_to_write_in_private_speaks_of_friends(language):
    texts, group = Texts(language), Chat("qq", "1")
    hint = (texts.plain("friend_hint"),)
    for key in (
        *("crisis_in_group", "push_unreachable", "private_on", "standing_sent"),
        *("export_in_private", "link_in_private", "prepare_in_private", "signin_in_private"),
        *("plan_waits_in_private", "question_waits_in_private", "tutors_write_once"),
    ):
        assert with_friend_hint(Outgoing(group, texts(key))).notes == hint, key
        assert not with_friend_hint(Outgoing(Chat("qq", "1", private=True), texts(key))).notes
    for key in ("private_off", "friend_needed", "change_private"):
        assert not with_friend_hint(Outgoing(group, texts(key))).notes, key


async def test_what_could_not_be_read_is_said(napcat):
    qq = napcat.qq
    alone = await reply_to(napcat, qq.say(STUDENT, None, seg("forward", id="404")))
    assert alone.text.startswith("I couldn't open the forwarded messages.\nPlease paste")
    asked = qq.say(STUDENT, GROUP, seg("reply", id="5"), "/ask 这道题为什么选B")
    assert "你引用的那条消息我看不到" in (await reply_to(napcat, asked)).text


async def test_a_forward_is_not_taken_for_the_answer_to_a_prompt(napcat):
    await reply_to(napcat, napcat.say("student", "/plan", private=True))
    told = await reply_to(napcat, napcat.qq.say(STUDENT, None, seg("forward", id="404")))
    assert told.text.startswith("I couldn't open the forwarded messages.")


@pytest.mark.slow
async def test_a_forward_or_card_reaches_the_model_and_runs_no_command(serving, model_server):
    asked = []
    model_server.reply = lambda request: asked.append(request.last) or "Use the chain rule."
    card = seg("json", data=json.dumps({"meta": {"news": {"title": "Derivatives of sin(2x)"}}}))
    async with OneBotStage() as stage:
        qq = stage.qq
        async with serving(stage, OneBotAdapter(qq.token), **model_server.settings()):
            for body, words in [(qq.forward(("", "/forget")), "/forget"), (card, "sin(2x)")]:
                answer = await reply_to(stage, qq.say(STUDENT, None, body))
                assert "Use the chain rule." in answer.text
                assert any(words in each for each in asked)


async def test_a_tutor_is_added_by_mention_on_qq(napcat):
    await reply_to(napcat, napcat.say("student", "/new"))
    command = napcat.qq.say(PEOPLE["tutor"], GROUP, "/tutors add ", seg("at", qq=str(STUDENT)))
    await napcat.choose("tutor", await reply_to(napcat, command), "Confirm")
    await napcat.wait_for("Student A is now a tutor")


async def test_an_official_qq_tutor_proves_their_private_chat(serving):
    async with QQBotStage() as stage:
        qq = stage.server
        qq.member_list, qq.friends, qq.private_ids = False, set(), {"TUTOR": "PRIVATE7"}
        async with serving(stage, QQBotAdapter(qqbot.APP_ID, qqbot.SECRET, qq.url)):
            told = await reply_to(stage, stage.say("tutor", "/tutors"))
            assert "add me as a friend" in told.text
            assert (await reply_to(stage, qq.befriend("TUTOR"))).place == "tutor"
            await stage.say("tutor", "/tutors code", private=True)
            code = await stage.wait_for("If you are a tutor")
            [line] = (each for each in code.text.splitlines() if each.startswith("/tutors "))
            await stage.say("tutor", line)
            assert (await stage.wait_for("now come to this chat")).place == "tutor"


@pytest.mark.slow
async def test_discord_opens_no_direct_messages_at_start(serving):
    async with DiscordStage() as stage:
        server = stage.server
        async with serving(stage, DiscordAdapter(discord.TOKEN, server.url)) as app:
            await stage.say("student", "/export")
            await stage.wait_for(lambda seen: seen.place == "student")
            await reply_to(stage, stage.say("classmate", "/new", private=True))
            await app.settle()
        assert server.opened == [discord.STUDENT]

        await server.until(lambda: not server.online)
        await stage.say("classmate", "/remind in 2 hours revise", private=True)
        async with serving(stage, DiscordAdapter(discord.TOKEN, server.url)) as app:
            assert (await stage.wait_for("revise")).place == "classmate"
            await stage.say("classmate", "/forget", private=True)
            question = await stage.wait_for("Delete all your data?")
            await server.press(
                discord.CLASSMATE, question.raw, discord.buttons(question.raw)[1]["custom_id"]
            )
            await stage.wait_for(lambda seen: seen.text, after=question)
            await app.settle()
            query = select(private_channels.c.person_id)
            kept = await app.services.database.read(lambda sql: sql.scalars(query).all())
        assert kept == [f"discord:{discord.STUDENT}"]
        assert server.opened == [discord.STUDENT]


async def test_a_discord_server_is_greeted_without_a_mention(serving):
    async with DiscordStage() as stage:
        server = stage.server
        async with serving(stage, adapter := DiscordAdapter(discord.TOKEN, server.url)):
            await reply_to(stage, stage.say("tutor", "/new"))
            # Until it is ready, the SDK takes any server for one that it was in already.
            await until(lambda: adapter.connected)
            greeting = await reply_to(stage, server.add_to_server("6000", "6001", "6002"))
        assert greeting.raw["channel_id"] == "6001"
        assert "<@" not in greeting.raw["content"]
