"""The tables for people, messages, prompts, plans and reminders.

Times are seconds since the epoch.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

metadata = MetaData()

# SQLite numbers rows by itself only in a column whose type is exactly INTEGER.
Serial = BigInteger().with_variant(Integer(), "sqlite")

classes = Table(
    "classes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("chat_id", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("timezone", Text, nullable=False),
    # What its tutors have set; see `ClassOptions` in `memory/people/roster.py`.
    Column("options", JSON, nullable=False, server_default="{}"),
    # Whether it is a class or a guest group; see `Standing` in `memory/people/roster.py`.
    Column("standing", Text, nullable=False, server_default="admitted"),
)

people = Table(
    "people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    # Null until the person has shown or chosen their own.
    Column("language", Text),
    Column("timezone", Text),
    # What they have set for themselves; see `PersonOptions` in `memory/people/roster.py`.
    Column("options", JSON, nullable=False, server_default="{}"),
)

members = Table(
    "members",
    metadata,
    Column("class_id", Text, primary_key=True),
    Column("person_id", Text, primary_key=True, index=True),
    Column("admin", Boolean, nullable=False),
    # Null unless they were added as a tutor, or removed, by name. Otherwise `admin` decides.
    Column("tutor", Boolean),
    # For a private chat whose id differs from its owner's id in the group: that member.
    Column("stands_for", Text),
    # The name that they show in this group, and the first one that they were seen with.
    Column("card", Text),
    Column("first_card", Text),
    # True for one who only looks on, such as a parent. Null until that is known.
    Column("observer", Boolean),
    # True if that was only read from their card, and no tutor has said so.
    Column("assumed", Boolean),
    # What they teach in this class, if they are a tutor and have said.
    Column("subject", Text),
)

inbox = Table(
    "inbox",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("conversation", Text, nullable=False),
    Column("event", JSON, nullable=False),
    # pending, done or failed; halted by /stop, then cancelled
    Column("status", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("received_at", Double, nullable=False),
    # With workers: the token of the only run that may commit it, and the worker doing that run.
    Column("claim", Text),
    Column("worker", Text),
    # Whether it runs ahead of its conversation's other events, and waits for no slot.
    Column("urgent", Boolean, nullable=False, server_default=false()),
    Index("ix_inbox_queue", "status", "conversation", "id"),
    sqlite_autoincrement=True,
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("chat_key", Text, nullable=False),
    # send; draft, an answer that is still being written; edit, new wording for a sent message;
    # close, to take buttons off; react, a thumbs-up; or tally, to count a group's check-ins again
    Column("action", Text, nullable=False),
    Column("message", JSON, nullable=False),
    # Sent in its place if no message with the same prompt can be delivered.
    Column("fallback", JSON(none_as_null=True)),
    Column("prompt_id", Text, index=True),
    Column("bulk", Boolean, nullable=False),
    # The key of the draft or message that it takes the place of.
    Column("replaces", Text),
    # pending, sent, unknown or failed; held or blocked until someone next writes in the chat
    Column("status", Text, nullable=False),
    # The platform's id for each part sent so far.
    Column("message_ids", JSON, nullable=False),
    Column("note", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    # The person whose flow sent it, even if it went to someone else's chat.
    Column("person_id", Text, index=True),
    # For an optional prompt, such as an answer's feedback buttons: the one who may answer it.
    Column("offered_to", Text),
    # A `Priority` of `memory/messaging/outbox.py`. A chat's highest goes first.
    Column("priority", Integer, nullable=False, server_default="0"),
    # The index of a part, once for each time that a send of it had an unknown outcome.
    Column("doubts", JSON, nullable=False, server_default="[]"),
    # Set if the platform refused it: an `undelivered.Refusal`, for the console.
    Column("refusal", JSON(none_as_null=True)),
    Index("ix_outbox_queue", "status", "chat_key", "id"),
    Index("ix_outbox_prompts", "chat_key", "prompt_id"),
    Index("ix_outbox_offers", "chat_key", "offered_to", "prompt_id"),
    sqlite_autoincrement=True,
)

turns = Table(
    "turns",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("event_key", Text, nullable=False),
    Column("conversation", Text, nullable=False),
    Column("person_id", Text, nullable=False, index=True),
    Column("intent", Text, nullable=False),
    Column("said", Text, nullable=False),
    Column("replied", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    # done, failed or cancelled. Only a turn that is done is context for later ones.
    Column("status", Text, nullable=False, server_default="done"),
    # The class in whose group it was said; null for a private chat.
    Column("class_id", Text, index=True),
    # The standalone question, its sources and how the answer was checked.
    Column("detail", JSON, nullable=False, server_default="{}"),
    Column("helpful", Boolean),
    Index("ix_turns_event", "event_key"),
    Index("ix_turns_conversation", "conversation", "id"),
    sqlite_autoincrement=True,
)

prompts = Table(
    "prompts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("thread_id", Text, nullable=False),
    Column("interrupt_id", Text, nullable=False),
    # The paused flow; null once it has resumed.
    Column("checkpoint", LargeBinary),
    Column("prompt", JSON, nullable=False),
    # Whose flow it is, and where it began.
    Column("owner_id", Text, nullable=False, index=True),
    Column("origin", JSON, nullable=False),
    Column("class_id", Text, index=True),
    # open, answered, expired or superseded
    Column("status", Text, nullable=False),
    Column("closed_by_event", Text, index=True),
    Column("answer", JSON(none_as_null=True)),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Index("ix_prompts_expiry", "status", "expires_at"),
)

plans = Table(
    "plans",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("class_id", Text),
    Column("chat_key", Text, nullable=False),
    # waiting, active, paused, finished, stopped, rejected or expired; assigned for a class plan
    Column("status", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("plan", JSON, nullable=False),
    Column("decided_by", Text),
    Column("decided_at", Double),
    Column("created_at", Double, nullable=False),
    # For a student's copy, its class plan. See `schedules/study_plans/class_plans.py`.
    Column("copy_of", Text),
    Index("ix_plans_copies", "copy_of", "person_id", unique=True),
)

plan_versions = Table(
    "plan_versions",
    metadata,
    Column("plan_id", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("plan", JSON, nullable=False),
    # Markdown lines on how it differs from the version before.
    Column("changes", JSON, nullable=False),
    # waiting, approved, rejected, expired or superseded
    Column("status", Text, nullable=False),
    # The card that shows it, or last did.
    Column("prompt_id", Text, index=True),
    Column("decided_by", Text),
    Column("decided_at", Double),
    Column("created_at", Double, nullable=False),
)

progress = Table(
    "progress",
    metadata,
    Column("plan_id", Text, primary_key=True),
    # The student's own date, as YYYY-MM-DD.
    Column("day", Text, primary_key=True),
    # done, partly, skipped or paused. A past study day with no row was missed.
    Column("outcome", Text, nullable=False),
    Column("recorded_at", Double, nullable=False),
    # Copies of the day's tasks that were done. NULL if the student did not say which.
    Column("tasks_done", JSON(none_as_null=True)),
    # "questions" or "photo". NULL if there is only the student's word.
    Column("evidence", Text),
)

# The two values of `reminders.purpose` that this package needs; it cannot import `Purpose`.
ALERT_PURPOSE = "alert"
DISTIL_PURPOSE = "distil"

reminders = Table(
    "reminders",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("chat_key", Text, nullable=False),
    # Who is reminded, and in which chat and topic.
    Column("origin", JSON, nullable=False),
    Column("text", Text, nullable=False),
    Column("plan_id", Text),
    Column("repeat", JSON(none_as_null=True)),
    Column("timezone", Text, nullable=False),
    # Null once there is nothing more to send.
    Column("due_at", Double, index=True),
    Column("cancelled", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    # See `schedules/timers/purposes.py`, which also says what other columns hold for each purpose.
    Column("purpose", Text, nullable=False, server_default=""),
)

moves = Table(
    "moves",
    metadata,
    # A group keeps its first key here, whatever id its platform gives it later.
    Column("chat_key", Text, primary_key=True),
    Column("new_id", Text, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("key", Text, primary_key=True),
    Column("person_id", Text, nullable=False, index=True),
    Column("chat_key", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("size", Integer, nullable=False),
    # Kept only until its turn is over.
    Column("data", LargeBinary),
    # too_large, unavailable or empty for none
    Column("problem", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

links = Table(
    "links",
    metadata,
    # Accounts with the same `learner` are one person's. An account with no row stands alone.
    Column("person_id", Text, primary_key=True),
    Column("learner", Text, nullable=False, index=True),
)

leases = Table(
    "leases",
    metadata,
    # "serve", or "worker/" and a worker's id.
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    # By the database's clock, so that the machines' own need not agree.
    Column("expires_at", Double, nullable=False),
)
