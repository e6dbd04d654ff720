"""A platform's own id for a private chat."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "private_channels",
        sa.Column("person_id", sa.Text(), primary_key=True),
        sa.Column("channel_id", sa.Text(), nullable=False),
    )
