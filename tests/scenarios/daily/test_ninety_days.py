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
from adapters.messages import ButtonPressed, Chat, MessageReceived, Person
from bot.app import running
from bot.pipeline.scheduler import Scheduler
from bot.settings import Settings
from knowledge.library import SAMPLE
from memory.people import roster
from schedules.app_clock import Clock
from schedules.progress import plan_progress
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
        assert "Something went wrong" not in part.text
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


def days(first, last=None):
    """The dates from one (month, day) to another."""
    start, end = date(2027, *first), date(2027, *(last or first))
    return {start + timedelta(offset) for offset in range((end - start).days + 1)}


MATHS, PHYSICS = 91, 92
# The last two get their tasks in the group, and the others in private.
KEEN, ILL, BACK_EARLY, STEADY, SILENT = PUPILS = range(1, 6)
# What is said at noon on each date, and the button that its sender then presses.
SAID = {
    (3, 10): [(MATHS, "/calendar holiday 17-19 March Sports Week", "Confirm")],
    (3, 23): [(ILL, "/excuse 24-27 March", "")],
    (4, 12): [(PHYSICS, "/calendar holiday today", "Confirm")],
    (4, 13): [(MATHS, "/excuse Student 3 14-23 April", "Confirm")],
    (4, 16): [(BACK_EARLY, "/back tomorrow", "")],
    (4, 20): [(PHYSICS, "/calendar usual 4-5 May", "Confirm")],
    (4, 26): [(SILENT, "/excuse 3 days from tomorrow", "")],
    (5, 13): [(ILL, "/excuse 11-12 May", "")],
}
# 清明, and what is left of 劳动节, are proposed. So is the make-up day.
HOLIDAYS = days((3, 17), (3, 19)) | days((4, 3), (4, 5)) | days((5, 1), (5, 3))
CLOSED_AT_NOON, MAKE_UP = date(2027, 4, 12), date(2027, 5, 8)
EXCUSED = {
    ILL: days((3, 24), (3, 27)),
    BACK_EARLY: days((4, 14), (4, 16)),
    SILENT: days((4, 27), (4, 29)),
}
# Missed, and excused afterwards.
FORGOTTEN = days((5, 11), (5, 12))


class Term:
    """A class in Shanghai that does everything by writing and pressing."""

    def __init__(self, app, platform):
        self.app, self.platform, self.events = app, platform, 0

    async def happen(self, kind, who, chat, **more):
        self.events += 1
        name = f"Tutor {who}" if who in (MATHS, PHYSICS) else f"Student {who}"
        sender = Person(str(who), name, admin=who in (MATHS, PHYSICS))
        await self.app.intake.accept(
            kind(event_id=str(self.events), chat=chat, sender=sender, **more)
        )

    async def press(self, who, chat, part, label):
        option = part.choices.options.index(label)
        await self.happen(ButtonPressed, who, chat, prompt_id=part.choices.prompt_id, option=option)

    async def say(self, who, text, label="", presser=None, chat=GROUP):
        await self.happen(MessageReceived, who, chat, text=text, message_id=f"m{self.events}")
        await self.app.settle()
        _, chat, part = self.platform.sent[-1]
        if label:
            assert part.choices, (text, part.text)
            await self.press(presser or who, chat, part, label)
            await self.app.settle()
        return part.text

    async def at(self, day, clock):
        """What is sent when it gets to that time, with nobody having asked."""
        before, then = len(self.platform.sent), datetime.combine(day, clock, ZONES[2])
        self.platform.clock.advance(then.timestamp() + 1 - self.platform.clock.now())
        await self.app.settle()
        return [(chat, part) for _, chat, part in self.platform.sent[before:]]


