"""The list of plans, and the page on which a tutor reviews one."""

import calendar
import math
from datetime import date
from itertools import groupby
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response

from adapters.text import plain
from bot.web import decisions
from bot.web.access import App, Signed
from bot.web.decisions import Case, Decision, Status
from bot.web.rendering import go, language, page, wording
from graph.documents import plan_export, plan_summary
from graph.texts import Texts
from knowledge.threads import DOCUMENTS
from memory.people import roster
from schedules.study_plans import manual_edits, versions
from schedules.study_plans.plan_store import Plan, outcomes

router = APIRouter(prefix="/plans")
PER_PAGE = 50


@router.get("")
async def plans(
    request: Request,
    app: App,
    viewer: Signed,
    show: Status | Literal[""] = "",
    number: Annotated[int, Query(alias="page", ge=1, le=100_000)] = 1,
) -> Response:
    read, own = app.services.database.read, None if viewer.operator else viewer.class_ids
    found, total = await read(versions.listed, own, show, PER_PAGE, (number - 1) * PER_PAGE)
    people = await read(roster.profiles, {saved.person_id for saved, _ in found})
    paging = {"number": number, "pages": math.ceil(total / PER_PAGE)}
    return page(request, "plans.html", 200, found=found, people=people, show=show, **paging)


@router.get("/{plan_id}")
async def review(
    request: Request, app: App, viewer: Signed, plan_id: str, version: int | None = None
) -> Response:
    case = await decisions.case(app, viewer, plan_id)
    number, plan, state = _chosen(case, version)
    current = version is None or (case.waiting and version == case.history[-1].version)
    deciders = {each.decided_by for each in case.history if each.decided_by}
    by_week = groupby(plan["days"], lambda day: date.fromisoformat(day["date"]).isocalendar()[:2])
    weeks = [list(days) for _, days in by_week]
    went = await app.services.database.read(outcomes, case.saved.id)
    return page(
        request,
        "plan.html",
        case=case,
        plan=plan,
        number=number,
        state=state,
        current=current,
        editable=current and case.card is not None,
        done=request.query_params.get("done"),
        deciders=await app.services.database.read(roster.profiles, deciders),
        facts=_facts(request, plan, case.zone),
        topics=_topics(plan),
        hours=round(sum(task["minutes"] for day in plan["days"] for task in day["tasks"]) / 60, 1),
        difference=_difference(request, case, number),
        days={day["date"]: day for day in plan["days"]},
        outcomes=went,
        days_done={day for day, outcome in went.items() if outcome == "done"},
        months=_months(plan),
        weeks=weeks,
        opened=next((week for week in weeks if week[-1]["date"] > case.today), None),
        texts=Texts(language(request)),
        plain=plain,
        max_text=decisions.MAX_TEXT,
        max_title=decisions.MAX_TITLE,
    )


@router.post("/{plan_id}/decision")
async def decide(
    request: Request, app: App, viewer: Signed, plan_id: str, decision: Decision
) -> dict[str, str]:
    return {"outcome": await decisions.decide(request, app, viewer, plan_id, decision)}


@router.post("/{plan_id}/stop")
async def stop(request: Request, app: App, viewer: Signed, plan_id: str) -> Response:
    await decisions.stop(request, app, viewer, plan_id)
    return go(f"/plans/{plan_id}?done=stop")


@router.get("/{plan_id}/download")
async def download(
    request: Request,
    app: App,
    viewer: Signed,
    plan_id: str,
    kind: Literal["docx", "md", "ics"] = "docx",
    version: int | None = None,
) -> Response:
    case, texts = await decisions.case(app, viewer, plan_id), Texts(language(request))
    plan, name = _chosen(case, version)[1], case.student.name
    writers = {
        "docx": lambda: plan_export.plan_docx(plan, texts, name),
        "md": lambda: plan_export.plan_markdown(plan, texts, name).encode(),
        "ics": lambda: plan_export.plan_ics(plan, texts, case.saved.id, case.zone),
    }
    headers = {"Content-Disposition": f'attachment; filename="plan.{kind}"'}
    data = await DOCUMENTS.run(writers[kind])
    return Response(data, headers=headers, media_type="application/octet-stream")


def _chosen(case: Case, number: int | None) -> tuple[int, Plan, str]:
    """A version's number, plan and status. Defaults to the waiting version, else the current."""
    if number is None and not case.waiting:
        return case.saved.version, case.saved.plan, case.saved.status
    for each in reversed(case.history):
        if number in (None, each.version):
            return each.version, each.plan, each.status
    raise HTTPException(404, "There is no such version.")


def _topics(plan: Plan) -> list[str]:
    return [topic["title"] for topic in plan["topics"] if topic not in plan["left_out"]]


def _facts(request: Request, plan: Plan, zone: str) -> dict[str, str]:
    limits, texts = plan["limits"], Texts(language(request))
    return {
        texts.plain("paper_aim"): plan_summary.aims(texts, plan),
        wording(request, "console_plan_dates"): f"{limits['start']} – {limits['end']}",
        wording(request, "console_plan_minutes_a_day"): plan_summary.minutes(texts, limits),
        texts.plain("paper_shares"): plan_summary.shares(texts, plan),
        wording(request, "console_plan_rest_days"): texts.series(
            map(texts.weekday, limits["rest_days"])
        ),
        wording(request, "console_plan_days_off"): texts.series(limits["blocked"]),
        wording(request, "console_plan_reminder"): f"{plan['remind_at']} ({zone})",
    }


def _difference(request: Request, case: Case, number: int) -> dict[str, object] | None:
    so_far = [each for each in case.history if each.version <= number]
    if len(so_far) < 2:
        return None
    old, new = so_far[-2:]
    before, after = (_facts(request, each.plan, case.zone) for each in (old, new))
    had, has = _topics(old.plan), _topics(new.plan)
    return {
        "since": old.version,
        "said": new.changes,
        "facts": [(key, before[key], now) for key, now in after.items() if before[key] != now],
        "dropped": [title for title in had if title not in has],
        "added": [title for title in has if title not in had],
        "days": manual_edits.differences(old.plan, new.plan),
    }


def _months(plan: Plan) -> list[tuple[str, list[list[str]]]]:
    """Each month's weeks, as dates, with "" for the days of its neighbours."""
    months = []
    for month in sorted({plan["limits"]["end"][:7], *(day["date"][:7] for day in plan["days"])}):
        weeks = calendar.Calendar().monthdayscalendar(int(month[:4]), int(month[5:]))
        months.append((month, [[f"{month}-{n:02}" if n else "" for n in week] for week in weeks]))
    return months
