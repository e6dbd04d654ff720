"""What a tutor's feedback, or their edits to tasks, make of a plan."""

import json
from typing import Literal

from langgraph.types import Command

from graph.context.turn import Run, Turn
from graph.documents import plan_summary
from graph.flow import Flow
from graph.interrupts import console_replies
from graph.plans.revising.revise import rework
from graph.plans.running import activate
from graph.plans.state import PlanState
from graph.texts import Markdown, Texts
from schedules.study_plans import manual_edits, versions
from schedules.study_plans.plan_store import Plan, SavedPlan


async def revised(turn: Turn, state: PlanState, saved: SavedPlan) -> PlanState | None:
    """The next version. If the feedback changes nothing there is none, and its sender is told."""
    old, answer = state["plan"], state["answer"]
    if not state.get("for_class"):
        old = await activate.up_to_date(turn, saved, old)
    private = turn.event.chat.private and not turn.chat.private
    revision = await rework(turn, old, answer["text"], saved.class_id, private=private)
    from_console = console_replies.is_from_console(turn)
    if revision.changed:
        changes = list(revision.lines)
        if from_console:
            changes.append(turn.texts("decided_feedback", tutor=answer["by_name"]))
        return PlanState(
            plan=revision.plan, changes=changes, remarks=revision.remarks, consented=True
        )
    why = [*revision.lines, *revision.remarks]
    if from_console:
        turn.write(versions.note_unchanged, saved.id, state["version"], why)
    elif private:
        turn.send(turn.replies.to_sender("\n".join(why)))
    else:
        turn.replies.preface.append("\n".join(why))  # The card comes to this chat again.
    return None


async def revise_running(state: PlanState, runtime: Run) -> Command[Literal["submit", "__end__"]]:
    """Feedback from the console on a plan that has no waiting version."""
    turn = runtime.context
    saved, history = await turn.services.database.read(versions.with_plan, state["plan_id"])
    if saved and saved.live and not any(each.status == "waiting" for each in history):
        known = PlanState(plan=saved.plan, version=saved.version, for_class=saved.is_class_plan)
        if update := await revised(turn, state | known, saved):
            return Command(goto="submit", update=known | update)
    return Command(goto="__end__")


def edited(turn: Turn, state: PlanState) -> PlanState:
    answer = state["answer"]
    plan = manual_edits.applied(state["plan"], json.loads(answer["text"]))
    line = who_edited(turn.texts, answer["by_name"], state["plan"], plan)
    return PlanState(plan=plan, changes=[line], consented=True)


def who_edited(texts: Texts, tutor: str, old: Plan, new: Plan) -> Markdown:
    dates = [change.date for change in manual_edits.differences(old, new)]
    return texts("decided_edited", tutor=tutor, days=plan_summary.dates(texts, dates))


FLOW = Flow(nodes={"revise_running": revise_running}, state=PlanState)
