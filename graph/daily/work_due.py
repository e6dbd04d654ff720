"""The assignments in a student's day, and how a deadline is written."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from adapters.messages import Chat
from graph.texts import Texts, shorten
from schedules.assignments import assignment_store
from schedules.assignments.types import Assignment

MAX_LISTED, MAX_IN_GROUP = 8, 2


def deadline(texts: Texts, at: float, zone: str) -> str:
    local = datetime.fromtimestamp(at, ZoneInfo(zone))
    return f"{texts.day(str(local.date()))} {local:%H:%M}"


def shown_in(sql: Connection, chat: Chat, person_id: str, now: float) -> list[Assignment]:
    """A group sees the same list whoever it is for, so it cannot tell who has handed in."""
    if chat.private:
        return assignment_store.to_do(sql, [person_id])[person_id]
    found = assignment_store.open_in(sql, [chat.key])
    return [each for each in found if each.for_everyone and each.due_at > now]


def for_push(
    sql: Connection, chat: Chat, person_ids: list[str], now: float
) -> dict[str, list[Assignment]]:
    """Each student's own list by their id, and a group's by its key."""
    shared = {} if chat.private else {chat.key: shown_in(sql, chat, "", now)}
    return assignment_store.to_do(sql, person_ids) | shared


def listing(
    texts: Texts, several: Sequence[Assignment], now: float, zone: str, most: int = MAX_LISTED
) -> str:
    """Empty if there are none."""
    lines: list[str] = [
        texts(
            "assign_line" if each.due_at > now else "assign_line_overdue",
            title=shorten(each.title, 60),
            due=deadline(texts, each.due_at, zone),
        )
        for each in several[:most]
    ]
    if len(several) > most:
        lines.append(texts("assign_line_more", count=len(several) - most))
    return "\n".join([*lines, texts("assign_how")]) if lines else ""
