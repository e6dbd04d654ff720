"""Weak signals, and who has seen an alert."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "alert_marks",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column(
            "alert_id",
            sa.Text(),
            sa.ForeignKey("alerts.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("person_id", sa.Text(), nullable=False, index=True),
        sa.Column("marked_by", sa.Text(), nullable=False),
        sa.Column("marked_at", sa.Double(), nullable=False),
        sa.Column("seen", sa.Boolean(), nullable=False),
    )
    op.execute(
        "INSERT INTO alert_marks (alert_id, person_id, marked_by, marked_at, seen) "
        "SELECT id, person_id, seen_by, seen_at, true FROM alerts "
        "WHERE seen_at IS NOT NULL AND seen_by IS NOT NULL"
    )
    op.create_table(
        "weak_signals",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("class_id", sa.Text(), index=True),
        sa.Column("person_id", sa.Text(), nullable=False, index=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("offered_help", sa.Boolean(), nullable=False),
        sa.Column("cleared_at", sa.Double()),
    )
