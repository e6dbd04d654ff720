"""Setting, changing and collecting assignments."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response, UploadFile
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from bot.app import Homeroom
from bot.web.access import App, Bearer
from bot.web.api.spec import ClassFilter, Page, Paging, problems
from bot.web.decisions import Outcome
from bot.web.work import files, lookup, setting
from bot.web.work.lookup import ApiWork
from bot.web.work.setting import AssignmentChange, NewAssignment
from schedules.assignments import assignment_store, collecting, file_store
from schedules.assignments.collecting import Collected
from schedules.assignments.file_store import StoredFile
from schedules.assignments.types import Assignment, AssignmentStatus

router = APIRouter(prefix="/assignments", tags=["assignments"], responses=problems(404))

State = Literal["missing", "no_account", "excused", "late", "on_time"]
_STATES: tuple[State, ...] = ("missing", "no_account", "excused", "late", "on_time")


class AssignmentSummary(BaseModel):
    id: str
    class_id: str
    title: str
    due_at: float
    status: AssignmentStatus
    students: dict[State, int] = Field(description="How many are in each state.")

    @classmethod
    def of(cls, collected: Collected) -> "AssignmentSummary":
        counts = {state: len(getattr(collected, state)) for state in _STATES}
        work = collected.assignment
        named = {name: getattr(work, name) for name in cls.model_fields if name != "students"}
        return cls(students=counts, **named)


class AssignedQuestion(BaseModel):
    id: str
    stem: str
    options: dict[str, str]
    answer: str
    points: float


class AssignmentDetail(AssignmentSummary):
    instructions: str
    rubric: str
    total: float | None
    questions: list[AssignedQuestion]
    files: list[StoredFile] = Field(description="Its sheets and keys.")


class AssignedStudent(BaseModel):
    id: str | None = Field(description="Null for one who has no account.")
    name: str
    number: str
    state: State


class AssignmentOutcome(BaseModel):
    outcome: Outcome = Field(description="`pending`: accepted, and still being carried out.")
    ids: list[str] = Field(description="One assignment for each class.")


class HeldFile(BaseModel):
    id: str


@router.get("")
async def list_assignments(
    app: App,
    viewer: Bearer,
    window: Paging,
    class_id: ClassFilter = None,
    status: AssignmentStatus | None = None,
) -> Page[AssignmentSummary]:
    """Latest deadline first. Those that are cancelled come only if `status` asks for them."""
    class_ids = [viewer.require(class_id).id] if class_id else viewer.class_ids
    wanted: list[AssignmentStatus] = [status] if status else ["open", "closed"]

    def load(sql: Connection) -> Page[AssignmentSummary]:
        found, total = lookup.latest(sql, class_ids, wanted, window.offset, window.limit)
        collected = collecting.of(sql, found, app.services.tutors)
        return Page(items=[AssignmentSummary.of(each) for each in collected], total=total)

    return await app.services.database.read(load)


@router.post("", responses=problems(400, 409))
async def set_assignment(
    request: Request, app: App, viewer: Bearer, given: NewAssignment
) -> AssignmentOutcome:
    """Sets and announces it. A repeat with the same `idempotency_key` sets nothing more."""
    class_ids = dict.fromkeys(given.class_ids)
    ids = [setting.id_of(viewer, given.idempotency_key, viewer.require(it).id) for it in class_ids]
    if earlier := await app.services.database.read(assignment_store.get_all, ids):
        same = {(each.title, each.due_at) for each in earlier} == {(given.title, given.due_at)}
        if not same or len(earlier) < len(ids):
            raise HTTPException(409, "That `idempotency_key` was used for other work.")
        return AssignmentOutcome(outcome="done", ids=ids)
    drafts = await setting.drafts_of(request, app, viewer, given)
    return AssignmentOutcome(outcome=await setting.set_work(request, app, viewer, drafts), ids=ids)


@router.post("/uploads", responses=problems(400, 413))
async def upload_for_assignment(
    request: Request, app: App, viewer: Bearer, file: UploadFile
) -> HeldFile:
    """Holds a file, to be named once in `sheets` or `key_files`."""
    held = await files.hold(request, app, viewer, file.filename or "file", await file.read())
    return HeldFile(id=held.key)


@router.get("/{assignment_id}")
async def read_assignment(app: App, work: ApiWork) -> AssignmentDetail:
    read = app.services.database.read
    return AssignmentDetail(
        **dict(AssignmentSummary.of(await _collected(app, work))),
        instructions=work.instructions,
        rubric=work.rubric,
        total=work.total,
        questions=[AssignedQuestion.model_validate({**q, **q["item"]}) for q in work.questions],
        files=await read(file_store.listed, work.id, "sheet")
        + await read(file_store.listed, work.id, "key"),
    )


@router.patch("/{assignment_id}", responses=problems(400, 409))
async def change_assignment(
    request: Request, app: App, viewer: Bearer, work: ApiWork, change: AssignmentChange
) -> AssignmentOutcome:
    """Changes, closes or cancels it."""
    outcome = await setting.change(request, app, viewer, work, change)
    return AssignmentOutcome(outcome=outcome, ids=[work.id])


@router.post("/{assignment_id}/remind", responses=problems(409))
async def remind_missing(
    request: Request, app: App, viewer: Bearer, work: ApiWork
) -> AssignmentOutcome:
    outcome = await setting.remind(request, app, viewer, work)
    return AssignmentOutcome(outcome=outcome, ids=[work.id])


@router.get("/{assignment_id}/students")
async def list_assigned(app: App, work: ApiWork, window: Paging) -> Page[AssignedStudent]:
    """Everyone whom it is for, those who are missing first."""
    collected = await _collected(app, work)
    found = [
        AssignedStudent(id=each.person_id or None, name=each.name, number=each.number, state=state)
        for state in _STATES
        for each in getattr(collected, state)
    ]
    return Page(items=window.of(found), total=len(found))


@router.get("/{assignment_id}/files/{file_id:path}", response_class=Response)
async def read_assignment_file(app: App, work: ApiWork, file_id: str) -> Response:
    """A sheet, a key, or a file that a student handed in."""
    return await files.serve(app, work, file_id)


async def _collected(app: Homeroom, work: Assignment) -> Collected:
    return (await app.services.database.read(collecting.of, [work], app.services.tutors))[0]
