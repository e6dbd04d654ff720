"""Keeps a plan's approval card open through quiet hours, since its expiry sends a message."""

from sqlalchemy import Connection

from adapters.messages import Chat
from graph.context.classes import classes_in
from memory.messaging.interrupts import StoredPrompt
from memory.people import roster
from schedules.study_plans import versions
from schedules.timers import push_policy


def open_until(sql: Connection, overdue: StoredPrompt, default_zone: str, now: float) -> float:
    """`now`, unless the prompt is a plan's card and its student is in quiet hours."""
    if not (overdue.prompt.get("resumes_on_expiry") and versions.on_card(sql, overdue.id)):
        return now
    student = roster.profile(sql, overdue.owner_id)
    classes = classes_in(student, Chat(**overdue.origin["chat"]))
    zones = [student.timezone, *(group.timezone for group in classes)]
    return push_policy.first_allowed(student.options, next(filter(None, zones), default_zone), now)
