"""The list of plans, and the page on which a tutor reviews one."""

import calendar
import math
from collections.abc import Mapping
from datetime import date
from functools import partial
from itertools import groupby
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from pydantic import Field
from sqlalchemy import Connection

from adapters.text import plain
from bot.web import batch_decisions, decisions, plan_case, running_plans
from bot.web.access import App, Signed
from bot.web.batch_decisions import Decisions, Seen
from bot.web.decisions import Decision, Status
from bot.web.plan_case import Case
from bot.web.rendering import go, language, page, wording
from bot.web.task_edits import MAX_DETAIL, MAX_TITLE
from graph.documents import plan_export, plan_summary, plan_terms
from graph.plans.approving import triage
from graph.plans.approving.batch import MAX_AT_ONCE
from graph.texts import Texts
from graph.weeks.shown import as_shown
from knowledge.threads import DOCUMENTS
from memory.people import roster
from schedules.school_year import excuses
from schedules.study_plans import class_plans, manual_edits, plan_store, versions
from schedules.study_plans.plan_store import Plan, outcomes
from schedules.study_plans.types import MAX_DAYS, exam_of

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
    size, now = None if show == "waiting" else PER_PAGE, app.services.clock.now()
    found, total = await read(
        versions.listed, own, show, size, (number - 1) * PER_PAGE, copies=False
    )
    waiting = await read(batch_decisions.waiting, viewer, now) if show == "waiting" else []
    people = await read(roster.profiles, {saved.person_id for saved, _ in found})
    sorted_out = {each.version.plan_id for each in waiting}
    return page(
        request,
        "plans.html",
        found=[(saved, waits) for saved, waits in found if saved.id not in sorted_out],
        waiting=waiting,
        at_once=MAX_AT_ONCE,
        people=people,
        show=show,
        number=number,
        pages=math.ceil(total / PER_PAGE) if size else 1,
    )


@router.post("/approve")
async def approve(
    request: Request,
    app: App,
    viewer: Signed,
    seen: Annotated[
        list[Annotated[str, Field(pattern=r"^.{1,64}:[1-9][0-9]{0,5}$")]],
        Form(max_length=MAX_AT_ONCE),
    ],
) -> Response:
    """Each of `seen` is a plan's id and a version, with a colon between."""
    named = [
        Seen(id=each.rpartition(":")[0], version=int(each.rpartition(":")[2])) for each in seen
    ]
    given = Decisions(action="approve", plans=named)
    results = await batch_decisions.decide(request, app, viewer, given)

    def load(sql: Connection) -> dict[str, list[tuple[str, str]]]:
        known = versions.standings(sql, [each.id for each in results if each.result != "not_found"])
        people = roster.profiles(sql, {each.person_id for each in known.values()})
        grouped: dict[str, list[tuple[str, str]]] = {}
        for each in results:
            standing = known.get((each.id, each.version))
            name = people[standing.person_id].name if standing else ""
            grouped.setdefault(each.result, []).append((each.id, name))
        return grouped

    return page(request, "plans_approved.html", results=await app.services.database.read(load))


