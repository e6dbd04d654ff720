"""The SQL schema. A change to it needs a migration in `memory/migrations`.

Every module of tables must be imported here. Backups, /export and /forget find the tables in
`metadata`, which knows only those that were imported.
"""

from memory.tables import access, accounts, care, learner, materials, practice, tracing, tutoring
from memory.tables.assignments import assigned, assignment_files, assignments, hand_ins
from memory.tables.class_list import class_list, exam_marks
from memory.tables.core import (
    Serial,
    classes,
    inbox,
    leases,
    links,
    members,
    metadata,
    moves,
    outbox,
    people,
    plan_versions,
    plans,
    progress,
    prompts,
    reminders,
    turns,
    uploads,
)
from memory.tables.notices import notice_files, notice_receipts, notices
from memory.tables.photos import photos
from memory.tables.private_channels import private_channels
from memory.tables.weeks import weeks, work

__all__ = [
    "Serial",
    "access",
    "accounts",
    "assigned",
    "assignment_files",
    "assignments",
    "care",
    "class_list",
    "classes",
    "exam_marks",
    "hand_ins",
    "inbox",
    "learner",
    "leases",
    "links",
    "materials",
    "members",
    "metadata",
    "moves",
    "notice_files",
    "notice_receipts",
    "notices",
    "outbox",
    "people",
    "photos",
    "plan_versions",
    "plans",
    "practice",
    "private_channels",
    "progress",
    "prompts",
    "reminders",
    "tracing",
    "turns",
    "tutoring",
    "uploads",
    "weeks",
    "work",
]
