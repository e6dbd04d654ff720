"""The tables for what is remembered of a student.

`place` is where something was said: a group's key, or "" for a private chat.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from memory.tables.core import metadata

facts = Table(
    "facts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("place", Text, nullable=False),
    # grade, goal, exam, weak or preference
    Column("kind", Text, nullable=False),
    # Empty once the student has removed it. The row then keeps it from being learnt again.
    Column("text", Text, nullable=False),
    # In the student's own words, and not a model's.
    Column("stated", Boolean, nullable=False),
    # The turn that it comes from.
    Column("event_key", Text, nullable=False),
    Column("said_at", Double, nullable=False),
)

summaries = Table(
    "summaries",
    metadata,
    Column("conversation", Text, primary_key=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("place", Text, nullable=False),
    Column("text", Text, nullable=False),
    # The id of the last turn that has been distilled.
    Column("through", BigInteger, nullable=False),
    # The event key of the conversation's first turn that can be recalled, or "".
    Column("first_key", Text, nullable=False),
    # Raised on every change, so that distilling can tell if the row changed while it ran.
    Column("version", Integer, nullable=False),
)

recollections = Table(
    "recollections",
    metadata,
    # The words themselves stay in `turns`, and go when that row does.
    Column("turn_id", BigInteger, primary_key=True, autoincrement=False),
    Column("person_id", Text, nullable=False),
    Column("place", Text, nullable=False),
    # Search terms, each between spaces.
    Column("terms", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("vector", LargeBinary),
    Index("ix_recollections_person", "person_id", "turn_id"),
)
