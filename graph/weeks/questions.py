"""The questions that one student gets when they start a task."""

import re
from datetime import datetime, time
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from knowledge import bank_index
from schedules.progress import mistake_book
from schedules.progress.mistake_book import Item
from schedules.study_plans import work_store
from schedules.study_plans.types import Task

# The share of a task's questions that give way to the student's own mistakes on its topic.
MISTAKES_SHARE = {"review": 1.0, "practise": 0.5}


def questions_of(sql: Connection, task: Task, person_id: str, now: float, zone: str) -> list[Item]:
    """What is left for them to answer today, in order. For a private chat only.

    A task that was split or moved goes on from where they stopped.
    """
    work = work_store.get_all(sql, [task.get("work", "")]).get(task.get("work", ""))
    if work is None:
        return []
    today = datetime.fromtimestamp(now, ZoneInfo(zone))
    morning = datetime.combine(today.date(), time(), today.tzinfo).timestamp()
    seen, count = mistake_book.seen(sql, person_id), work_store.question_count(task)
    # A tutor may since have removed a file, or hidden it from students.
    gone = set(work.banked) - bank_index.still_held(sql, work.shelves, work.banked)
    own = [
        item
        for item in work.items
        if item["id"] not in gone and not work.created_at <= seen.get(item["id"], -1) < morning
    ]
    topics, end = {item["topic"] for item in work.items}, mistake_book.day_end(now, zone)
    ids = {item["id"] for item in own}
    book = [
        each
        for each in mistake_book.book(sql, person_id)
        if each.item["id"] not in ids
        if each.item["topic"] in topics or alike(each.item["topic"], task["title"])
    ]
    # Those that were reviewed today keep their places, so that starting again adds nothing.
    reviewed = mistake_book.answered_again(sql, person_id, morning)
    missed = [each.item for each in book if each.item["id"] in reviewed]
    missed += [
        each.item
        for each in book
        if each.due_at is not None and each.due_at < end and each.item["id"] not in reviewed
    ]
    again = missed[: int(count * MISTAKES_SHARE.get(task["kind"], 0))]
    return [item for item in [*again, *own][:count] if seen.get(item["id"], 0) < morning]


def alike(one: str, other: str) -> bool:
    """Whether one name contains the other, as "The chain rule" contains "chain rule"."""
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    whole = rf"(?<![a-z]){re.escape(short)}s?(?![a-z])"
    return short == long or (len(short) > 1 and re.search(whole, long) is not None)
