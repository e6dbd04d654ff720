"""Leases, the claim that lets one run commit an event, and whom a prompt is offered to."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.add_column("inbox", sa.Column("claim", sa.Text(), nullable=True))
    op.add_column("inbox", sa.Column("worker", sa.Text(), nullable=True))
    op.add_column("outbox", sa.Column("offered_to", sa.Text(), nullable=True))
    op.create_index(
        "ix_outbox_offers", "outbox", ["chat_key", "offered_to", "prompt_id"], unique=False
    )
