"""Study plans: read them, decide on them, stop them."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Request
from pydantic import BaseModel, Field

from adapters.text import plain
from bot.web import batch_decisions, decisions, follow_delivery, plan_case, running_plans
from bot.web.access import App, Bearer
from bot.web.api.spec import ClassFilter, Page, Paging, problems
from bot.web.batch_decisions import Decided, Decisions
from bot.web.decisions import Decision, Outcome, Status
from graph.plans.approving.running_edits import as_it_runs
from memory.messaging.undelivered import Progress
from memory.people import roster
from schedules.study_plans import versions
from schedules.study_plans.layout import Kind, Phase
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.types import week_of
from schedules.study_plans.versions import Version

router = APIRouter(prefix="/plans", tags=["plans"], responses=problems(404))


class PlanTask(BaseModel):
    kind: Kind
    subject: str
    title: str
    source: str
    minutes: int
    detail: str = ""
    edited: bool = Field(False, description="Whether a tutor worded it.")


class PlanDay(BaseModel):
    date: str
    phase: Phase
    tasks: list[PlanTask]


class PlanMock(BaseModel):
    date: str
    name: str
    subjects: list[str]


class PlanGoal(BaseModel):
    present: str = ""
    target: str = ""
    stress: list[str] = []
    skip: list[str] = []


class PlanLimits(BaseModel):
    start: str
    end: str
    exam: bool = Field(description="Whether `end` is an exam, and so no study day.")
    minutes: int = Field(description="Of the longest day.")
    weekday_minutes: list[int] = Field([], description="Monday first; 0 on a rest day.")
    rest_days: list[int] = Field(description="Monday is 0.")
    blocked: list[str]
    holidays: list[str] = []
    exams: dict[str, str] = Field({}, description="By subject, where they differ.")
    mock_exams: list[PlanMock] = []
    daily_limit: int | None = Field(None, description="For all of the student's plans together.")


class PlanContent(BaseModel):
    subjects: list[str]
    aims: dict[str, str] = Field({}, description="By subject.")
    goals: dict[str, PlanGoal] = Field({}, description="By subject.")
    limits: PlanLimits
    remind_at: str
    topics: list[str]
    left_out: list[str]
    notes: list[str]
    concerns: list[str]
    rubric: list[str]
    days: list[PlanDay]


class PlanSummary(BaseModel):
    id: str
    class_id: str | None
    student_id: str
    student_name: str
    subjects: list[str]
    status: str
    version: int
    awaits_decision: bool
    copy_of: str | None = Field(None, description="The class plan that it follows.")


class PlanDetail(PlanSummary):
    latest_version: int = Field(description="Above `version` once a running plan has a change.")
    content: PlanContent
    delivery: Progress | None = Field(None, description=follow_delivery.MEANING)


class VersionSummary(BaseModel):
    version: int
    status: str
    changes: list[str]
    created_at: float
    decided_by: str | None
    decided_at: float | None


class VersionDetail(VersionSummary):
    content: PlanContent


class PlanDecided(BaseModel):
    outcome: Outcome = Field(description="`pending`: accepted, and still being carried out.")
    plan: PlanDetail
    unchanged: list[str] = Field([], description="Why feedback changed nothing, if so.")


class PlansDecided(BaseModel):
    results: list[Decided]


@router.get("")
async def list_plans(
    app: App,
    viewer: Bearer,
    window: Paging,
    class_id: ClassFilter = None,
    status: Status | None = None,
) -> Page[PlanSummary]:
    """Newest first. `waiting` includes running plans with a change that waits."""
    own = None if viewer.operator else viewer.class_ids
    wanted, read = [viewer.require(class_id).id] if class_id else own, app.services.database.read
    found, total = await read(versions.listed, wanted, status, window.limit, window.offset)
    people = await read(roster.profiles, {saved.person_id for saved, _ in found})
    items = [_summary(saved, people[saved.person_id].name, waits) for saved, waits in found]
    return Page(items=items, total=total)


@router.get("/{plan_id}")
async def read_plan(app: App, viewer: Bearer, plan_id: str) -> PlanDetail:
    """The plan as it is in force, or as it waits if it has not begun."""
    found = await plan_case.case(app, viewer, plan_id)
    return PlanDetail(
        **dict(_summary(found.saved, found.student.name, found.waiting)),
        latest_version=found.history[-1].version if found.history else found.saved.version,
        content=_content(as_it_runs(found.saved, found.today)),
        delivery=found.delivery,
    )


@router.get("/{plan_id}/versions")
async def list_versions(
    app: App, viewer: Bearer, plan_id: str, window: Paging
) -> Page[VersionSummary]:
    """Oldest first."""
    history = (await plan_case.case(app, viewer, plan_id)).history
    return Page(items=list(map(_version, window.of(history))), total=len(history))


@router.get("/{plan_id}/versions/{number}")
async def read_version(
    app: App, viewer: Bearer, plan_id: str, number: Annotated[int, Path(ge=1)]
) -> VersionDetail:
    for version in (await plan_case.case(app, viewer, plan_id)).history:
        if version.version == number:
            return VersionDetail(**dict(_version(version)), content=_content(version.plan))
    raise HTTPException(404, "There is no such version.")


@router.post("/{plan_id}/decision", responses=problems(400, 409))
async def decide_plan(
    request: Request, app: App, viewer: Bearer, plan_id: str, decision: Decision
) -> PlanDecided:
    """Approve, reject, edit or give feedback. The first answer wins, here or in the chat."""
    outcome = await running_plans.decide(request, app, viewer, plan_id, decision)
    decided = PlanDecided(outcome=outcome, plan=await read_plan(app, viewer, plan_id))
    if decision.action == "feedback" and outcome == "done":
        decided.unchanged = list(map(plain, (await plan_case.case(app, viewer, plan_id)).unchanged))
    return decided


@router.post("/decisions", responses=problems(400, 409))
async def decide_plans(
    request: Request, app: App, viewer: Bearer, given: Decisions
) -> PlansDecided:
    """Approve or reject these exact versions. `GET /prompts` says which are routine."""
    return PlansDecided(results=await batch_decisions.decide(request, app, viewer, given))


@router.post("/{plan_id}/stop", responses=problems(409))
async def stop_plan(request: Request, app: App, viewer: Bearer, plan_id: str) -> PlanDetail:
    """End a plan and its daily reminder, and tell the student."""
    await decisions.stop(request, app, viewer, plan_id)
    return await read_plan(app, viewer, plan_id)


def _summary(saved: SavedPlan, name: str, waits: bool) -> PlanSummary:
    return PlanSummary(
        id=saved.id,
        class_id=saved.class_id,
        student_id=saved.person_id,
        student_name=name,
        subjects=saved.plan["subjects"],
        status=saved.status,
        version=saved.version,
        awaits_decision=waits,
        copy_of=saved.copy_of,
    )


def _version(version: Version) -> VersionSummary:
    fields = {name: getattr(version, name) for name in VersionSummary.model_fields}
    return VersionSummary.model_validate(fields | {"changes": list(map(plain, version.made))})


def _content(plan: Plan) -> PlanContent:
    """Only what a card shows: not the student's own words, nor their other plans' minutes."""
    return PlanContent.model_validate(
        {
            **plan,
            "aims": plan.get("aims", {}),
            "limits": {**plan["limits"], "weekday_minutes": week_of(plan["limits"])},
            "topics": [each["title"] for each in plan["topics"] if each not in plan["left_out"]],
            "left_out": [each["title"] for each in plan["left_out"]],
            "concerns": list(map(plain, plan.get("concerns", []))),
            "rubric": plan.get("rubric", []),
        }
    )
