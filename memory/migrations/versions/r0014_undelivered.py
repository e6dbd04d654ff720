"""Messages that a platform finally refused."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("outbox", sa.Column("refusal", sa.JSON(none_as_null=True), nullable=True))
