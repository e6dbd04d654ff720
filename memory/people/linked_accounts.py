"""Links one person's accounts on several platforms, by one-time codes."""

import hashlib
import secrets

from sqlalchemy import Connection, delete, func, insert, select

from memory.db.database import upsert
from memory.tables import links
from memory.tables.accounts import link_codes, link_misses

CODE_SECONDS = 600
MAX_MISSES = 5
MISS_SECONDS = 3600


def of(sql: Connection, person_id: str) -> list[str]:
    """This account, then those linked to it."""
    learner = select(links.c.learner).filter_by(person_id=person_id).scalar_subquery()
    others = select(links.c.person_id).where(
        links.c.learner == learner, links.c.person_id != person_id
    )
    return [person_id, *sql.scalars(others)]


def offer(sql: Connection, person_id: str, code: str, now: float) -> None:
    """Store an account's link code, replacing its previous one."""
    row = {"code_hash": _hash(code), "created_at": now}
    statement = upsert(sql, link_codes).values(person_id=person_id, **row)
    sql.execute(statement.on_conflict_do_update(index_elements=["person_id"], set_=row))


def offered_by(sql: Connection, code: str, now: float) -> str | None:
    query = select(link_codes.c.person_id).filter_by(code_hash=_hash(code))
    found: str | None = sql.scalar(query.where(link_codes.c.created_at > now - CODE_SECONDS))
    return found


def void(sql: Connection, code: str) -> bool:
    return sql.execute(delete(link_codes).filter_by(code_hash=_hash(code))).rowcount == 1


def miss(sql: Connection, person_id: str, event_key: str, now: float) -> None:
    sql.execute(
        insert(link_misses).values(event_key=event_key, person_id=person_id, created_at=now)
    )


def locked_out(sql: Connection, person_id: str, now: float) -> bool:
    recent = link_misses.c.created_at > now - MISS_SECONDS
    query = select(func.count()).where(link_misses.c.person_id == person_id, recent)
    return sql.execute(query).scalar_one() >= MAX_MISSES


def join(sql: Connection, code: str, person_ids: list[str]) -> None:
    """Link accounts and use up the code. Raises `LookupError` if someone has just used it."""
    if not void(sql, code):
        raise LookupError("the code has just been used")
    learner = secrets.token_hex(8)
    sql.execute(delete(links).where(links.c.person_id.in_(person_ids)))
    sql.execute(insert(links), [{"person_id": each, "learner": learner} for each in person_ids])


def unlink(sql: Connection, person_id: str) -> None:
    """Make an account stand alone. Two or more that remain stay linked to each other."""
    linked = of(sql, person_id)
    leaving = linked if len(linked) == 2 else [person_id]
    sql.execute(delete(links).where(links.c.person_id.in_(leaving)))
    sql.execute(delete(link_codes).where(link_codes.c.person_id.in_(linked)))


def _hash(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()
