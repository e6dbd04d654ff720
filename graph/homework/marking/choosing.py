"""Finds the assignments, or the student's work, that a tutor's words mean."""

from collections.abc import Sequence

from graph.context.turn import Turn
from graph.roster import pupils, which
from graph.roster.student_names import folded
from graph.state import DAY, CommonState
from memory.people import students
from memory.people.roster import Class
from schedules.assignments import assignment_store, hand_in_store
from schedules.assignments.types import Assignment

# Older work is in the console.
DAYS = 60
MAX_OFFERED = 8


def is_in_private(turn: Turn, state: CommonState, node: str, command: str) -> bool:
    """Whether a tutor is in their private chat. If not, they are sent there, or refused."""
    if not turn.taught:
        turn.say(turn.texts("tutors_command", command=command))
        return False
    return not which.moved_to_private(turn, state, node)


async def named(turn: Turn, groups: Sequence[Class], words: str) -> list[Assignment]:
    """By title or by class; with no words, all. The one whose deadline passed last is first."""
    read, now, wanted = turn.services.database.read, turn.now, folded(words)
    found = await read(assignment_store.of_classes, [each.id for each in groups], now - DAYS * DAY)
    found.sort(key=lambda each: (each.due_at > now + DAY, abs(each.due_at - now)))
    if titled := [each for each in found if wanted in folded(each.title)]:
        return titled
    # A class, and perhaps a title after it.
    first, _, rest = words.partition(" ")
    for name, title in ((words, ""), (first, folded(rest))):
        if meant := [group.id for group in which.named_classes(groups, name)]:
            return [a for a in found if a.class_id in meant and title in folded(a.title)]
    return []


async def work_of(
    turn: Turn, groups: Sequence[Class], words: str
) -> tuple[list[tuple[Assignment, str, str]], bool]:
    """The latest work of whoever the words may name, each with its student's id and label.

    Then whether the words name one student for certain.
    """
    read = turn.services.database.read
    maybe, sure = pupils.meant(await read(pupils.of_classes, groups, turn.services.tutors), words)
    labels = {each.student.person_id: each.label for each in maybe}
    recent = {each.id: each for each in await named(turn, groups, "")}
    found = [
        (recent[each.assignment_id], each.person_id, labels[each.person_id])
        for each in reversed(await read(hand_in_store.of_people, labels))
        if each.assignment_id in recent and each.status != "started"
    ]
    return found[:MAX_OFFERED], sure


async def names(turn: Turn, assignment: Assignment) -> dict[str, str]:
    read = turn.services.database.read
    return students.labels(await read(students.of_class, assignment.class_id, turn.services.tutors))
