"""A student's profile: a few facts of each kind, each with where it was said."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, insert, select, update

from memory.people import linked_accounts
from memory.tables import turns
from memory.tables.learner import facts, recollections, summaries

KINDS = ("grade", "goal", "exam", "weak", "preference")
PER_KIND = 5
MAX_TEXT = 200
PRIVATE = ""

# What is ignored in deciding whether two facts are about the same thing: dates, scores and filler.
_BESIDE = re.compile(
    r"""\d+ | \b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y
    |ust)?\b | \b(?:\w+day|tomorrow|next|this|weeks?|months?|st|nd|rd|th|i|m|my|the|an?|to|in|on|at
    |of|is|be|will|now|has|have|been|moved|get|score|goal|exams?|tests?)\b
    | [上下这]个?(?:周|星期|月)[一二三四五六日天]? | (?:周|星期)[一二三四五六日天] | [明后]天
    | [一二三四五六七八九十]+[月日号] | 考试 | 考到 | 改[到在成] | [我的是在了年月日号分]""",
    re.X,
)


@dataclass(frozen=True, slots=True)
class Fact:
    id: str
    person_id: str
    place: str
    kind: str
    text: str
    stated: bool
    event_key: str
    said_at: float


def same_matter(one: Fact, other: Fact) -> bool:
    if one.kind != other.kind:
        return False
    first, second = _matter(one.text), _matter(other.text)
    return one.kind == "grade" or len(first & second) >= 0.7 * len(first | second)


def current(known: Iterable[Fact]) -> list[Fact]:
    """The newest fact on each matter, by kind. In a full kind, the student's own words win."""
    kept: list[Fact] = []
    for fact in sorted(known, key=lambda each: (-each.said_at, not each.stated)):
        if fact.text and not any(same_matter(fact, newer) for newer in kept):
            kept.append(fact)
    kept.sort(key=lambda each: (KINDS.index(each.kind), not each.stated))
    counts: Counter[str] = Counter()
    return [fact for fact in kept if _count(counts, fact.kind) <= PER_KIND]


def visible(sql: Connection, person_id: str, place: str) -> list[Fact]:
    """In a group, what this account said there; in private, all that linked accounts said."""
    if place != PRIVATE:
        return own(sql, person_id, place)
    theirs = facts.c.person_id.in_(linked_accounts.of(sql, person_id))
    return [Fact(*row) for row in sql.execute(select(facts).where(theirs))]


def learn(sql: Connection, fact: Fact, replaces: str = "") -> None:
    """Store a fact, replacing older ones on the same matter. Other places are not affected."""
    mine = own(sql, fact.person_id, fact.place)
    if not fact.stated:
        for each in mine:
            removed_since = not each.text and each.said_at >= fact.said_at
            noted = each.event_key == fact.event_key and each.stated
            if each.kind == fact.kind and (removed_since or noted):
                return
    # `replaces` can remove only a fact that a model wrote. One in the student's own words is
    # replaced only by a newer fact on the same matter.
    rest = [each for each in mine if each.id != replaces or each.stated]
    kept = current([fact, *rest])
    if gone := [each.id for each in mine if each.text and each not in kept]:
        sql.execute(delete(facts).where(facts.c.id.in_(gone)))
    if fact in kept:
        sql.execute(insert(facts), asdict(fact))


def remove(sql: Connection, person_id: str, place: str, fact_id: str, now: float) -> None:
    """Remove a fact and older ones on its matter, with summaries and recollections of them."""
    known = [each for each in visible(sql, person_id, place) if each.text]
    chosen = [each for each in known if each.id == fact_id]
    for fact in [each for each in known if chosen and same_matter(each, chosen[0])]:
        here = {"person_id": fact.person_id, "place": fact.place}
        blank = update(summaries).values(text="", version=summaries.c.version + 1)
        sql.execute(blank.filter_by(**here))
        sql.execute(update(facts).filter_by(id=fact.id).values(text="", said_at=now))
        source = select(turns.c.id).filter_by(event_key=fact.event_key)
        sql.execute(delete(recollections).where(recollections.c.turn_id.in_(source)))


def own(sql: Connection, person_id: str, place: str) -> list[Fact]:
    rows = sql.execute(select(facts).filter_by(person_id=person_id, place=place))
    return [Fact(*row) for row in rows]


def withdrawn(known: Sequence[Fact]) -> set[str]:
    """The event keys of the turns whose facts the student has removed."""
    return {fact.event_key for fact in known if not fact.text}


def _count(counts: Counter[str], kind: str) -> int:
    counts[kind] += 1
    return counts[kind]


def _matter(text: str) -> set[str]:
    return set(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", _BESIDE.sub(" ", text.lower())))
