"""Turns photos, files and voice notes into text, and shows the student what was read."""

import math
from collections.abc import Awaitable, Callable
from pathlib import PurePath

from adapters.messages import escape
from graph.context.turn import Turn
from graph.context.uploaded import upload_name
from graph.texts import Markdown, language_of
from knowledge.errors import BadFile
from memory.messaging.uploads import Upload

MAX_READ = 12_000
MAX_ECHO = 1200
# Fewer characters of a file than this would say nothing about it.
_LEAST_ROOM = 100
# Without this, a model would take the start of a book for all of it.
_UNREAD = "\n\n[The rest of this file was not read.]"
_PROGRAMS = (".py", ".c", ".cpp", ".h", ".java", ".js", ".ts", ".cs", ".go", ".rs", ".sql", ".css")
_PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp")


async def read(turn: Turn, found: list[Upload]) -> None:
    """Fills in `turn.incoming.voice_text` and `turn.incoming.file_text`."""
    photos, files = [], []
    for upload in found:
        if upload.kind == "voice":
            await _listen(turn, upload)
        elif upload.kind == "photo" or PurePath(upload.name).suffix.lower() in _PICTURES:
            photos.append(upload)
        else:
            files.append(upload)
    text = await _look(turn, photos) if photos else ""
    for upload in files:
        before = f"{text}\n\n" if text else ""
        text = (before + await _start_of(turn, upload, MAX_READ - len(before))).strip()
    turn.incoming.file_text = text


async def _start_of(turn: Turn, upload: Upload, room: int) -> str:
    """As much of a file as fits in `room` characters. The student is told of any that is left."""
    name, preface = upload_name(turn, upload), turn.replies.preface
    if room < _LEAST_ROOM:
        preface.append(turn.texts("file_not_reached", name=name, limit=MAX_READ))
        return ""
    readers, suffix = turn.services.library.readers, PurePath(name).suffix.lower()
    reader, start, end = readers.opening, "", ""
    if suffix in _PROGRAMS:
        reader, start, end = readers.program, f"```{suffix[1:]}\n", "\n```"
    try:
        found = await reader(upload.data, name, turn.student.id, room - len(start + end))
    except BadFile as problem:
        _refuse(turn, problem)
        return ""
    if found.cut and found.pages:
        preface.append(
            turn.texts("file_read_to_page", name=name, page=found.page, pages=found.pages)
        )
    elif found.cut:
        preface.append(turn.texts("file_cut", name=name, limit=len(found.text)))
    return start + found.text + end + (_UNREAD if found.cut and found.text.strip() else "")


async def _listen(turn: Turn, upload: Upload) -> None:
    speech = turn.services.speech
    if words := await speech.listen(upload.data):
        turn.incoming.voice_text = f"{turn.incoming.voice_text} {words}".strip()[:MAX_READ]
        turn.language = language_of(words) or turn.language
        turn.replies.preface.append(turn.texts("voice_heard", text=words[:MAX_ECHO]))
    else:
        turn.replies.preface.append(turn.texts("voice_failed" if speech.listener else "voice_off"))


async def _look(turn: Turn, photos: list[Upload]) -> str:
    models, readers, key, text = turn.models, turn.services.library.readers, "photo_read", None
    if models.has("vision"):
        opened = await _each(turn, photos, readers.photo_for_model)
        if not (photos := list(opened)):
            return ""
        content = [{"type": "image_url", "image_url": {"url": url}} for url in opened.values()]
        task = {"type": "text", "text": models.instructions("photo")}
        text = await models.text("vision", [("user", [task, *content])])
    echo = text
    if not text:
        if not (pages := await _each(turn, photos, readers.photo_text, MAX_READ)):
            return ""
        key, text = "photo_read_locally", "\n\n".join(pages.values()).strip()
        echo = escape(text)
    if not text or not echo:
        turn.replies.preface.append(turn.texts("photo_blank"))
        return ""
    lines = (echo[:MAX_ECHO] + "…" * (len(echo) > MAX_ECHO)).splitlines()
    turn.replies.preface.append(
        turn.texts(key, text=Markdown("\n".join(f"> {line}" for line in lines)))
    )
    if len(text) > MAX_READ:
        turn.replies.preface.append(turn.texts("file_photos_cut", limit=MAX_READ))
    return text[:MAX_READ]


async def _each(
    turn: Turn,
    photos: list[Upload],
    reader: Callable[[bytes, str, str], Awaitable[str]],
    enough: float = math.inf,
) -> dict[Upload, str]:
    """What `reader` makes of each photo that it can open, until it has `enough` characters."""
    made: dict[Upload, str] = {}
    for photo in photos:
        if sum(map(len, made.values())) > enough:
            break
        try:
            made[photo] = await reader(photo.data, upload_name(turn, photo), turn.student.id)
        except BadFile as problem:
            _refuse(turn, problem)
    return made


def _refuse(turn: Turn, problem: BadFile) -> None:
    turn.replies.preface.append(escape(problem.reason.told(turn.language)))
