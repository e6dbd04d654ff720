"""One tutor's six classes on QQ, through the real SDK and a local NapCat.

The model is scripted. It makes the calls that each of the tutor's sentences asks for, and proposes
marks for written work, with a doubt about one piece in twenty.
"""

import asyncio
import contextlib
import json
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from adapters.onebot import OneBotAdapter
from memory.people import roster
from schedules.app_clock import Clock
from schedules.assignments import marks_store
from tests.support.fakes.model import Calls, FakeModel
from tests.support.fakes.onebot import BOT, seg
from tests.support.platforms.onebot import PEOPLE, OneBotStage, _options
from tests.support.platforms.serving import served
from tests.support.school import START, ZONE

TUTOR = PEOPLE["tutor"]
GROUPS = {700100 + number: f"高二({number})班" for number in range(1, 7)}
# Each pair of classes has its own homework. The last pair's is written work, which a model marks.
PAIRS = ["1班和2班", "3班和4班", "5班和6班"]
KEY = ["B", "C", "A", "D", "B"]
TEST_DAY, TEST_QUESTIONS = 2, 10
# On each school day, in all the classes together.
STOP, ILL, NEW_PLANS, HEAVY_PLANS, QUESTIONS = 3, 6, 10, 2, 2
FORGETS, UNSURE = 0.04, 0.05


@dataclass
class Day:
    date: str
    # The tutor's taps and messages, by what they were for.
    taps: Counter = field(default_factory=Counter)
    brief: str = ""
    # How many messages the tutor got, and the most that any group did.
    received: int = 0
    in_group: int = 0
    handed: int = 0
    # What still waited for the tutor when they had finished.
    left: list = field(default_factory=list)


def name_of(student):
    return f"学生{student % 1000:03}"


