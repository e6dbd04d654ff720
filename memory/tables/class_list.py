"""The tables for a class's list of real names, and for its exam marks."""

from sqlalchemy import JSON, Column, Double, Table, Text

from memory.tables.core import metadata

class_list = Table(
    "class_list",
    metadata,
    Column("id", Text, primary_key=True),
    Column("class_id", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    # The school's number for them, as it was written. Empty if the list has none.
    Column("number", Text, nullable=False),
    # Null until they are matched to an account.
    Column("person_id", Text, index=True),
    # "card" or "tutor". Once it is set, only a tutor changes the row's account.
    Column("match_source", Text),
)

exam_marks = Table(
    "exam_marks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("class_id", Text, nullable=False, index=True),
    # Null for a student with no account, whose row of `class_list` is in `listed_id`.
    Column("person_id", Text, index=True),
    Column("listed_id", Text),
    Column("exam", Text, nullable=False),
    # One student's mark in each subject of the exam.
    Column("marks", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
)
