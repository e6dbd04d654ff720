"""A student's own page: their record in one class, and a draft of a report for their parent."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from adapters.text import plain
from bot.web.access import App, Signed
from bot.web.api.classes import Language, summary_of
from bot.web.api.students import Report, ReportRequest, draft, record_of
from bot.web.pages.classes import VERDICTS
from bot.web.rendering import language, page
from graph.context.services import Services
from graph.reports.writing import MAX_WISHES
from graph.texts import Texts
from memory.people.roster import Class
from schedules.assignments.marks import fraction
from schedules.progress.mastery import WEAK
from schedules.progress.student_record import Record
from schedules.school_year.class_calendar import dates, shifted

router = APIRouter()


@router.get("/classes/{class_id}/students/{student_key}")
async def student(
    request: Request, class_id: str, student_key: str, viewer: Signed, app: App
) -> Response:
    group = viewer.require(class_id)
    return _page(request, app.services, group, await record_of(app.services, group, student_key))


@router.post("/classes/{class_id}/students/{student_key}")
async def report(
    request: Request,
    class_id: str,
    student_key: str,
    viewer: Signed,
    app: App,
    written_in: Annotated[Language | None, Form()] = None,
    wishes: Annotated[str, Form(max_length=MAX_WISHES)] = "",
) -> Response:
    group = viewer.require(class_id)
    record = await record_of(app.services, group, student_key)
    asked = ReportRequest(language=written_in, wishes=wishes)
    written = await draft(app.services, group, record, asked)
    return _page(request, app.services, group, record, asked, written)


def _page(
    request: Request,
    services: Services,
    group: Class,
    record: Record,
    asked: ReportRequest | None = None,
    written: Report | None = None,
) -> Response:
    monday = shifted(record.first, -date.fromisoformat(record.first).weekday())
    return page(
        request,
        "student.html",
        group=group,
        record=record,
        summary=summary_of(record.standing, record.mastery),
        calendar=list(dates(monday, record.today)),
        weekdays=Texts(language(request)).plain("weekdays").split(),
        asked=asked or ReportRequest(),
        written=written,
        has_model=services.models.has("main"),
        max_wishes=MAX_WISHES,
        verdicts=VERDICTS,
        weak=WEAK,
        plain=plain,
        fraction=fraction,
    )
