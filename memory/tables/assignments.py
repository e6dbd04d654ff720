"""The tables for assignments, and for the work that is handed in."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, LargeBinary, Table, Text

from memory.tables.core import metadata

assignments = Table(
    "assignments",
    metadata,
    Column("id", Text, primary_key=True),
    Column("class_id", Text, nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("instructions", Text, nullable=False),
    Column("subject", Text, nullable=False),
    # Each is a `Question` of `schedules/assignments/types.py`, with its key.
    Column("questions", JSON, nullable=False),
    # The tutor's key or rubric for work that has no questions of its own. No student sees it.
    Column("rubric", Text, nullable=False),
    # What such work is marked out of. Null if the tutor has not said.
    Column("total", Double),
    # False if it is only for those in `assigned`.
    Column("for_everyone", Boolean, nullable=False),
    Column("due_at", Double, nullable=False),
    # open, also after the deadline, until the tutor has closed or cancelled it
    Column("status", Text, nullable=False),
    # The tutor's id, or "" once they have been erased.
    Column("set_by", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("reminded_at", Double),
)

assigned = Table(
    "assigned",
    metadata,
    Column("assignment_id", Text, primary_key=True),
    Column("person_id", Text, primary_key=True, index=True),
)

hand_ins = Table(
    "hand_ins",
    metadata,
    Column("assignment_id", Text, primary_key=True),
    Column("person_id", Text, primary_key=True, index=True),
    # Counts up with each change, so that marks for older work are never stored against newer.
    Column("version", Integer, nullable=False),
    Column("text", Text, nullable=False),
    # Their answer to each question, by its id.
    Column("given", JSON, nullable=False),
    # A `HandInStatus` of `schedules/assignments/types.py`.
    Column("status", Text, nullable=False, index=True),
    Column("handed_at", Double, nullable=False),
    # `Marks` from code or a model. Only tutors see them.
    Column("proposal", JSON(none_as_null=True)),
    # The `Marks` that a tutor confirmed.
    Column("marks", JSON(none_as_null=True)),
    Column("marked_by", Text),
    Column("returned_at", Double),
)

assignment_files = Table(
    "assignment_files",
    metadata,
    Column("id", Text, primary_key=True),
    Column("assignment_id", Text, nullable=False, index=True),
    # A `Role` of `schedules/assignments/file_store.py`.
    Column("role", Text, nullable=False),
    # Whose work it is. Null for a tutor's file.
    Column("person_id", Text, index=True),
    Column("question", Text, nullable=False, server_default=""),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    # Last, or SQLite would read through it to reach the columns after it.
    Column("data", LargeBinary, nullable=False),
)
