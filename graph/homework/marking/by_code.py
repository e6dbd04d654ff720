"""The marks that code can give a hand-in. What it is unsure of is left with no score."""

import re

from graph.homework.marking import answer_check, plain_key
from schedules.assignments.marks import added_up, unscored
from schedules.assignments.types import Assignment, HandIn, Marks, Question, QuestionMark

MAX_GIVEN = 300
# Only a net under the model, which is asked about orders too.
_ORDERS = re.compile(
    r"(?:give|award|mark)\b[^.\n]{0,30}\b(?:full|top|maximum) (?:marks|score|points|credit)"
    r"|ignore\b[^.\n]{0,30}\b(?:instructions|rubric|key)\b|[给打判][^。\n]{0,6}满分"
    r"|忽略[^。\n]{0,10}(?:指令|指示|标准)",
    re.I,
)


def questions_of(assignment: Assignment) -> list[Question]:
    """Its own questions, or else those of a plain key. Empty for other work."""
    return assignment.questions or plain_key.questions(assignment)


async def mark(assignment: Assignment, hand_in: HandIn, *, has_files: bool) -> Marks:
    doubt = "orders" if holds_orders(hand_in.text, *hand_in.given.values()) else ""
    if not (asked := questions_of(assignment)):
        return unscored(assignment.total, doubt)
    given, elsewhere = hand_in.given, has_files or bool(hand_in.text.strip())
    if not assignment.questions and (read := plain_key.answers(hand_in.text, asked)):
        given, elsewhere = read, has_files
    marks = [await _marked(each, given.get(each["item"]["id"], "")) for each in asked]
    # An answer that code cannot read may hold the next one too.
    elsewhere |= not assignment.questions and any(m["given"] and not m["by"] for m in marks)
    for each in marks:
        if not each["given"] and not elsewhere:
            each["score"], each["by"] = 0, "code"
    return added_up(marks, doubt=doubt)


def holds_orders(*texts: str) -> bool:
    return any(map(_ORDERS.search, texts))


async def _marked(question: Question, given: str) -> QuestionMark:
    item, points = question["item"], question["points"]
    share = await answer_check.share(item, given)
    mark = QuestionMark(
        question=item["id"],
        given=given.strip()[:MAX_GIVEN],
        score=None if share is None else share * points,
        out_of=points,
        comment="",
        by="" if share is None else "code",
        form=answer_check.form(item, given),
    )
    if not item["stem"]:
        mark["key"] = item["answer"]
    return mark
