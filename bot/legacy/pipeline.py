"""`Courier` and `Scheduler` as they were released, with the rules for plans built in."""

from collections.abc import Callable, Mapping

from adapters.base import Adapter
from adapters.messages import Event
from bot.pipeline import scheduler
from bot.pipeline.chat_id_map import ChatIdMap
from bot.pipeline.delivery import Delivery
from graph.context.services import Services
from graph.daily import queued_push
from graph.daily.timer_rules import DailyTimerRules
from memory.db.database import Database
from schedules.app_clock import Clock


class Courier(Delivery):
    def __init__(
        self,
        database: Database,
        adapters: Mapping[str, Adapter],
        clock: Clock,
        addresses: ChatIdMap,
        paced: bool,
    ) -> None:
        super().__init__(database, adapters, clock, addresses, paced, queued_push)
        self.on_sent = queued_push.on_sent


class Scheduler(scheduler.Scheduler):
    def __init__(self, services: Services, stored: Callable[[Event], None]) -> None:
        super().__init__(services, stored, DailyTimerRules(services))
