"""The table of sign-in links, sessions and API tokens."""

from sqlalchemy import Column, Double, Table, Text

from memory.tables.core import metadata

credentials = Table(
    "credentials",
    metadata,
    # The SHA-256 of the secret, which itself is never stored.
    Column("digest", Text, primary_key=True),
    # link, session or token; or arrived, to record the operator's first sign-in
    Column("kind", Text, nullable=False),
    Column("person_id", Text, nullable=False, index=True),
    Column("label", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)
