"""Turns photos, files and voice notes into text, and shows the student what was read."""

import asyncio
import base64
import io
from pathlib import PurePath
from typing import TYPE_CHECKING

from adapters.messages import MessageReceived, escape
from graph.texts import Markdown, language_of
from graph.turn import Turn
from knowledge import ocr
from knowledge.errors import BadFile
from knowledge.readers.encoding import decode
from memory.messaging import uploads
from memory.messaging.uploads import Upload

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_READ = 12_000
MAX_ECHO = 1200
_PROGRAMS = (".py", ".c", ".cpp", ".h", ".java", ".js", ".ts", ".cs", ".go", ".rs", ".sql", ".css")
_PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp")


async def received(turn: Turn) -> list[Upload]:
    """The message's attachments, after a word to the student on any that could not be had."""
    event, texts = turn.event, turn.texts
    keys = [each.key for each in event.attachments] if isinstance(event, MessageReceived) else []
    if len(keys) > uploads.MAX_COUNT:
        turn.preface.append(texts("upload_too_many", limit=uploads.MAX_COUNT))
    found = await turn.services.database.read(uploads.get, keys[: uploads.MAX_COUNT])
    for upload in found:
        if upload.problem:
            name, limit = _name(turn, upload), uploads.MAX_MEGABYTES
            turn.preface.append(texts(f"upload_{upload.problem}", name=name, limit=limit))
    return [upload for upload in found if not upload.problem]


async def read(turn: Turn, found: list[Upload]) -> None:
    """Fills in `turn.heard` and `turn.shown`."""
    pictures: list[Image] = []
    shown: list[str] = []
    for upload in found:
        name = _name(turn, upload)
        try:
            if upload.kind == "voice":
                await _listen(turn, upload)
            elif upload.kind == "photo" or PurePath(name).suffix.lower() in _PICTURES:
                pictures.append(await asyncio.to_thread(ocr.open_picture, upload.data, name))
            else:
                text = await _text_of(turn, upload.data, name)
                if len(text) > MAX_READ:
                    turn.preface.append(turn.texts("file_cut", name=name, limit=MAX_READ))
                shown.append(text[:MAX_READ])
        except BadFile as problem:
            turn.preface.append(escape(problem.reason.told(turn.language)))
    if pictures:
        shown.insert(0, await _look(turn, pictures))
    turn.shown = "\n\n".join(shown).strip()[:MAX_READ]


async def _text_of(turn: Turn, data: bytes, name: str) -> str:
    if (suffix := PurePath(name).suffix.lower()) in _PROGRAMS:
        return f"```{suffix[1:]}\n{await asyncio.to_thread(decode, data, name)}\n```"
    return await turn.services.library.text_of(data, name)


def _name(turn: Turn, upload: Upload) -> str:
    return (
        upload.name
        if upload.kind == "file" and upload.name
        else turn.texts.plain(f"upload_{upload.kind}")
    )


async def _listen(turn: Turn, upload: Upload) -> None:
    speech = turn.services.speech
    if words := await speech.listen(upload.data):
        turn.heard = f"{turn.heard} {words}".strip()[:MAX_READ]
        turn.language = language_of(words) or turn.language
        turn.preface.append(turn.texts("voice_heard", text=words[:MAX_ECHO]))
    else:
        turn.preface.append(turn.texts("voice_failed" if speech.listener else "voice_off"))


async def _look(turn: Turn, pictures: list["Image"]) -> str:
    models, key, text = turn.services.models, "photo_read", None
    if models.has("vision"):
        content = await asyncio.to_thread(lambda: [_inline(picture) for picture in pictures])
        task = {"type": "text", "text": models.instructions("photo")}
        text = await models.text("vision", [("user", [task, *content])])
    echo = text
    if not text:
        pages = [await asyncio.to_thread(ocr.read_picture, picture) for picture in pictures]
        key, text = "photo_read_locally", "\n\n".join(pages).strip()
        echo = escape(text)
    if not text or not echo:
        turn.preface.append(turn.texts("photo_blank"))
        return ""
    lines = (echo[:MAX_ECHO] + "…" * (len(echo) > MAX_ECHO)).splitlines()
    turn.preface.append(turn.texts(key, text=Markdown("\n".join(f"> {line}" for line in lines))))
    return text


def _inline(picture: "Image") -> dict[str, object]:
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=85)
    url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
