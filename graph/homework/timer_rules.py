"""What assignments need the scheduler to do, besides what plans and reminders need."""

from graph.daily.timer_rules import DailyTimerRules
from graph.homework.marking import queue


class HomeworkTimerRules(DailyTimerRules):
    async def run_jobs(self, now: float) -> None:
        await super().run_jobs(now)
        await queue.advance(self._services)
