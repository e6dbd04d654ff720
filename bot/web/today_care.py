"""What Today shows of care alerts."""

from dataclasses import dataclass

from sqlalchemy import Connection

from bot.web.access import Viewer
from graph.context.services import Services
from memory.learner import alerts
from memory.learner.alerts import Alert
from memory.people import roster


@dataclass(frozen=True, slots=True)
class Care:
    alerts: list[Alert]
    names: dict[str, str]

    def __bool__(self) -> bool:
        return bool(self.alerts)


def load(sql: Connection, services: Services, viewer: Viewer) -> Care:
    raised = alerts.open_in(sql, viewer.class_ids)
    people = roster.profiles(sql, {alert.person_id for alert in raised})
    return Care(raised, {key: each.name or key for key, each in people.items()})
