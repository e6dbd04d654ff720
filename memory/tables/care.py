"""The tables of safety alerts, of who has seen them, and of weak signals."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Table, Text

from memory.tables.core import Serial, metadata

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("class_id", Text, nullable=False, index=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    # "self_harm", "abuse", "danger", or "" when a model raised it and did not say.
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    # When it was queued for tutors, and the outbox keys of their copies.
    Column("sent_at", Double),
    Column("copies", JSON, nullable=False),
    Column("seen_by", Text),
    Column("seen_at", Double),
)

# Each time that an alert was marked as seen, or the mark was undone.
alert_marks = Table(
    "alert_marks",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("alert_id", ForeignKey("alerts.id", ondelete="CASCADE"), nullable=False, index=True),
    # The student whom the alert is about.
    Column("person_id", Text, nullable=False, index=True),
    Column("marked_by", Text, nullable=False),
    Column("marked_at", Double, nullable=False),
    Column("seen", Boolean, nullable=False),
)

weak_signals = Table(
    "weak_signals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("class_id", Text, index=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("offered_help", Boolean, nullable=False),
    Column("cleared_at", Double),
)
