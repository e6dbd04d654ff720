"""Marks that wait for a tutor, and saving, confirming and returning them.

A tutor acts on a `stamp` of what they were shown. If the work or its marks have changed since,
nothing is done to it.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

from sqlalchemy import Connection, delete, select, update

from adapters import keys
from memory.tables import assignments, hand_ins, reminders
from schedules.assignments import hand_in_store, results
from schedules.assignments.marks import Change, changed, scores_of, unscored
from schedules.assignments.types import Assignment, HandIn, Marks
from schedules.timers import timer_store
from schedules.timers.purposes import MarksPayload, Purpose

# In the order in which a tutor meets them. "unscored" is work that nothing could mark, and that
# raised no other doubt. "marking" still waits for its proposal.
Pile = Literal["doubtful", "unscored", "ready", "marking", "returned"]
PILES: tuple[Pile, ...] = ("doubtful", "unscored", "ready", "marking", "returned")
# The doubts that say only why there is no score. Each doubt has a sentence, `doubt_<doubt>`.
_NOT_TRIED = {"no_model", "no_key", "no_questions", "budget", "model_down", "failed"}
# The doubts that a whole class's work may have, and that say nothing of one student's.
GENERAL_DOUBTS = ("no_key", "transcript")


@dataclass(frozen=True, slots=True)
class Paper:
    """A hand-in as a tutor sees it."""

    hand_in: HandIn
    marks: Marks
    stamp: str
    doubts: list[str]
    pile: Pile

    @property
    def has_only_general_doubts(self) -> bool:
        general = self.pile == "doubtful" and set(self.doubts) <= set(GENERAL_DOUBTS)
        return general and self.marks["score"] is not None

    @property
    def may_retry(self) -> bool:
        return not {"budget", "model_down", "failed"}.isdisjoint(self.doubts)


@dataclass(frozen=True, slots=True)
class Waiting:
    assignment: Assignment
    # Those that are not returned yet, in the order of `PILES`.
    papers: list[Paper]

    def count(self, *piles: Pile) -> int:
        return sum(each.pile in piles for each in self.papers)

    def stamps(self, pile: Pile) -> dict[str, str]:
        return {each.hand_in.person_id: each.stamp for each in self.papers if each.pile == pile}


def papers(assignment: Assignment, handed: Sequence[HandIn]) -> list[Paper]:
    """All of an assignment's hand-ins, in the order of `PILES`."""
    questions = results.of(assignment, handed).questions
    against_key = {person for each in questions if each.key_doubted for person in each.chosen_by}
    found = [
        _paper(assignment, each, each.person_id in against_key)
        for each in handed
        if each.status != "started"
    ]
    return sorted(found, key=lambda each: PILES.index(each.pile))


def papers_of(sql: Connection, assignment: Assignment) -> list[Paper]:
    return papers(assignment, hand_in_store.of_assignments(sql, [assignment.id]))


def waiting(sql: Connection, class_ids: Collection[str], due_after: float = 0) -> list[Waiting]:
    """The assignments with work that is not returned yet, earliest deadline first."""
    unreturned = select(hand_ins.c.assignment_id).where(
        hand_ins.c.status.in_(["handed", "proposed"])
    )
    query = select(assignments).where(
        assignments.c.class_id.in_(class_ids),
        assignments.c.status != "cancelled",
        assignments.c.due_at > due_after,
        assignments.c.id.in_(unreturned),
    )
    rows = sql.execute(query.order_by(assignments.c.due_at, assignments.c.id)).mappings()
    found = [Assignment(**row) for row in rows]
    handed = defaultdict(list)
    for hand_in in hand_in_store.of_assignments(sql, [each.id for each in found]):
        handed[hand_in.assignment_id].append(hand_in)
    return [
        Waiting(each, [p for p in papers(each, handed[each.id]) if p.pile != "returned"])
        for each in found
    ]


def begun(sql: Connection, assignment_ids: Collection[str]) -> set[str]:
    """Those of these assignments for which some work has been through marking."""
    query = select(hand_ins.c.assignment_id).where(hand_ins.c.assignment_id.in_(assignment_ids))
    return set(sql.scalars(query.where(hand_ins.c.status.in_(["proposed", "returned"])).distinct()))


def stamp_of(hand_in: HandIn) -> str:
    shown = [hand_in.version, hand_in.status == "returned", results.current(hand_in)]
    return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:12]


def save(
    sql: Connection, assignment: Assignment, person_id: str, stamp: str, change: Change
) -> str:
    """Keep a tutor's marks without returning them. Gives the new stamp, or "" if it was stale.

    Raises `BadMark`. Work that has been returned is corrected with `give_back` instead.
    """
    for hand_in in _unchanged(sql, assignment, {person_id: stamp}):
        if hand_in.status != "returned":
            proposal = changed(_shown(assignment, hand_in), change)
            _set(sql, hand_in, status="proposed", proposal=proposal)
            stored = hand_in_store.get(sql, assignment.id, person_id)
            return stamp_of(stored) if stored else ""
    return ""


