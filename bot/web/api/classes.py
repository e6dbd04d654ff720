"""Classes, how their students stand, and their settings. The Class page shows the same."""

import uuid
from dataclasses import asdict
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, field_validator
from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing, clean
from bot.web.access import App, Bearer
from bot.web.api.spec import Page, Paging, problems
from graph.context.services import Services
from graph.general import settings
from graph.texts import Texts
from memory.messaging import outbox
from memory.people import roster
from schedules.progress import mistake_book, plan_progress
from schedules.progress.evidence import Summary
from schedules.progress.mastery import Common
from schedules.zones import find_zone

router = APIRouter(prefix="/classes", tags=["classes"])

Language = Literal["en", "zh"]
Policy = Literal["hints", "attempt", "direct"]


class Classroom(BaseModel):
    id: str
    platform: str
    title: str
    language: Language
    timezone: str
    policy: Policy = "hints"
    keeps_messages: bool = False
    helplines: str = Field("", description="Empty for the usual help lines.")

    @classmethod
    def of(cls, group: roster.Class) -> "Classroom":
        return cls.model_validate({**asdict(group), **group.options})


class ClassChanges(BaseModel):
    """What is left out, or null, stays as it is."""

    model_config = ConfigDict(extra="forbid")

    language: Language | None = None
    timezone: str | None = Field(None, max_length=64, examples=["Asia/Shanghai"])
    policy: Policy | None = None
    keeps_messages: bool | None = Field(
        None, description="The group is told of a change. False deletes what was kept."
    )
    helplines: str | None = Field(
        None, max_length=settings.MAX_HELPLINES, examples=["Childline 0800 1111"]
    )

    @field_validator("timezone")
    @classmethod
    def _zone(cls, name: str | None) -> str | None:
        if name is not None and (name := find_zone(name)) is None:
            raise ValueError("give a time zone such as Asia/Shanghai")
        return name

    @field_validator("helplines")
    @classmethod
    def _helplines(cls, lines: str | None) -> str | None:
        if lines and (lines := " ".join(clean(lines).split())):
            if settings.are_helplines(lines):
                return lines
            raise ValueError("give a phone number or a web address")
        return lines


class Student(BaseModel):
    id: str = Field(description="Their account, or with none their row of the class list.")
    name: str
    number: str = ""
    verdict: plan_progress.Verdict
    active_at: float | None
    plan_id: str | None = Field(description="Their latest plan in this class.")
    subjects: list[str]
    days_due: int
    days_done: int
    days_partly: int
    completion: float | None = Field(description="From 0 to 1; a day partly done counts half.")
    streak: int
    mastery: dict[str, float] = Field(description="From 0 to 1, by topic.")
    evidence: Summary = Field(
        plan_progress.NO_EVIDENCE,
        description="The days done or partly done, by what shows it, and the answers given.",
    )


class TopicStanding(BaseModel):
    topic: str
    mastery: float = Field(description="The mean among the students who have answered on it.")
    students: int


class Standing(BaseModel):
    students: int
    verdicts: dict[plan_progress.Verdict, int]
    completion: float | None
    topics: list[TopicStanding] = Field(description="Weakest first.")
    mistakes: list[Common]
    asked: list[plan_progress.Asked]
    questions: int = Field(description="Asked in the group in the last seven days.")


@router.get("")
async def list_classes(viewer: Bearer, window: Paging) -> Page[Classroom]:
    """The classes that the token's holder teaches; for the operator, all."""
    return Page(items=list(map(Classroom.of, window.of(viewer.classes))), total=len(viewer.classes))


@router.get("/{class_id}", responses=problems(404))
async def read_class(class_id: str, viewer: Bearer) -> Classroom:
    return Classroom.of(viewer.require(class_id))


@router.patch("/{class_id}", responses=problems(400, 404))
async def change_class(class_id: str, changes: ClassChanges, viewer: Bearer, app: App) -> Classroom:
    """Has the same effects as /settings in the group."""
    return await change(app.services, viewer.require(class_id).id, changes)


