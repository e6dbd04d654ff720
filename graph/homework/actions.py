"""Setting assignments and seeing who is missing, as actions."""

import hashlib
import re
from datetime import date, datetime, time
from typing import Literal, cast

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal
from graph.actions.declaration import Action, Step, Words
from graph.context.turn import Turn
from graph.flow import Flow
from graph.homework.setting import (
    attached,
    changing,
    class_test,
    drafts,
    finding,
    missing,
    proposing,
    typed,
)
from graph.homework.setting.drafts import Change, Contents, Order, SettingState
from graph.practice import quiz
from graph.roster import which
from graph.texts import shorten
from knowledge.exams.choices import letters_in
from schedules.assignments.types import Question
from schedules.parsing.deadline import END_OF_DAY, read_time
from schedules.progress.mistake_book import Item
from schedules.timers.recurrence import on_wall_clock

_LETTERS = "ABCDEFGH"


class _Question(Arguments):
    text: str = Field(max_length=2000)
    options: list[str] = Field([], max_length=len(_LETTERS))
    answer: str = Field("", max_length=2000, description="For options, the letters")
    points: float = 1


class _Assignment(Arguments):
    title: str = Field("", description="In their words. Students see it")
    due: str = Field("", description="Omit if not said; the app asks")
    instructions: str = ""
    subject: str = ""
    classes: str = Field("", description="Only if named, or: all")
    students: list[str] = Field([], description="If not for the whole class")
    topic: str = Field("", max_length=200, description="To draw `count` questions from the bank")
    count: int | None = None
    questions: list[_Question] = Field([], description="Those written out for it")
    key: str = Field("", description="Answers or rubric. Put them nowhere else, nor in your reply")
    total: float | None = None
    files: list[Literal["sheet", "key", "none"]] = Field([], description="What each attachment is")
    mention_everyone: bool = False
    id: str = Field("", description="To change set work: its #ids, and only what changes")


async def _set(turn: Turn, given: _Assignment) -> list[Step]:
    """The flows ask for confirmation themselves, as they choose where it may be shown."""
    texts, contents = turn.texts, Contents()
    if given.instructions:
        contents["instructions"] = given.instructions
    if given.subject:
        contents["subject"] = given.subject
    if given.key:
        contents["rubric"] = given.key
    if given.total is not None:
        contents["total"] = given.total
    if files := await attached.of_message(turn, given.files):
        contents["files"] = files
    due = [_deadline(turn, given.due)] if given.due else []
    if given.id:
        return [await _change(turn, given, contents, due)]
    order = Order(title="", due=due)
    if given.topic or (given.count is not None and not given.questions):
        count = quiz.COUNT if given.count is None else given.count
        order = class_test.order_for(turn, given.topic, count, due)
    order = {**order, **contents, "questions": [_question(turn, each) for each in given.questions]}
    if len({each["item"]["id"] for each in order["questions"]}) < len(given.questions):
        raise Refusal(texts("assign_question_twice"))
    order["title"], order["everyone"] = given.title or order["title"], given.mention_everyone
    order["classes"], order["students"] = given.classes, given.students
    drafts.check(texts, order, turn.now)
    mine = [each for each in turn.student.classes if turn.services.teaches(turn.student, each.id)]
    if given.classes and not which.named_classes(mine, given.classes):
        if len(mine) > 1:
            titles = "; ".join(each.title for each in mine)
            raise Refusal(texts("assign_no_class", words=given.classes), f"Their classes: {titles}")
        order["classes"] = ""
    return [Step(SettingState(flow=proposing.NODE, work_orders=[order]))]


async def _change(turn: Turn, given: _Assignment, contents: Contents, due: list[float]) -> Step:
    texts = turn.texts
    if given.questions or given.topic or given.count or given.students:
        raise Refusal(texts("assign_fixed"))
    several = await turn.services.database.read(finding.named, turn.taught, given.id, turn.now)
    if not several:
        raise Refusal(texts("assign_no_match", words=shorten(given.id, 40)))
    change = cast(Change, contents)
    if given.title and any(given.title != each.title for each in several):
        change["title"] = given.title
    if due:
        change["due_at"] = due[0]
    if not change:
        raise Refusal(texts("assign_no_change"))
    drafts.check(texts, change, turn.now)
    ids = [each.id for each in several]
    return Step(SettingState(flow=changing.NODE, work_ids=ids, work_change=change), targets=ids)


def _deadline(turn: Turn, written: str) -> float:
    try:
        wall = datetime.fromisoformat(written)
    except ValueError:
        if len(times := read_time(written, turn.local_now)) != 1:
            raise Refusal(turn.texts("assign_due_unread", words=shorten(written, 40))) from None
        wall = times[0]
    # Far years overflow in a time zone.
    day = min(max(wall.date(), date(2000, 1, 1)), date(9000, 1, 1))
    clock = wall.time() if ":" in written or wall.tzinfo else time(*END_OF_DAY)
    at = on_wall_clock(day, clock, wall.tzinfo or turn.local_now.tzinfo).timestamp()
    drafts.check_deadline(turn.texts, at, turn.now)
    return at


def _question(turn: Turn, given: _Question) -> Question:
    lettered = zip(_LETTERS, given.options, strict=False)
    options = {key: re.sub(rf"^\(?{key}[.、．)）]\s*", "", text) for key, text in lettered}
    answer = given.answer
    if options and answer:
        letters = letters_in(answer)
        named = [letter for letter, text in options.items() if text == answer]
        answer = letters if letters and set(letters) <= options.keys() else "".join(named[:1])
        if not answer:
            raise Refusal(turn.texts("assign_bad_key", question=shorten(given.text, 40)))
    identity = hashlib.sha256(f"{given.text}\n{options}".encode()).hexdigest()[:24]
    item = Item(
        id=identity,
        stem=given.text,
        options=options,
        answer=answer,
        analysis="",
        topic="",
        source="",
    )
    return Question(item=item, points=given.points)


async def _manage(turn: Turn, words: Words) -> list[Step]:
    found = await typed.about_set_work(turn, words.text)
    return [Step(found or SettingState(flow=missing.NODE, text=words.text))]


FLOW = Flow(
    actions=(
        Action(
            name="set_assignment",
            node=proposing.NODE,
            description="Homework or a test to hand in. One call for each different piece of work.",
            arguments=_Assignment,
            prepare=_set,
            role="tutors",
        ),
        Action(
            name="collect_work",
            node=missing.NODE,
            description="missing (who has not handed in), remind, close or cancel, then any #ids",
            prepare=_manage,
            role="tutors",
        ),
        Action(
            name="homework",
            node="homework",
            commands=("homework", "作业"),
            takes_text=True,
            reads=typed.reads,
        ),
    ),
)
