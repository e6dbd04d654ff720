"""Stores photos, files and voice notes. The bytes go after their turn; the row stays as a log."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, select, update

from memory.db.database import upsert
from memory.tables import uploads

MAX_MEGABYTES = 20
MAX_COUNT = 10


@dataclass(frozen=True, slots=True)
class Upload:
    key: str
    kind: str
    name: str
    data: bytes
    problem: str = ""


def add(sql: Connection, upload: Upload, person_id: str, chat_key: str, now: float) -> None:
    row = {"person_id": person_id, "chat_key": chat_key, "created_at": now}
    statement = upsert(sql, uploads).on_conflict_do_nothing()
    sql.execute(statement, {**asdict(upload), **row, "size": len(upload.data)})


def has(sql: Connection, key: str) -> bool:
    return sql.scalar(select(uploads.c.key).where(uploads.c.key == key)) is not None


def get(sql: Connection, keys: list[str]) -> list[Upload]:
    query = select(*(uploads.c[name] for name in Upload.__slots__)).where(uploads.c.key.in_(keys))
    found = {row.key: Upload(*row) for row in sql.execute(query)}
    return [found[key] for key in keys if key in found]


def discard(sql: Connection, keys: list[str]) -> None:
    sql.execute(update(uploads).where(uploads.c.key.in_(keys)).values(data=None))
