"""Photos that are kept for follow-up questions."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "photos",
        sa.Column("event_key", sa.Text(), primary_key=True),
        sa.Column("place", sa.Integer(), primary_key=True),
        sa.Column("conversation", sa.Text(), nullable=False, index=True),
        sa.Column("person_id", sa.Text(), nullable=False, index=True),
        sa.Column("problem_ids", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
    )
