"""Plan versions, people's options and reminders that Homeroom sets for itself."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "plan_versions",
        sa.Column("plan_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("plan", sa.JSON(), nullable=False),
        sa.Column("changes", sa.JSON(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("prompt_id", sa.Text(), nullable=True),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("decided_at", sa.Double(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("plan_id", "version"),
    )
    op.create_index(
        op.f("ix_plan_versions_prompt_id"), "plan_versions", ["prompt_id"], unique=False
    )
    op.add_column("people", sa.Column("options", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("reminders", sa.Column("purpose", sa.Text(), server_default="", nullable=False))
