"""The tables for linking one person's accounts."""

from sqlalchemy import Column, Double, Table, Text

from memory.tables.core import metadata

link_codes = Table(
    "link_codes",
    metadata,
    Column("person_id", Text, primary_key=True),
    Column("code_hash", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
)

link_misses = Table(
    "link_misses",
    metadata,
    Column("event_key", Text, primary_key=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
)
