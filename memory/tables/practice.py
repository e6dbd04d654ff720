"""The tables for graded answers, the mistake book and drills."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, Table, Text

from memory.tables.core import metadata

attempts = Table(
    "attempts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("chat_key", Text, nullable=False),
    Column("item_id", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("correct", Boolean, nullable=False),
    Column("cause", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

mistakes = Table(
    "mistakes",
    metadata,
    # A row for each chat where it was missed, so that a group sees only its own.
    Column("person_id", Text, primary_key=True),
    Column("item_id", Text, primary_key=True),
    Column("chat_key", Text, primary_key=True),
    Column("item", JSON, nullable=False),
    # The latest miss.
    Column("given", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("missed_at", Double, nullable=False),
    Column("misses", Integer, nullable=False),
    # FSRS's state, which all of a student's rows for one item share.
    Column("card", JSON, nullable=False),
    Column("due_at", Double, nullable=False),
    # False while there is no answer that may be shown.
    Column("reviewable", Boolean, nullable=False),
)

drills = Table(
    "drills",
    metadata,
    # A conversation has one drill at a time.
    Column("conversation", Text, primary_key=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("drill", JSON, nullable=False),
    Column("updated_at", Double, nullable=False),
)

# The first answer to each question of a plan's task.
task_answers = Table(
    "task_answers",
    metadata,
    Column("plan_id", Text, primary_key=True),
    Column("work", Text, primary_key=True),
    Column("item_id", Text, primary_key=True),
    # The study day that it was answered for.
    Column("day", Text, primary_key=True),
    Column("correct", Boolean, nullable=False),
)
