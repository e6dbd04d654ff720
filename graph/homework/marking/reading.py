"""A hand-in's files, with the tutor's sheet and key, as pictures and words for a model."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from graph.context.turn import Turn
from knowledge.errors import BadFile
from memory.messaging.uploads import Upload
from schedules.assignments import file_store
from schedules.assignments.file_store import Role
from schedules.assignments.types import HandIn

# Each is for one role: the sheet, the key or the work.
MAX_WORDS = 20_000
MAX_PICTURES: dict[Role, int] = {"sheet": 4, "key": 4, "work": 12}


@dataclass(slots=True)
class Pages:
    pictures: list[bytes] = field(default_factory=list)
    text: str = ""
    # Why the model may not have been given all that they say.
    doubt: str = ""


async def pages(turn: Turn, hand_in: HandIn, *, sees: bool) -> dict[str, Pages]:
    """By role. Unless the model `sees`, photos are read by local recognition."""
    return {
        role: await _read(
            turn, role, await turn.services.database.read(_files, hand_in, role), sees
        )
        for role in MAX_PICTURES
    }


def _files(sql: Connection, hand_in: HandIn, role: Role) -> list[Upload]:
    whose = hand_in.person_id if role == "work" else None
    listed = file_store.listed(sql, hand_in.assignment_id, role, whose)
    return file_store.read(sql, [each.id for each in listed])


async def _read(turn: Turn, role: Role, files: list[Upload], sees: bool) -> Pages:
    found, readers, by = Pages(), turn.services.library.readers, turn.student.id
    for file in files:
        room = MAX_WORDS - len(found.text)
        try:
            if room <= 0 or len(found.pictures) >= MAX_PICTURES[role]:
                found.doubt = "too_long"
            elif file.kind == "voice":
                found.doubt = "unreadable"
            elif file.kind == "photo" and sees:
                found.pictures.append(await readers.photo_for_model(file.data, file.name, by))
            elif file.kind == "photo":
                found.text += f"\n\n{await readers.photo_text(file.data, file.name, by)}"
                found.doubt = found.doubt or "transcript"
            else:
                start = await readers.opening(file.data, file.name, by, room)
                found.text += f"\n\n{start.text}"
                found.doubt = "too_long" if start.cut else found.doubt
        except BadFile:
            found.doubt = "unreadable"
    return found
