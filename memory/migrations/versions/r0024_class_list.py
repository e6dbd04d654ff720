"""A class's list of real names, its observers, its tutors' subjects and its exam marks."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.add_column("members", sa.Column("card", sa.Text))
    op.add_column("members", sa.Column("first_card", sa.Text))
    op.add_column("members", sa.Column("observer", sa.Boolean))
    op.add_column("members", sa.Column("assumed", sa.Boolean))
    op.add_column("members", sa.Column("subject", sa.Text))
    op.create_table(
        "class_list",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("class_id", sa.Text, nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("number", sa.Text, nullable=False),
        sa.Column("person_id", sa.Text, index=True),
        sa.Column("match_source", sa.Text),
    )
    op.create_table(
        "exam_marks",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("class_id", sa.Text, nullable=False, index=True),
        sa.Column("person_id", sa.Text, index=True),
        sa.Column("listed_id", sa.Text),
        sa.Column("exam", sa.Text, nullable=False),
        sa.Column("marks", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
