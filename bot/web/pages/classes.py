"""The Class page: how students stand, the same as a spreadsheet, and the class's settings."""

import csv
import io
from dataclasses import astuple
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError

from adapters.messages import clean
from adapters.text import plain
from bot.web.access import App, Signed
from bot.web.api.classes import ClassChanges, Classroom, Student, change, report
from bot.web.rendering import go, page, wording
from graph.general.settings import MAX_HELPLINES
from graph.roster.student_names import folded
from memory.people.roster import Class
from schedules.progress import student_record
from schedules.progress.mastery import WEAK

router = APIRouter()

MAX_COLUMNS = 12
# The catalogue's key for each verdict. Students are listed in this order, most worrying first.
VERDICTS = {
    "behind": "console_class_verdict_behind",
    "quiet": "console_class_verdict_quiet",
    "not_begun": "report_verdict_not_begun",
    "no_account": "report_verdict_no_account",
    "no_plan": "console_class_verdict_no_plan",
    "excused": "console_class_verdict_excused",
    "paused": "console_paused",
    "on_track": "console_class_verdict_on_track",
}


@router.get("/classes")
async def classes(request: Request, viewer: Signed) -> Response:
    if len(viewer.classes) == 1:
        return go(f"/classes/{viewer.classes[0].id}")
    return page(request, "classes.html")


@router.get("/classes/{class_id}")
async def progress(
    request: Request, class_id: str, viewer: Signed, app: App, order: str = "", name: str = ""
) -> Response:
    group = viewer.require(class_id)
    students, whole = await report(app.services, group.id)
    wanted = folded(name)
    students = [each for each in students if wanted in folded(f"{each.name} {each.number}")]
    services = app.services
    work = await services.database.read(
        student_record.work_counts, group.id, services.tutors, services.clock.now()
    )

    def need(student: Student) -> tuple[float, ...]:
        handed, due = work.get(student.id, (0, 0))
        return list(VERDICTS).index(student.verdict), handed - due, student.completion or 0

    students.sort(key=(lambda each: each.name) if order == "name" else need)
    commonest = sorted(whole.topics, key=lambda each: -each.students)[:MAX_COLUMNS]
    return page(
        request,
        "class.html",
        group=group,
        students=students,
        whole=whole,
        topics=[each for each in whole.topics if each in commonest],
        order=order,
        sought=name,
        work=work,
        verdicts=VERDICTS,
        weak=WEAK,
        plain=plain,
    )


@router.get("/classes/{class_id}/export.csv")
async def export(request: Request, class_id: str, viewer: Signed, app: App) -> Response:
    group = viewer.require(class_id)
    students, whole = await report(app.services, group.id)
    topics = [each.topic for each in whole.topics]
    heads = wording(request, "console_class_csv_columns").split(",")
    rows: list[list[object]] = [[*heads, *(f"{topic} %" for topic in topics)]]
    rows += [_row(request, student, topics, group.timezone) for student in students]
    sheet = io.StringIO()
    csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    today = datetime.fromtimestamp(app.services.clock.now(), ZoneInfo(group.timezone)).date()
    # Without the byte order mark, Excel misreads Chinese.
    return Response(
        sheet.getvalue().encode("utf-8-sig"),
        media_type="text/csv",
        headers={"Content-Disposition": f'attachment; filename="class-{today}.csv"'},
    )


def _row(request: Request, student: Student, topics: list[str], zone: str) -> list[object]:
    at = student.active_at
    return [
        student.name,
        student.id,
        wording(request, VERDICTS[student.verdict]),
        ", ".join(student.subjects),
        student.days_due,
        student.days_done,
        student.days_partly,
        _percent(student.completion),
        student.streak,
        f"{datetime.fromtimestamp(at, ZoneInfo(zone)):%Y-%m-%d %H:%M}" if at else "",
        *astuple(student.evidence),
        *(_percent(student.mastery.get(topic)) for topic in topics),
    ]


def _percent(share: float | None) -> int | None:
    return None if share is None else round(share * 100)


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running what looks like a formula."""
    live = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if live else cell


@router.get("/classes/{class_id}/settings")
async def settings(request: Request, class_id: str, viewer: Signed) -> Response:
    group = viewer.require(class_id)
    return _form(request, group, _settings_of(group), _settings_of(group), set())


@router.post("/classes/{class_id}/settings")
async def save(request: Request, class_id: str, viewer: Signed, app: App) -> Response:
    """Saves only what differs from what the page showed, as another tutor may have saved since."""
    group, form = viewer.require(class_id), await request.form()
    shown = _settings_of(group)
    shown |= {name: clean(str(form[f"was_{name}"])) for name in shown if f"was_{name}" in form}
    given = shown | {name: clean(str(form[name])) for name in shown if name in form}
    given["keeps_messages"] = "on" if "keeps_messages" in form else ""
    changed = {name: value for name, value in given.items() if value != shown[name]}
    if "keeps_messages" in changed:
        changed["keeps_messages"] = given["keeps_messages"] or "off"
    try:
        changes = ClassChanges.model_validate(changed)
    except ValidationError as error:
        wrong = {str(each["loc"][0]) for each in error.errors()}
        return _form(request, group, shown, given, wrong)
    await change(app.services, group.id, changes)
    return go(f"/classes/{group.id}/settings?saved=1")


def _settings_of(group: Class) -> dict[str, str]:
    """As the form's fields hold them."""
    now = Classroom.of(group).model_dump(include=set(ClassChanges.model_fields))
    return now | {"keeps_messages": "on" if now["keeps_messages"] else ""}


def _form(
    request: Request, group: Class, shown: dict[str, str], given: dict[str, str], wrong: set[str]
) -> Response:
    return page(
        request,
        "class_settings.html",
        status=400 if wrong else 200,
        group=group,
        shown=shown,
        given=given,
        wrong=wrong,
        zones=sorted(zone for zone in available_timezones() if "/" in zone and "Etc/" not in zone),
        max_helplines=MAX_HELPLINES,
    )
