"""Checks and makes changes of role and of matching, for the console and chats alike."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from graph.context.services import Services
from graph.groups import naming
from graph.plans.running import class_members
from memory.people import enrolment, roles, roster, students
from memory.people.roles import Role


def obstacle(
    sql: Connection,
    services: Services,
    class_id: str,
    new_roles: Mapping[str, Role],
    pairs: Sequence[tuple[str, str]] = (),
) -> str:
    """The locale key of the reason why these changes cannot all be made, or "".

    Each pair is a row of the class list, and a student's id or "" for no account.
    """
    group = roster.get_class(sql, class_id)
    if group is None or new_roles.keys() - enrolment.ids(sql, class_id):
        return "tutors_not_member"
    tutors = roster.leaders(sql, group, services.tutors).keys()
    leaving = {key for key, role in new_roles.items() if role != "tutor"} & tutors
    if not services.tutors.isdisjoint(leaving):
        return "tutors_configured"
    if leaving and leaving == tutors and "tutor" not in new_roles.values():
        return "tutors_last"
    everyone = students.of_class(sql, class_id, services.tutors)
    rows = {each.listed_id for each in everyone} - {""}
    accounts = {"", *(each.person_id for each in everyone)}
    if not all(row in rows and account in accounts for row, account in pairs):
        return "roster_outdated"
    taken = [account for _, account in pairs if account]
    twice = len(set(taken)) < len(taken) or len({row for row, _ in pairs}) < len(pairs)
    return "roster_twice" if twice else ""


def set_role(
    sql: Connection,
    services: Services,
    class_id: str,
    person_id: str,
    role: Role,
    subject: str,
    by: str,
) -> set[str]:
    """Make a change that has no `obstacle`. Returns the chats written to."""
    chats, now = [], services.clock.now()
    if services.teaches(roster.profile(sql, person_id), class_id) != (role == "tutor"):
        chats = naming.change(sql, class_id, person_id, role == "tutor", by, now)
    roles.settle(sql, class_id, person_id, role, subject)
    return {*chats, *class_members.settle(sql, services, class_id)}
