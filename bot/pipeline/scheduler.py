"""Turns what has fallen due in SQL into events. APScheduler only wakes us."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from datetime import UTC

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from sqlalchemy import Connection, select, update
from sqlalchemy.exc import DBAPIError

from adapters.messages import Chat, Event, Person, PromptExpired, ReminderDue
from graph.daily import agenda
from graph.daily import today as daily
from graph.state import DAY, EXPIRED, Answer
from graph.turn import Services, Turn, classes_in
from knowledge.index import chroma_scrub as leftovers
from memory import tables
from memory.messaging import inbox
from memory.messaging import interrupts as prompts
from memory.people import roster
from memory.privacy import retention
from schedules.study_plans import plan_store as plans
from schedules.study_plans import versions
from schedules.timers import push_policy as pushes
from schedules.timers import timer_store as reminders
from schedules.timers import weekly_digest as digests
from schedules.timers.timer_store import Reminder

log = logging.getLogger(__name__)

BATCH = 250
# From this many plain reminders at once, they share one commit instead of taking a turn each.
FLOOD = 20
# How many of their chats the courier is told of at a time, lest replies queue behind its reads.
WAKE = 20
# As many students as one message can mention on Discord.
MAX_TOGETHER = 40
# The sender of a group's pushes, which so run in order and wait for no student's question.
NOBODY = Person("0", anonymous=True)
DIGESTS_SECONDS = 600
# Undone work is laid out again this long before its push, for so many plans a tick.
AHEAD_SECONDS = 900
AHEAD_BATCH = 100
# What Homeroom sends unasked about a plan or a class, and can wait for the morning.
_NOTICES = ("card", "replan", "digest")


class Scheduler:
    def __init__(self, services: Services, stored: Callable[[Event], None]) -> None:
        self._services = services
        self._database = services.database
        self._clock = services.clock
        self._stored = stored
        self._timer = AsyncIOScheduler(timezone=UTC)
        self._running = asyncio.Lock()
        self._pruned_at = self._digests_at = 0.0
        self._failing = self._closing = False
        self._unwoken: list[str] = []
        self._looked_ahead = 0.0, ""

    @property
    def flooded(self) -> bool:
        """Whether the outbox holds reminders that the courier is yet to be told of."""
        return bool(self._unwoken)

    def start(self) -> None:
        # By default APScheduler drops a run that is a second late.
        self._timer.add_job(
            self._tick, "interval", seconds=1, misfire_grace_time=None, coalesce=True
        )
        self._timer.start()

    async def close(self) -> None:
        self._closing = True
        if self._timer.running:
            self._timer.remove_all_jobs()
            await asyncio.sleep(0)  # Lets a run that was just submitted take the lock.
            async with self._running:
                self._timer.shutdown(wait=False)

    async def deliver_due(self) -> None:
        """Put everything that is due by now in the inbox or the outbox, once."""
        async with self._running:
            now = self._clock.now()
            while (due := await self._database.read(_anything_due, now)) or self._unwoken:
                if due:
                    events, done = await self._database.write(_enqueue, self._services, now)
                    for event in events:
                        self._stored(event)
                    for turn in done:
                        self._unwoken += turn.chats
                        self._services.observe(turn, "done")
                if self._closing:
                    return  # The next start finds the rest in SQL.
                self._services.deliver(self._unwoken[:WAKE])
                del self._unwoken[:WAKE]
                now = self._clock.now()
            await self._look_ahead(now)
            if now - self._digests_at > DIGESTS_SECONDS:
                await self._database.write(digests.ensure, now)
                self._digests_at = now
            if now - self._pruned_at > DAY:
                await self._keep_house(now)

    async def _look_ahead(self, now: float) -> None:
        """Spares a whole school's pushes their slowest step. A push takes it if this has not."""
        read, after = self._database.read, max(self._looked_ahead, (now, ""))
        if coming := await read(reminders.coming, after, now + AHEAD_SECONDS, AHEAD_BATCH):
            self._looked_ahead = coming[-1].due_at or now, coming[-1].id
            if moved := await read(agenda.caught_up_for, coming, now):
                await self._database.write(plans.move_days, moved)

    async def _keep_house(self, now: float) -> None:
        """One batch a tick, so that a backlog holds up no reminder."""
        days = self._services.retention_days
        if await self._database.write(retention.prune, now, days):
            return
        await self._database.write(pushes.prune, now - retention.QUEUE_DAYS * DAY)
        self._pruned_at = now
        await self._services.library.prune_exchanges()
        await leftovers.scrub(self._services.library)
        await self._database.empty_log()

    async def _tick(self) -> None:
        try:
            await self.deliver_due()
        except DBAPIError as error:
            if not self._failing:
                log.error("Reminders are waiting for the database to answer.", exc_info=error)
            self._failing = True
        else:
            self._failing = False


def _anything_due(sql: Connection, now: float) -> bool:
    return bool(reminders.due(sql, now, 1) or prompts.overdue(sql, now))