def give_back(
    sql: Connection,
    assignment: Assignment,
    stamps: Mapping[str, str],
    by: str,
    now: float,
    change: Change | None = None,
) -> list[str]:
    """Confirm the marks of the students in `stamps`, and have each student told in private.

    Gives the ids of those whose stamp still held. Work with no score goes back as seen. For work
    that was returned already, `change` is a correction. Raises `BadMark`.
    """
    done = []
    for hand_in in _unchanged(sql, assignment, stamps):
        marks = changed(_shown(assignment, hand_in), change or Change())
        marks.pop("note", None)
        done.append(hand_in.person_id)
        if hand_in.status == "returned" and hand_in.marks and _same(hand_in.marks, marks):
            continue
        # Marks that a tutor only confirmed are worked out again if the key changes.
        marks["checked"] = change is not None or _shown(assignment, hand_in).get("checked", False)
        returned = {"marks": marks, "marked_by": by, "returned_at": now}
        _set(sql, hand_in, status="returned", proposal=None, **returned)
        _tell(sql, hand_in, now)
    return done


def mark_again(sql: Connection, assignment_id: str, only: Collection[str] | None = None) -> int:
    """Have marks proposed anew, as when the key has changed. A tutor's own marks stay."""
    query = select(hand_ins).filter_by(assignment_id=assignment_id).with_for_update()
    if only is not None:
        query = query.where(hand_ins.c.person_id.in_(only))
    count = 0
    for hand_in in [HandIn(**row) for row in sql.execute(query).mappings()]:
        marks = results.current(hand_in)
        if hand_in.status != "started" and not (marks and marks.get("checked")):
            _set(sql, hand_in, status="handed", proposal=None)
            count += 1
    return count


def keep_key(sql: Connection, assignment: Assignment, question: str) -> None:
    """A tutor says that a doubted key is right."""
    query = select(hand_ins).filter_by(assignment_id=assignment.id).with_for_update()
    for hand_in in [HandIn(**row) for row in sql.execute(query).mappings()]:
        if marks := results.current(hand_in):
            for mark in marks["questions"]:
                if mark["question"] == question:
                    mark["key_checked"] = True
            _set(sql, hand_in, **{"marks" if hand_in.status == "returned" else "proposal": marks})


def _paper(assignment: Assignment, hand_in: HandIn, against_key: bool) -> Paper:
    marks, stamp = _shown(assignment, hand_in), stamp_of(hand_in)
    if hand_in.status != "proposed":
        pile: Pile = "returned" if hand_in.status == "returned" else "marking"
        return Paper(hand_in, marks, stamp, [], pile)
    raised = [marks["doubt"], *(each.get("doubt", "") for each in marks["questions"])]
    raised += ["key"] * (against_key and not marks.get("checked"))
    doubts = list(dict.fromkeys(filter(None, raised)))
    if marks.get("checked") or (marks["score"] is not None and not doubts):
        return Paper(hand_in, marks, stamp, [], "ready")
    scored = any(each["score"] is not None for each in marks["questions"])
    plain = not scored and set(doubts) <= _NOT_TRIED
    return Paper(hand_in, marks, stamp, doubts, "unscored" if plain else "doubtful")


def _shown(assignment: Assignment, hand_in: HandIn) -> Marks:
    total = sum(each["points"] for each in assignment.questions) or assignment.total
    return results.current(hand_in) or unscored(total)


def _same(old: Marks, new: Marks) -> bool:
    comments = [[m["comment"], *(q["comment"] for q in m["questions"])] for m in (old, new)]
    return scores_of(old) == scores_of(new) and comments[0] == comments[1]


def _unchanged(sql: Connection, assignment: Assignment, stamps: Mapping[str, str]) -> list[HandIn]:
    """Locked, so that of two tutors only one finds a stamp to hold."""
    if sql.scalar(select(assignments.c.status).filter_by(id=assignment.id)) == "cancelled":
        return []
    query = select(hand_ins).filter_by(assignment_id=assignment.id)
    query = query.where(hand_ins.c.person_id.in_(list(stamps)), hand_ins.c.status != "started")
    rows = sql.execute(query.order_by(hand_ins.c.person_id).with_for_update()).mappings()
    found = [HandIn(**row) for row in rows]
    return [each for each in found if stamp_of(each) == stamps[each.person_id]]


def _set(sql: Connection, hand_in: HandIn, **values: object) -> None:
    which = {"assignment_id": hand_in.assignment_id, "person_id": hand_in.person_id}
    sql.execute(update(hand_ins).filter_by(**which).values(values))


def _tell(sql: Connection, hand_in: HandIn, now: float) -> None:
    """Set the timer that sends the marks. It replaces one that quiet hours are holding."""
    person_id, own = hand_in.person_id, keys.Key.parse(hand_in.person_id)
    first = MarksPayload(hand_in.assignment_id, corrects=False)
    again = MarksPayload(hand_in.assignment_id, corrects=True)
    held = delete(reminders).filter_by(person_id=person_id, purpose=Purpose.MARKS.value)
    held = held.where(reminders.c.text.in_([first.text, again.text]))
    unsent = list(sql.scalars(held.returning(reminders.c.text)))
    payload = again if hand_in.marks and first.text not in unsent else first
    chat = {"platform": own.platform, "id": own.id, "private": True}
    origin = {"chat": chat, "sender": {"id": own.id}}
    to = timer_store.Addressee(person_id, keys.make(own.platform, own.id, True), origin, "UTC")
    timer = timer_store.new(
        Purpose.MARKS, to, id=uuid4().hex, due_at=now, created_at=now, text=payload.text
    )
    timer_store.add(sql, timer)
