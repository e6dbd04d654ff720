"""A group's own messages, kept only where its tutor has asked for that."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, Integer, cast, delete, literal, select

from memory.db.database import upsert
from memory.tables.tutoring import group_messages

MAX_TEXT = 2000
MAX_FOUND = 15


@dataclass(frozen=True, slots=True)
class GroupMessage:
    key: str
    class_id: str
    topic: str
    person_id: str
    name: str
    text: str
    created_at: float


def add(sql: Connection, remark: GroupMessage) -> None:
    row = {**asdict(remark), "text": remark.text[:MAX_TEXT]}
    sql.execute(upsert(sql, group_messages).on_conflict_do_nothing(), row)


def search(sql: Connection, class_id: str, topic: str, words: list[str]) -> list[GroupMessage]:
    """The remarks with most of the words, or with no words the latest; oldest first.

    Only of one topic or thread, since not every member may be able to read the others.
    """
    held = [cast(group_messages.c.text.icontains(w, autoescape=True), Integer) for w in words]
    score = sum(held, literal(0))
    query = select(group_messages).filter_by(class_id=class_id, topic=topic)
    if words:
        query = query.where(score > 0).order_by(score.desc())
    rows = sql.execute(query.order_by(group_messages.c.created_at.desc()).limit(MAX_FOUND))
    return sorted((GroupMessage(*row) for row in rows), key=lambda remark: remark.created_at)


def take_back(sql: Connection, class_id: str, message_id: str) -> None:
    """Where messages can be recalled, an event's key ends with its message's id."""
    recalled = group_messages.c.key.endswith(f":{message_id}", autoescape=True)
    sql.execute(delete(group_messages).filter_by(class_id=class_id).where(recalled))


def erase(sql: Connection, class_id: str) -> None:
    sql.execute(delete(group_messages).filter_by(class_id=class_id))