def _enqueue(sql: Connection, services: Services, now: float) -> tuple[list[Event], list[Turn]]:
    """The events now in the inbox, and the turns that were finished here."""
    fallen = reminders.due(sql, now, BATCH)
    if len(fallen) == BATCH:
        fallen = reminders.due_with(sql, now, fallen)
    reminders.advance(sql, fallen, now)
    events: list[Event] = []
    showing = []
    plain = [each for each in fallen if not (each.plan_id or each.purpose)]
    done = _remind_all(sql, services, plain) if len(plain) >= FLOOD else {}
    for reminder in (each for each in fallen if each.id not in done):
        if reminder.purpose == "resume":
            # Here and not in a turn, so that after downtime it comes before the push.
            day = pushes.local_day(reminder.due_at or now, reminder.timezone)
            pushes.resume(sql, reminder.plan_id or "", day)
        elif reminder.plan_id and reminder.purpose in pushes.SHOWING:
            showing.append(reminder)
        elif reminder.purpose in _NOTICES and (at := _morning(sql, reminder, now)) > now:
            reminders.postpone(sql, reminder.id, at)
        else:
            events.append(_event(reminder))
    events += [*_together(sql, showing), *_expired(sql, services, now)]
    stored = [e for e in events if inbox.add(sql, e.key, e.conversation, asdict(e), now)]
    return stored, list(done.values())


def _morning(sql: Connection, notice: Reminder, now: float) -> float:
    options = roster.options_of(sql, [notice.person_id]).get(notice.person_id, {})
    return pushes.first_allowed(options, notice.timezone, now)


def _expired(sql: Connection, services: Services, now: float) -> Iterator[PromptExpired]:
    """Close the prompts that are overdue. A plan's card stays open through quiet hours."""
    for stored in prompts.overdue(sql, now):
        chat = Chat(**stored.origin["chat"])
        if stored.prompt.get("resumes_on_expiry") and versions.on_card(sql, stored.id):
            student = roster.profile(sql, stored.owner_id)
            zones = [student.timezone, *(group.timezone for group in classes_in(student, chat))]
            at = pushes.first_allowed(
                student.options, next(filter(None, zones), services.timezone), now
            )
            if at > now:
                sql.execute(update(tables.prompts).filter_by(id=stored.id).values(expires_at=at))
                continue
        event = PromptExpired(
            event_id=f"expired/{stored.id}",
            chat=chat,
            sender=Person(**stored.origin["sender"]),
            prompt_id=stored.id,
        )
        answer = Answer(value=EXPIRED, text="", by="", by_name="")
        if prompts.close(sql, stored.id, event.key, "expired", answer):
            if stored.prompt.get("resumes_on_expiry"):
                yield event
            else:
                prompts.drop_checkpoint(sql, stored.id)


def _remind_all(sql: Connection, services: Services, fallen: list[Reminder]) -> dict[str, Turn]:
    """Put plain reminders straight in the outbox. Any that is left out takes a turn of its own."""
    # Read again now that their rows are locked: one may just have been cancelled or forgotten.
    current = reminders.get_all(sql, [each.id for each in fallen])
    live = {each.id for each in current.values() if not each.cancelled}
    profiles = roster.profiles(sql, {each.person_id for each in fallen})
    # What a student sent earlier comes first, as it may call the reminder off.
    pending = select(tables.inbox.c.conversation).where(tables.inbox.c.status == "pending")
    busy = set(sql.scalars(pending))
    done = {}
    for reminder in fallen:
        event, student = _event(reminder), profiles[reminder.person_id]
        if event.conversation in busy or reminder.id not in live:
            continue
        try:
            language = services.language_for(student, event.chat)
            turn = Turn(services, event, student, event.chat, language)
            daily.remind(turn, reminder, event.due_at)
        except Exception:
            log.debug("Reminder %s could not be worded.", reminder.id, exc_info=True)
            continue
        turn.apply(sql)
        done[reminder.id] = turn
    return done


def _event(reminder: Reminder) -> ReminderDue:
    assert reminder.due_at is not None
    return ReminderDue(
        event_id=f"due/{reminder.id}/{reminder.due_at:.0f}",
        chat=Chat(**reminder.origin["chat"]),
        sender=Person(**reminder.origin["sender"]),
        reminder_id=reminder.id,
        due_at=reminder.due_at,
        purpose=reminder.purpose,
    )


def _together(sql: Connection, fallen: list[Reminder]) -> Iterator[ReminderDue]:
    """One event for the pushes of each chat and topic, and likewise for snoozes and nudges."""
    options = roster.options_of(sql, {each.person_id for each in fallen}) if fallen else {}
    homes: dict[tuple[str, str], Chat] = {}
    batches: dict[tuple[Chat, str], dict[str, list[Reminder]]] = {}
    for each in fallen:
        chat = replace(Chat(**each.origin["chat"]), title="")
        if options.get(each.person_id, {}).get("private"):
            chat = Chat(chat.platform, each.origin["sender"]["id"], private=True)
        # A student with plans in two topics still gets one push.
        chat = homes.setdefault((each.person_id, chat.key), chat)
        purpose = "" if each.purpose == "retry" else each.purpose
        batches.setdefault((chat, purpose), {}).setdefault(each.person_id, []).append(each)
    for (chat, purpose), by_student in batches.items():
        students = list(by_student.values())
        for start in range(0, len(students), MAX_TOGETHER):
            batch = [each for own in students[start : start + MAX_TOGETHER] for each in own]
            first = _event(batch[0])
            yield replace(
                first,
                chat=chat,
                sender=first.sender if chat.private else NOBODY,
                purpose=purpose,
                together=tuple((each.id, _first_due(each)) for each in batch),
            )


def _first_due(reminder: Reminder) -> float:
    return reminder.created_at if reminder.purpose else reminder.due_at or 0
