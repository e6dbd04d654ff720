"""Long-term memory in SQL: each conversation's summary, and past turns that can be recalled."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Table,
    Text,
    bindparam,
    case,
    delete,
    false,
    literal,
    select,
    union_all,
    update,
)

from memory.db.database import lookup, upsert
from memory.learner.facts import PRIVATE, Fact
from memory.tables import links, turns
from memory.tables.learner import facts, recollections, summaries

# The limit for each account, so that searching them does not slow down over the years.
MAX_RECOLLECTIONS = 1000
MAX_TERMS = 8
MATCHES = 16


@dataclass(frozen=True, slots=True)
class Summary:
    conversation: str
    person_id: str
    place: str
    text: str = ""
    through: int = 0
    first_key: str = ""
    version: int = 0


@dataclass(frozen=True, slots=True)
class PastTurn:
    id: int
    event_key: str
    intent: str
    said: str
    replied: str
    created_at: float


_PAST = [turns.c[name] for name in PastTurn.__slots__]


@lookup
def known(sql: Connection, person_id: str, place: str) -> tuple[list[Fact], list[Summary]]:
    """The facts and summaries that may be used in a place, read in one statement."""
    rows = sql.execute(_known(place == PRIVATE), {"who": person_id, "at": place}).all()
    return (
        [Fact(*row[:8]) for row in rows if row.kind],
        [
            Summary(row.id, row.person_id, row.place, row.text, row.through, row.event_key)
            for row in rows
            if not row.kind
        ],
    )


def matching(sql: Connection, person_id: str, place: str, terms: Sequence[str]) -> list[PastTurn]:
    """The past turns that hold at least half of these terms, the best matches first."""
    terms = terms[:MAX_TERMS]
    wanted = {f"t{n}": f"% {terms[n]} %" if n < len(terms) else "" for n in range(MAX_TERMS)}
    least = max((len(terms) + 1) // 2, min(len(terms), 2), 1)
    values = {"who": person_id, "at": place, "least": least, **wanted}
    return [PastTurn(*row) for row in sql.execute(_matching(place == PRIVATE), values)]


def by_id(sql: Connection, person_id: str, place: str, ids: Collection[int]) -> list[PastTurn]:
    query = select(*_PAST).join(recollections, recollections.c.turn_id == turns.c.id)
    query = query.where(turns.c.id.in_(ids), _theirs(recollections, place == PRIVATE))
    return [PastTurn(*row) for row in sql.execute(query, {"who": person_id, "at": place})]


def undistilled(
    sql: Connection, conversation: str, limit: int
) -> tuple[Summary, list[PastTurn]] | None:
    """A conversation's summary and the turns after it, if there are any."""
    saved = sql.execute(select(summaries).filter_by(conversation=conversation)).first()
    query = select(*_PAST, turns.c.person_id, turns.c.class_id)
    query = query.filter_by(conversation=conversation, status="done")
    query = query.where(turns.c.id > (saved.through if saved else 0))
    if not (rows := sql.execute(query.order_by(turns.c.id).limit(limit)).all()):
        return None
    first = Summary(conversation, rows[0].person_id, rows[0].class_id or PRIVATE)
    return Summary(*saved) if saved else first, [PastTurn(*row[:-2]) for row in rows]


def advance(sql: Connection, summary: Summary) -> bool:
    """Save a summary. False if its turns are gone, or it has changed since it was read."""
    last = select(turns.c.id).filter_by(id=summary.through).with_for_update(read=True)
    if not sql.scalar(last):
        return False
    row = asdict(replace(summary, version=summary.version + 1))
    change = upsert(sql, summaries).values(row)
    unchanged = summaries.c.version == summary.version
    change = change.on_conflict_do_update(
        index_elements=["conversation"], set_=row, where=unchanged
    )
    return sql.scalar(change.returning(summaries.c.version)) is not None


def intent_of(sql: Connection, event_key: str) -> str:
    return sql.scalar(select(turns.c.intent).filter_by(event_key=event_key)) or ""


def start_afresh(sql: Connection, conversation: str) -> None:
    blank = update(summaries).values(text="", version=summaries.c.version + 1)
    sql.execute(blank.filter_by(conversation=conversation))


def keep(sql: Connection, person_id: str, rows: Sequence[dict[str, Any]]) -> None:
    sql.execute(upsert(sql, recollections).on_conflict_do_nothing(), rows)
    ids, theirs = recollections.c.turn_id, recollections.c.person_id == person_id
    newest = select(ids).where(theirs).order_by(ids.desc())
    if edge := sql.scalar(newest.offset(MAX_RECOLLECTIONS).limit(1)):
        sql.execute(delete(recollections).where(theirs, ids <= edge))


def _theirs(table: Table, private: bool) -> ColumnElement[bool]:
    who = bindparam("who", type_=Text)
    if not private:
        return (table.c.person_id == who) & (table.c.place == bindparam("at"))
    own = links.alias()
    linked = select(links.c.person_id).join(own, own.c.learner == links.c.learner)
    return table.c.person_id.in_(union_all(select(who), linked.where(own.c.person_id == who)))


@cache
def _known(private: bool) -> Executable:
    s = summaries.c
    as_facts = (s.conversation, s.person_id, s.place, literal(""), s.text, false(), s.first_key)
    return union_all(
        select(facts, literal(0).label("through")).where(
            _theirs(facts, private), facts.c.text != ""
        ),
        select(*as_facts, literal(0.0), s.through).where(_theirs(summaries, private)),
    )


@cache
def _matching(private: bool) -> Executable:
    r = recollections.c
    first, *rest = (case((r.terms.like(bindparam(f"t{n}")), 1), else_=0) for n in range(MAX_TERMS))
    score = sum(rest, first + 0)
    best = (
        select(r.turn_id, score.label("score"))
        .where(_theirs(recollections, private), score >= bindparam("least"))
        .order_by(score.desc(), r.turn_id.desc())
        .limit(MATCHES)
        .subquery()
    )
    found = select(*_PAST).join(best, best.c.turn_id == turns.c.id)
    return found.order_by(best.c.score.desc(), turns.c.id.desc())
