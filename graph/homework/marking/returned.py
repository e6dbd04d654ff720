"""Sends a student the marks that a tutor has confirmed, and puts their misses in the book."""

from sqlalchemy import Connection, delete, select

from adapters.messages import ReminderDue, escape
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.practice import grading, keys, question_text
from graph.state import CommonState
from graph.texts import Markdown, Texts, shorten
from memory.tables import reminders
from memory.tables.practice import attempts
from schedules.assignments import assignment_store, hand_in_store, kept_keys, results
from schedules.assignments.marks import fraction, is_miss
from schedules.assignments.types import Assignment, Marks, QuestionMark
from schedules.progress import mistake_book
from schedules.progress.mistake_book import Item
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import MarksPayload, Purpose

MAX_SHOWN = 60


async def send_marks(state: CommonState, runtime: Run) -> None:
    turn, read = runtime.context, runtime.context.services.database.read
    assert isinstance(turn.event, ReminderDue)
    if not (timer := await read(timer_store.get, turn.event.reminder_id)):
        return
    payload = MarksPayload.of(timer)
    assignment = await read(assignment_store.get, payload.assignment_id)
    hand_in = await read(hand_in_store.get, payload.assignment_id, turn.student.id)
    # If they have handed in again since, these marks are for work that is gone.
    if assignment and hand_in and hand_in.marks and (hand_in.returned_at or 0) >= hand_in.handed_at:
        turn.write(_note_answers, turn, assignment, hand_in.marks)
        if (at := push_policy.first_allowed(turn.student.options, turn.zone, turn.now)) > turn.now:
            turn.write(timer_store.postpone, timer.id, at)
            return
        with_keys = await read(may_see_keys, turn, assignment, hand_in.marks)
        heading = "marks_corrected" if payload.corrects else "marks_returned"
        lines = [turn.texts(heading, title=assignment.title)]
        lines.append(marks_text(turn.texts, assignment, hand_in.marks, with_keys=with_keys))
        if any(map(is_miss, hand_in.marks["questions"])):
            turn.replies.close_with(turn.texts("marks_in_book"))
        turn.say("\n".join(lines))
    turn.write(lambda sql: sql.execute(delete(reminders).filter_by(id=timer.id)))


def marks_text(
    texts: Texts,
    assignment: Assignment,
    marks: Marks,
    *,
    with_keys: bool = False,
    for_tutor: bool = False,
) -> Markdown:
    """The total, and a line for each question that lost marks or has a comment."""
    score, numbers = marks["score"], results.numbers(assignment)
    lines: list[str] = [
        texts("marking_no_score" if for_tutor else "marks_none")
        if score is None
        else texts("marks_total", score=fraction(score, marks["out_of"]))
    ]
    lines += [f"💬 {escape(marks['comment'])}"] * bool(marks["comment"])
    right = []
    scored = any(mark["score"] is not None for mark in marks["questions"])
    for mark in marks["questions"] if scored or for_tutor else ():
        number = numbers.get(mark["question"], mark["question"])
        if mark["score"] == mark["out_of"] and not (mark["comment"] or mark.get("doubt")):
            right.append(number)
        else:
            item = _item(assignment, mark)
            item = {**item, "answer": item["answer"] or mark.get("key", "")}
            line = _line(texts, number, mark, item if with_keys or for_tutor else None)
            lines.append(line + " ⚠️" * bool(mark.get("doubt")))
    lines += [texts("marks_right", numbers=texts.series(right))] * bool(right)
    return Markdown("\n".join(lines))


def _line(texts: Texts, number: str, mark: QuestionMark, item: Item | None) -> str:
    score, out_of = mark["score"], mark["out_of"]
    sign = "❔" if score is None else "✅" if score == out_of else "🔸" if score else "❌"
    shown = texts.plain("marks_unscored") if score is None else fraction(score, out_of)
    parts: list[str] = [texts("marks_question", sign=sign, number=number, score=shown)]
    if given := shorten(mark["given"], MAX_SHOWN):
        parts.append(texts("marks_given", given=given))
    if item and 0 < len(item["answer"]) <= 2 * MAX_SHOWN and score != out_of:
        parts.append(texts("marks_key", answer=question_text.key(item)))
    return " · ".join([*parts, *[escape(mark["comment"])] * bool(mark["comment"])])


def _item(assignment: Assignment, mark: QuestionMark) -> Item:
    """A question of free work has no wording to be reviewed by, so the book gets no key for it."""
    number = mark["question"]
    own = (each["item"] for each in assignment.questions if each["item"]["id"] == number)
    return next(own, None) or Item(
        id=f"{assignment.id}/{number}",
        stem=f"{assignment.title} · {number}",
        options={},
        answer="",
        analysis="",
        topic=mark.get("topic") or assignment.subject,
        source="",
    )


def may_see_keys(sql: Connection, turn: Turn, assignment: Assignment, marks: Marks) -> bool:
    """A question may also be in another assignment that is open, or be under coaching."""
    kept = kept_keys.kept_from(sql, turn.student.id, turn.now)
    # Classes that were set the same work share its key.
    if any(each.id == assignment.id or each.rubric == assignment.rubric != "" for each in kept):
        return False
    missed = (_item(assignment, mark) for mark in marks["questions"] if is_miss(mark))
    return not any(keys.withheld(sql, turn, item, "tried") for item in missed)


def _note_answers(sql: Connection, turn: Turn, assignment: Assignment, marks: Marks) -> None:
    """Each question counts once, however often its mark is corrected."""
    person_id, chat_key = turn.student.id, turn.chat.key
    scored = {
        f"work/{assignment.id}/{person_id}/{mark['question']}": mark
        for mark in marks["questions"]
        if mark["score"] is not None
    }
    query = select(attempts.c.key, attempts.c.correct).where(attempts.c.key.in_(scored))
    noted = {row.key: row.correct for row in sql.execute(query)}
    for key, mark in scored.items():
        item, correct = _item(assignment, mark), not is_miss(mark)
        if noted.get(key) == correct:
            continue
        if noted.get(key):
            sql.execute(delete(attempts).filter_by(key=key))
        elif key in noted:
            mistake_book.withdraw(sql, key, person_id, chat_key, item)
        picked = mark.get("form", "") if item["options"] else ""
        mistake_book.note(
            sql,
            key=key,
            person_id=person_id,
            chat_key=chat_key,
            item=item,
            correct=correct,
            given=mark["given"],
            cause=grading.of_choice(item, picked).cause if picked else "unknown",
            now=turn.now,
        )


FLOW = Flow(nodes={"send_marks": send_marks}, timers={Purpose.MARKS: "send_marks"}, secret=True)
