"""Who has acknowledged a notice."""

import json

import pytest
from sqlalchemy import func, select

from adapters.onebot import OneBotAdapter
from memory.privacy import retention
from memory.tables import notice_receipts, notices
from schedules.app_clock import Clock
from tests.support.fakes.onebot import BOT
from tests.support.platforms import crowded
from tests.support.platforms.onebot import GROUP, PEOPLE
from tests.support.platforms.serving import served
from tests.support.school import START, ZONE
from tests.support.waiting import until


async def posted(school, text="Trip on Friday"):
    card = await school.say(school.tutor, f"/notice {text}")
    card = await school.press(school.tutor, card, "Ask for “Got it”")
    return await school.press(school.tutor, card, "Confirm")


def rows(app, table):
    return app.services.database.read(
        lambda sql: sql.scalar(select(func.count()).select_from(table))
    )


async def test_presses_and_words_are_counted_once_and_names_stay_private(school):
    third = school.tg.user(4, "Student C")
    for user in (school.student, school.classmate, third):
        await school.say(user, "/help")
    await school.whisper(school.tutor, "/help")
    notice = await posted(school)
    for _ in range(2):
        assert "Counted" in await school.press(school.student, notice, "Got it")
    mother = school.tg.user(5, "Student C's mum")
    assert not await school.after(lambda: school.tg.say(mother, "Noted, thanks", chat=school.group))

    listed = await school.say(school.tutor, "/notices")
    assert "✅ 2/3" in listed.text
    before = len(school.tg.sent)
    await school.press(school.tutor, listed, "Who hasn't got 1")
    said = {each.chat_id: each.text for each in school.tg.sent[before:]}
    assert "Student" not in said[school.group.id]
    assert said[3].endswith("Not yet: Student B\nParents and others who have: Student C's mum")


async def test_a_reply_to_a_notice_that_did_not_ask_gets_no_message_either(school):
    card = await school.say(school.tutor, "/notice Trip on Friday")
    notice = await school.press(school.tutor, card, "Confirm")
    assert not await school.after(lambda: school.post(school.student, "好的老师", reply_to=notice))
    assert await school.after(lambda: school.post(school.student, "what time?", reply_to=notice))


async def test_got_it_after_an_answer_is_about_that_answer(school):
    await posted(school)
    await school.say(school.student, "what is the chain rule?")
    await school.say(school.student, "got it")
    assert await rows(school.app, notice_receipts) == 0


async def test_receipts_are_exported_erased_and_expire(school):
    notice = await posted(school)
    for user in (school.student, school.classmate):
        await school.press(user, notice, "Got it")
    sent = await school.after(lambda: school.tg.say(school.student, "/export"))
    [(_, _, data)] = [file for each in sent for file in each.files if file[1].endswith(".json")]
    assert json.dumps(json.loads(data)).count('"notice_id"') == 1

    await school.whisper(school.student, "/forget")
    await school.whisper(school.student, "Confirm")
    assert await rows(school.app, notice_receipts) == 1
    await school.app.services.database.write(retention.prune, school.clock.now() + 31 * 86400, 30)
    assert await rows(school.app, notice_receipts) == await rows(school.app, notices) == 0


@pytest.mark.slow
async def test_on_qq_everyone_is_mentioned_and_a_class_answers_with_no_posts(tmp_path):
    names = [f"s{number}" for number in range(45)]
    async with crowded.napcat(names, ()) as room:
        stage = room.stage
        stage.qq.groups[GROUP][BOT] = "admin"
        adapter, clock = OneBotAdapter(stage.qq.token), Clock()
        clock.advance(START.timestamp() - clock.now())
        async with served(tmp_path, stage, adapter, clock, language="zh", timezone=ZONE.key) as app:
            await stage.say("tutor", "每天晚上9点提醒全班交作业")
            card = await stage.wait_for("会 @全体成员")
            await stage.choose("tutor", card, "要求回复收到")
            await stage.wait_for("我来统计")
            await stage.say("tutor", "确认")
            await stage.wait_for("通知已定时")
            clock.advance(11 * 3600)
            notice = await stage.wait_for("看到后请回复")
            assert notice.notified == ["everyone"] and notice.text.startswith("📢 交作业\n")

            for who, words in zip(names, ["收到", "1", "收到，谢谢老师！"] * 15, strict=True):
                await stage.qq.say(PEOPLE[who], GROUP, words)
            await stage.qq.say(PEOPLE["s0"], GROUP, "收到")
            await stage.qq.say(PEOPLE["student"], GROUP, "没收到")
            await until(lambda: len(room.reactions) == 46)
            await app.settle()
            assert stage.seen[-1] is notice and await rows(app, notice_receipts) == 45
