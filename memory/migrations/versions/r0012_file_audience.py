"""Who may see a file, and the facts by which questions are chosen."""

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
    # Both are filled for earlier files when those are screened.
    op.create_table(
        "question_facts",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("document_id", sa.Text(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("gradable", sa.Boolean(), nullable=False),
        sa.Column("single", sa.Boolean(), nullable=False),
        sa.Column("figure", sa.Boolean(), nullable=False),
        sa.Column("chinese", sa.Boolean(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("filed_under", sa.Text(), nullable=False),
        sa.Column("mentions", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["id"], ["questions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_question_facts_document_id"), "question_facts", ["document_id"])
    op.create_table(
        "question_points",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("point", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["id"], ["questions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", "point"),
    )
