"""Tutors' notices, and who has acknowledged them."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.create_table(
        "notices",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("batch", sa.Text, nullable=False),
        sa.Column("class_id", sa.Text, nullable=False, index=True),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("person_id", sa.Text, nullable=False, index=True),
        sa.Column("made_in", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("attached", sa.JSON, nullable=False),
        sa.Column("everyone", sa.Boolean, nullable=False),
        sa.Column("got_it", sa.Boolean, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Column("schedule", sa.JSON),
        sa.Column("timezone", sa.Text, nullable=False),
        sa.Column("sent_at", sa.Double),
    )
    op.create_table(
        "notice_files",
        sa.Column("batch", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("person_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "notice_receipts",
        sa.Column("notice_id", sa.Text, primary_key=True),
        sa.Column("person_id", sa.Text, primary_key=True, index=True),
        sa.Column("created_at", sa.Double, nullable=False),
    )
