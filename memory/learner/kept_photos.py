"""Photos that stay for a while with their conversation, and with their problems."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, select, tuple_, update

from memory.db.database import upsert
from memory.tables import photos

KEPT_SECONDS = 24 * 3600
# As long as a problem's buttons work.
WITH_PROBLEM_SECONDS = 7 * KEPT_SECONDS
# In one conversation. Photos of no problem go first, and then the oldest.
MAX_KEPT = 12
_KEY = tuple_(photos.c.event_key, photos.c.place)
_NEWEST_FIRST = select(photos.c.event_key, photos.c.place, photos.c.problem_ids).order_by(
    photos.c.created_at.desc(), photos.c.event_key, photos.c.place
)


def add(
    sql: Connection,
    conversation: str,
    person_id: str,
    event_key: str,
    jpegs: Sequence[bytes],
    now: float,
) -> None:
    own = {"conversation": conversation, "person_id": person_id, "event_key": event_key}
    times = {"created_at": now, "expires_at": now + KEPT_SECONDS}
    for place, jpeg in enumerate(jpegs):
        row = {**own, **times, "place": place, "problem_ids": [], "jpeg": jpeg}
        sql.execute(upsert(sql, photos).on_conflict_do_nothing(), row)
    kept = list(sql.execute(_NEWEST_FIRST.filter_by(conversation=conversation)))
    kept.sort(key=lambda row: (row.event_key != event_key, not row.problem_ids))
    sql.execute(delete(photos).where(_KEY.in_([row[:2] for row in kept[MAX_KEPT:]])))


def tie(sql: Connection, event_key: str, problem_id: str) -> None:
    """Make a message's photos belong to a problem."""
    ids = sql.scalar(select(photos.c.problem_ids).filter_by(event_key=event_key).limit(1))
    if ids is not None and problem_id not in ids:
        until = photos.c.created_at + WITH_PROBLEM_SECONDS
        theirs = update(photos).filter_by(event_key=event_key)
        sql.execute(theirs.values(problem_ids=[*ids, problem_id], expires_at=until))


def find(
    sql: Connection,
    conversation: str,
    event_keys: Collection[str],
    problem_ids: Sequence[str],
    now: float,
    limit: int,
) -> list[bytes]:
    """The photos of these messages and problems, oldest first.

    If there are too many, the newest are chosen, and the one that first showed each problem.
    """
    query = _NEWEST_FIRST.filter_by(conversation=conversation)
    rows = sql.execute(query.where(photos.c.expires_at > now)).all()
    wanted = [r for r in rows if r.event_key in event_keys or {*r.problem_ids} & {*problem_ids}]
    first = [
        next(row for row in wanted if row.event_key == theirs[-1].event_key)
        for each in problem_ids
        if (theirs := [row for row in wanted if each in row.problem_ids])
    ]
    chosen = list(dict.fromkeys(row[:2] for row in [*first, *wanted]))[:limit]
    if not chosen:
        return []
    found = select(photos.c.jpeg).where(_KEY.in_(chosen))
    return list(sql.scalars(found.order_by(photos.c.created_at, photos.c.place)))


def of_people(sql: Connection, person_ids: list[str]) -> list[bytes]:
    found = select(photos.c.jpeg).where(photos.c.person_id.in_(person_ids))
    return list(sql.scalars(found.order_by(photos.c.created_at, photos.c.place)))


def drop(sql: Connection, conversation: str) -> None:
    sql.execute(delete(photos).filter_by(conversation=conversation))


def take_back(sql: Connection, chat_key: str, message_id: str) -> None:
    """Where messages can be recalled, an event's key ends with its message's id."""
    here = photos.c.conversation.startswith(f"{chat_key}/", autoescape=True)
    recalled = photos.c.event_key.endswith(f":{message_id}", autoescape=True)
    sql.execute(delete(photos).where(here, recalled))
