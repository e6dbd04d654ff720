"""Importing class lists and exam marks, and reading the marks. The Marks page shows the same."""

from typing import Annotated

from fastapi import APIRouter, File, HTTPException, Query, Request, UploadFile
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from adapters.messages import clean
from bot.app import Homeroom
from bot.web.access import App, Bearer, Viewer
from bot.web.api.documents import files_in
from bot.web.api.spec import Page, Paging, problems
from bot.web.rendering import language
from graph.class_sheets import review, wording
from graph.class_sheets.review import Kind, Wanted
from graph.texts import Texts
from knowledge.class_sheets.reading import MAX_ROWS
from knowledge.class_sheets.types import ClassSheet, joined
from knowledge.errors import BadFile
from memory.learner import exam_marks
from memory.learner.exam_marks import NAME_CHARACTERS, Mark
from memory.messaging.uploads import MAX_COUNT
from memory.people import students

router = APIRouter(prefix="/classes/{class_id}", tags=["classes"], responses=problems(404))

# Declared only so that the body may be as large as an upload. `sheet_in` reads it.
Files = Annotated[list[UploadFile] | None, File()]
_ANSWER = "A question's `key`, an equals sign, and the key of one of its `options`."


class SheetQuestion(BaseModel):
    key: str
    text: str
    options: dict[str, str]
    answer: str = Field(description="Empty until it is answered.")


class SheetImport(BaseModel):
    saved: bool
    questions: list[SheetQuestion]
    summary: list[str] = Field(description="What is stored, replaced and left out, in words.")


class StudentMarks(BaseModel):
    key: str
    name: str
    number: str
    marks: list[Mark]


class ExamMarks(BaseModel):
    name: str
    imported_at: float
    averages: dict[str, float]
    students: list[StudentMarks]


@router.post("/sheets", responses=problems(400, 413, 415))
async def import_sheet(
    request: Request,
    class_id: str,
    viewer: Bearer,
    app: App,
    kind: Kind = "marks",
    exam: Annotated[str, Query(max_length=NAME_CHARACTERS)] = "",
    keep_others: Annotated[bool, Query(description="Add to the list, not replace it.")] = False,
    answer: Annotated[list[str] | None, Query(description=_ANSWER)] = None,
    confirmed: Annotated[bool, Query(description="Without it, nothing is saved.")] = False,
    file: Files = None,
) -> SheetImport:
    """Previews or imports a class list or exam marks. It is saved only if no question is open.

    Rows that are plainly of another of your classes go to that class.
    """
    services, texts = app.services, Texts(language(request))
    answers = dict(each.partition("=")[::2] for each in answer or ())
    wanted = Wanted(kind, viewer.require(class_id).id, clean(exam), keep_others, answers=answers)
    try:
        sheet = await sheet_in(request, viewer, app)
        found = await services.database.read(
            review.review, sheet, wanted, viewer.classes, services.tutors
        )
    except BadFile as problem:
        raise HTTPException(415, problem.reason.told(texts.language)) from None
    if saves := confirmed and found.stores_anything and not found.unanswered:
        await services.database.write(review.save, found, services.tutors, services.clock.now())
    sections = wording.sections(texts, found, MAX_ROWS)
    summary = [line for heading, lines in sections for line in (heading, *lines)]
    return SheetImport(saved=saves, questions=questions(texts, found, viewer), summary=summary)


@router.get("/exams")
async def list_exams(class_id: str, viewer: Bearer, app: App, window: Paging) -> Page[ExamMarks]:
    """The latest first. A `score` is null for a grade or an absence."""
    class_id = viewer.require(class_id).id

    def read(sql: Connection) -> Page[ExamMarks]:
        exams = exam_marks.of_class(sql, class_id)
        everyone = students.of_class(sql, class_id, app.services.tutors)
        items = [
            ExamMarks(
                name=exam.name,
                imported_at=exam.at,
                averages=exam.averages,
                students=[
                    StudentMarks(key=each.key, name=each.name, number=each.number, marks=marks)
                    for each in everyone
                    if (marks := exam_marks.marks_of(exam, each))
                ],
            )
            for exam in window.of(exams)
        ]
        return Page(items=items, total=len(exams))

    return await app.services.database.read(read)


@router.delete("/exams", status_code=204)
async def remove_exam(class_id: str, viewer: Bearer, app: App, name: str = "") -> None:
    """Removes every student's marks in the exam of that name."""
    group = viewer.require(class_id)
    if not await app.services.database.write(exam_marks.remove, group.id, clean(name)):
        raise HTTPException(404, "There is no such exam.")


async def sheet_in(request: Request, viewer: Viewer, app: Homeroom) -> ClassSheet:
    """Raises `BadFile`."""
    read, files = app.services.library.readers.class_sheet, await files_in(request)
    if len(files) > MAX_COUNT:
        raise BadFile.of("sheet_too_many_files", limit=MAX_COUNT)
    return joined([await read(content, name, viewer.id) for name, content in files])


def questions(texts: Texts, found: review.Review, viewer: Viewer) -> list[SheetQuestion]:
    return [
        SheetQuestion(
            key=each.key,
            text=wording.question(texts, each),
            options=wording.options(texts, each, viewer.classes),
            answer=each.answer,
        )
        for each in found.questions
    ]
