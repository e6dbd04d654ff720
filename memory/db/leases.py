"""Leases that show which workers are alive and which `serve` leads. PostgreSQL only."""

from sqlalchemy import Connection, Double, cast, delete, extract, func, select, update

from memory.db.database import upsert
from memory.tables import leases

SECONDS = 10.0
RENEW_SECONDS = 2.0
_NOW = cast(extract("epoch", func.clock_timestamp()), Double)


def hold(sql: Connection, name: str, holder: str) -> bool:
    """Take or renew a lease. False while it is someone else's."""
    held = {"holder": holder, "expires_at": _NOW + SECONDS}
    free = (leases.c.holder == holder) | (leases.c.expires_at < _NOW)
    statement = upsert(sql, leases).values(name=name, **held)
    taking = statement.on_conflict_do_update(index_elements=["name"], set_=held, where=free)
    return sql.scalar(taking.returning(leases.c.name)) is not None


def follow_clock(sql: Connection, expected: float | None) -> float:
    """Renew the leases that a change to the database's clock has stretched or cut short.

    `expected` is what that clock would read had nobody set it. Returns what it does read.
    """
    now: float = sql.execute(select(_NOW)).scalar_one()
    upset = leases.c.expires_at > _NOW + SECONDS + 1
    if expected is not None and now - expected > SECONDS / 2:
        upset |= leases.c.expires_at.between(expected, now)
    sql.execute(update(leases).where(upset).values(expires_at=_NOW + SECONDS))
    return now


def release(sql: Connection, name: str, holder: str) -> None:
    mine = (leases.c.name == name) & (leases.c.holder == holder)
    sql.execute(delete(leases).where(mine | (leases.c.expires_at < _NOW - 3600)))


def workers(sql: Connection) -> set[str]:
    alive = leases.c.name.startswith("worker/") & (leases.c.expires_at > _NOW)
    return set(sql.scalars(select(leases.c.holder).where(alive)))
