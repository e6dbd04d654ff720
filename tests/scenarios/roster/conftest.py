"""A QQ class of 45 students, a parent and another bot, none of whom has written."""

import asyncio

import pytest

from adapters.onebot import OneBotAdapter
from memory.people import class_list, students
from schedules.app_clock import Clock
from tests.support.fakes.onebot import BOT, seg
from tests.support.platforms.onebot import GROUP, PEOPLE, OneBotStage
from tests.support.platforms.serving import served
from tests.support.school import START
from tests.support.waiting import until

CLASS, TUTOR, PARENT, ROBOT = f"qq:{GROUP}", PEOPLE["tutor"], 40001, 40002
CARDS = ["23号王小明", "李华-13800001111", "高三2班 赵敏", "追风少年", "张伟", "张伟", "张妈"]
WANG, LI, ZHAO, NICKNAME, ZHANG, OTHER_ZHANG, *_ = PUPILS = range(30001, 30046)
CLASS_PLAN = "/计划 全班 数学，6月7日期末考试，每天30分钟"


class QQClass:
    def __init__(self, qq, app, clock):
        self.qq, self.app, self.clock = qq, app, clock
        self.database = app.services.database

    async def after(self, posting):
        """The bot's messages that follow an event. OneBot acknowledges none, so it is watched."""
        before, accept, taken = len(self.qq.sent), self.app.intake.accept, []

        async def watched(event):
            receipt = await accept(event)
            taken.append(event)
            return receipt

        self.app.intake.accept = watched
        await posting
        await until(lambda: taken)
        self.app.intake.accept = accept
        await asyncio.wait_for(self.app.settle(), 8)
        return self.qq.sent[before:]

    async def say(self, user, text, group=GROUP):
        return await self.after(self.qq.say(user, group, seg("at", qq=str(BOT)), f" {text}"))

    async def whisper(self, user, text):
        return (await self.after(self.qq.say(user, None, text)))[-1]["text"]

    async def with_class_plan(self):
        await self.say(TUTOR, CLASS_PLAN)
        return await self.say(TUTOR, "批准")

    async def with_list(self, *rows):
        await self.say(TUTOR, "/帮助")
        return await self.database.write(class_list.save, CLASS, rows, ())

    async def students(self):
        return await self.database.read(students.of_class, CLASS, ())

    async def later(self, seconds):
        self.clock.advance(seconds)
        await self.app.intake.membership.read_next()

    @property
    def readings(self):
        return [action for action, _ in self.qq.calls].count("get_group_member_list")


@pytest.fixture
async def room(tmp_path):
    clock = Clock()
    clock.advance(START.timestamp() - clock.now())
    async with OneBotStage() as stage:
        qq = stage.qq
        qq.groups[GROUP] = dict.fromkeys([BOT, PARENT, ROBOT, *PUPILS], "member") | {TUTOR: "owner"}
        qq.names |= {user: f"网名{chr(0x4E00 + user - WANG)}" for user in PUPILS}
        qq.cards = {(GROUP, user): card for user, card in zip(PUPILS, CARDS, strict=False)}
        qq.names |= {PARENT: "张伟妈妈", ROBOT: "签到助手"}
        qq.robots.add(ROBOT)
        settings = {"language": "zh", "timezone": "Asia/Shanghai"}
        async with served(tmp_path, stage, OneBotAdapter(qq.token), clock, **settings) as app:
            yield QQClass(qq, app, clock)
