"""What a tutor is shown in chat while marking: what waits, and one student's work."""

import contextlib
from collections.abc import Sequence
from statistics import fmean

from adapters.messages import File, escape
from graph.context.turn import Turn
from graph.homework.marking import returned
from graph.practice import question_text
from graph.texts import Markdown, Texts, shorten
from knowledge.errors import BadFile
from schedules.assignments import file_store
from schedules.assignments.marks import fraction
from schedules.assignments.marks_store import Paper, Waiting
from schedules.assignments.results import QuestionResult
from schedules.assignments.types import Assignment, Marks

MAX_LISTED = 12
MAX_WORK = 1500
MAX_FILES = 6


def title(turn: Turn, assignment: Assignment) -> str:
    """With its class, if the tutor has several."""
    own = [each.title for each in turn.taught if each.id == assignment.class_id]
    return " · ".join(filter(None, [*own * (len(turn.taught) > 1), shorten(assignment.title, 40)]))


def summary(turn: Turn, waiting: Sequence[Waiting]) -> str:
    texts, lines = turn.texts, []
    for each in waiting[:MAX_LISTED]:
        ready = [paper.marks for paper in each.papers if paper.pile == "ready"]
        shares = [m["score"] / m["out_of"] for m in ready if m["score"] is not None and m["out_of"]]
        counts = [
            texts.plain(f"marking_count_{pile}", count=count)
            for pile in ("ready", "doubtful", "unscored", "marking")
            if (count := each.count(pile))
        ]
        if shares:
            counts[0] = texts.plain("marking_mean", count=counts[0], mean=f"{fmean(shares):.0%}")
        name = title(turn, each.assignment)
        lines.append(texts("marking_line", title=name, counts=texts.series(counts)))
    if len(waiting) > MAX_LISTED:
        lines.append(texts("marking_more", count=len(waiting) - MAX_LISTED))
    unscored = (p for each in waiting for p in each.papers if p.pile == "unscored")
    if why := doubts(texts, [doubt for paper in unscored for doubt in paper.doubts]):
        lines.append(texts("marking_why_unscored", why=why))
    general = (p for each in waiting for p in each.papers if p.has_only_general_doubts)
    if why := doubts(texts, [doubt for paper in general for doubt in paper.doubts]):
        lines.append(texts("marking_why_models", why=why))
    return "\n".join([texts("marking_heading"), *lines])


def doubts(texts: Texts, raised: Sequence[str]) -> str:
    return " ".join(texts.plain(f"doubt_{each}") for each in dict.fromkeys(raised))


def work(turn: Turn, assignment: Assignment, paper: Paper, name: str, marks: Marks) -> str:
    texts, hand_in = turn.texts, paper.hand_in
    heading: list[str] = [texts("marking_whose", name=name, title=title(turn, assignment))]
    heading += [texts("marking_late")] * hand_in.is_late(assignment)
    heading += [texts("marking_was_returned")] * (paper.pile == "returned")
    blocks = [" · ".join(heading)]
    if why := " ".join(filter(None, [doubts(texts, paper.doubts), paper.marks.get("note")])):
        blocks[0] += f"\n⚠️ {escape(why)}"
    if text := hand_in.text[:MAX_WORK]:
        blocks.append("\n".join(f"> {escape(line)}" for line in text.splitlines()))
    if len(hand_in.text) > MAX_WORK:
        blocks.append(texts("marking_rest_in_console"))
    blocks.append(returned.marks_text(texts, assignment, marks, for_tutor=True))
    how = "marking_how_questions" if len(marks["questions"]) > 1 else "marking_how"
    example = fraction(round(0.8 * (marks["out_of"] or 10)), None if marks["out_of"] else 10)
    return Markdown("\n\n".join([*blocks, texts(how, example=example)]))


async def files(turn: Turn, paper: Paper) -> tuple[File, ...]:
    """The photos and files of the work. The tutor is told of any that are left out."""
    read, hand_in = turn.services.database.read, paper.hand_in
    listed = await read(file_store.listed, hand_in.assignment_id, "work", hand_in.person_id)
    found = []
    for each in await read(file_store.read, [each.id for each in listed[:MAX_FILES]]):
        file = File.of("file", each.name or "work", each.data)
        if each.kind == "photo":
            scale = turn.services.library.readers.photo_for_model
            with contextlib.suppress(BadFile):
                file = File.of(
                    "photo", "work.jpg", await scale(each.data, each.name, turn.student.id)
                )
        found.append(file)
    if len(found) < len(listed):
        turn.replies.close_with(turn.texts("marking_files_left", count=len(listed) - len(found)))
    return tuple(found)


def stem(result: QuestionResult, limit: int) -> Markdown:
    """Its topic, and its wording if that fits: a formula cannot be cut."""
    text = " ".join(result.stem.split())
    fits = len(text) <= limit or "$" not in text
    worded = question_text.literal(shorten(text, limit)) if fits else ""
    return Markdown(" · ".join(filter(None, [escape(result.topic), worded])))