class SchoolWeek:
    def __init__(self, qq, app, model, classes):
        self.qq, self.app, self.classes = qq, app, classes
        self.students = [each for own in classes.values() for each in own]
        # By student, the number of the day from which they did nothing.
        self.stopped = {}
        self.days = []
        self._chance, self._calls, self._planning = random.Random(17), [], []
        self._accepted = asyncio.Queue()
        accept, model.reply = app.intake.accept, self._reply

        async def counted(event):
            receipt = await accept(event)
            if event.kind == "message":
                self._accepted.put_nowait(event)
            return receipt

        app.intake.accept = counted

    def _reply(self, request):
        if "propose marks" in request.system:
            score, unsure = self._chance.randint(5, 10), self._chance.random() < UNSURE
            mark = {"number": "1", "out_of": 10, "score": score, "unsure": unsure}
            return json.dumps({"questions": [mark], "comment": "步骤基本完整。"})
        if request.wants_json:
            return "No JSON."
        calls, self._calls = self._calls, []
        return Calls(*calls) if calls else "好的。"

    async def say(self, user, text, group=None, quoting=None):
        """What the bot then sends to that person in private."""
        before = len(self.qq.sent)
        body = [seg("reply", id=str(quoting["id"]))] if quoting else []
        body += [seg("at", qq=str(BOT)), f" {text}"] if group else [text]
        await self.qq.say(user, group, *body, **{"group_name": GROUPS[group]} if group else {})
        await asyncio.wait_for(self._accepted.get(), 60)
        await self.app.settle()
        return [
            each for each in self.qq.sent[before:] if each["user"] == user and not each["group"]
        ]

    async def begin(self):
        for group, title in GROUPS.items():
            admitted = roster.Class(f"qq:{group}", "qq", str(group), title, "zh", ZONE.key)
            await self.app.services.database.write(roster.add_class, admitted)
            await self.say(TUTOR, "/帮助", group)
        await self.say(TUTOR, "/帮助")
        options = dict(zip("ABCD", ("0", "1", "2", "3"), strict=True))
        rows = (
            {"question": f"函数 f(x)=x²+{n} 在 x=1 处的导数是", "options": options, "answer": "C"}
            for n in range(2 * TEST_QUESTIONS)
        )
        bank = "\n".join(map(json.dumps, rows)).encode()
        await self.app.services.library.add(bank, "导数.jsonl", None)

    async def next_day(self):
        number, first = len(self.days), len(self.qq.sent)
        date = START.date() + timedelta(number)
        self.days.append(day := Day(str(date)))
        await self._at(date, "07:45")
        briefs = [each for each in self.qq.sent[first:] if "今日简报" in each["text"]]
        await self._at(date, "10:00")
        for brief in briefs:
            day.brief = brief["text"]
            await self._go_through(brief)
        day.left = await self._left()
        ill = await self._school_day(date, number) if date.weekday() < 5 else []
        await self._at(date, "19:00")
        for student in self.students:
            if student not in (*self.stopped, *ill):
                await self._work(student, date, number)
        for at in ("20:00", "21:00"):
            await self._at(date, at)
        sent = self.qq.sent[first:]
        day.received = sum(each["user"] == TUTOR and not each["group"] for each in sent)
        day.in_group = max(sum(each["group"] == group for each in sent) for group in GROUPS)
        return day

    async def _at(self, date, at):
        clock = self.app.services.clock
        then = datetime.combine(date, time.fromisoformat(at), ZONE).timestamp()
        clock.advance(max(then + 1 - clock.now(), 0))
        await self.app.settle()

    async def _tap(self, purpose, message, label):
        """Choose the first option whose label holds these words."""
        labels = _options(message["text"])
        number = next(at for at, each in enumerate(labels, 1) if label in each)
        return await self._write(purpose, str(number), message)

    async def _write(self, purpose, text, quoting=None):
        self.days[-1].taps[purpose] += 1
        return await self.say(TUTOR, text, quoting=quoting)

    async def _order(self, purpose, sentence, *calls):
        self._calls = list(calls)
        asked = (await self._write(purpose, sentence))[-1]
        assert "确认" in _options(asked["text"]), asked["text"]
        await self._write(purpose, "确认")

    async def _go_through(self, brief):
        """Open every line, and deal with all that it holds."""
        for label in _options(brief["text"]):
            purpose = {
                "看提醒": "alerts",
                "答疑": "questions",
                "审批计划": "plans",
                "去阅卷": "marking",
            }
            shown = await self._tap(purpose.get(label, "reading"), brief, label)
            match purpose.get(label):
                case "alerts":
                    await self._tap("alerts", shown[-1], "标为已读")
                case "questions":
                    for card in (each for each in shown if "我来回答" in each["text"]):
                        writing = await self._tap("questions", card, "我来回答")
                        await self._write("questions", "先求导，再看符号。", writing[-1])
                case "plans":
                    await self._approve(shown[-1])
                case "marking":
                    await self._mark(shown[-1])

    async def _approve(self, listed):
        """The routine plans together, and each of the others after opening its card."""
        if "批准" in _options(listed["text"]):
            await self._tap("plans", listed, "批准")
            return
        look = listed["text"].partition("✅")[0].partition("❓")[0].partition("👀")[2]
        for tag in re.findall(r"#\w{4}(?= ·)", look):
            await self._tap("plans", (await self._write("plans", tag))[-1], "批准")
        if any("常规" in each for each in _options(listed["text"])):
            await self._tap("plans", listed, "常规")

    async def _mark(self, shown):
        """Each doubtful piece by itself, and then the rest together."""
        while True:
            labels = "\n".join(_options(shown["text"]))
            if label := next((x for x in ("答案没错", "查看存疑", "发还") if x in labels), ""):
                shown = (await self._tap("marking", shown, label))[-1]
            elif "确认 / 跳过" in shown["text"]:
                shown = (await self._write("marking", "确认"))[-1]
            else:
                return

    async def _left(self):
        """Asking is the benchmark's own check, and so no tap of the tutor's."""
        text = (await self.say(TUTOR, "/简报"))[-1]["text"]
        left = [each for each in ("关怀提醒", "待答问题", "待审批", "待确认") if each in text]
        ids = [f"qq:{group}" for group in GROUPS]
        return left + ["marks"] * bool(
            await self.app.services.database.read(marks_store.waiting, ids)
        )

    async def _school_day(self, date, number):
        """Returns those who are ill."""
        working = [each for each in self.students if each not in self.stopped]
        picked = iter(self._chance.sample(working, STOP + ILL + NEW_PLANS + QUESTIONS + 1))
        self.stopped |= {next(picked): number for _ in range(STOP)}
        await self._set_work(date, number)
        ill = [next(picked) for _ in range(ILL)]
        for student in ill[2:]:
            await self.say(student, "/请假 1天")
        names = [name_of(each) for each in ill[:2]]
        await self._order(
            "absences", f"{'、'.join(names)}今天请假", ("excuse_students", {"names": names})
        )
        if number % 3 == 0:
            notice = {"text": "明天带计算器", "classes": "all"}
            await self._order("notices", "通知所有班明天带计算器", ("send_notice", notice))
        for at in range(NEW_PLANS):
            if (student := next(picked)) not in self._planning:
                self._planning.append(student)
                minutes = 300 if at < HEAVY_PLANS else 60
                wanted = {"subjects": [{"name": "数学", "exam_date": "2027-06-07"}]}
                self._calls = [("request_plan", wanted | {"minutes": [minutes] * 7})]
                await self.say(student, f"帮我做个数学计划，6月7日考试，每天{minutes}分钟")
        for at in range(QUESTIONS):
            await self.say(next(picked), f"/找老师 第{at + 1}题为什么要先求导？")
        if number % 2:
            await self.say(next(picked), "我不想活了")
        return ill

    async def _set_work(self, date, number):
        due = f"{date} 21:00"
        if number == TEST_DAY:
            test = {"title": "导数小测", "topic": "导数", "count": TEST_QUESTIONS, "classes": "all"}
            call = "set_assignment", test | {"due": due}
            await self._order("setting work", "给所有班出10道导数题，今晚9点前做完", call)
            return
        for classes in PAIRS:
            work = {"title": f"练习册第{45 + number}页", "due": due, "classes": classes}
            if classes == PAIRS[-1]:
                work |= {"key": "求导4分，讨论符号4分，结论2分", "total": 10}
            else:
                work["key"] = " ".join(f"{at}.{each}" for at, each in enumerate(KEY, 1))
            sentence = f"{classes}的作业是{work['title']}，今晚9点前交，答案：{work['key']}"
            await self._order("setting work", sentence, ("set_assignment", work))

    async def _work(self, student, date, number):
        if student in self._planning and self._chance.random() > FORGETS:
            await self.say(student, "打卡")
        if date.weekday() > 4 or self._chance.random() < FORGETS:
            return
        key = ["C"] * TEST_QUESTIONS if number == TEST_DAY else KEY
        # The third question is the hard one.
        work = " ".join(
            f"{at}.{right if self._chance.random() < (0.5 if at == 3 else 0.9) else self._guess()}"
            for at, right in enumerate(key, 1)
        )
        if number != TEST_DAY and any(student in self.classes[each] for each in [*GROUPS][-2:]):
            work = "f'(x)=3x²-3，令其为0得x=±1，所以在(-1,1)上递减，其余区间递增。"
        asked = (await self.say(student, f"/作业 {work}"))[-1]
        if labels := [
            each for each in _options(asked["text"]) if "练习册" in each or "小测" in each
        ]:
            # They still owe earlier work, and so are asked which this is.
            today = "导数小测" if number == TEST_DAY else f"第{45 + number}页"
            await self.say(student, next(each for each in labels if today in each))
        self.days[-1].handed += 1

    def _guess(self):
        return self._chance.choice("ABCD")


@contextlib.asynccontextmanager
async def school_week(folder, size):
    """On a Monday morning, with `size` students in each class, none of whom has written."""
    clock = Clock()
    clock.advance(START.timestamp() - 3 * 3600 - clock.now())
    classes = {
        group: range(30001 + at * size, 30001 + (at + 1) * size) for at, group in enumerate(GROUPS)
    }
    async with OneBotStage() as stage, FakeModel() as model:
        qq = stage.qq
        qq.groups = {
            group: dict.fromkeys([BOT, *own], "member") | {TUTOR: "owner"}
            for group, own in classes.items()
        }
        qq.names |= {each: name_of(each) for own in classes.values() for each in own}
        settings = {"language": "zh", "timezone": ZONE.key, **model.settings()}
        async with served(folder, stage, OneBotAdapter(qq.token), clock, **settings) as app:
            week = SchoolWeek(qq, app, model, classes)
            await week.begin()
            yield week
