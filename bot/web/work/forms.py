"""Reads what was typed and attached in the forms for assignments."""

import math
import unicodedata
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import HTTPException, Request, UploadFile
from pydantic import BaseModel, Field

from bot.app import Homeroom
from bot.web.access import Viewer
from bot.web.rendering import wording
from bot.web.work import files
from bot.web.work.setting import Ids, Words, refusal
from graph.homework.setting.attached import is_for_tutors
from graph.homework.setting.drafts import Attached
from memory.messaging.uploads import MAX_COUNT

# As a `datetime-local` field has it.
_LOCAL = "%Y-%m-%dT%H:%M"
# A client may send an empty field where no file was chosen.
_Chosen = Annotated[list[UploadFile | str], Field(max_length=10 * MAX_COUNT)]


class Typed(BaseModel):
    """The fields of `work_fields.html`, as text, so that a mistake can be shown again."""

    title: Words = ""
    instructions: Words = ""
    due: Words = ""
    rubric: Words = ""
    total: Words = ""
    # The keys of files that came with the form before, and then those that come now.
    sheets: Ids = []
    key_files: Ids = []
    new_sheets: _Chosen = []
    new_key_files: _Chosen = []


async def hold_files(request: Request, app: Homeroom, viewer: Viewer, typed: Typed) -> None:
    """Adds the new files to those that are held, and then raises 422 if any needs a word.

    A sheet that looks like a key is held too, so sending the form again overrules the warning.
    """
    problems, library = [], app.services.library
    for keys, chosen in ((typed.sheets, typed.new_sheets), (typed.key_files, typed.new_key_files)):
        for file in chosen:
            if isinstance(file, str) or not file.filename:
                continue
            try:
                upload = await files.hold(request, app, viewer, file.filename, await file.read())
            except HTTPException as refused:
                problems.append(refused.detail)
                continue
            keys.append(upload.key)
            if keys is typed.sheets and await is_for_tutors(library, upload, viewer.id):
                problems.append(wording(request, "console_work_sheet_is_key", name=upload.name))
    if problems:
        raise HTTPException(422, " ".join(problems))


async def held_files(app: Homeroom, viewer: Viewer, typed: Typed) -> list[Attached]:
    read = app.services.database.read
    sheets = await read(files.held, viewer, typed.sheets, "sheet")
    return sheets + await read(files.held, viewer, typed.key_files, "key")


def local(at: float, zone: str) -> str:
    return datetime.fromtimestamp(at, ZoneInfo(zone)).strftime(_LOCAL)


def deadline(request: Request, typed: str, zone: str) -> float:
    try:
        when = datetime.fromisoformat(typed)
        return max(1, when.replace(tzinfo=when.tzinfo or ZoneInfo(zone)).timestamp())
    except (ValueError, OverflowError):
        raise refusal(request, "console_work_bad_due") from None


def number(request: Request, typed: object) -> float | None:
    """None for an empty box."""
    text = unicodedata.normalize("NFKC", str(typed)).strip()
    try:
        if not text or math.isfinite(float(text)):
            return float(text) if text else None
    except ValueError:
        pass
    raise refusal(request, "console_work_not_a_number", typed=text[:20])
