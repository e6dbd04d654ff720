"""The table of photos that are kept for follow-up questions."""

from sqlalchemy import JSON, Column, Double, Integer, LargeBinary, Table, Text

from memory.tables.core import metadata

photos = Table(
    "photos",
    metadata,
    Column("event_key", Text, primary_key=True),
    # Its place among its message's photos.
    Column("place", Integer, primary_key=True),
    Column("conversation", Text, nullable=False, index=True),
    Column("person_id", Text, nullable=False, index=True),
    # One worksheet may hold several problems.
    Column("problem_ids", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("jpeg", LargeBinary, nullable=False),
)
