"""Deletes raw conversations, and work and marks, once they are older than the operator allows."""

from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, tuple_, update

from adapters import keys
from memory.learner.weak_signals import KEPT_DAYS
from memory.privacy import ownership
from memory.tables import (
    assigned,
    assignment_files,
    assignments,
    exam_marks,
    hand_ins,
    inbox,
    outbox,
    people,
    photos,
    prompts,
    turns,
)
from memory.tables.access import credentials
from memory.tables.tracing import traces
from memory.tables.tutoring import usage

DAY = 24 * 3600.0
BATCH = 500
# Far longer than any platform goes on redelivering an event.
QUEUE_DAYS = 30
# For a student's file that is part of no hand-in.
LOOSE_DAYS = 1
FILE_BATCH = 20
# Each table that holds raw conversation, and the column that gives a row's age.
RAW = {
    "turns": "created_at",
    "problems": "updated_at",
    "drills": "updated_at",
    "prompts": "created_at",
    "uploads": "created_at",
    "photos": "created_at",
    "alerts": "created_at",
}


def queue_days(days: int) -> int:
    return min(days or QUEUE_DAYS, QUEUE_DAYS)


def prune(sql: Connection, now: float, days: int) -> bool:
    """Delete a batch from each table, and return whether there may be more."""
    tables, queued = ownership.tables(), now - queue_days(days) * DAY
    closed = prompts.c.status != "open"
    unasked = outbox.c.prompt_id.is_(None) | outbox.c.prompt_id.not_in(
        select(prompts.c.id).where(~closed)
    )
    finished = outbox.c.status.in_(("sent", "unknown", "failed"))
    # An erased person's usage counts are deleted once their day is over in every time zone.
    yesterday = str(datetime.fromtimestamp(now - DAY / 2, UTC).date())
    nobody = usage.c.holder.not_in(select(people.c.id)) & ~usage.c.holder.startswith("class/")
    reader = func.replace(outbox.c.chat_key, keys.PRIVATE_SEPARATOR, keys.SEPARATOR)
    farewell = outbox.c.person_id.is_(None) & (reader != outbox.c.chat_key)
    farewell &= reader.not_in(select(people.c.id)) & (outbox.c.created_at < now - DAY)
    old: list[tuple[Table, ColumnElement[bool]]] = [
        (inbox, (inbox.c.status != "pending") & (inbox.c.received_at < queued)),
        (outbox, finished & unasked & ((outbox.c.created_at < queued) | farewell)),
        (credentials, credentials.c.expires_at < now),
        (usage, nobody & (usage.c.day < yesterday)),
        (photos, photos.c.expires_at < now),
        (traces, traces.c.expires_at < now),
    ]
    for name, before in [
        ("group_messages", queued),
        ("weak_signals", now - min(days or KEPT_DAYS, KEPT_DAYS) * DAY),
        ("link_codes", now - DAY),
        ("link_misses", now - DAY),
    ]:
        old.append((tables[name], tables[name].c.created_at < before))
    if days:
        before = now - days * DAY
        waiting = outbox.c.status.in_(("held", "blocked"))
        old.append((outbox, waiting & unasked & (outbox.c.created_at < before)))
        # A prompt that still has a checkpoint is kept, as its flow is about to resume.
        spent = closed & prompts.c.checkpoint.is_(None)
        for name, column in RAW.items():
            aged = tables[name].c[column] < before
            old.append((tables[name], aged & spent if name == "prompts" else aged))
        notices, receipts = tables["notices"], tables["notice_receipts"]
        old += [(notices, notices.c.sent_at < before), (receipts, receipts.c.created_at < before)]
        summaries = tables["summaries"]
        old.append((summaries, summaries.c.conversation.not_in(select(turns.c.conversation))))
    return max(_delete_some(sql, table, condition) for table, condition in old) == BATCH


def prune_work(sql: Connection, now: float, days: int, file_days: int) -> bool:
    """Like `prune`, for assignments and marks, and for the files in hand-ins. 0 is for ever."""
    files, made = assignment_files, assignment_files.c.created_at
    stale = (files.c.role == "loose") & (made < now - LOOSE_DAYS * DAY)
    more = False
    if file_days:
        # The row stays, so that a tutor sees that there was a file.
        before = now - file_days * DAY
        past = select(assignments.c.id).where(assignments.c.due_at < before)
        aged = select(files.c.id).filter_by(role="work").where(files.c.size > 0, made < before)
        batch = aged.where(files.c.assignment_id.in_(past)).limit(FILE_BATCH).correlate(None)
        emptied = update(files).where(files.c.id.in_(batch)).values(data=b"", size=0)
        more = sql.execute(emptied).rowcount == FILE_BATCH
    if days:
        before = now - days * DAY
        since = select(hand_ins.c.assignment_id).where(hand_ins.c.handed_at >= before)
        over = (assignments.c.due_at < before) & assignments.c.id.not_in(since)
        kept = select(assignments.c.id)
        stale |= (files.c.role != "loose") & (made < before) & files.c.assignment_id.not_in(kept)
        for table, condition in [
            (assignments, over),
            (hand_ins, hand_ins.c.assignment_id.not_in(kept)),
            (assigned, assigned.c.assignment_id.not_in(kept)),
            (exam_marks, exam_marks.c.created_at < before),
        ]:
            more |= _delete_some(sql, table, condition) == BATCH
    return _delete_some(sql, files, stale, FILE_BATCH) == FILE_BATCH or more


def _delete_some(
    sql: Connection, table: Table, condition: ColumnElement[bool], most: int = BATCH
) -> int:
    batch = select(*table.primary_key).where(condition).limit(most).correlate(None)
    return sql.execute(delete(table).where(tuple_(*table.primary_key).in_(batch))).rowcount
