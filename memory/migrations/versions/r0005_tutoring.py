"""Class options, feedback on turns, coaching, quotas and group talk."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "group_messages",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("class_id", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index(
        "ix_group_messages_class", "group_messages", ["class_id", "created_at"], unique=False
    )
    op.create_index(
        op.f("ix_group_messages_person_id"), "group_messages", ["person_id"], unique=False
    )
    op.create_table(
        "problems",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("problem", sa.JSON(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_problems_conversation"), "problems", ["conversation"], unique=False)
    op.create_index(op.f("ix_problems_person_id"), "problems", ["person_id"], unique=False)
    op.create_table(
        "usage",
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("requests", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("uploads", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("holder", "day"),
    )
    op.add_column("classes", sa.Column("options", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("turns", sa.Column("status", sa.Text(), server_default="done", nullable=False))
    op.add_column("turns", sa.Column("class_id", sa.Text(), nullable=True))
    op.add_column("turns", sa.Column("detail", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("turns", sa.Column("helpful", sa.Boolean(), nullable=True))
    op.create_index(op.f("ix_turns_class_id"), "turns", ["class_id"], unique=False)
    op.create_index("ix_turns_event", "turns", ["event_key"], unique=False)
