"""Whether a group is a class or a guest, and tutors who were added or removed by name."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column(
        "classes", sa.Column("standing", sa.Text(), nullable=False, server_default="admitted")
    )
    op.add_column("members", sa.Column("tutor", sa.Boolean(), nullable=True))
    op.add_column("members", sa.Column("stands_for", sa.Text(), nullable=True))
    # Every group was a class until now. The console's and the terminal's own need no review.
    op.execute("UPDATE classes SET standing = 'earlier' WHERE platform NOT IN ('web', 'terminal')")
