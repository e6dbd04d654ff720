"""Study plans: read them, decide on them, stop them."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Request
from pydantic import BaseModel, Field

from adapters.text import plain
from bot.web import deciding
from bot.web.access import App, Bearer
from bot.web.deciding import Decision, Outcome, Status
from memory import roster
from schedules import versions
from schedules.layout import Kind, Phase
from schedules.plans import Plan, Saved
from schedules.versions import Version


class PlanRefusal(BaseModel):
    detail: str | list[dict[str, Any]]


def refusals(**more: str) -> dict[int | str, dict[str, Any]]:
    """Responses for the schema. Further ones are named like `_409`."""
    reasons = {
        "_400": "The body cannot be read.",
        "_401": "No valid token.",
        "_404": "It does not exist, or is another class's.",
        "_422": "The input is refused; `detail` says why.",
    }
    return {
        int(code[1:]): {"model": PlanRefusal, "description": reason}
        for code, reason in (reasons | more).items()
    }


router = APIRouter(prefix="/plans", tags=["plans"], responses=refusals())
Limit = Annotated[int, Query(ge=1, le=100)]
Offset = Annotated[int, Query(ge=0, le=1_000_000)]


class PlanTask(BaseModel):
    kind: Kind
    subject: str
    title: str
    source: str
    minutes: int
    detail: str = ""


class PlanDay(BaseModel):
    date: str
    phase: Phase
    tasks: list[PlanTask]


class PlanLimits(BaseModel):
    start: str
    end: str
    exam: bool = Field(description="Whether `end` is an exam, and so no study day.")
    minutes: int
    rest_days: list[int] = Field(description="Monday is 0.")
    blocked: list[str]


class PlanContent(BaseModel):
    subjects: list[str]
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


class PlanPage(BaseModel):
    items: list[PlanSummary]
    total: int


class PlanDetail(PlanSummary):
    latest_version: int = Field(description="Above `version` once a running plan has a change.")
    content: PlanContent


class VersionSummary(BaseModel):
    version: int
    status: str
    changes: list[str]
    created_at: float
    decided_by: str | None
    decided_at: float | None


class VersionPage(BaseModel):
    items: list[VersionSummary]
    total: int


class VersionDetail(VersionSummary):
    content: PlanContent


class PlanDecided(BaseModel):
    outcome: Outcome = Field(description="`pending`: accepted, and still being carried out.")
    plan: PlanDetail


@router.get("")
async def list_plans(
    app: App,
    viewer: Bearer,
    class_id: Annotated[str | None, Query(max_length=200)] = None,
    status: Status | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> PlanPage:
    """Newest first. `waiting` includes running plans with a change that waits."""
    own = None if viewer.operator else viewer.class_ids
    wanted, read = [viewer.require(class_id).id] if class_id else own, app.services.database.read
    found, total = await read(versions.listed, wanted, status, limit, offset)
    people = await read(roster.profiles, {saved.person_id for saved, _ in found})
    items = [_summary(saved, people[saved.person_id].name, waits) for saved, waits in found]
    return PlanPage(items=items, total=total)


@router.get("/{plan_id}")
async def read_plan(app: App, viewer: Bearer, plan_id: str) -> PlanDetail:
    """The plan as it is in force, or as it waits if it has not begun."""
    found = await deciding.case(app, viewer, plan_id)
    return PlanDetail(
        **dict(_summary(found.saved, found.student.name, found.waiting)),
        latest_version=found.history[-1].version if found.history else found.saved.version,
        content=_content(found.saved.plan),
    )


@router.get("/{plan_id}/versions")
async def list_versions(
    app: App, viewer: Bearer, plan_id: str, limit: Limit = 50, offset: Offset = 0
) -> VersionPage:
    """Oldest first."""
    history = (await deciding.case(app, viewer, plan_id)).history
    return VersionPage(items=list(map(_version, history[offset:][:limit])), total=len(history))


@router.get("/{plan_id}/versions/{number}")
async def read_version(
    app: App, viewer: Bearer, plan_id: str, number: Annotated[int, Path(ge=1)]
) -> VersionDetail:
    for version in (await deciding.case(app, viewer, plan_id)).history:
        if version.version == number:
            return VersionDetail(**dict(_version(version)), content=_content(version.plan))
    raise HTTPException(404, "There is no such version.")


@router.post("/{plan_id}/decision", responses=refusals(_409="That version no longer waits."))
async def decide_plan(
    request: Request, app: App, viewer: Bearer, plan_id: str, decision: Decision
) -> PlanDecided:
    """Approve, reject, edit or give feedback. The first answer wins, here or in the chat."""
    outcome = await deciding.decide(request, app, viewer, plan_id, decision)
    return PlanDecided(outcome=outcome, plan=await read_plan(app, viewer, plan_id))


@router.post("/{plan_id}/stop", responses=refusals(_409="It has ended already."))
async def stop_plan(request: Request, app: App, viewer: Bearer, plan_id: str) -> PlanDetail:
    """End a plan and its daily reminder, and tell the student."""
    await deciding.stop(request, app, viewer, plan_id)
    return await read_plan(app, viewer, plan_id)


def _summary(saved: Saved, name: str, waits: bool) -> PlanSummary:
    return PlanSummary(
        id=saved.id,
        class_id=saved.class_id,
        student_id=saved.person_id,
        student_name=name,
        subjects=saved.plan["subjects"],
        status=saved.status,
        version=saved.version,
        awaits_decision=waits,
    )


def _version(version: Version) -> VersionSummary:
    fields = {name: getattr(version, name) for name in VersionSummary.model_fields}
    return VersionSummary.model_validate(fields | {"changes": list(map(plain, version.changes))})


def _content(plan: Plan) -> PlanContent:
    """Only what a card shows: not the student's own words, nor their other plans' minutes."""
    return PlanContent.model_validate(
        {
            **plan,
            "topics": [each["title"] for each in plan["topics"] if each not in plan["left_out"]],
            "left_out": [each["title"] for each in plan["left_out"]],
            "concerns": list(map(plain, plan.get("concerns", []))),
            "rubric": plan.get("rubric", []),
        }
    )