@pytest.mark.slow
async def test_two_teachers_plans_follow_the_holidays_and_each_students_excuses(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(Scheduler, "start", lambda _: None)
    clock = Clock()
    clock.advance(moment(0, time(10), ZONES[2]) - clock.now())
    platform = Recorder(clock)
    settings = Settings(
        data_dir=tmp_path, embedding_model="none", limits="off", timezone=ZONES[2].key
    )
    pushes, nudged, addressed, done = {}, set(), set(), Counter()

    async with running(settings, [platform], clock=clock, grace=0) as app:
        event.listen(app.services.database.engine, "checkout", skip_the_disk)
        term = Term(app, platform)
        for who in (MATHS, PHYSICS, *PUPILS):
            await term.say(who, "/settings private on" if who < STEADY else "/help")
        for path in sorted(SAMPLE.glob("*.md")):
            await app.services.library.ingest(path, GROUP.key)
        for tutor, subject in ((MATHS, "calculus"), (PHYSICS, "mechanics")):
            request = f"/plan class {subject}, exam on 2027-05-31, 30 minutes a day"
            await term.say(tutor, request, "Approve")
        own = "/plan chemistry, exam on 2027-05-31, 20 minutes on weekdays, 60 minutes on weekends"
        await term.say(KEEN, own, "Approve", MATHS)

        for day in sorted(days((3, 2), (5, 30))):
            morning = await term.at(day, time(7, 30))
            for chat, part in morning:
                for student in readers(chat, part) if "📅" in part.text else []:
                    assert (student, day) not in pushes
                    pushes[student, day] = part.text
                    idle = student == SILENT or (student == ILL and day in FORGOTTEN)
                    if not (idle or day == CLOSED_AT_NOON):
                        await term.press(student, chat, part, "Done")
                        done[student] += 1
            await app.settle()
            noon = await term.at(day, time(12)) if (day.month, day.day) in SAID else []
            for who, text, label in SAID.get((day.month, day.day), ()):
                await term.say(who, text, label)
            evening = await term.at(day, time(20))
            unasked = morning + noon + evening
            addressed |= {(who, day) for chat, part in unasked for who in readers(chat, part)}
            nudged |= {(who, day) for c, p in evening if "🌙" in p.text for who in readers(c, p)}
            in_group = [part.text for chat, part in unasked if not chat.private]
            assert len(in_group) <= (0 if day in HOLIDAYS else 4), (day, in_group)
            if day in (date(2027, 3, 27), date(2027, 4, 6), date(2027, 5, 14)):
                standing = await app.services.database.read(
                    plan_progress.of_class, GROUP.key, (), clock.now()
                )
                worrying = [s.name for s in standing.students if s.verdict in ("behind", "quiet")]
                assert worrying == [f"Student {SILENT}"], day

    texts = [part.text for _, _, part in platform.sent]
    assert not [text for text in texts if "Something went wrong" in text]
    assert sum("calendar has changed" in text for text in texts) == 3
    study_days = {day for day in days((3, 2), (5, 30)) - HOLIDAYS if day.weekday() != 6}
    lessons = lessons_in(text for (who, _), text in pushes.items() if who == STEADY)
    for student in PUPILS:
        own = {day: text for (who, day), text in pushes.items() if who == student}
        # Chemistry rests on its shortest day, so that student has Sundays too.
        assert {day for day in own if day.weekday() != 6} == study_days - EXCUSED.get(
            student, set()
        )
        assert not {(student, day) for day in HOLIDAYS | EXCUSED.get(student, set())} & addressed
        if student in (ILL, BACK_EARLY, STEADY):
            # Neither a holiday nor an excuse has broken the streak.
            streak = re.search(rf"🔥 (\d+)|Student {student} 🔥(\d+)", own[max(own)])
            assert int(streak[1] or streak[2]) == done[student] - 1
        if student in (ILL, BACK_EARLY):
            # Each teacher has their thirty minutes, and no day has more, not even the first back.
            assert all("calculus, mechanics" in text for text in own.values())
            assert all(30 < minutes_in(text) <= 60 for text in own.values())
            assert lessons_in(own.values()) == lessons
    expected = {(SILENT, day) for day in study_days - {CLOSED_AT_NOON} - EXCUSED[SILENT]}
    assert nudged == expected | {(ILL, day) for day in FORGOTTEN}
    saturday_before = MAKE_UP - timedelta(14)
    assert minutes_in(pushes[KEEN, MAKE_UP]) <= 80 < minutes_in(pushes[KEEN, saturday_before])


def minutes_in(push):
    return sum(map(int, re.findall(r"\((\d+) min", push)))


def lessons_in(pushes):
    found = {title for push in pushes for title in re.findall(r"Learn: (.+?) \(", push)}
    assert found
    return found
