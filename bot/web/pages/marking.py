"""Marking an assignment's hand-ins one after another, returning them, and its results."""

from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Request, Response
from pydantic import Json
from sqlalchemy import Connection

from bot.app import Homeroom
from bot.web.access import App, Signed
from bot.web.rendering import go, page
from bot.web.work import forms, lookup, marking
from bot.web.work.lookup import PageWork
from bot.web.work.setting import MAX_KEY, Words, refusal, tidy
from graph.homework.marking import doubted_key
from graph.texts import Texts
from schedules.assignments import file_store, hand_in_store, marks_store, results
from schedules.assignments.marks import MAX_COMMENT, Change
from schedules.assignments.marks_store import Paper
from schedules.assignments.types import Assignment, Marks

router = APIRouter()
Given = Annotated[Words, Form()]


@router.get("/work/{assignment_id}/mark")
async def show(request: Request, app: App, work: PageWork, student: Words = "") -> Response:
    """With no `student`, the first hand-in that waits."""
    return await _page(request, app, work, student)


@router.post("/work/{assignment_id}/mark")
async def confirm(
    request: Request,
    app: App,
    viewer: Signed,
    work: PageWork,
    student: Given = "",
    stamp: Given = "",
    keep: Given = "",
) -> Response:
    sent = {key: tidy(str(value)) for key, value in (await request.form()).items()}
    papers = await app.services.database.read(marks_store.papers_of, work)
    paper = _paper_of(papers, student)
    try:
        if not paper or paper.stamp != stamp:
            raise marking.stale(request)
        change = _change(request, paper.marks, sent)
        await marking.mark(request, app, viewer, work, student, stamp, change, send=not keep)
    except HTTPException as refused:
        return await _page(request, app, work, student if paper else "", sent, refused)
    if paper.pile == "returned":
        query = {"student": student, "done": "corrected" if change else "same"}
    else:
        query = {"student": _after(papers, paper), "done": "kept" if keep else "returned"}
    return go(f"/work/{work.id}/mark?{urlencode(query | {'last': student})}")


@router.post("/work/{assignment_id}/return")
async def return_pile(
    app: App, viewer: Signed, work: PageWork, stamps: Annotated[Json[dict[Words, str]], Form()]
) -> Response:
    done = len(await marking.give_back(app, viewer, work, stamps))
    return go(f"/work/{work.id}/mark?done=many&count={done}&left={len(stamps) - done}")


@router.post("/work")
async def return_ready(
    app: App, viewer: Signed, ready: Annotated[Json[dict[Words, dict[Words, str]]], Form()]
) -> Response:
    """`ready` has the stamps for each of several assignments."""
    several = [await lookup.find(app, viewer, key) for key in ready]
    done = sum([len(await marking.give_back(app, viewer, it, ready[it.id])) for it in several])
    return go(f"/work?done=many&count={done}&left={sum(map(len, ready.values())) - done}")


@router.get("/work/{assignment_id}/results")
async def show_results(request: Request, app: App, work: PageWork) -> Response:
    def load(sql: Connection) -> dict[str, Any]:
        handed = hand_in_store.of_assignments(sql, [work.id])
        ids = [each.person_id for each in handed]
        names = lookup.names(sql, work.class_id, app.services.tutors, ids)
        return {"results": results.of(work, handed), "names": names}

    found, now = await app.services.database.read(load), app.services.clock.now()
    return page(request, "work_results.html", work=work, now=now, weak=results.WEAK, **found)


@router.post("/work/{assignment_id}/results")
async def settle_key(
    app: App, viewer: Signed, work: PageWork, question: Given = "", answer: Given = ""
) -> Response:
    """Keeps a doubted key, or with `answer` changes it to what most of the class gave."""
    write, texts = app.services.database.write, Texts(viewer.require(work.class_id).language)
    if not answer:
        await write(marks_store.keep_key, work, question)
        return go(f"/work/{work.id}/results")
    await write(doubted_key.change, texts, work.id, question, answer[:MAX_KEY])
    return go(f"/work/{work.id}/mark?done=again")


@router.post("/work/{assignment_id}/retry")
async def retry(app: App, work: PageWork) -> Response:
    """For work that the model could not mark the first time."""

    def again(sql: Connection) -> None:
        failed = [it.hand_in.person_id for it in marks_store.papers_of(sql, work) if it.may_retry]
        marks_store.mark_again(sql, work.id, failed)

    await app.services.database.write(again)
    return go(f"/work/{work.id}/mark?done=again")


@router.get("/work/{assignment_id}/results.xlsx")
async def export(request: Request, app: App, viewer: Signed, work: PageWork) -> Response:
    return await marking.export(request, app, viewer, work)


def _paper_of(papers: list[Paper], person_id: str) -> Paper | None:
    return next((each for each in papers if each.hand_in.person_id == person_id), None)


def _after(papers: list[Paper], paper: Paper) -> str:
    """Whose work waits next. After the last it starts again, with any that were skipped."""
    at = papers.index(paper)
    waiting = (each for each in papers[at + 1 :] + papers[:at] if each.pile != "returned")
    return next((each.hand_in.person_id for each in waiting), "")


def _change(request: Request, marks: Marks, sent: Mapping[str, str]) -> Change | None:
    """None if every box is as it was shown."""

    def score(name: str, old: float | None) -> float | None:
        new = forms.number(request, sent[name]) if name in sent else old
        if new is None and old is not None:
            raise refusal(request, "console_mark_score_needed")
        return None if new == old else new

    scores, comments = {}, {}
    for mark in marks["questions"]:
        key = mark["question"]
        if (new := score(f"score/{key}", mark["score"])) is not None:
            scores[key] = new
        comment = sent.get(f"comment/{key}", mark["comment"])
        if key in scores or comment != tidy(mark["comment"]):
            comments[key] = comment
    change = Change(
        scores=scores,
        comments=comments,
        score=score("score", marks["score"]),
        out_of=score("out_of", marks["out_of"]),
        comment=None if sent.get("comment") == tidy(marks["comment"]) else sent.get("comment"),
    )
    return None if change == Change() else change


async def _page(
    request: Request,
    app: Homeroom,
    work: Assignment,
    student: str,
    sent: Mapping[str, str] | None = None,
    refused: HTTPException | None = None,
) -> Response:
    def load(sql: Connection) -> dict[str, Any]:
        papers = marks_store.papers_of(sql, work)
        first = next((each for each in papers if each.pile != "returned"), None)
        paper = _paper_of(papers, student) if student else first
        if student and not paper:
            raise HTTPException(404, "There is no such hand-in.")
        ids = [each.hand_in.person_id for each in papers]
        return {
            "papers": papers,
            "paper": paper,
            "following": _after(papers, paper) if paper else "",
            "names": lookup.names(sql, work.class_id, app.services.tutors, ids),
            "handed": file_store.listed(sql, work.id, "work", paper.hand_in.person_id)
            if paper
            else [],
            "key_files": file_store.listed(sql, work.id, "key"),
        }

    return page(
        request,
        "work_mark.html",
        refused.status_code if refused else 200,
        problem=refused.detail if refused else "",
        work=work,
        now=app.services.clock.now(),
        sent=sent or {},
        numbers=results.numbers(work),
        max_comment=MAX_COMMENT,
        **await app.services.database.read(load),
    )
