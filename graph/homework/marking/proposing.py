"""The two steps of background work that propose a hand-in's marks: by code, then by a model."""

from collections import Counter

from sqlalchemy import Connection, select, update

from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.homework.marking import by_code, by_model, queue
from graph.state import CommonState
from graph.weeks.fill import may_spend
from memory.tables import assignment_files, hand_ins
from schedules.assignments import assignment_store, hand_in_store, results
from schedules.assignments.marks import scores_of
from schedules.assignments.marks_store import GENERAL_DOUBTS
from schedules.assignments.types import Assignment, HandIn, Marks


class ProposingState(CommonState, total=False):
    assignment_id: str
    person_id: str
    claim: str


async def mark_by_code(state: ProposingState, runtime: Run) -> None:
    turn = runtime.context
    if not (found := await _by_code(turn, state)):
        return
    assignment, hand_in, marks = found
    if marks["score"] is not None or assignment.status == "cancelled":
        turn.write(_store, state, hand_in, marks)
    elif turn.services.models.has("main"):
        marks["doubt"] = queue.FOR_MODEL
        turn.write(lambda sql: _set(sql, state, proposal=marks))
    else:
        turn.write(_store, state, hand_in, _left(marks, "no_model"))


async def mark_by_model(state: ProposingState, runtime: Run) -> None:
    turn = runtime.context
    if not (found := await _by_code(turn, state)):
        return
    assignment, hand_in, so_far = found
    if turn.allowance.reached == "token_quota":
        # That is a student's limit, and this work has the class's.
        turn.model_off = ""
    if assignment.status == "cancelled" or not await may_spend(turn):
        marks = _left(so_far, "budget" if turn.services.models.has("main") else "no_model")
    else:
        scale = await turn.services.database.read(_scale, assignment.id)
        proposed = await by_model.mark(turn, assignment, hand_in, so_far, scale)
        marks = proposed or _left(so_far, "model_down")
        if marks["score"] is None:
            marks = _left(marks, "unmarked")
    turn.write(_store, state, hand_in, marks)


async def _by_code(turn: Turn, state: ProposingState) -> tuple[Assignment, HandIn, Marks] | None:
    turn.staged.afterwards.append(lambda: queue.advance(turn.services))
    which = {"assignment_id": state["assignment_id"], "person_id": state["person_id"]}
    assignment, hand_in, file = await turn.services.database.read(
        lambda sql: (
            assignment_store.get(sql, state["assignment_id"]),
            hand_in_store.get(sql, **which),
            sql.scalar(select(assignment_files.c.id).filter_by(**which).limit(1)),
        )
    )
    if not (assignment and hand_in and hand_in.status == "handed"):
        return None
    return assignment, hand_in, await by_code.mark(assignment, hand_in, has_files=bool(file))


def _left(marks: Marks, why: str) -> Marks:
    """Marks that a tutor must finish."""
    return {**marks, "doubt": marks["doubt"] or why}


def _scale(sql: Connection, assignment_id: str) -> dict[str, float]:
    """The numbers and totals by which most of the class's work has been marked."""
    marked = map(results.current, hand_in_store.of_assignments(sql, [assignment_id]))
    scales = Counter(
        tuple((each["question"], each["out_of"]) for each in marks["questions"])
        for marks in marked
        if marks and marks["questions"] and marks["doubt"] in ("", *GENERAL_DOUBTS)
    )
    return dict(max(scales, key=scales.__getitem__, default=()))


def _store(sql: Connection, state: ProposingState, hand_in: HandIn, marks: Marks) -> None:
    """Work that was returned, and that a new key leaves with the same scores, stays returned."""
    old = hand_in.marks if (hand_in.returned_at or 0) >= hand_in.handed_at else None
    if old and scores_of(old) == scores_of(marks):
        _set(sql, state, status="returned", proposal=None)
    else:
        _set(sql, state, status="proposed", proposal=marks)


def _set(sql: Connection, state: ProposingState, **values: object) -> None:
    ours = queue.still_claimed(state["assignment_id"], state["person_id"], state["claim"])
    sql.execute(update(hand_ins).where(ours).values(values))


FLOW = Flow(
    nodes={queue.BY_CODE: mark_by_code, queue.BY_MODEL: mark_by_model},
    state=ProposingState,
    secret=True,
)
