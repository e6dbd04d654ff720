"""Stores a class's list of real names, and matches its rows to accounts.

Anyone can type any name on their card. So a card is believed only when nothing contests it, a match
never follows a later change of card, and what is doubtful is left for a tutor.
"""

import uuid
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, delete, insert, select, update

from memory.people import cards, students
from memory.people.students import ClassStudent
from memory.tables import class_list, exam_marks, members

MAX_ROWS = 1000
NAME_CHARACTERS = 64


@dataclass(frozen=True, slots=True)
class Doubt:
    """A row with no account, and the accounts that may be its own."""

    listed: ClassStudent
    accounts: list[ClassStudent]
    # Its one account would have been matched, but took the name after it was first seen.
    likely: bool


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a list comes to. Each of its rows is in one of the first three."""

    matched: list[ClassStudent]
    doubtful: list[Doubt]
    no_account: list[ClassStudent]
    # Students in the group who are on no row. They stay students.
    unlisted: list[ClassStudent]
    # Rows of the earlier list that are not in this one. They go, with their exam marks.
    dropped: list[ClassStudent]


def preview(
    sql: Connection,
    class_id: str,
    rows: Sequence[tuple[str, str]],
    tutors: Collection[str],
    *,
    keep_others: bool = False,
) -> Outcome:
    """What `save` would do with these pairs of name and number. It writes nothing."""
    before = students.of_class(sql, class_id, tutors)
    listed, dropped = _carried_over([each for each in before if each.listed_id], rows)
    if keep_others:
        listed, dropped = listed + dropped, []
    free = [each for each in before if not each.listed_id]
    free += [_account(each) for each in dropped if each.person_id]
    sure = _sure(sql, class_id, listed, free)
    listed = [
        replace(each, person_id=found.person_id, account_name=found.name, confirmed=True)
        if (found := sure.get(each.listed_id))
        else each
        for each in listed
    ]
    free = [each for each in free if each not in sure.values()]
    doubtful = doubts(sql, class_id, [*listed, *free])
    asked = {each.listed.listed_id for each in doubtful}
    absent = [each for each in listed if not each.person_id and each.listed_id not in asked]
    return Outcome([each for each in listed if each.person_id], doubtful, absent, free, dropped)


def save(
    sql: Connection,
    class_id: str,
    rows: Sequence[tuple[str, str]],
    tutors: Collection[str],
    *,
    keep_others: bool = False,
) -> Outcome:
    """Make these rows the class's list, or add them to it. A tutor has seen the `preview`.

    A student who was on the list keeps their row's id and their account.
    """
    outcome = preview(sql, class_id, rows, tutors, keep_others=keep_others)
    remove(sql, class_id, [each.listed_id for each in outcome.dropped])
    query = select(class_list.c.id, class_list.c.person_id).filter_by(class_id=class_id)
    before = {row.id: row.person_id for row in sql.execute(query)}
    for each in [*outcome.matched, *outcome.no_account, *(one.listed for one in outcome.doubtful)]:
        row = {"name": each.name, "number": each.number}
        if each.listed_id in before:
            sql.execute(update(class_list).filter_by(id=each.listed_id).values(row))
        else:
            sql.execute(insert(class_list), {**row, "id": each.listed_id, "class_id": class_id})
        if each.person_id and each.person_id != before.get(each.listed_id):
            match(sql, class_id, each.listed_id, each.person_id)
    return outcome


def real_names(sql: Connection, class_ids: Collection[str]) -> dict[tuple[str, str], str]:
    """By a class's id and a matched account's."""
    query = select(class_list).where(class_list.c.class_id.in_(class_ids))
    return {(row.class_id, row.person_id): row.name for row in sql.execute(query) if row.person_id}


def remove(sql: Connection, class_id: str, listed_ids: Collection[str]) -> None:
    for table, column in ((exam_marks, exam_marks.c.listed_id), (class_list, class_list.c.id)):
        sql.execute(delete(table).filter_by(class_id=class_id).where(column.in_(listed_ids)))


def match(sql: Connection, class_id: str, listed_id: str, person_id: str | None) -> None:
    """A tutor says whose row this is, or that it has no account. Its exam marks follow."""
    if person_id:
        release(sql, class_id, person_id)
    row = update(class_list).filter_by(class_id=class_id, id=listed_id)
    sql.execute(row.values(person_id=person_id, match_source="tutor"))
    marks = update(exam_marks).filter_by(class_id=class_id, listed_id=listed_id)
    sql.execute(marks.values(person_id=person_id))


def release(sql: Connection, class_id: str, person_id: str) -> None:
    """Take an account off its row, which stays on the list."""
    own = select(class_list.c.id).filter_by(class_id=class_id, person_id=person_id)
    for listed_id in sql.scalars(own).all():
        match(sql, class_id, listed_id, None)


def match_newcomers(
    sql: Connection, class_id: str, person_ids: Collection[str], tutors: Collection[str]
) -> None:
    """Match accounts that are seen for the first time. Such a match is not `confirmed`."""
    if not sql.scalar(select(class_list.c.id).filter_by(class_id=class_id, match_source=None)):
        return
    everyone = students.of_class(sql, class_id, tutors)
    listed = [each for each in everyone if each.listed_id]
    free = [each for each in everyone if not each.listed_id]
    for listed_id, account in _sure(sql, class_id, listed, free).items():
        if account.person_id in person_ids:
            row = update(class_list).filter_by(id=listed_id)
            sql.execute(row.values(person_id=account.person_id, match_source="card"))


def doubts(sql: Connection, class_id: str, everyone: Sequence[ClassStudent]) -> list[Doubt]:
    """Each row that has no account, but may belong to one that is on no row."""
    listed = [each for each in everyone if each.listed_id]
    unlisted = [each for each in everyone if not each.listed_id]
    likely = _sure(sql, class_id, listed, unlisted)
    free = [(each, cards.read(each.name)) for each in unlisted if each not in likely.values()]
    found = []
    for row in listed:
        if row.listed_id in likely:
            found.append(Doubt(row, [likely[row.listed_id]], True))
        elif not row.person_id:
            name, number = cards.name_key(row.name), cards.number_key(row.number)
            if alike := [each for each, card in free if _resembles(card, name, number)]:
                found.append(Doubt(row, alike, False))
    return found


def _resembles(card: cards.Card, name: str, number: str) -> bool:
    """Whether it has the number or the name in it, or is a part of the name: 小明, Tom."""
    words = name.split()
    if card.words.isascii():
        is_part = card.words in words and not card.numbers
    else:
        is_part = len(card.words) > 1 and card.words in name
    holds = all(word in card.words or word.lstrip("0") in card.numbers for word in words)
    return is_part or holds or number in card.numbers


def _sure(
    sql: Connection, class_id: str, listed: list[ClassStudent], free: list[ClassStudent]
) -> dict[str, ClassStudent]:
    """The uncontested matches, less those that a tutor undid or that come of taking a name."""
    rows = select(class_list.c.id).filter_by(class_id=class_id)
    decided = set(sql.scalars(rows.where(class_list.c.match_source.is_not(None))))
    query = select(members.c.person_id, members.c.first_card).filter_by(class_id=class_id)
    first = {row.person_id: row.first_card or "" for row in sql.execute(query)}
    names = {cards.name_key(each.name) for each in listed}
    return {
        listed_id: account
        for listed_id, account in _uncontested(listed, free).items()
        if listed_id not in decided
        and cards.read(first[account.person_id]).names & names <= cards.read(account.name).names
    }


def _uncontested(listed: list[ClassStudent], free: list[ClassStudent]) -> dict[str, ClassStudent]:
    """By `listed_id`, the one account that fits a row with none, and fits no other row."""
    by_name: dict[str, list[ClassStudent]] = {}
    for row in listed:
        by_name.setdefault(cards.name_key(row.name), []).append(row)
    pairs = []
    for account in free:
        card = cards.read(account.name)
        named = [row for name in card.names for row in by_name.get(name, ())]
        numbered = [row for row in named if cards.number_key(row.number) in card.numbers]
        if len(fitting := numbered or named) == 1:
            pairs.append((fitting[0], account))
    claims = Counter(row for row, _ in pairs)
    return {
        row.listed_id: account
        for row, account in pairs
        if not row.person_id and claims[row] == 1
        if not _has_another_seat(cards.read(account.name), cards.number_key(row.number))
    }


def _has_another_seat(card: cards.Card, number: str) -> bool:
    seats = {each for each in card.numbers if len(each) <= cards.SEAT_DIGITS}
    return 0 < len(number) <= cards.SEAT_DIGITS and bool(seats) and number not in seats


def _carried_over(
    before: list[ClassStudent], rows: Sequence[tuple[str, str]]
) -> tuple[list[ClassStudent], list[ClassStudent]]:
    """The new rows, each with its earlier id and account if it had one; and the rows left over."""
    if len(rows) > MAX_ROWS:
        raise ValueError(f"a class list has at most {MAX_ROWS} rows")
    left: dict[str, list[ClassStudent]] = {}
    for each in before:
        left.setdefault(cards.name_key(each.name), []).append(each)
    rows = [(name.strip()[:NAME_CHARACTERS], number.strip()[:32]) for name, number in rows]
    count = Counter(cards.name_key(name) for name, _ in rows)
    listed = []
    for name, number in rows:
        earlier = left.get(key := cards.name_key(name), [])
        same = [one for one in earlier if cards.number_key(one.number) == cards.number_key(number)]
        if same := same or earlier * (len(earlier) == count[key] == 1):
            earlier.remove(same[0])
            listed.append(replace(same[0], name=name, number=number or same[0].number))
        else:
            listed.append(ClassStudent("", uuid.uuid4().hex, name, number, ""))
    return listed, [each for group in left.values() for each in group]


def _account(student: ClassStudent) -> ClassStudent:
    return ClassStudent(student.person_id, "", student.account_name, "", student.account_name)
