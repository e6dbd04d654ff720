"""A class's Marks page, and the preview of a class list or exam marks before they are imported."""

import secrets
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response

from adapters.messages import clean
from bot.app import Homeroom
from bot.web.access import App, Signed, Viewer
from bot.web.api.exams import Files, questions, sheet_in
from bot.web.rendering import go, language, page
from graph.class_sheets import review, wording
from graph.class_sheets.review import Kind, Wanted
from graph.texts import Texts
from knowledge.class_sheets.types import ClassSheet
from knowledge.errors import BadFile
from memory.learner import exam_marks
from memory.people import students
from memory.people.credentials import digest
from memory.people.roster import Class

router = APIRouter(prefix="/classes/{class_id}")

PREVIEW_SECONDS = 3600
PREVIEWS_EACH = 6
NAMES_SHOWN = 400
ROWS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class _Held:
    """A file whose preview is open. It is kept in memory, so an abandoned one leaves nothing."""

    token: str
    by: str
    until: float
    sheet: ClassSheet


@router.get("/marks")
async def marks(
    request: Request, class_id: str, viewer: Signed, app: App, exam: str = ""
) -> Response:
    group, read = viewer.require(class_id), app.services.database.read
    exams = await read(exam_marks.names, group.id)
    name = exam if exam in exams else next(iter(exams), "")
    shown = next(iter(await read(exam_marks.of_class, group.id, name)), None)
    everyone = await read(students.of_class, group.id, app.services.tutors)
    rows = [
        (each, {mark.subject: mark for mark in exam_marks.marks_of(shown, each)})
        for each in everyone
        if shown
    ]
    out_of = {subject: mark.out_of for _, own in rows for subject, mark in own.items()}
    return page(
        request, "class_marks.html", group=group, exams=exams, exam=shown, rows=rows, out_of=out_of
    )


@router.post("/marks/remove")
async def remove(
    class_id: str, viewer: Signed, app: App, exam: Annotated[str, Form()] = ""
) -> Response:
    group = viewer.require(class_id)
    await app.services.database.write(exam_marks.remove, group.id, clean(exam))
    return go(f"/classes/{group.id}/marks?removed=1")


@router.post("/sheets")
async def upload(
    request: Request,
    class_id: str,
    viewer: Signed,
    app: App,
    kind: Annotated[Kind, Form()] = "marks",
    file: Files = None,
) -> Response:
    group, now = viewer.require(class_id), app.services.clock.now()
    try:
        sheet = await sheet_in(request, viewer, app)
    except BadFile as problem:
        return _refused(request, group, kind, problem)
    held = _Held(secrets.token_urlsafe(), viewer.id, now + PREVIEW_SECONDS, sheet)
    kept = _held(request, now)
    if len(own := [each for each in kept if each.by == viewer.id]) >= PREVIEWS_EACH:
        kept.remove(own[0])
    kept.append(held)
    return await _preview(request, viewer, app, held, Wanted(kind, group.id))


@router.post("/sheets/confirm")
async def confirm(request: Request, class_id: str, viewer: Signed, app: App) -> Response:
    group = viewer.require(class_id)
    form = {name: clean(str(value)) for name, value in (await request.form()).items()}
    kind: Kind = "list" if form.get("kind") == "list" else "marks"
    wanted = Wanted(kind, group.id, form.get("exam", ""), "keep_others" in form, answers=form)
    for held in _held(request, app.services.clock.now()):
        if (held.token, held.by) == (form.get("sheet"), viewer.id):
            return await _preview(request, viewer, app, held, wanted, form.get("confirmed", ""))
    return _refused(request, group, kind, BadFile.of("console_sheet_expired"))


def _held(request: Request, now: float) -> list[_Held]:
    state = request.app.state
    kept = state.sheets = [each for each in getattr(state, "sheets", ()) if each.until > now]
    return kept


async def _preview(
    request: Request,
    viewer: Viewer,
    app: Homeroom,
    held: _Held,
    wanted: Wanted,
    confirmed: str = "",
) -> Response:
    """Saves it instead if all is still as it was in the preview that is `confirmed`."""
    services, texts, group = app.services, Texts(language(request)), viewer.require(wanted.class_id)
    try:
        found = await services.database.read(
            review.review, held.sheet, wanted, viewer.classes, services.tutors
        )
    except BadFile as problem:
        return _refused(request, group, wanted.kind, problem)
    sections = wording.sections(texts, found, NAMES_SHOWN)
    seen = digest(repr([found.parts, [lines for _, lines in sections]]))
    is_ready = found.stores_anything and not found.unanswered
    if is_ready and confirmed == seen:
        await services.database.write(review.save, found, services.tutors, services.clock.now())
        request.app.state.sheets = [e for e in request.app.state.sheets if e is not held]
        return _saved(found, group)
    return page(
        request,
        "sheet_preview.html",
        group=group,
        token=held.token,
        wanted=wanted,
        sheet=held.sheet,
        sample=held.sheet.rows[:ROWS_SHOWN],
        sections=sections,
        questions=questions(texts, found, viewer),
        is_asking=bool(found.unanswered),
        drops=any(each.outcome.dropped for each in found.lists),
        seen=seen if is_ready else "",
        changed=bool(confirmed),
        longest=exam_marks.NAME_CHARACTERS,
    )


def _saved(found: review.Review, home: Class) -> Response:
    """Shows what was saved: in the class whose page it came from, if that has any of it."""
    places = [(each.group.id, "people?imported=1") for each in found.lists]
    for exam in (each for each in found.exams if each.marks):
        query = {"exam": exam.name, "replaced" if exam.earlier else "imported": 1}
        places.append((exam.group.id, f"marks?{urlencode(query)}"))
    class_id, address = min(places, key=lambda place: place[0] != home.id)
    return go(f"/classes/{class_id}/{address}")


def _refused(request: Request, group: Class, kind: Kind, problem: BadFile) -> Response:
    told = problem.reason.told(language(request))
    return page(request, "sheet_refused.html", 400, group=group, sheet_kind=kind, problem=told)
