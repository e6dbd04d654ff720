"""What assignments need the scheduler to do, besides what plans and reminders need."""

from graph.daily.timer_rules import DailyTimerRules
from graph.homework.marking import queue
from schedules.assignments import hand_in_store


class HomeworkTimerRules(DailyTimerRules):
    async def run_jobs(self, now: float) -> None:
        await super().run_jobs(now)
        if await self._database.read(hand_in_store.has_unfinished, now):
            await self._database.write(hand_in_store.collect_unfinished, now)
        await queue.advance(self._services)
