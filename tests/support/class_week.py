"""A class that checks in, day after day, through a platform's real SDK and its local server.

One student in three can be written to in private. Each has a habit, and some have hours of their
own. What the group gets is counted at the server.
"""

import asyncio
import contextlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from unittest.mock import AsyncMock, patch

from adapters.messages import Chat, Person
from bot.platforms import platforms
from bot.settings import Settings
from knowledge.library import SAMPLE
from knowledge.readers.pool import ReaderPool
from memory.people import roster
from schedules.app_clock import Clock
from schedules.study_plans import plan_store
from tests.support.enrolment import enrol, filled_in
from tests.support.pictures import photo_of
from tests.support.platforms.crowded import CROWDED, name_of
from tests.support.platforms.serving import served
from tests.support.school import START, ZONE

MOST_A_DAY = 4
PLANS = {
    "class": ["/plan class calculus, exam on 2027-04-26, 45 minutes a day"],
    "two-teachers": [
        "/plan class calculus, exam on 2027-04-26, 30 minutes a day",
        "/plan class mechanics, exam on 2027-04-27, 30 minutes a day",
    ],
    "own": [],
}
# Student n has habit n, counting round. Each step is when they act, and how.
HABITS = [
    [("12:30", "打卡")],
    [("18:00", "Done")],
    [("08:10", "Snooze"), ("18:00", "done")],
    [("18:00", "Start")],
    [("19:30", "number")],
    [("19:30", "photo")],
    [("21:30", "做完了")],
    [],
    [("12:30", "Snooze"), ("21:30", "Done")],
    [("18:00", "Partly")],
    [("12:30", "Start"), ("19:30", "已完成")],
    [("19:30", "every other day")],
    [("08:10", "Done"), ("12:30", "打卡")],
    [("18:00", "Snooze")],
]
SETTINGS = {
    **dict.fromkeys(["s04", "s06", "s18", "s20"], "/settings time 17:00"),
    "s00": "/settings time 06:30",
    "s01": "/settings time 06:45",
    "s05": "/settings time 12:00",
    "s07": "/settings time 21:00",
    "s09": "/settings private on",
    "s13": "/settings private on",
    "s10": "/settings quiet 18:30-08:00",
    "s11": "/pause 3 days",
}
_CLOCK = sorted(
    {"06:30", "06:45", "07:30", "08:00", "09:15", "12:00", "13:45", "17:00", "19:15", "20:00"}
    | {"21:00", *(at for habit in HABITS for at, _ in habit)}
)
_FINISHING = ("打卡", "Done", "done", "number", "photo", "做完了", "已完成", "every other day")


@dataclass
class Day:
    date: str
    # The bot's messages, as `Seen`.
    in_group: list = field(default_factory=list)
    in_private: list = field(default_factory=list)
    # Who said that they had finished, and who is stored as having finished.
    finished: set = field(default_factory=set)
    recorded: set = field(default_factory=set)
    # Those who had tasks, and whom no push or nudge was for.
    left_out: set = field(default_factory=set)
    # Those who were mentioned when they had nothing to do.
    bothered: set = field(default_factory=set)
    # How many check-ins were messages in the group, and how many thumbs-up it got.
    written: int = 0
    reactions: int = 0


