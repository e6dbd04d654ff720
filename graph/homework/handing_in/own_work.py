"""The assignments that are set for the sender, each with what they have handed in."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.daily.work_due import deadline
from graph.interrupts.options import fold
from graph.state import DAY
from graph.texts import Markdown
from memory.people import linked_accounts, roster
from memory.tables import assigned, classes, members
from schedules.assignments import assignment_store, hand_in_store
from schedules.assignments.types import LATE_DAYS, Assignment, HandIn

# How long after its deadline an assignment is still listed.
LISTED_DAYS = 30


@dataclass(frozen=True, slots=True)
class OwnWork:
    assignment: Assignment
    # The account that is in the class. It may be one that is linked to the sender's.
    person_id: str
    hand_in: HandIn | None

    @property
    def is_handed(self) -> bool:
        return self.hand_in is not None and self.hand_in.status != "started"

    @property
    def is_returned(self) -> bool:
        return self.hand_in is not None and self.hand_in.status == "returned"

    @property
    def takes_work(self) -> bool:
        return self.assignment.status == "open" and not self.is_returned

    @property
    def given(self) -> dict[str, str]:
        return self.hand_in.given if self.hand_in else {}


def load(sql: Connection, turn: Turn, days: int = LISTED_DAYS) -> list[OwnWork]:
    """Earliest deadline first. In a group, only that class's."""
    if not (member := _memberships(sql, turn)):
        return []
    if not (found := assignment_store.of_classes(sql, list(member), turn.now - days * DAY)):
        return []
    accounts, ids = set(member.values()), [each.id for each in found]
    picked = select(assigned.c.assignment_id).where(assigned.c.person_id.in_(accounts))
    chosen = set() if all(each.for_everyone for each in found) else set(sql.scalars(picked))
    handed = hand_in_store.of_people(sql, accounts, ids)
    by_key = {(each.assignment_id, each.person_id): each for each in handed}
    return [
        OwnWork(each, member[each.class_id], by_key.get((each.id, member[each.class_id])))
        for each in found
        if each.for_everyone or each.id in chosen
    ]


def find(sql: Connection, turn: Turn, assignment_id: str) -> OwnWork | None:
    return next((each for each in load(sql, turn) if each.assignment.id == assignment_id), None)


def has_open(sql: Connection, turn: Turn) -> bool:
    return any(each.takes_work for each in load(sql, turn, LATE_DAYS))


def named_in(text: str, owned: list[OwnWork]) -> list[OwnWork]:
    """Those whose title is in the text, unless only as part of another's."""
    folded = fold(text)
    titles = {title for each in owned if (title := fold(each.assignment.title)) in folded}
    whole = {title for title in titles if not any(title in other for other in titles - {title})}
    return [each for each in owned if fold(each.assignment.title) in whole]


def likeliest(owned: list[OwnWork], now: float) -> list[OwnWork]:
    """Those that work may be meant for, with the nearest deadline first."""
    takers = [each for each in owned if each.takes_work]
    takers.sort(key=lambda each: abs(each.assignment.due_at - now))
    return [
        each for each in takers if each.assignment.due_at >= now or not each.is_handed
    ] or takers


def why_none(sql: Connection, turn: Turn) -> Markdown:
    """What to tell someone for whom no assignment is set."""
    if _memberships(sql, turn):
        return turn.texts("hand_in_nothing_open")
    if not turn.chat.private and (group := roster.get_class(sql, turn.chat.key)) and group.guest:
        return turn.texts("help_guest_group", id=group.id)
    if turn.taught:
        return turn.texts("hand_in_tutor")
    return turn.texts("hand_in_observer" if turn.classes else "hand_in_no_class")


def when(turn: Turn, at: float) -> str:
    return deadline(turn.texts, at, turn.zone)


def _memberships(sql: Connection, turn: Turn) -> dict[str, str]:
    """By class, the sender's account that studies there."""
    accounts = linked_accounts.of(sql, turn.student.id)
    query = select(members.c.class_id, members.c.person_id).where(
        members.c.person_id.in_(set(accounts) - turn.services.tutors),
        members.c.class_id == classes.c.id,
        classes.c.standing.not_in(roster.GUEST_STANDINGS),
        roster.IS_STUDENT,
    )
    return {key: account for key, account in sql.execute(query) if may_show(turn.chat, key)}
