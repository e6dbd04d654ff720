"""Everyone in a class at one reading, with what a tutor has yet to check."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection

from memory.people import class_list, roles, roster, students
from memory.people.class_list import Doubt
from memory.people.roles import Member, Role
from memory.people.roster import Class
from memory.people.students import ClassStudent


@dataclass(frozen=True, slots=True)
class Roll:
    group: Class
    students: list[ClassStudent]
    # Every account in the group, by id.
    members: dict[str, Member]
    # Rows and the accounts that claim them uncontested, which a tutor can accept all at once.
    likely: list[tuple[ClassStudent, Member]]
    doubtful: list[Doubt]

    def having(self, role: Role) -> list[Member]:
        return [each for each in self.members.values() if each.role == role]

    @property
    def has_list(self) -> bool:
        return any(each.listed_id for each in self.students)

    @property
    def no_account(self) -> list[ClassStudent]:
        return [each for each in self.students if not each.person_id]

    @property
    def unlisted(self) -> list[ClassStudent]:
        return [each for each in self.students if not each.listed_id] * self.has_list

    @property
    def forgotten(self) -> int:
        return len(self.group.options.get("forgotten", ()))

    @property
    def coverage(self) -> str:
        """The locale key of the sentence that says who may be missing from it, or ""."""
        options = self.group.options
        if options.get("listed") or self.group.platform in roster.OWN_PLATFORMS:
            return ""
        if "head_count" in options:
            return "roster_counted" if options["head_count"] > len(self.members) else ""
        if "listed" in options:
            return "roster_too_large"
        return "roster_no_intent" if self.group.platform == "discord" else "roster_not_listed"


def of_class(sql: Connection, group: Class, tutors: Collection[str]) -> Roll:
    everyone = students.of_class(sql, group.id, tutors)
    members = {each.id: each for each in roles.of_class(sql, group.id, tutors)}
    doubts = class_list.doubts(sql, group.id, everyone)
    claims = [(each, each) for each in everyone if each.listed_id and not each.confirmed]
    claims += [(each.listed, each.accounts[0]) for each in doubts if each.likely]
    likely = [(row, members[one.person_id]) for row, one in claims if one.person_id in members]
    doubtful = [each for each in doubts if not each.likely]
    return Roll(roster.get_class(sql, group.id) or group, everyone, members, likely, doubtful)
