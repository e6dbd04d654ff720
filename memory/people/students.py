"""A class's students, as their tutors know them: by real name and number where there is a list."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, select

from memory.people.roster import IS_STUDENT
from memory.tables import class_list, members, people


@dataclass(frozen=True, slots=True)
class ClassStudent:
    # Empty for one who is on the class list and is not matched to an account.
    person_id: str
    # Their row of the class list. Empty for a member of the group who is not on it.
    listed_id: str
    name: str
    number: str
    account_name: str

    @property
    def key(self) -> str:
        return self.person_id or self.listed_id


def of_class(sql: Connection, class_id: str, tutors: Collection[str]) -> list[ClassStudent]:
    """Everyone who studies in a class. `tutors` are those who are named in the settings."""
    enrolled = select(people.c.id, people.c.name).join(members, members.c.person_id == people.c.id)
    enrolled = enrolled.where(members.c.class_id == class_id, IS_STUDENT)
    accounts = {row.id: row.name for row in sql.execute(enrolled) if row.id not in tutors}
    found = []
    for row in sql.execute(select(class_list).filter_by(class_id=class_id)):
        person_id = row.person_id if row.person_id in accounts else ""
        account_name = accounts.pop(person_id, "")
        found.append(ClassStudent(person_id, row.id, row.name, row.number, account_name))
    found += [ClassStudent(key, "", name or key, "", name) for key, name in accounts.items()]
    return sorted(
        found, key=lambda each: (not each.number, len(each.number), each.number, each.name)
    )
