"""Which class plan a student's plan is a copy of."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("plans", sa.Column("copy_of", sa.Text, nullable=True))
    op.create_index("ix_plans_copies", "plans", ["copy_of", "person_id"], unique=True)
