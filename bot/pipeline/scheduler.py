"""Turns due timers and overdue prompts into events, and runs periodic jobs.

What is due is kept in SQL. APScheduler only calls us once a second.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Protocol

from apscheduler.job import Job
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from sqlalchemy import Connection, update
from sqlalchemy.exc import DBAPIError

from adapters.messages import Chat, Event, Person, PromptExpired, ReminderDue
from bot.pipeline.urgency import is_urgent
from graph.context.services import Services
from graph.context.turn import Turn
from graph.state import DAY, EXPIRED, Answer
from knowledge.index import chroma_scrub
from memory import tables
from memory.messaging import inbox, interrupts
from memory.messaging.interrupts import StoredPrompt
from memory.privacy import retention
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.timer_store import Reminder

log = logging.getLogger(__name__)

BATCH = 250
# After a flood of reminders, wake this many chats at a time, so that replies are not held up.
WAKE = 20
# A clock that loses more than this between two looks has been set back.
SET_BACK_SECONDS = 2
# The timers that are due so long after something, and not at a time that anyone was told.
_AFTER_AN_INTERVAL = (Purpose.ALERT, Purpose.DISTIL, Purpose.REOPEN)


class TimerRules(Protocol):
    """Hooks through which features act on timers. Those with `sql` run in its transaction."""

    def events_for(
        self, sql: Connection, fallen: list[Reminder], now: float
    ) -> tuple[list[ReminderDue], list[Turn]]:
        """The events for these due timers, and the turns of any that were handled on the spot."""

    def open_until(self, sql: Connection, overdue: StoredPrompt, now: float) -> float:
        """A later time to keep an overdue prompt open until, or `now` to let it expire."""

    async def run_jobs(self, now: float) -> None:
        """Called on every tick, once nothing more is due."""

    def prune(self, sql: Connection, before: float) -> None:
        """Delete the spent timers that are older than `before`. Called once a day."""


class Scheduler:
    def __init__(
        self, services: Services, stored: Callable[[Event], None], rules: TimerRules
    ) -> None:
        self._rules = rules
        self._services = services
        self._database = services.database
        self._clock = services.clock
        self._stored = stored
        self._timer = AsyncIOScheduler(timezone=UTC)
        self._running = asyncio.Lock()
        self._pruned_at = 0.0
        self._failing = self._closing = False
        self._unwoken: list[str] = []
        self._offset = self._clock.now() - self._clock.monotonic()
        self._keeper: asyncio.Task[None] | None = None

    @property
    def flooded(self) -> bool:
        """Whether the outbox holds reminders for chats that delivery has not been woken for."""
        return bool(self._unwoken)

    def start(self) -> None:
        # By default APScheduler drops a run that is a second late.
        job = self._timer.add_job(
            self._tick, "interval", seconds=1, misfire_grace_time=None, coalesce=True
        )
        self._timer.start()
        self._keeper = asyncio.create_task(_keep_ticking(job))

    async def close(self) -> None:
        self._closing = True
        if self._keeper:
            self._keeper.cancel()
        if self._timer.running:
            self._timer.remove_all_jobs()
            await asyncio.sleep(0)  # Lets a run that was just submitted take the lock.
            async with self._running:
                self._timer.shutdown(wait=False)

    async def deliver_due(self) -> None:
        """Put everything that is due by now in the inbox or the outbox, once."""
        async with self._running:
            await self._follow_clock()
            now = self._clock.now()
            while (due := await self._database.read(_anything_due, now)) or self._unwoken:
                if due:
                    events, done = await self._database.write(_enqueue, self._rules, now)
                    for event in events:
                        self._stored(event)
                    for turn in done:
                        self._unwoken += turn.replies.chats
                        self._services.observe(turn, "done")
                if self._closing:
                    return  # The next start finds the rest in SQL.
                self._services.deliver(self._unwoken[:WAKE])
                del self._unwoken[:WAKE]
                now = self._clock.now()
            await self._rules.run_jobs(now)
            if abs(now - self._pruned_at) > DAY:
                await self._delete_old_data(now)

    async def is_anything_due(self) -> bool:
        async with self._running:
            return not self._closing and await self._database.read(_anything_due, self._clock.now())

    async def _follow_clock(self) -> None:
        """If the clock was set back, move back the stored times that stand for an interval.

        A clock that went forward is believed, since that is also how a machine wakes from sleep.
        """
        offset = self._clock.now() - self._clock.monotonic()
        if (lost := self._offset - offset) > SET_BACK_SECONDS:
            log.warning("The machine's clock was set back by %.0f s.", lost)
            await self._database.write(_move_back, lost, self._clock.now())
        self._offset = offset

    async def _delete_old_data(self, now: float) -> None:
        """One batch a tick, so that a large backlog does not delay reminders."""
        days = self._services.retention_days
        if await self._database.write(retention.prune, now, days):
            return
        kept = self._services.work_days, self._services.work_file_days
        if await self._database.write(retention.prune_work, now, *kept):
            return
        await self._database.write(self._rules.prune, now - retention.QUEUE_DAYS * DAY)
        self._pruned_at = now
        await self._services.library.prune_exchanges()
        await chroma_scrub.scrub(self._services.library)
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


async def _keep_ticking(job: Job) -> None:
    """APScheduler goes by the wall clock, and would wait for one that was set back to catch up."""
    while True:
        await asyncio.sleep(1)
        now = datetime.now(UTC)
        if (job.next_run_time - now).total_seconds() > SET_BACK_SECONDS:
            job.modify(next_run_time=now)


def _move_back(sql: Connection, seconds: float, now: float) -> None:
    timers, prompts = tables.reminders, tables.prompts
    # One that was set since the change is right already, and may be made early by this.
    waiting = update(timers).where(timers.c.purpose.in_(_AFTER_AN_INTERVAL), timers.c.due_at > now)
    earlier = {"due_at": timers.c.due_at - seconds, "created_at": timers.c.created_at - seconds}
    sql.execute(waiting.values(earlier))
    opened_before = update(prompts).filter_by(status="open").where(prompts.c.created_at > now)
    sql.execute(opened_before.values(expires_at=prompts.c.expires_at - seconds))


def _anything_due(sql: Connection, now: float) -> bool:
    return bool(timer_store.due(sql, now, 1) or interrupts.overdue(sql, now))


def _enqueue(sql: Connection, rules: TimerRules, now: float) -> tuple[list[Event], list[Turn]]:
    """The events now in the inbox, and the turns that were finished here."""
    fallen = timer_store.due(sql, now, BATCH)
    if len(fallen) == BATCH:
        fallen = timer_store.due_with(sql, now, fallen)
    timer_store.advance(sql, fallen, now)
    due, done = rules.events_for(sql, fallen, now)
    events: list[Event] = [*due, *_expired(sql, rules, now)]
    stored = [
        each
        for each in events
        if inbox.add(sql, each.key, each.conversation, asdict(each), now, urgent=is_urgent(each))
    ]
    return stored, done


def _expired(sql: Connection, rules: TimerRules, now: float) -> Iterator[PromptExpired]:
    """Close the overdue prompts, and give an event for each whose flow resumes on expiry."""
    for stored in interrupts.overdue(sql, now):
        if (at := rules.open_until(sql, stored, now)) > now:
            sql.execute(update(tables.prompts).filter_by(id=stored.id).values(expires_at=at))
            continue
        event = PromptExpired(
            event_id=f"expired/{stored.id}",
            chat=Chat(**stored.origin["chat"]),
            sender=Person(**stored.origin["sender"]),
            prompt_id=stored.id,
        )
        answer = Answer(value=EXPIRED, text="", by="", by_name="")
        if interrupts.close(sql, stored.id, event.key, "expired", answer):
            if stored.prompt.get("resumes_on_expiry"):
                yield event
            else:
                interrupts.drop_checkpoint(sql, stored.id)
