"""What Today says about groups that wait to be admitted, and tutors who cannot be reached."""

from sqlalchemy import Connection

from bot.web.access import Viewer
from graph.context.services import Services


def load(sql: Connection, services: Services, viewer: Viewer) -> dict[str, object]:
    return {}
