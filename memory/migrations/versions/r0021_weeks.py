"""The work that fills in a plan's weeks, and when each plan needs more."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.create_table(
        "weeks",
        sa.Column("plan_id", sa.Text(), primary_key=True),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("wanted_at", sa.Double()),
        sa.Column("next_call_at", sa.Double(), nullable=False),
    )
    for column in ("due_at", "wanted_at"):
        op.create_index(op.f(f"ix_weeks_{column}"), "weeks", [column])
    op.create_table(
        "work",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("plan_id", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("questions", sa.JSON(), nullable=False),
        sa.Column("answers", sa.JSON(), nullable=False),
        sa.Column("banked", sa.JSON(), nullable=False),
        sa.Column("shelves", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.create_index(op.f("ix_work_plan_id"), "work", ["plan_id"])
