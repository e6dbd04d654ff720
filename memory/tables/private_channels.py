"""The table of platforms' own ids for private chats."""

from sqlalchemy import Column, Table, Text

from memory.tables.core import metadata

private_channels = Table(
    "private_channels",
    metadata,
    Column("person_id", Text, primary_key=True),
    Column("channel_id", Text, nullable=False),
)
