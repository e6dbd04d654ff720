"""The tables for tutors' notices, and for who has acknowledged them."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, LargeBinary, Table, Text

from memory.tables.core import metadata

# One row for each class that a notice waits to go to, and one for each time that it was posted.
notices = Table(
    "notices",
    metadata,
    Column("id", Text, primary_key=True),
    # Shared by the rows that were confirmed together, and by all that they post.
    Column("batch", Text, nullable=False),
    Column("class_id", Text, nullable=False, index=True),
    Column("topic", Text, nullable=False),
    # Its author: a tutor, or the operator.
    Column("person_id", Text, nullable=False, index=True),
    # The key of the chat that it was confirmed in. No other group is shown it while it waits.
    Column("made_in", Text, nullable=False),
    Column("text", Text, nullable=False),
    # The names of its files.
    Column("attached", JSON, nullable=False),
    Column("everyone", Boolean, nullable=False),
    Column("got_it", Boolean, nullable=False),
    # When it is first due.
    Column("due_at", Double, nullable=False),
    # A `Schedule` of `schedules/notices/types.py`; null if it goes once.
    Column("schedule", JSON(none_as_null=True)),
    Column("timezone", Text, nullable=False),
    # Null while it waits.
    Column("sent_at", Double),
)

# The files of the notices that wait.
notice_files = Table(
    "notice_files",
    metadata,
    Column("batch", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("person_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

notice_receipts = Table(
    "notice_receipts",
    metadata,
    Column("notice_id", Text, primary_key=True),
    Column("person_id", Text, primary_key=True, index=True),
    Column("created_at", Double, nullable=False),
)