@router.get("/{plan_id}")
async def review(
    request: Request, app: App, viewer: Signed, plan_id: str, version: int | None = None
) -> Response:
    case = await plan_case.case(app, viewer, plan_id)
    number, plan, state = _chosen(case, version)
    current = version is None or (case.waiting and version == case.history[-1].version)
    deciders = {each.decided_by for each in case.history if each.decided_by}
    by_week = groupby(plan["days"], lambda day: date.fromisoformat(day["date"]).isocalendar()[:2])
    weeks = [list(days) for _, days in by_week]
    read, texts = app.services.database.read, Texts(language(request))
    went = await read(outcomes, case.saved.id)
    excused = await read(excuses.of_plan, case.saved.id)
    went |= {day: "excused" for day in excused if went.get(day) == "paused"}
    busy = {} if case.for_class else await read(plan_store.busy, case.student.id, case.saved.id)
    cards = [case.card] if case.card and current else []
    sorted_out = await read(triage.sort, cards, app.services.clock.now())
    holders = await read(class_plans.copies, case.saved.id) if case.saved.is_class_plan else []
    sample = plan_summary.sample_day(plan, case.today)
    return page(
        request,
        "plan.html",
        case=case,
        plan=plan,
        number=number,
        state=state,
        current=current,
        editable=current and (case.card is not None or case.running),
        reasons=sorted_out[0].reasons if sorted_out else None,
        sample=sample and as_shown(texts, plan, sample),
        as_shown=partial(as_shown, texts, plan),
        copies=holders,
        people=await read(roster.profiles, [each.person_id for each in holders]),
        exams={exam_of(plan["limits"], name) for name in plan["subjects"]},
        mocks={mock["date"] for mock in plan["limits"].get("mock_exams", [])},
        max_detail=MAX_DETAIL,
        done=request.query_params.get("done"),
        deciders=await app.services.database.read(roster.profiles, deciders),
        facts=_facts(request, plan, case.zone, busy),
        topics=_topics(plan),
        hours=round(sum(task["minutes"] for day in plan["days"] for task in day["tasks"]) / 60, 1),
        difference=_difference(request, case, number),
        days={day["date"]: day for day in plan["days"]},
        outcomes=went,
        days_done={day for day, outcome in went.items() if outcome == "done"},
        months=_months(plan),
        weeks=weeks,
        opened=next((week for week in weeks if week[-1]["date"] > case.today), None),
        texts=texts,
        plain=plain,
        max_text=decisions.MAX_TEXT,
        max_title=MAX_TITLE,
    )


@router.post("/{plan_id}/decision")
async def decide(
    request: Request, app: App, viewer: Signed, plan_id: str, decision: Decision
) -> dict[str, str]:
    return {"outcome": await running_plans.decide(request, app, viewer, plan_id, decision)}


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
    case, texts = await plan_case.case(app, viewer, plan_id), Texts(language(request))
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
        return case.saved.version, case.latest, case.saved.status
    for each in reversed(case.history):
        if number in (None, each.version):
            return each.version, each.plan, each.status
    raise HTTPException(404, "There is no such version.")


def _topics(plan: Plan) -> list[str]:
    return [topic["title"] for topic in plan["topics"] if topic not in plan["left_out"]]


def _facts(request: Request, plan: Plan, zone: str, busy: Mapping[str, int]) -> dict[str, str]:
    limits, texts = plan["limits"], Texts(language(request))
    exams, goals = limits.get("exams", {}), plan.get("goals", {})
    papers = texts.series(map(texts.weekday, limits.get("paper_days", [])))
    return {
        texts.plain("paper_aim"): plan_summary.aims(texts, plan),
        **{
            name: plan_terms.goal_text(texts, goals.get(name, {}), exams.get(name))
            for name in plan["subjects"]
        },
        wording(request, "console_plan_mocks"): plan_terms.mocks(texts, limits),
        wording(request, "console_plan_papers"): papers,
        wording(request, "console_plan_learn_by"): limits.get("learn_by", ""),
        wording(request, "console_plan_dates"): f"{limits['start']} – {limits['end']}",
        wording(request, "console_plan_minutes_a_day"): plan_summary.minutes(texts, limits),
        texts.plain("paper_shares"): plan_summary.shares(texts, plan),
        wording(request, "console_plan_in_all"): plan_summary.with_others(texts, plan, busy),
        wording(request, "console_plan_rest_days"): texts.series(
            map(texts.weekday, limits["rest_days"])
        ),
        wording(request, "console_plan_days_off"): plan_summary.dates(
            texts, limits["blocked"], MAX_DAYS
        ),
        wording(request, "console_plan_holidays"): plan_summary.dates(
            texts, limits.get("holidays", []), MAX_DAYS
        ),
        wording(request, "console_plan_reminder"): f"{plan['remind_at']} ({zone})",
    }


def _difference(request: Request, case: Case, number: int) -> dict[str, object] | None:
    so_far = [each for each in case.history if each.version <= number]
    if len(so_far) < 2:
        return None
    old, new = so_far[-2:]
    before, after = (_facts(request, each.plan, case.zone, {}) for each in (old, new))
    had, has = _topics(old.plan), _topics(new.plan)
    return {
        "since": old.version,
        "said": new.made,
        "facts": [
            (key, before.get(key), now) for key, now in after.items() if before.get(key, "") != now
        ],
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
