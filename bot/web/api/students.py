"""One student's record, and a report for their parent. The student's page shows the same."""

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from adapters.messages import clean
from bot.web.access import App, Bearer
from bot.web.api.classes import Language, Student, summary_of
from bot.web.api.spec import problems
from graph.context.services import Services
from graph.models import Models, metering
from graph.reports import writing
from graph.texts import Texts
from memory.people import usage
from memory.people.roster import Class
from schedules.progress import student_record
from schedules.progress.mastery import Common
from schedules.progress.student_record import Exam, Question, Record, Work

router = APIRouter(prefix="/classes/{class_id}/students", tags=["classes"])


class StudentRecord(BaseModel):
    student: Student
    plan_ids: list[str]
    days: dict[str, str] = Field(
        description='The study days of the last four weeks: done, partly, skipped, or "" if missed.'
    )
    work: list[Work]
    exams: list[Exam]
    mistakes: list[Common]
    asked: list[Question] = Field(description="In the group, in the last four weeks.")


class ReportRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: Language | None = Field(None, description="The class's own, if left out.")
    wishes: str = Field("", max_length=writing.MAX_WISHES, examples=["Keep it encouraging"])


class Report(BaseModel):
    text: str
    by_model: bool = Field(description="Whether a model worded it. No figure is a model's.")


@router.get("/{student_key}", responses=problems(404))
async def read_student(class_id: str, student_key: str, viewer: Bearer, app: App) -> StudentRecord:
    """Lists have the latest first. Nothing is from a private conversation or another class."""
    record = await record_of(app.services, viewer.require(class_id), student_key)
    return StudentRecord(
        student=summary_of(record.standing, record.mastery),
        plan_ids=[plan.id for plan in reversed(record.standing.plans)],
        days=record.days,
        work=record.work,
        exams=record.exams,
        mistakes=record.mistakes,
        asked=record.asked,
    )


@router.post("/{student_key}/report", responses=problems(400, 404))
async def draft_report(
    class_id: str, student_key: str, asked: ReportRequest, viewer: Bearer, app: App
) -> Report:
    """A draft for the student's parent. It is neither stored nor sent."""
    group = viewer.require(class_id)
    return await draft(
        app.services, group, await record_of(app.services, group, student_key), asked
    )


async def record_of(services: Services, group: Class, key: str) -> Record:
    now = services.clock.now()
    if record := await services.database.read(student_record.of, group, key, services.tutors, now):
        return record
    raise HTTPException(404, "There is no such student in this class.")


async def draft(services: Services, group: Class, record: Record, asked: ReportRequest) -> Report:
    """The model's tokens count towards the class's budget. Once that is spent, code writes it."""
    holders, day, quotas = (
        [f"class/{group.id}", usage.EVERYONE],
        services.quota_day,
        services.quotas,
    )
    own, total = await services.database.read(usage.on, holders, day)
    is_spent = 0 < quotas.class_tokens <= own.tokens or 0 < quotas.total_tokens <= total.tokens
    models, texts = (
        Models({}) if is_spent else services.models,
        Texts(asked.language or group.language),
    )
    with metering() as calls:
        text, by_model = await writing.for_parent(
            services, models, texts, group, record, clean(asked.wishes)
        )
    if tokens := sum(call.tokens_in + call.tokens_out for call in calls):
        await services.database.write(usage.add, holders, day, usage.Usage(tokens=tokens))
    return Report(text=text, by_model=by_model)
