"""Answers to a task's questions, and what shows that a day was done."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.add_column("progress", sa.Column("evidence", sa.Text, nullable=True))
    op.create_table(
        "task_answers",
        sa.Column("plan_id", sa.Text, primary_key=True),
        sa.Column("work", sa.Text, primary_key=True),
        sa.Column("item_id", sa.Text, primary_key=True),
        sa.Column("day", sa.Text, primary_key=True),
        sa.Column("correct", sa.Boolean, nullable=False),
    )
