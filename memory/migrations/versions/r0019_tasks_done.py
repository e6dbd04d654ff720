"""Which of a day's tasks were done."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("progress", sa.Column("tasks_done", sa.JSON(none_as_null=True), nullable=True))
