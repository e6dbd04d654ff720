"""A class's ninety days through the real app, on a clock that moves."""

import asyncio
import contextlib
import random
import re
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import event

from adapters.base import Adapter, Part, RetryLater
from adapters.messages import ButtonPressed, Chat, Person
from bot.app import running
from bot.pipeline.scheduler import Scheduler
from bot.settings import Settings
from memory.people import roster
from schedules.app_clock import Clock
from schedules.study_plans import plan_store
from schedules.study_plans.layout import violations
from tests.support.enrolment import enrol

# London goes forward on 28 March, and Sydney back on 4 April.
ZONES = [ZoneInfo(name) for name in ("Europe/London", "Australia/Sydney", "Asia/Shanghai")]
GROUP = Chat("sim", "class")
FIRST, DAYS, STUDENTS = date(2027, 3, 1), 90, 30
QUIET = {"usual": (time(22), time(6)), "long": (time(19), time(8))}


class Recorder(Adapter):
    platform = "sim"

    def __init__(self, clock):
        self.clock, self.down, self.sent = clock, False, []
        self.shaky = set()

    async def run(self, sink):
        await asyncio.Event().wait()

    async def render(self, message):
        return [Part(message.text, mentions=message.mentions, choices=message.choices)]

    async def send(self, chat, part):
        if self.down:
            raise RetryLater("the platform is down")
        if chat.id in self.shaky:
            # This try may have been judged before the clock jumped, which no real clock does.
            self.shaky.remove(chat.id)
            raise RetryLater("the platform is coming back", 0)
        self.sent.append((self.clock.now(), chat, part))
        return str(len(self.sent))


def zone_of(student):
    return ZONES[student % 3]


def quiet_of(student):
    return QUIET["long" if student % 10 == 9 else "usual"]


def is_quiet(student, at):
    start, end = quiet_of(student)
    return not end <= datetime.fromtimestamp(at, zone_of(student)).time() < start


def readers(chat, part):
    return [int(chat.id)] if chat.private else [int(each.id) for each in part.mentions]


def moment(day, clock, zone):
    return datetime.combine(FIRST + timedelta(day), clock, zone).timestamp()


def skip_the_disk(connection, *_):
    """No restart here is a power cut, so thousands of commits need not wait for it."""
    connection.execute("PRAGMA synchronous=OFF")


def set_up(sql, now):
    for student in range(1, STUDENTS + 1):
        person = Person(str(student), f"Student {student}")
        enrol(sql, GROUP, person, zone_of(student).key, FIRST, DAYS, now, rest_days=[student % 7])
        options = {"private": student == 1}
        if student % 10 == 9:
            options["quiet"] = ["19:00", "08:00"]
        roster.change_own_options(sql, f"sim:{student}", options)


@pytest.mark.slow
async def test_each_due_push_comes_exactly_once_and_none_in_quiet_hours(tmp_path, monkeypatch):
    # Every tick is made below, so that none is half done when the clock jumps.
    monkeypatch.setattr(Scheduler, "start", lambda _: None)
    dice, clock = random.Random(6), Clock()
    clock.advance(datetime(2027, 2, 28, 12, tzinfo=UTC).timestamp() - clock.now())
    platform, stack = Recorder(clock), contextlib.AsyncExitStack()
    settings = Settings(data_dir=tmp_path, embedding_model="none", limits="off")
    times = (time(7, 30), time(8), time(20))
    stops = {moment(day, at, zone) + 1 for day in range(DAYS) for at in times for zone in ZONES}
    stops |= {dice.uniform(min(stops), max(stops)) for _ in range(DAYS)}
    app, trouble, until, troubles = None, "", 0, Counter()
    working, answered, seen = [], {}, 0

    async with stack:
        for at in [clock.now(), *sorted(stops)]:
            if trouble and at >= until:
                trouble = ""
            elif app and not trouble and dice.random() < 0.025:
                trouble = dice.choice(["stopped", "outage"])
                until = at + 3600 * dice.choice([0, 2, 9, 16, 30, 60])
                troubles[trouble] += 1
            if app and (trouble == "stopped" or (trouble == "outage" and dice.random() < 0.1)):
                await stack.aclose()
                app = None
            clock.advance(max(0, at - clock.now()))
            if trouble == "stopped":
                continue
            recovering, platform.down = platform.down, trouble == "outage"
            if recovering:
                platform.shaky = {GROUP.id, *map(str, range(1, STUDENTS + 1))}
            if app is None:
                homeroom = running(settings, [platform], clock=clock, grace=0)
                app = await stack.enter_async_context(homeroom)
                event.listen(app.services.database.engine, "checkout", skip_the_disk)
                if not working:
                    await app.services.database.write(set_up, clock.now())
            if platform.down:
                await app.scheduler.deliver_due()
                await app.dispatcher.tasks.idle()
                continue
            clock.advance(31)  # Past delivery's longest wait between tries.
            await app.settle()
            if recovering:  # What was withdrawn from the outbox is due again.
                await app.settle()
            working.append(at)
            fresh, seen = platform.sent[seen:], len(platform.sent)
            for sent_at, chat, part in fresh:
                for student in readers(chat, part) if "📅" in part.text else []:
                    # A few answer most days, and the rest seldom.
                    # Their dice are their own, as two chats' messages come in either order.
                    mood = random.Random(f"{student}/{at}/{part.text[0]}")
                    if mood.random() < (0.7 if student <= 3 else 0.04):
                        option = mood.choices(range(4), [12, 2, 1, 2])[0]
                        press = ButtonPressed(
                            event_id=f"{part.key}/{student}",
                            chat=chat,
                            sender=Person(str(student), f"Student {student}"),
                            prompt_id=part.choices.prompt_id,
                            option=option,
                        )
                        assert "✓" in await app.intake.accept(press)
                        if option != 2:
                            day = datetime.fromtimestamp(sent_at, zone_of(student)).date()
                            answered.setdefault((student, day), sent_at)
            await app.dispatcher.tasks.idle()
            await app.delivery.tasks.idle()
        if app is None:
            app = await stack.enter_async_context(running(settings, [platform], clock=clock))
        saved = await app.services.database.read(
            lambda sql: {n: plan_store.get(sql, f"plan-{n}") for n in range(1, STUDENTS + 1)}
        )

    pushed, late = Counter(), 0
    for at, chat, part in platform.sent:
        assert "went wrong" not in part.text
        for student in readers(chat, part) if "📅" in part.text else []:
            local = datetime.fromtimestamp(at, zone_of(student))
            assert not is_quiet(student, at)
            assert chat.private or student != 1
            assert str(local.date()) in re.search("📅.*", part.text)[0]
            if part.text.startswith("📅"):
                pushed[student, local.date()] += 1
                late += local.hour >= 9
                assert local.hour < 9 or "this is late" in part.text
            elif part.text.startswith("🌙"):
                assert answered.get((student, local.date()), at) >= at

    # A push is due on each study day on which there was a waking moment to deliver it.
    due = set()
    for student, each in saved.items():
        assert violations(each.plan["days"], each.plan["limits"]) == []
        study_days = {day["date"] for day in each.plan["days"]}
        for at in working:
            local = datetime.fromtimestamp(at, zone_of(student))
            in_time = local.time() >= time(7, 30) and not is_quiet(student, at)
            if in_time and str(local.date()) in study_days:
                due.add((student, local.date()))
    assert pushed == Counter(due)
    assert len(due) > 1800
    assert late > 30
    assert min(troubles["stopped"], troubles["outage"]) >= 5
