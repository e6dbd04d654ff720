"""Reads what a brief holds. The message in a chat and the top of Today are both made from it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from graph.context.services import Services
from graph.interrupts.options import is_card
from graph.plans.approving import triage
from graph.plans.approving.triage import WaitingPlan
from graph.state import DAY
from memory.learner import alerts, weak_signals
from memory.learner.alerts import Alert
from memory.learner.weak_signals import Summary
from memory.messaging import interrupts
from memory.messaging.interrupts import StoredPrompt
from memory.people import roster, students
from memory.people.roster import Class, Profile
from schedules.assignments import assignment_store, collecting, hand_in_store, marks_store, results
from schedules.assignments.collecting import Collected
from schedules.assignments.marks_store import Waiting
from schedules.assignments.results import QuestionResult
from schedules.assignments.types import Assignment, HandIn
from schedules.progress import plan_progress, slipping
from schedules.progress.plan_progress import Asked, ClassStanding
from schedules.progress.slipping import Slipping

# With no weak question in the day's work, a topic is worth teaching again if so many asked of it.
MIN_ASKING = 3
# Work that was due longer ago and is still not returned is left to /marking.
MARKING_DAYS = 7


@dataclass(frozen=True, slots=True)
class WeakQuestion:
    assignment: Assignment
    result: QuestionResult


@dataclass(frozen=True, slots=True)
class MuchAsked:
    class_id: str
    asked: Asked


@dataclass(frozen=True, slots=True)
class Brief:
    classes: dict[str, Class]
    standings: dict[str, ClassStanding]
    alerts: list[Alert]
    weak: list[Summary]
    # Of the students in those two, by class and id.
    names: dict[tuple[str, str], str]
    questions: list[StoredPrompt]
    marking: list[Waiting]
    plans: list[WaitingPlan]
    # What fell due in the last day, where somebody is missing.
    collected: list[Collected]
    slipping: list[Slipping]
    teach_again: WeakQuestion | MuchAsked | None


def classes_of(sql: Connection, services: Services, tutor: Profile) -> list[Class]:
    return [group for group in roster.real_classes(sql) if services.teaches(tutor, group.id)]


def load(sql: Connection, classes: Sequence[Class], tutors: Collection[str], now: float) -> Brief:
    """`tutors` are those who are named in the settings."""
    ids = [group.id for group in classes]
    standings = {key: plan_progress.of_class(sql, key, tutors, now) for key in ids}
    cards = interrupts.open_in_classes(sql, ids)
    cards = [card for card in cards if is_card(card.prompt) and card.expires_at > now]
    due = [each for each in assignment_store.of_classes(sql, ids, now - DAY) if each.due_at <= now]
    raised, weak = alerts.open_in(sql, ids), weak_signals.open_in(sql, ids, now)
    return Brief(
        classes={group.id: group for group in classes},
        standings=standings,
        alerts=raised,
        weak=weak,
        names=names_of(sql, [*raised, *weak], tutors),
        questions=[card for card in cards if "about" in card.prompt],
        marking=[
            each
            for each in marks_store.waiting(sql, ids, now - MARKING_DAYS * DAY)
            if each.count("doubtful", "unscored", "ready")
        ],
        plans=triage.sort(sql, cards, now),
        collected=[each for each in collecting.of(sql, due, tutors) if each.missing],
        slipping=[
            each
            for group in classes
            for each in slipping.of_class(sql, group, standings[group.id], tutors, now)
        ],
        teach_again=_weak_question(sql, due) or _much_asked(sql, ids, tutors, now),
    )


def names_of(
    sql: Connection, about: Sequence[Alert | Summary], tutors: Collection[str]
) -> dict[tuple[str, str], str]:
    return students.names_in(sql, [(each.class_id, each.person_id) for each in about], tutors)


def _weak_question(sql: Connection, due: list[Assignment]) -> WeakQuestion | None:
    """The one that the most students missed."""
    handed: dict[str, list[HandIn]] = defaultdict(list)
    for each in hand_in_store.of_assignments(sql, [each.id for each in due]):
        handed[each.assignment_id].append(each)
    found = [
        WeakQuestion(each, result)
        for each in due
        for result in results.of(each, handed[each.id]).to_teach
    ]
    return max(found, key=lambda each: len(each.result.missed_by), default=None)


def _much_asked(
    sql: Connection, class_ids: list[str], tutors: Collection[str], now: float
) -> MuchAsked | None:
    found = [
        MuchAsked(class_id, asked)
        for class_id in class_ids
        for asked in plan_progress.asked_since(sql, class_id, tutors, now - DAY)[0]
        if asked.students >= MIN_ASKING
    ]
    return max(found, key=lambda each: each.asked.students, default=None)
