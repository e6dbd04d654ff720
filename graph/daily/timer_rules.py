"""What plans, reminders and digests need the scheduler to do."""

from sqlalchemy import Connection

from adapters.messages import ReminderDue
from graph.context.services import Services
from graph.context.turn import Turn
from graph.daily import agenda, due_events
from graph.groups import admission
from graph.plans.approving import card_expiry
from graph.weeks import schedule
from memory.messaging.interrupts import StoredPrompt
from schedules.study_plans import plan_store
from schedules.timers import daily_brief, push_policy, timer_store, weekly_digest
from schedules.timers.timer_store import Reminder

# How often to check that every class has its weekly digest's timer, and every tutor a brief's.
DIGESTS_SECONDS = 600
# Undone work is rescheduled this long before a plan's push, for this many plans a tick.
AHEAD_SECONDS = 900
AHEAD_BATCH = 100


class DailyTimerRules:
    """The `TimerRules` of `bot/pipeline/scheduler.py`, which says what each method promises."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._database = services.database
        self._digests_at = 0.0
        # The due time and id of the last push that `_look_ahead` has prepared.
        self._looked_ahead = 0.0, ""

    def events_for(
        self, sql: Connection, fallen: list[Reminder], now: float
    ) -> tuple[list[ReminderDue], list[Turn]]:
        return due_events.events_for(sql, self._services, fallen, now)

    def open_until(self, sql: Connection, overdue: StoredPrompt, now: float) -> float:
        return card_expiry.open_until(sql, overdue, self._services.timezone, now)

    async def run_jobs(self, now: float) -> None:
        await self._look_ahead(now)
        await schedule.advance(self._services)
        if abs(now - self._digests_at) > DIGESTS_SECONDS:
            await self._database.write(weekly_digest.ensure, now)
            await self._database.write(daily_brief.ensure, self._services.tutors, now)
            await self._database.write(admission.ask_about_earlier, self._services.tutors, now)
            self._digests_at = now

    def prune(self, sql: Connection, before: float) -> None:
        push_policy.prune(sql, before)

    async def _look_ahead(self, now: float) -> None:
        """Reschedule undone work early, as that is a push's slowest step. It is only for speed."""
        read, after = self._database.read, max(self._looked_ahead, (now, ""))
        if coming := await read(timer_store.coming, after, now + AHEAD_SECONDS, AHEAD_BATCH):
            self._looked_ahead = coming[-1].due_at or now, coming[-1].id
            if moved := await read(agenda.caught_up_for, coming, now):
                await self._database.write(plan_store.move_days, moved)
