"""Finds the students whom a tutor excuses, among those of the tutor's own classes."""

from typing import TypedDict

from graph.context.turn import Turn
from graph.roster import pupils
from graph.roster.pupils import Pupil
from graph.texts import shorten


class Whom(TypedDict):
    # Empty for one who is on the class list and has no account.
    id: str
    class_id: str
    label: str


async def by_name(turn: Turn, name: str) -> tuple[list[Whom], bool]:
    """Who may be meant, and whether the tutor has to choose."""
    return _meant(await _students(turn), name)


async def in_words(turn: Turn, text: str) -> tuple[list[Whom], bool, str]:
    """As `by_name`, for the whole names in a request; and the request without them.

    They go first, since a name such as 王一天 or Student 12 would be read as days.
    """
    known = await _students(turn)
    names, rest = pupils.in_words(known, text)
    found = [_meant(known, name) for name in names]
    return [each for whom, _ in found for each in whom], any(choice for _, choice in found), rest


async def may_excuse(turn: Turn, whom: list[Whom]) -> list[Whom]:
    """Those who have an account, and are still in a class that the sender still teaches."""
    known = await _students(turn)
    present = {(each.student.person_id, key) for each in known for key in each.class_ids}
    return [each for each in whom if each["id"] and (each["id"], each["class_id"]) in present]


async def _students(turn: Turn) -> list[Pupil]:
    return await turn.services.database.read(pupils.of_classes, turn.taught, turn.services.tutors)


def _meant(known: list[Pupil], name: str) -> tuple[list[Whom], bool]:
    maybe, sure = pupils.meant(known, name)
    whom = [
        Whom(id=each.student.person_id, class_id=each.class_ids[0], label=shorten(each.label, 60))
        for each in maybe
    ]
    return whom, not sure
