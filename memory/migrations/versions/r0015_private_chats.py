"""A platform's own id for a private chat."""

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    pass
