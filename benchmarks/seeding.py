"""Fills a store with a school's history, by copying the rows that one real answer left."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

STUDENTS = 10_000
TURNS = 100_000
CLASS_SIZE = 40
# A day and a half, so that every answer's feedback buttons are still open.
SECONDS = 36 * 3600
# Where the answer to be copied was given.
SAMPLE_GROUP = 777_700_000
_SAMPLE_STUDENT = SAMPLE_GROUP + 50_000
_TIMES = ("created_at", "received_at", "expires_at")

Row = dict[str, Any]


def fill(database: Path, seats: Sequence[tuple[int, int]]) -> None:
    """`seats` are pairs of group and student who must be among them, each with classmates."""
    groups = [group for group, _ in seats]
    groups += range(900_000_000, 900_000_000 + STUDENTS // CLASS_SIZE - len(groups))
    others = range(STUDENTS - len(seats))
    seats = [*seats, *((groups[n % len(groups)], 800_000_000 + n) for n in others)]
    with contextlib.closing(sqlite3.connect(database)) as sql, sql:
        sql.row_factory = sqlite3.Row
        sql.execute("PRAGMA cache_size=-400000")
        for table in ("classes", "people", "members"):
            sample = _sample(sql, table)
            _insert(sql, table, (_moved(sample, _renames(*seat)) for seat in seats), "OR IGNORE")
        event = _sample(sql, "inbox")["key"].rpartition(":")[2].rpartition("/")[2]
        prompt = _sample(sql, "prompts")["id"]
        for table in ("inbox", "outbox", "turns", "prompts", "traces"):
            _insert(sql, table, _history(_sample(sql, table), seats, event, prompt))
        counts = [
            sql.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in ("turns", "people")
        ]
    print("  Stored: {:,} turns and {:,} students".format(*counts), flush=True)


def _history(
    sample: Row, seats: Sequence[tuple[int, int]], event: str, prompt: str
) -> Iterator[Row]:
    if isinstance(sample["id"], int):
        del sample["id"]
    age = time.time() - (sample.get("created_at") or sample["received_at"])
    for number in range(TURNS):
        renames = _renames(*seats[number % len(seats)])
        row = _moved(sample, {**renames, event: f"old{number}", prompt: f"p{number:011}"})
        shift = age - 3600 - SECONDS * (1 - number / TURNS)
        yield row | {name: row[name] + shift for name in _TIMES if name in row}


def _renames(group: int, student: int) -> dict[str, str]:
    return {str(SAMPLE_GROUP): str(group), str(_SAMPLE_STUDENT): str(student)}


def _moved(sample: Row, renames: dict[str, str]) -> Row:
    row = dict(sample)
    for name, value in sample.items():
        if isinstance(value, str):
            for old, new in renames.items():
                value = value.replace(old, new)
            row[name] = value
    return row


def _sample(sql: sqlite3.Connection, table: str) -> Row:
    return dict(sql.execute(f"SELECT * FROM {table} ORDER BY rowid LIMIT 1").fetchone())


def _insert(sql: sqlite3.Connection, table: str, rows: Iterator[Row], clash: str = "") -> None:
    first = next(rows)
    names, values = ", ".join(f'"{name}"' for name in first), ", ".join("?" * len(first))
    statement = f"INSERT {clash} INTO {table} ({names}) VALUES ({values})"
    sql.execute(statement, tuple(first.values()))
    sql.executemany(statement, (tuple(row.values()) for row in rows))
