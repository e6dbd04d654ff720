"""A class's students, as their tutors know them: by real name and number, if there is a list."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from adapters.keys import Key
from memory.people import cards
from memory.people.roster import IS_STUDENT, profiles
from memory.tables import class_list, members, people

CARD = func.coalesce(members.c.card, people.c.name)


@dataclass(frozen=True, slots=True)
class ClassStudent:
    # Empty for one who is on the class list and is not matched to an account.
    person_id: str
    # Their row of the class list. Empty for a member of the group who is not on it.
    listed_id: str
    name: str
    number: str
    account_name: str
    # Whether a tutor has accepted that this account is this row. Until then it is only the
    # account's own claim, and nothing that is kept under the row may reach it.
    confirmed: bool = False

    @property
    def key(self) -> str:
        return self.person_id or self.listed_id


def of_class(sql: Connection, class_id: str, tutors: Collection[str]) -> list[ClassStudent]:
    """Everyone who studies in a class. `tutors` are those who are named in the settings."""
    enrolled = select(people.c.id, CARD).join(members, members.c.person_id == people.c.id)
    enrolled = enrolled.where(members.c.class_id == class_id, IS_STUDENT)
    accounts = {key: card for key, card in sql.execute(enrolled) if key not in tutors}
    found = []
    for row in sql.execute(select(class_list).filter_by(class_id=class_id)):
        person_id = row.person_id if row.person_id in accounts else ""
        card, confirmed = (
            accounts.pop(person_id, ""),
            bool(person_id) and row.match_source != "card",
        )
        found.append(ClassStudent(person_id, row.id, row.name, row.number, card, confirmed))
    found += [ClassStudent(key, "", name or key, "", name) for key, name in accounts.items()]
    return sorted(
        found,
        key=lambda each: (not each.number, len(each.number), each.number, each.name, each.key),
    )


def labels(students: Sequence[ClassStudent]) -> dict[str, str]:
    """Each one's name by `key`. Namesakes get their number, or else the end of their account."""
    count = Counter(cards.name_key(each.name) for each in students)
    found = {}
    for place, each in enumerate(students, 1):
        account = account_tag(each.person_id) if each.person_id else f"#{place}"
        apart = f" ({each.number or account})" if count[cards.name_key(each.name)] > 1 else ""
        found[each.key] = each.name + apart
    return found


def names_in(
    sql: Connection, whose: Collection[tuple[str, str]], tutors: Collection[str]
) -> dict[tuple[str, str], str]:
    """By a class's id and a person's. One who is no student there goes by their account's name."""
    accounts = profiles(sql, {person_id for _, person_id in whose})
    known = {key: labels(of_class(sql, key, tutors)) for key in {key for key, _ in whose}}
    return {
        (class_id, key): known[class_id].get(key) or accounts[key].name or key
        for class_id, key in whose
    }


def account_tag(person_id: str) -> str:
    return f"…{Key.parse(person_id).id[-4:]}"


def called(students: Iterable[ClassStudent], name: str, number: str = "") -> list[ClassStudent]:
    """Those whom a row with this name and number can be. Only a single one is certain.

    A number tells namesakes apart, and is enough where there is no name.
    """
    wanted, number = cards.name_key(name), cards.number_key(number)
    named = [each for each in students if not wanted or wanted in names_of(each)]
    numbered = [each for each in named if number and number in _numbers_of(each)]
    return (numbered or named) if wanted else numbered


def names_of(student: ClassStudent) -> frozenset[str]:
    """The `name_key` of their real name, or with none, of each name that their card can be."""
    if student.listed_id:
        return frozenset([cards.name_key(student.name)])
    return cards.read(student.name).names


def _numbers_of(student: ClassStudent) -> Collection[str]:
    if student.listed_id:
        return [cards.number_key(student.number)]
    return cards.read(student.name).numbers
