"""A tutor's assignments: the list, and for each who has handed it in, and changing it."""

import hashlib
from typing import Annotated, Any, Literal

from fastapi import APIRouter, File, Form, HTTPException, Query, Request, Response
from sqlalchemy import Connection

from bot.app import Homeroom
from bot.web.access import App, Signed, Viewer
from bot.web.rendering import go, page
from bot.web.work import files, forms, lookup, setting
from bot.web.work.lookup import PageWork
from bot.web.work.setting import AssignmentChange, tidy
from graph.homework.setting.drafts import LENGTHS
from graph.state import DAY
from schedules.assignments import assignment_store, collecting, file_store, marks_store
from schedules.assignments.marks import figure
from schedules.assignments.types import Assignment

router = APIRouter()

# How many closed assignments a page lists.
EARLIER = 20
# Work that was due longer ago is only counted, so that a backlog does not slow the list down.
RECENT_DAYS = 7


@router.get("/work")
async def overview(
    request: Request,
    app: App,
    viewer: Signed,
    class_id: str = "",
    offset: Annotated[int, Query(ge=0, le=10**6)] = 0,
) -> Response:
    class_ids = [viewer.require(class_id).id] if class_id else viewer.class_ids
    now = app.services.clock.now()

    def load(sql: Connection) -> dict[str, Any]:
        recent = marks_store.waiting(sql, class_ids, now - RECENT_DAYS * DAY)
        waiting = {each.assignment.id: each for each in recent}
        first = [it.assignment for it in sorted(recent, key=lambda it: not it.count("doubtful"))]
        running = [one for one in assignment_store.open_in(sql, class_ids) if one.id not in waiting]
        closed, total = lookup.latest(sql, class_ids, ["closed"], offset, EARLIER)
        closed = [each for each in closed if each.id not in waiting]
        collected = collecting.of(sql, [*first, *running, *closed], app.services.tutors)
        return {
            "waiting": waiting,
            "unreturned": lookup.unreturned(sql, class_ids),
            "to_mark": first,
            "running": running,
            "closed": closed,
            "collected": {each.assignment.id: each for each in collected},
            "ready": {key: it.stamps("ready") for key, it in waiting.items() if it.count("ready")},
            "older": offset + EARLIER if offset + EARLIER < total else 0,
        }

    found = await app.services.database.read(load)
    return page(request, "work_list.html", class_id=class_id, offset=offset, now=now, **found)


@router.get("/work/{assignment_id}")
async def collect(request: Request, app: App, viewer: Signed, work: PageWork) -> Response:
    def load(sql: Connection) -> dict[str, Any]:
        return {
            "collected": collecting.of(sql, [work], app.services.tutors)[0],
            "papers": {each.hand_in.person_id: each for each in marks_store.papers_of(sql, work)},
            "names": lookup.names(sql, work.class_id, app.services.tutors),
            "twins": lookup.twins(sql, viewer, work),
            "sheets": file_store.listed(sql, work.id, "sheet"),
            "key_files": file_store.listed(sql, work.id, "key"),
        }

    found = await app.services.database.read(load)
    return page(request, "work.html", work=work, now=app.services.clock.now(), **found)


@router.post("/work/{assignment_id}")
async def act(
    request: Request,
    app: App,
    viewer: Signed,
    work: PageWork,
    order: Annotated[Literal["remind", "closed", "cancelled"], Form()],
) -> Response:
    if order == "remind":
        outcome = await setting.remind(request, app, viewer, work)
    else:
        change, also = AssignmentChange(status=order), await _also(request)
        outcome = await setting.change(request, app, viewer, work, change, also)
    return go(f"/work/{work.id}?done={order if outcome == 'done' else outcome}")


@router.get("/work/{assignment_id}/files/{file_id:path}")
async def file(app: App, work: PageWork, file_id: str) -> Response:
    return await files.serve(app, work, file_id)


@router.get("/work/{assignment_id}/change")
async def edit(request: Request, app: App, viewer: Signed, work: PageWork) -> Response:
    shown = {
        "title": work.title,
        "instructions": work.instructions,
        "due": forms.local(work.due_at, viewer.require(work.class_id).timezone),
        "rubric": work.rubric,
        "total": figure(work.total) if work.total else "",
    }
    shown |= {f"answer/{each['item']['id']}": each["item"]["answer"] for each in work.questions}
    shown |= {f"was/{name}": _digest(value) for name, value in shown.items()}
    return await _form(request, app, viewer, work, forms.Typed.model_validate(shown), shown)


@router.post("/work/{assignment_id}/change")
async def save(
    request: Request,
    app: App,
    viewer: Signed,
    work: PageWork,
    form: Annotated[forms.Typed, File()],
) -> Response:
    """Only the boxes that were edited are saved, so another tutor's changes stay."""
    sent = {key: tidy(it) for key, it in (await request.form()).items() if isinstance(it, str)}
    edited = {key: it for key, it in sent.items() if _digest(it) != sent.get(f"was/{key}")}
    given: dict[str, object] = form.model_dump(
        include={"title", "instructions", "rubric"} & edited.keys()
    )
    keys = (key for key in edited if key.startswith("answer/"))
    given["answers"] = {key.removeprefix("answer/"): edited[key] for key in keys}
    try:
        await forms.hold_files(request, app, viewer, form)
        if "due" in edited:
            zone = viewer.require(work.class_id).timezone
            given["due_at"] = forms.deadline(request, form.due, zone)
        if "total" in edited:
            given["total"] = forms.number(request, form.total)
        given |= {"sheets": form.sheets, "key_files": form.key_files}
        change = AssignmentChange.model_validate(given)
        outcome = await setting.change(request, app, viewer, work, change, await _also(request))
    except HTTPException as refused:
        return await _form(request, app, viewer, work, form, sent, refused)
    return go(f"/work/{work.id}?done={'changed' if outcome == 'done' else outcome}")


async def _also(request: Request) -> list[str]:
    return [str(each) for each in (await request.form()).getlist("also")]


def _digest(text: str) -> str:
    return hashlib.sha256(tidy(text).encode()).hexdigest()[:12]


async def _form(
    request: Request,
    app: Homeroom,
    viewer: Viewer,
    work: Assignment,
    form: forms.Typed,
    sent: dict[str, str],
    refused: HTTPException | None = None,
) -> Response:
    return page(
        request,
        "work_change.html",
        refused.status_code if refused else 200,
        problem=refused.detail if refused else "",
        work=work,
        now=app.services.clock.now(),
        form=form,
        sent=sent,
        twins=await app.services.database.read(lookup.twins, viewer, work),
        also=await _also(request),
        held=await forms.held_files(app, viewer, form),
        lengths=LENGTHS,
    )
