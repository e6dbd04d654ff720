"""Adds a tutor to a class or removes one, for the console, the terminal and chats alike."""

from collections.abc import Collection

from sqlalchemy import Connection

from graph.groups.admission import announce
from graph.texts import Texts
from memory.people import roster, tutors
from memory.people.roster import Class


def candidates(
    sql: Connection, group: Class, adding: bool, configured: Collection[str]
) -> dict[str, str]:
    """The names, by id, of those who could be added, or else of the present tutors."""
    present = roster.leaders(sql, group, configured)
    if not adding:
        return present
    # An admin can be added too, and then stays a tutor if they stop being an admin.
    return {
        key: name for key, name in tutors.everyone(sql, group.id).items() if key not in configured
    }


def obstacle(
    sql: Connection, class_id: str, person_id: str, adding: bool, configured: Collection[str]
) -> str:
    """The locale key of the reason why this change cannot be made, or ""."""
    group = roster.get_class(sql, class_id)
    if group is None or group.guest:
        return "tutors_no_class"
    if person_id in configured:
        return "tutors_configured"
    if person_id not in (found := candidates(sql, group, adding, configured)):
        return "tutors_not_member" if adding else "tutors_not_tutor"
    return "tutors_last" if not adding and len(found) == 1 else ""


def change(
    sql: Connection, class_id: str, person_id: str, adding: bool, by: str, now: float
) -> list[str]:
    """Make a change that has no `obstacle`, and tell the group. `by` is "" for the operator."""
    group = roster.get_class(sql, class_id)
    assert group is not None
    tutors.set_tutor(sql, group, person_id, adding)
    texts, name = Texts(group.language), roster.profile(sql, person_id).name or person_id
    by = by or texts.plain("tutors_by_operator")
    news = texts("tutor_added" if adding else "tutor_removed", name=name, by=by)
    return announce(sql, group, news, now)
