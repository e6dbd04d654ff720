"""The table of traces: one row for all the spans of a turn."""

from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, Table, Text

from memory.tables.core import Serial, metadata

traces = Table(
    "traces",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("event_key", Text, nullable=False, index=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("class_id", Text),
    # Whether it may hold something of a second person, as a tutor's report or a group's push does.
    Column("shared", Boolean, nullable=False),
    # done or failed
    Column("status", Text, nullable=False),
    # The names of its nodes, with spaces between.
    Column("path", Text, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    # A `graph.traces.spans.Record` as compressed JSON.
    Column("body", LargeBinary, nullable=False),
)