class ClassWeek:
    def __init__(self, crowded, app, platform):
        self.stage, self.app, self._crowded = crowded.stage, app, crowded
        self._chat = Chat(platform, crowded.group_id)
        self._keys = {who: f"{platform}:{each}" for who, each in crowded.ids.items()}
        self._accepted = asyncio.Queue()
        accept = app.intake.accept

        async def counted(event):
            receipt = await accept(event)
            if event.kind in ("message", "press"):
                self._accepted.put_nowait(event)
            return receipt

        app.intake.accept = counted

    async def do(self, acting):
        """Returns what the bot sends because of it."""
        before = len(self.stage.seen)
        await acting
        await asyncio.wait_for(self._accepted.get(), 60)
        await self.app.settle()
        return self.stage.seen[before:]

    async def begin(self, plans):
        services = self.app.services
        await self.do(self.stage.say("tutor", "/help"))
        await services.database.write(self._admit, own_plans=not PLANS[plans])
        for path in sorted(SAMPLE.glob("*.md")) if PLANS[plans] else ():
            await services.library.ingest(path, self._chat.key)
        for request in PLANS[plans]:
            card = (await self.do(self.stage.say("tutor", request)))[-1]
            await self.do(self.stage.choose("tutor", card, "Approve"))
        for who in sorted(SETTINGS.keys() & self._keys.keys()):
            await self.do(self.stage.say(who, SETTINGS[who]))

    def _admit(self, sql, own_plans):
        first, now = START.date() + timedelta(1), self.app.services.clock.now()
        for number, (who, key) in enumerate(self._keys.items()):
            roster.add_person(sql, key, name_of(who))
            roster.join(sql, self._chat.key, key, False)
            if own_plans:
                # Some end during the week, and some are so full that a missed day does not fit.
                days, topics = {2: (3 + number % 4, 2), 7: (12, 30)}.get(number % 14, (60, 12))
                where = self._chat, Person.from_key(key, name_of(who)), ZONE.key
                enrol(sql, *where, first, days, now, subject=f"Subject {number}", topics=topics)
                saved = plan_store.live(sql, key)[0]
                plan_store.amend(sql, saved.id, filled_in(saved.plan))

    async def next_day(self):
        clock, read = self.app.services.clock, self.app.services.database.read
        date = datetime.fromtimestamp(clock.now(), ZONE).date() + timedelta(1)
        day, first, thumbs = Day(str(date)), len(self.stage.seen), len(self._crowded.reactions)
        busy = await read(self._with_tasks, day.date)
        for at in _CLOCK:
            then = datetime.combine(date, time.fromisoformat(at), ZONE).timestamp()
            clock.advance(then + 1 - clock.now())
            before = len(self.stage.seen)
            await self.app.settle()
            for seen in self.stage.seen[before:]:
                if seen.place == "group" and "has ended" not in seen.text:
                    idle = (self._keys.keys() - busy) | day.finished
                    day.bothered |= idle.intersection(seen.notified)
            for number, who in enumerate(self._keys):
                for when, how in HABITS[number % len(HABITS)]:
                    lazy = how == "every other day" and date.day % 2
                    if when == at and who in busy and not lazy:
                        await self._act(day, who, how, self.stage.seen[first:])
        for seen in self.stage.seen[first:]:
            (day.in_group if seen.place == "group" else day.in_private).append(seen)
        told = {who for seen in day.in_group for who in seen.notified}
        # Until a private message has been refused, the bot expects it to arrive.
        told |= SETTINGS.keys() if date == START.date() + timedelta(1) else set()
        day.left_out = busy - told - {seen.place for seen in day.in_private} - day.finished
        day.reactions = len(self._crowded.reactions) - thumbs
        day.recorded = await read(self._with_tasks, day.date, "done")
        return day

    async def _act(self, day, who, how, today):
        """They answer the latest list that is for them, or else the one for the whole class."""
        lists = [each for each in today if "Snooze" in each.options]
        own = [each for each in lists if each.place == who or who in each.notified]
        public = [each for each in lists if each.place == "group"]
        main = max(public, key=lambda each: len(each.notified), default=None)
        stage, push = self.stage, own[-1] if own else main
        if push is None or (not own and who in SETTINGS):
            # With no list of their own to answer, they can still say so.
            push, how = None, "打卡" if how in _FINISHING else ""
        private = bool(push) and push.place != "group"
        if how in ("Done", "Partly", "Snooze", "Start"):
            await self.do(stage.choose(who, push, how))
            day.written += not private and self._chat.platform == "qq"
        elif how:
            text = {"number": "1", "photo": "", "every other day": "打卡"}.get(how, how)
            more = {"reply_to": push} if how in ("number", "photo") else {}
            attach = photo_of("x = 3") if how == "photo" else None
            await self.do(stage.say(who, text, private=private, attach=attach, **more))
            day.written += not private
        if how in _FINISHING:
            day.finished.add(who)

    def _with_tasks(self, sql, date, outcome=None):
        """Those with tasks on that date, all of whose plans have this outcome for it."""
        found = set()
        for who, key in self._keys.items():
            outcomes = Counter(
                outcomes.get(date)
                for saved, outcomes in plan_store.live_with_outcomes(sql, [key])
                if any(day["date"] == date for day in saved.plan["days"])
            )
            if list(outcomes) == [outcome]:
                found.add(who)
        return found


@contextlib.asynccontextmanager
async def class_week(folder, platform, plans, size):
    """On a Monday, with the plans approved and to start tomorrow."""
    students = [f"s{number:02}" for number in range(size)]
    clock = Clock()
    clock.advance(START.timestamp() - clock.now())
    async with CROWDED[platform](students, students[::3]) as crowded:
        [adapter] = platforms(Settings(**crowded.stage.settings))
        async with served(folder, crowded.stage, adapter, clock, timezone=ZONE.key) as app:
            week = ClassWeek(crowded, app, adapter.platform)
            await week.begin(plans)
            # Recognising a photo's writing would take seconds each time.
            with patch.object(ReaderPool, "photo_text", AsyncMock(return_value="x = 3")):
                yield week


def faults(day: Day, platform: str) -> list[str]:
    """What went against the promises of a quiet group."""
    checks = {
        f"{len(day.in_group)} messages": len(day.in_group) > MOST_A_DAY,
        f"mentioned with nothing to do: {sorted(day.bothered)}": day.bothered,
        f"not recorded: {sorted(day.finished - day.recorded)}": day.finished - day.recorded,
        # Official QQ notifies only the first ten whom a message names, and has no reactions.
        f"never told: {sorted(day.left_out)}": platform != "qqbot" and day.left_out,
        f"{day.reactions} reactions to {day.written} check-ins": platform != "qqbot"
        and day.reactions != day.written,
    }
    return [fault for fault, found in checks.items() if found]
