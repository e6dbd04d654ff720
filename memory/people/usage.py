"""Daily counts of the requests, tokens and uploads that each student and class has used."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, Executable, bindparam, select

from memory.db.database import Upsert, lookup, prepared
from memory.tables.tutoring import usage

# The holders of the budgets that all guests, and that everyone, draw on.
GUESTS, EVERYONE = "all/guests", "all/everyone"

_ON = select(usage).where(usage.c.holder.in_(bindparam("holders")), usage.c.day == bindparam("on"))


@dataclass(slots=True)
class Usage:
    requests: int = 0
    tokens: int = 0
    uploads: int = 0


def add(sql: Connection, holders: list[str], day: str, spent: Usage) -> None:
    rows = [{"holder": holder, "day": day, **asdict(spent)} for holder in holders]
    sql.execute(prepared(sql, usage, _summing), rows)


def _summing(statement: Upsert) -> Executable:
    sums = {name: usage.c[name] + statement.excluded[name] for name in Usage.__slots__}
    return statement.on_conflict_do_update(index_elements=["holder", "day"], set_=sums)


@lookup
def on(sql: Connection, holders: list[str], day: str) -> list[Usage]:
    rows = sql.execute(_ON, {"holders": holders, "on": day})
    found = {row.holder: Usage(*row[2:]) for row in rows}
    return [found.get(holder, Usage()) for holder in holders]
