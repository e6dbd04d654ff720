"""A specialist's private working of a coached problem."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("problems", sa.Column("working", sa.JSON()))
