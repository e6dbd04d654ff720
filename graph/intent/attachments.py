"""Turns photos, files and voice notes into text, and shows the student what was read."""

import asyncio
import base64
import io
from pathlib import PurePath
from typing import TYPE_CHECKING

from adapters.messages import escape
from graph.context.turn import Turn
from graph.context.uploaded import upload_name
from graph.texts import Markdown, language_of
from knowledge import ocr
from knowledge.errors import BadFile
from knowledge.readers.encoding import decode
from memory.messaging.uploads import Upload

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_READ = 12_000
MAX_ECHO = 1200
_PROGRAMS = (".py", ".c", ".cpp", ".h", ".java", ".js", ".ts", ".cs", ".go", ".rs", ".sql", ".css")
_PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp")


async def read(turn: Turn, found: list[Upload]) -> None:
    """Fills in `turn.incoming.voice_text` and `turn.incoming.file_text`."""
    pictures: list[Image] = []
    shown: list[str] = []
    for upload in found:
        name = upload_name(turn, upload)
        try:
            if upload.kind == "voice":
                await _listen(turn, upload)
            elif upload.kind == "photo" or PurePath(name).suffix.lower() in _PICTURES:
                pictures.append(await asyncio.to_thread(ocr.open_picture, upload.data, name))
            else:
                text = await _text_of(turn, upload.data, name)
                if len(text) > MAX_READ:
                    turn.replies.preface.append(turn.texts("file_cut", name=name, limit=MAX_READ))
                shown.append(text[:MAX_READ])
        except BadFile as problem:
            turn.replies.preface.append(escape(problem.reason.told(turn.language)))
    if pictures:
        shown.insert(0, await _look(turn, pictures))
    turn.incoming.file_text = "\n\n".join(shown).strip()[:MAX_READ]


async def _text_of(turn: Turn, data: bytes, name: str) -> str:
    if (suffix := PurePath(name).suffix.lower()) in _PROGRAMS:
        return f"```{suffix[1:]}\n{await asyncio.to_thread(decode, data, name)}\n```"
    return await turn.services.library.text_of(data, name)


async def _listen(turn: Turn, upload: Upload) -> None:
    speech = turn.services.speech
    if words := await speech.listen(upload.data):
        turn.incoming.voice_text = f"{turn.incoming.voice_text} {words}".strip()[:MAX_READ]
        turn.language = language_of(words) or turn.language
        turn.replies.preface.append(turn.texts("voice_heard", text=words[:MAX_ECHO]))
    else:
        turn.replies.preface.append(turn.texts("voice_failed" if speech.listener else "voice_off"))


async def _look(turn: Turn, pictures: list["Image"]) -> str:
    models, key, text = turn.models, "photo_read", None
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
        turn.replies.preface.append(turn.texts("photo_blank"))
        return ""
    lines = (echo[:MAX_ECHO] + "…" * (len(echo) > MAX_ECHO)).splitlines()
    turn.replies.preface.append(
        turn.texts(key, text=Markdown("\n".join(f"> {line}" for line in lines)))
    )
    return text


def _inline(picture: "Image") -> dict[str, object]:
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=85)
    url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
