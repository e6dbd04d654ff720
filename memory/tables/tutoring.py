"""The tables for coached problems, daily usage and stored group messages."""

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, Table, Text

from memory.tables.core import metadata

problems = Table(
    "problems",
    metadata,
    Column("id", Text, primary_key=True),
    Column("conversation", Text, nullable=False, index=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("problem", JSON, nullable=False),
    # The specialist writes it while the student's turns write `problem`, so it has its own column.
    Column("working", JSON),
    Column("updated_at", Double, nullable=False),
)

usage = Table(
    "usage",
    metadata,
    # A person's id, or "class/" and a class's id.
    Column("holder", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    Column("requests", Integer, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("uploads", Integer, nullable=False),
)

group_messages = Table(
    "group_messages",
    metadata,
    Column("key", Text, primary_key=True),
    Column("class_id", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("person_id", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("ix_group_messages_class", "class_id", "created_at"),
)
