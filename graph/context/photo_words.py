"""Reads the words in this turn's photos, for whatever cannot take a picture."""

import math
from collections.abc import Awaitable, Callable, Sized
from typing import NamedTuple, TypeVar

from adapters.messages import escape
from graph.context import photos
from graph.context.turn import Turn
from graph.context.uploaded import upload_name
from graph.models import WithPictures
from knowledge.errors import BadFile
from memory.messaging.uploads import Upload

T = TypeVar("T", bound=Sized)


class Words(NamedTuple):
    text: str
    by_model: bool


async def read(turn: Turn, *, locally: bool = False) -> Words | None:
    """Add the photos' words to `turn.incoming.file_text`. None if there are none left to read."""
    if not (unread := turn.incoming.unread_photos):
        return None
    text = "" if locally else await _by_model(turn)
    if not (by_model := bool(text)):
        pages = await each(turn, unread, turn.services.library.readers.photo_text, photos.MAX_COPY)
        if not pages:
            turn.incoming.unread_photos = []
            return None
        text = "\n\n".join(pages.values()).strip()
    photos.take_words(turn, text)
    return Words(text, by_model)


async def _by_model(turn: Turn) -> str:
    copies: list[str] = []
    task = f"{turn.instructions('photo').strip()}\n{turn.instructions('photo_missing')}"
    content = WithPictures(task, turn.incoming.photos, copies.append)
    for role in await photos.seeing_roles(turn) if content.pictures else ():
        if text := await turn.models.text(role, [("user", content)]) or "".join(copies[:1]):
            return text
    return ""


async def each(
    turn: Turn,
    uploads: list[Upload],
    reader: Callable[[bytes, str, str], Awaitable[T]],
    enough: float = math.inf,
) -> dict[Upload, T]:
    """What `reader` makes of each photo that it can open, until it has `enough` characters."""
    made: dict[Upload, T] = {}
    for photo in uploads:
        if sum(map(len, made.values())) > enough:
            break
        try:
            made[photo] = await reader(photo.data, upload_name(turn, photo), turn.student.id)
        except BadFile as problem:
            turn.replies.preface.append(escape(problem.reason.told(turn.language)))
    return made
