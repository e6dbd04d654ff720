"""Saves and returns marks from the console or the API, and exports the results."""

from collections.abc import Mapping

from fastapi import HTTPException, Request, Response
from sqlalchemy import Connection

from bot.app import Homeroom
from bot.web.access import Viewer
from bot.web.rendering import language, wording
from bot.web.work import files
from graph.documents.spreadsheet import XLSX, Cell, xlsx
from graph.homework.marking import spreadsheet
from graph.texts import Texts
from knowledge.threads import DOCUMENTS
from schedules.assignments import assignment_store, hand_in_store, marks_store
from schedules.assignments.marks import BadMark, Change
from schedules.assignments.types import Assignment


async def give_back(
    app: Homeroom, viewer: Viewer, work: Assignment, stamps: Mapping[str, str]
) -> list[str]:
    """The ids of the students whose marks were still as the tutor saw them."""
    now = app.services.clock.now()
    return await app.services.database.write(marks_store.give_back, work, stamps, viewer.id, now)


async def mark(
    request: Request,
    app: Homeroom,
    viewer: Viewer,
    work: Assignment,
    person_id: str,
    stamp: str,
    change: Change | None,
    *,
    send: bool,
) -> None:
    """Raises 409 if the work or its marks have changed since `stamp`, and 422 for a bad mark."""

    def store(sql: Connection) -> bool:
        if not send:
            return bool(marks_store.save(sql, work, person_id, stamp, change or Change()))
        now = app.services.clock.now()
        return bool(marks_store.give_back(sql, work, {person_id: stamp}, viewer.id, now, change))

    try:
        if not await app.services.database.write(store):
            raise stale(request)
    except BadMark as bad:
        raise HTTPException(422, wording(request, bad.key, **bad.values)) from None


def stale(request: Request) -> HTTPException:
    return HTTPException(409, wording(request, "console_mark_stale"))


async def export(request: Request, app: Homeroom, viewer: Viewer, work: Assignment) -> Response:
    texts, group = Texts(language(request)), viewer.require(work.class_id)

    def load(sql: Connection) -> dict[str, list[list[Cell]]]:
        students = assignment_store.students_of(sql, work, app.services.tutors)
        handed = hand_in_store.of_assignments(sql, [work.id])
        return spreadsheet.sheets(texts, work, students, handed, group.timezone)

    book = await DOCUMENTS.run(xlsx, await app.services.database.read(load))
    return files.download(book, f"{group.title} {work.title}.xlsx".strip(), XLSX)
