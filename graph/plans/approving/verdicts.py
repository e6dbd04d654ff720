"""Records that a version was approved, was rejected or has expired, and tells those concerned."""

from adapters.messages import Outgoing
from graph.context.turn import Turn
from graph.interrupts import console_replies, send
from graph.interrupts.console_replies import EDIT_AND_APPROVE
from graph.plans.managing import for_student
from graph.plans.running import activate
from graph.plans.state import PlanState
from graph.texts import moment
from schedules.study_plans import versions
from schedules.study_plans.plan_store import SavedPlan


async def approve(turn: Turn, state: PlanState, saved: SavedPlan) -> None:
    answer, texts = state["answer"], turn.texts
    if state.get("for_class"):
        if not await activate.assign(turn, saved, state["version"], answer["by"], state["plan"]):
            await expire(turn, state, saved)
        return
    plan = await activate.as_of_today(turn, saved, state["plan"])
    if plan is None:
        await expire(turn, state, saved)
        return
    turn.write(versions.decide, saved.id, state["version"], "approved", answer["by"], turn.now)
    first = await activate.activate_plan(turn, saved, state["version"], plan)
    if state.get("for_student"):
        await for_student.tell_of_approval(turn, state, saved, first)
        return
    own = answer["by"] == turn.student.id
    news = texts(
        "change_approved"
        if saved.status != "waiting"
        else "plan_approved_self"
        if own
        else "plan_approved",
        tutor=answer["by_name"],
        subjects=texts.series(plan["subjects"]),
        first=moment(first, turn.zone),
    )
    edits = state["changes"] if answer["value"] == EDIT_AND_APPROVE else []
    _announce(turn, "\n".join([news, *edits]), "receipt_approved")
    await console_replies.note_on_cards(turn, saved.class_id, "decided_approved")


async def reject(turn: Turn, state: PlanState, saved: SavedPlan) -> None:
    answer, texts = state["answer"], turn.texts
    turn.write(versions.decide, saved.id, state["version"], "rejected", answer["by"], turn.now)
    if state.get("for_student"):
        console_replies.tell_sender(turn, texts("student_plan_dropped", name=turn.student.name))
        return
    key = "plan_rejected" if saved.status == "waiting" else "change_rejected"
    verdict = texts(key, tutor=answer["by_name"], subjects=texts.series(saved.plan["subjects"]))
    own = answer["by"] == turn.student.id
    _announce(turn, texts("plan_cancelled") if own else verdict, "receipt_rejected")
    await console_replies.note_on_cards(turn, saved.class_id, "decided_rejected")


async def expire(turn: Turn, state: PlanState, saved: SavedPlan) -> None:
    turn.write(versions.decide, saved.id, state["version"], "expired", None, turn.now)
    subjects = turn.texts.series(saved.plan["subjects"])
    if not state.get("for_student"):
        key = "plan_expired" if saved.status == "waiting" else "change_expired"
        turn.say(turn.texts(key, subjects=subjects))
    if saved.class_id and not turn.services.approves(turn.student, saved.class_id):
        await send.tell_tutors(
            turn,
            saved.class_id,
            Outgoing(turn.chat, turn.texts("receipt_expired", name=turn.student.name)),
        )


def _announce(turn: Turn, news: str, receipt: str) -> None:
    """Tell the student, and the tutor too if they decided somewhere else."""
    turn.say(news)
    if turn.event.chat.key != turn.chat.key:
        turn.send(turn.replies.to_sender(turn.texts(receipt, name=turn.student.name)))
