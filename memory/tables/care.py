"""The table of safety alerts."""

from sqlalchemy import JSON, Column, Double, Table, Text

from memory.tables.core import metadata

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("class_id", Text, nullable=False, index=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    # "self_harm", "abuse", "danger", or "" when a model raised it.
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    # When it was queued for tutors, and the outbox keys of their copies.
    Column("sent_at", Double),
    Column("copies", JSON, nullable=False),
    Column("seen_by", Text),
    Column("seen_at", Double),
)
