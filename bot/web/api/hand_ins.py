"""An assignment's hand-ins, their marks, and its results."""

from collections import defaultdict

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from adapters.messages import clean
from bot.web.access import App, Bearer
from bot.web.api.spec import Page, Paging, problems
from bot.web.work import lookup, marking
from bot.web.work.lookup import ApiWork
from bot.web.work.setting import MAX_LISTED, Words
from schedules.assignments import file_store, hand_in_store, marks_store, results
from schedules.assignments.file_store import StoredFile
from schedules.assignments.marks import Change
from schedules.assignments.marks_store import Pile
from schedules.assignments.results import QuestionResult

router = APIRouter(
    prefix="/assignments/{assignment_id}", tags=["assignments"], responses=problems(404)
)


class MarkedQuestion(BaseModel):
    question: str
    given: str
    score: float | None
    out_of: float
    comment: str
    by: str
    doubt: str = ""


class ShownMarks(BaseModel):
    questions: list[MarkedQuestion]
    score: float | None
    out_of: float | None
    comment: str


class HandedIn(BaseModel):
    student_id: str
    name: str
    handed_at: float
    late: bool
    text: str
    given: dict[str, str] = Field(description="Their answers, by the id of each question.")
    files: list[StoredFile]
    pile: Pile
    doubts: list[str]
    marks: ShownMarks = Field(description="Only a proposal, until `pile` is `returned`.")
    stamp: str = Field(description="Changes with the work or its marks. Send it back with yours.")


class GivenMarks(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    stamp: str
    scores: dict[Words, float] = Field({}, description="By `question`.")
    comments: dict[Words, Words] = {}
    score: float | None = Field(None, description="For the whole, in place of the questions' sum.")
    out_of: float | None = None
    comment: Words | None = None
    send: bool = Field(True, description="False keeps them without returning the work.")


class Stamps(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stamps: dict[Words, str] = Field(max_length=MAX_LISTED, description="By `student_id`.")


class Returned(BaseModel):
    returned: list[str]
    stale: list[str] = Field(description="These have changed since their stamp, and were left.")


class AssignmentResults(BaseModel):
    handed: int
    scored: int
    unconfirmed: int = Field(description="How many of the marks used no tutor has confirmed.")
    average: float | None
    out_of: float | None
    questions: list[QuestionResult]
    to_teach: list[QuestionResult] = Field(description="Worth teaching again, weakest first.")


@router.get("/hand-ins")
async def list_hand_ins(app: App, work: ApiWork, window: Paging) -> Page[HandedIn]:
    """Doubtful ones first."""

    def load(sql: Connection) -> Page[HandedIn]:
        papers, sent = marks_store.papers_of(sql, work), defaultdict(list)
        ids = [each.hand_in.person_id for each in papers]
        names = lookup.names(sql, work.class_id, app.services.tutors, ids)
        for file in file_store.listed(sql, work.id, "work"):
            sent[file.person_id].append(file)
        items = [
            HandedIn(
                student_id=paper.hand_in.person_id,
                name=names[paper.hand_in.person_id],
                handed_at=paper.hand_in.handed_at,
                late=paper.hand_in.is_late(work),
                text=paper.hand_in.text,
                given=paper.hand_in.given,
                files=sent[paper.hand_in.person_id],
                pile=paper.pile,
                doubts=paper.doubts,
                marks=ShownMarks.model_validate(paper.marks),
                stamp=paper.stamp,
            )
            for paper in window.of(papers)
        ]
        return Page(items=items, total=len(papers))

    return await app.services.database.read(load)


@router.post("/hand-ins/{student_id}/marks", status_code=204, responses=problems(400, 409))
async def mark_hand_in(
    request: Request, app: App, viewer: Bearer, work: ApiWork, student_id: str, marks: GivenMarks
) -> None:
    """Confirms and returns it, with any changes. For returned work, they are a correction."""
    change = Change(**marks.model_dump(exclude={"stamp", "send"}))
    made = None if change == Change() else change
    person_id = clean(student_id)
    await marking.mark(request, app, viewer, work, person_id, marks.stamp, made, send=marks.send)


@router.post("/return", responses=problems(400))
async def return_hand_ins(app: App, viewer: Bearer, work: ApiWork, given: Stamps) -> Returned:
    """Confirms and returns several, with their marks as they are."""
    done = await marking.give_back(app, viewer, work, given.stamps)
    return Returned(returned=done, stale=sorted(given.stamps.keys() - done))


@router.get("/results")
async def read_results(app: App, work: ApiWork) -> AssignmentResults:
    def load(sql: Connection) -> results.Results:
        return results.of(work, hand_in_store.of_assignments(sql, [work.id]))

    found = await app.services.database.read(load)
    return AssignmentResults.model_validate(found, from_attributes=True)


@router.get("/results.xlsx", response_class=Response)
async def export_results(request: Request, app: App, viewer: Bearer, work: ApiWork) -> Response:
    return await marking.export(request, app, viewer, work)
