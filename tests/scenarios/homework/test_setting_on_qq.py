"""Work is set and reminded of on QQ, where there are no buttons, for a whole class."""

from datetime import datetime

import pytest

from adapters.onebot import OneBotAdapter
from schedules.app_clock import Clock
from tests.support.fakes.onebot import BOT
from tests.support.platforms import crowded
from tests.support.platforms.onebot import GROUP
from tests.support.platforms.serving import served
from tests.support.school import ZONE


@pytest.mark.slow
async def test_the_group_gets_one_announcement_and_one_reminder(tmp_path, postgres_url):
    names, clock = [f"s{number}" for number in range(30)], Clock()
    clock.advance(datetime(2027, 3, 1, 10, tzinfo=ZONE).timestamp() - clock.now())
    settings = {"language": "zh", "timezone": ZONE.key, "database_url": postgres_url}
    async with crowded.napcat(names, names[:20]) as room:
        stage = room.stage
        stage.qq.groups[GROUP][BOT] = "admin"
        async with served(tmp_path, stage, OneBotAdapter(stage.qq.token), clock, **settings) as app:
            for name in names:
                await stage.say(name, "/今天")
            await stage.say("tutor", "/作业 五三P32，今晚9点前交 @全体成员")
            await stage.wait_for("要布置这份作业吗")
            await stage.say("tutor", "确认")
            news = await stage.wait_for("新作业")
            assert news.notified == ["everyone"] and "好友" in news.text and not news.options

            clock.advance(8 * 3600 + 60)
            await app.settle()
            later = stage.seen[stage.seen.index(news) + 1 :]
            [reminder] = [each for each in later if each.place == "group"]
            written_to = {each.place for each in later}
            assert len(written_to.intersection(names)) == 20
            assert set(reminder.notified).intersection(names) == set(names) - written_to