@router.get("/{class_id}/students", responses=problems(404))
async def list_students(class_id: str, viewer: Bearer, app: App, window: Paging) -> Page[Student]:
    students, _ = await report(app.services, viewer.require(class_id).id)
    return Page(items=window.of(students), total=len(students))


@router.get("/{class_id}/standing", responses=problems(404))
async def read_standing(class_id: str, viewer: Bearer, app: App) -> Standing:
    """The class as a whole: completion, topics, common mistakes and what is asked most."""
    return (await report(app.services, viewer.require(class_id).id))[1]


async def report(services: Services, class_id: str) -> tuple[list[Student], Standing]:
    read = services.database.read
    found = await read(plan_progress.of_class, class_id, services.tutors, services.clock.now())
    known = await read(mistake_book.of_class, class_id, services.tutors)
    students = [summary_of(each, known.students.get(each.id, {})) for each in found.students]
    levels: dict[str, list[float]] = {}
    verdicts: dict[plan_progress.Verdict, int] = {}
    for student in students:
        verdicts[student.verdict] = verdicts.get(student.verdict, 0) + 1
        for topic, level in student.mastery.items():
            levels.setdefault(topic, []).append(level)
    topics = [
        TopicStanding(topic=topic, mastery=round(sum(each) / len(each), 2), students=len(each))
        for topic, each in levels.items()
    ]
    return students, Standing(
        students=len(students),
        verdicts=verdicts,
        completion=_completion([plan for each in found.students for plan in each.plans]),
        topics=sorted(topics, key=lambda each: (each.mastery, each.topic)),
        mistakes=known.mistakes,
        asked=found.asked,
        questions=found.questions,
    )


def summary_of(student: plan_progress.Student, mastery: dict[str, float]) -> Student:
    plans = student.plans
    current = [plan for plan in plans if plan.status != "stopped"] or plans
    return Student(
        id=student.id,
        name=student.name,
        number=student.number,
        verdict=student.verdict,
        active_at=student.active_at,
        plan_id=current[-1].id if current else None,
        subjects=list(dict.fromkeys(subject for plan in current for subject in plan.subjects)),
        days_due=sum(plan.due for plan in plans),
        days_done=sum(plan.done for plan in plans),
        days_partly=sum(plan.partly for plan in plans),
        completion=_completion(plans),
        streak=max(
            (plan.streak for plan in plans if plan.status not in plan_progress.ENDED), default=0
        ),
        mastery={topic: round(level, 2) for topic, level in mastery.items()},
        evidence=plan_progress.evidence_of(plans),
    )


def _completion(plans: list[plan_progress.PlanStanding]) -> float | None:
    due = sum(plan.due for plan in plans)
    return round(sum(plan.done + plan.partly / 2 for plan in plans) / due, 2) if due else None


async def change(services: Services, class_id: str, changes: ClassChanges) -> Classroom:
    changed = await services.database.write(_change, class_id, changes, services.clock.now())
    services.deliver({class_id})
    return changed


def _change(sql: Connection, class_id: str, changes: ClassChanges, now: float) -> Classroom:
    old = roster.get_class(sql, class_id)
    assert old
    if changes.language:
        roster.change_class(sql, class_id, language=changes.language)
    if changes.timezone and changes.timezone != old.timezone:
        settings.set_class_zone(sql, class_id, changes.timezone, now)
    if changes.policy:
        roster.change_options(sql, class_id, {"policy": changes.policy})
    if changes.helplines is not None:
        roster.change_options(sql, class_id, {"helplines": changes.helplines})
    keep = changes.keeps_messages
    if keep is not None and keep != old.options.get("keeps_messages", False):
        settings.set_keeping(sql, class_id, keep)
        # Students must hear of it, as they do when it is set in the group.
        texts = Texts(changes.language or old.language)
        text = texts("messages_kept" if keep else "messages_not_kept")
        notice = Outgoing(Chat(old.platform, old.chat_id), text)
        outbox.add(sql, f"settings/{uuid.uuid4().hex}", class_id, asdict(notice), now)
    return Classroom.of(roster.get_class(sql, class_id) or old)
