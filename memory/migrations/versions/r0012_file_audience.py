"""Who may see a file."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column(
        "documents", sa.Column("audience", sa.Text(), nullable=False, server_default="class")
    )
    op.add_column("documents", sa.Column("holds", sa.Text(), nullable=True))
    op.add_column(
        "documents", sa.Column("undecided", sa.Boolean(), nullable=False, server_default=sa.false())
    )
