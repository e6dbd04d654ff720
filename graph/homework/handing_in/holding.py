"""Reads and stores all that a hand-in holds."""

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.homework.handing_in.own_work import OwnWork
from graph.homework.handing_in.state import (
    Page,
    Work,
)
from graph.interrupts.resume import Overtaken
from schedules.assignments import file_store, hand_in_store
from schedules.assignments.file_store import StoredFile
from schedules.assignments.types import HandIn

# In one hand-in.
MAX_CHARACTERS = 20_000
MAX_PAGES = 30
# In all of a student's files.
MAX_MEGABYTES = 200
MAX_BYTES = MAX_MEGABYTES * 2**20


def why_not(turn: Turn, own: OwnWork) -> str:
    """Why the assignment takes no work from them, or ""."""
    key = "hand_in_returned" if own.is_returned else "hand_in_closed"
    return "" if own.takes_work else turn.texts(key, title=own.assignment.title)


async def held(turn: Turn, own: OwnWork) -> Work | None:
    if not (old := own.hand_in):
        return None
    read = turn.services.database.read
    pages = map(page_of, await read(file_store.listed, old.assignment_id, "work", old.person_id))
    return Work(text=old.text, pages=list(pages), given=old.given, at=old.handed_at)


def store(turn: Turn, own: OwnWork, work: Work | None, *, started: bool = False) -> OwnWork:
    """Make this all that the hand-in holds, or with None withdraw it. Returns it as it will be."""
    old, assignment = own.hand_in, own.assignment
    new = work and HandIn(
        assignment_id=assignment.id,
        person_id=own.person_id,
        version=old.version + 1 if old else 1,
        text=work["text"],
        given=work["given"],
        status="started" if started else "handed",
        handed_at=work["at"],
        marks=old.marks if old else None,
    )

    def write(sql: Connection) -> None:
        if not (hand_in_store.save(sql, new) if new else old and hand_in_store.withdraw(sql, old)):
            # A tutor has returned it since it was read, so the turn is run again.
            raise Overtaken
        pages = [each["id"] for each in work["pages"]] if work else []
        file_store.hold(sql, assignment.id, own.person_id, pages)

    turn.write(write)
    return OwnWork(assignment, own.person_id, new or None)


def unanswered(own: OwnWork, work: Work) -> dict[str, int]:
    """The number of each question with no answer, by its id."""
    ids = (each["item"]["id"] for each in own.assignment.questions)
    return {key: number for number, key in enumerate(ids, 1) if key not in work["given"]}


def joined(first: Work, second: Work) -> Work:
    return Work(
        text="\n".join(filter(None, [first["text"], second["text"]])),
        pages=list({each["id"]: each for each in [*first["pages"], *second["pages"]]}.values()),
        given=first["given"] | second["given"],
        at=max(first["at"], second["at"]),
    )


def is_empty(work: Work) -> bool:
    return not (work["text"] or work["pages"] or work["given"])


def page_of(file: StoredFile) -> Page:
    return Page(id=file.id, kind=file.kind, name=file.name, size=file.size, question=file.question)
