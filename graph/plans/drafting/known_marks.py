"""Imported exam marks as input to a plan. They shape it, and none of them shows in it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.plans.drafting.topics import Proposed
from graph.weeks.questions import alike
from knowledge.exams.questions import subject_in
from memory.learner import exam_marks
from memory.learner.exam_marks import Exam, Mark
from memory.people import students
from schedules.progress.mastery import WEAK
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Topic

LATEST_EXAMS = 3
MOST_MARKS = 40
# Where a plan has several subjects and no model, a weak one's topics weigh this much more.
WEAK_SUBJECT_WEIGHT = 1.5


@dataclass(frozen=True, slots=True)
class KnownMark:
    exam: str
    # A student's mark, or a class's average.
    mark: Mark
    # As a share of full marks or, where those are not known, of the class's best. None for a grade.
    level: float | None
    average: float | None


async def for_plan(turn: Turn, plan: Plan, class_id: str | None, whose: str) -> list[KnownMark]:
    """The latest marks that bear on a plan: one student's or, with no `whose`, the averages."""
    class_ids = turn.classes.ids if whose == turn.student.id else [class_id or ""]
    latest = await turn.services.database.read(
        by_exam, class_ids, turn.services.tutors, plan, whose
    )
    return [mark for marks in latest[:LATEST_EXAMS] for mark in marks][:MOST_MARKS]


def by_exam(
    sql: Connection, class_ids: list[str], tutors: Collection[str], plan: Plan, whose: str
) -> list[list[KnownMark]]:
    """The latest exam first."""
    found = []
    for each in class_ids:
        exams = exam_marks.of_class(sql, each)
        everyone = students.of_class(sql, each, tutors) if exams else []
        # An account that only claims a name on the list is given nothing that is under it.
        own = [s for s in everyone if s.person_id == whose and (s.confirmed or not s.listed_id)]
        for exam in exams if own or not whose else ():
            marks = exam_marks.marks_of(exam, own[0]) if whose else _averages(exam)
            found.append((exam.at, [_known(exam, m) for m in marks if _bears(plan, exam, m)]))
    return [marks for _, marks in sorted(found, key=lambda pair: -pair[0]) if marks]


def _averages(exam: Exam) -> list[Mark]:
    like = {mark.subject: mark for marks in exam.marks.values() for mark in marks}
    return [
        Mark(subject, f"{mean:.1f}", mean, like[subject].out_of, like[subject].is_total)
        for subject, mean in exam.averages.items()
    ]


def _known(exam: Exam, mark: Mark) -> KnownMark:
    alongside = (each for marks in exam.marks.values() for each in marks)
    scores = [e.score for e in alongside if e.subject == mark.subject and e.score is not None]
    most = mark.out_of or max(scores, default=0)
    level = mark.score / most if most and mark.score is not None else None
    return KnownMark(exam.name, mark, level, sum(scores) / len(scores) if scores else None)


def _bears(plan: Plan, exam: Exam, mark: Mark) -> bool:
    """It is in one of the plan's subjects, or is a part of an exam in one."""
    about = [mark.subject] if subject_in(mark.subject) else [mark.subject, exam.name]
    if any(_is_in(subject, each) for subject in plan["subjects"] for each in about):
        return True
    return any(alike(mark.subject, topic["title"]) for topic in plan["topics"])


def _is_in(subject: str, name: str) -> bool:
    return alike(subject, name) or subject_in(subject) == subject_in(name) != ""


def for_model(marks: list[KnownMark], *, of_class: bool) -> str:
    lines = []
    for each in marks:
        out_of = f" out of {each.mark.out_of:g}" if each.mark.out_of else ""
        beside = f" (class average {each.average:.0f})" if each.average and not of_class else ""
        lines.append(f"{each.exam}, {each.mark.subject}: {each.mark.text}{out_of}{beside}")
    whose = "The class's averages" if of_class else "The student's marks"
    return f"{whose}, latest first. {'; '.join(lines)}" if lines else ""


def weighted(topics: list[Topic], marks: list[KnownMark]) -> list[Topic]:
    """More weight for the topics, and the subjects, in which the latest mark is low."""
    levels = {each.mark.subject: each.level for each in reversed(marks) if each.level is not None}
    weak = [name for name, level in levels.items() if level < WEAK]
    low = [
        any(_is_in(topic["subject"], name) or alike(name, topic["title"]) for name in weak)
        for topic in topics
    ]
    if all(low) or not any(low):
        return topics
    return [
        {**topic, "weight": topic["weight"] * WEAK_SUBJECT_WEIGHT} if is_low else topic
        for topic, is_low in zip(topics, low, strict=True)
    ]


def without_marks(proposed: Proposed, marks: Sequence[KnownMark], said: str) -> Proposed:
    """Less each clause that repeats a mark. `said` is what the plan's card shows anyway."""
    figures = {
        figure
        for each in marks
        for number in (each.mark.score, each.average, each.level and each.level * 100)
        if number is not None
        for figure in (f"{number:g}", f"{number:.0f}", f"{number:.1f}")
    }
    figures |= {each.mark.text for each in marks}
    figures -= set(re.findall(r"\d+(?:\.\d+)?", said))
    if not figures:
        return proposed
    # One digit or letter alone is too common to be taken for a mark.
    patterns = (
        rf"(?<![a-z\d.]){text}(?![a-z\d]|\.\d)"
        if len(figure) > 1
        else rf"(?:grade|got|scored?|得了?|考了?|等级) ?(?:an? )?{text}(?![a-z\d])|{text} ?[分等/]"
        for figure in figures
        for text in [re.escape(figure)]
    )
    repeats = re.compile("|".join(patterns), re.IGNORECASE)

    def cleared(text: str | None) -> str:
        clauses = re.split(r"(?<=[，。；：])|(?<=[,.;:] )|(?=[(（])", text or "")
        kept = "".join(clause for clause in clauses if not repeats.search(clause))
        return kept if kept == text else kept.strip("，；：,;: ")

    texts = {
        name: cleared(getattr(proposed, name)) for name in ("title", "stage", "task", "outcome")
    }
    return proposed.model_copy(update=texts)
