"""The tables for filling in a plan's coming week."""

from sqlalchemy import JSON, Column, Double, Table, Text

from memory.tables.core import metadata

weeks = Table(
    "weeks",
    metadata,
    # One row for each running plan that is filled in. A class plan's stands for its copies too.
    Column("plan_id", Text, primary_key=True),
    Column("language", Text, nullable=False),
    # When to look again whether it has work for the coming days.
    Column("due_at", Double, nullable=False, index=True),
    # Since when it has waited for a model to write its week.
    Column("wanted_at", Double, index=True),
    # The earliest time of its next call to a model.
    Column("next_call_at", Double, nullable=False),
)

work = Table(
    "work",
    metadata,
    # A task's `work`. A row is never changed, so a task that is under way keeps its questions.
    Column("id", Text, primary_key=True),
    # For a copy, its class plan's id. Such work holds nothing about any one student.
    Column("plan_id", Text, nullable=False, index=True),
    Column("detail", Text, nullable=False),
    Column("questions", JSON, nullable=False),
    # Each question's answer and analysis, kept apart because an export must not give them away.
    Column("answers", JSON, nullable=False),
    # The ids of the questions that are the bank's, and the shelves that they were drawn from.
    Column("banked", JSON, nullable=False),
    Column("shelves", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
)
