"""Loads a plan with all that a tutor needs to decide on it."""

import datetime as dt
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from fastapi import HTTPException
from sqlalchemy import Connection

from adapters.messages import clean
from bot.app import Homeroom
from bot.web import follow_delivery
from bot.web.access import Viewer
from graph.documents import plan_summary
from graph.plans.approving.running_edits import as_it_runs
from memory.messaging import interrupts
from memory.messaging.interrupts import StoredPrompt
from memory.messaging.undelivered import Progress
from memory.people import roster
from memory.people.roster import Class, Profile
from schedules.study_plans import plan_store, versions
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.versions import Version


@dataclass(frozen=True, slots=True)
class Case:
    """A plan with all that a tutor needs to decide on it."""

    saved: SavedPlan
    history: list[Version]
    student: Profile
    group: Class | None
    # The tutors' prompt for its latest version, while that can be answered.
    card: StoredPrompt | None
    zone: str
    today: str
    # How far the news of the latest decision has got on its way to the student.
    delivery: Progress | None = None

    @property
    def live(self) -> bool:
        return self.saved.live

    @property
    def waiting(self) -> bool:
        return self.live and bool(self.history) and self.history[-1].status == "waiting"

    @property
    def running(self) -> bool:
        """Whether it is in force, in a class, with no change waiting."""
        begun = self.live and self.saved.status != "waiting"
        return begun and not self.waiting and self.group is not None

    @property
    def for_class(self) -> bool:
        given = self.saved.status == "assigned" or self.saved.is_class_plan
        return given or bool(self.card and is_for_class(self.card))

    @property
    def latest(self) -> Plan:
        """The plan that edits apply to."""
        return self.history[-1].plan if self.waiting else as_it_runs(self.saved, self.today)

    @property
    def unchanged(self) -> list[str]:
        """Why the last feedback changed nothing, if it made no version."""
        number = self.history[-1].version if self.waiting else self.saved.version
        return [line for each in self.history if each.version == number for line in each.unchanged]


def is_for_class(card: StoredPrompt) -> bool:
    return plan_summary.is_for_class(card.prompt)


async def case(app: Homeroom, viewer: Viewer, plan_id: str) -> Case:
    """Load a plan, or raise 404. A tutor sees only their classes' plans; the operator sees all."""
    now = app.services.clock.now()

    def load(sql: Connection) -> Case:
        saved = plan_store.get(sql, clean(plan_id))
        if not saved or not (viewer.operator or saved.class_id in viewer.class_ids):
            raise HTTPException(404, "There is no such plan.")
        history, student = versions.of(sql, saved.id), roster.profile(sql, saved.person_id)
        group = viewer.require(saved.class_id) if saved.class_id else None
        card = interrupts.get(sql, history[-1].prompt_id or "") if history and group else None
        if card and not (card.status == "open" and card.expires_at > now and saved.live):
            card = None
        zone = student.timezone or (group.timezone if group else app.services.timezone)
        today = str(dt.datetime.fromtimestamp(now, ZoneInfo(zone)).date())
        news = follow_delivery.news_of(sql, saved, history)
        return Case(saved, history, student, group, card, zone, today, news)

    return await app.services.database.read(load)
