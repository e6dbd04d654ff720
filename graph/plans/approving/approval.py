"""A draft goes to the class's tutors, who approve it, reject it or send it back with changes."""

from dataclasses import replace
from typing import Literal

from langgraph.types import Command

from adapters.messages import File
from graph.context.turn import Run, Turn
from graph.documents import plan_export
from graph.flow import Flow
from graph.interrupts.console_replies import EDIT, EDIT_AND_APPROVE, FEEDBACK, tell_sender
from graph.interrupts.prompt import new_prompt
from graph.interrupts.resume import supersede
from graph.plans.approving import card, tutor_changes, verdicts
from graph.plans.managing import for_student
from graph.plans.state import PlanState
from graph.state import EXPIRED, TYPED
from knowledge.threads import DOCUMENTS
from memory.people import roster
from schedules.study_plans import versions
from schedules.study_plans.plan_store import SavedPlan

CHANGES_SECONDS = 3600


async def submit(
    state: PlanState, runtime: Run
) -> Command[Literal["await_decision", "await_consent", "__end__"]]:
    """Send a new version for approval, replacing any version that is still waiting."""
    turn, plan_id = runtime.context, state["plan_id"]
    if await for_student.handed_over(turn, state):
        return Command(goto="__end__")
    saved, earlier = await turn.services.database.read(versions.with_plan, plan_id)
    class_id = saved.class_id if saved else state["wishes"]["class_id"] or None
    group = await turn.services.database.read(roster.get_class, class_id or "")
    if group and group.guest and turn.chat.private:
        # A guest group's admins get nothing from a private chat.
        if saved and saved.chat_key == group.id:
            turn.say(turn.texts("guest_plan_in_group", group=group.title or group.id))
            return Command(goto="__end__")
        class_id = None
    if class_id and turn.chat.private and not turn.taught and not state.get("consented"):
        # A subject that the materials do not know may be a private remark, misread as a subject.
        known = {topic["subject"] for topic in state["plan"]["topics"] if topic["source"]}
        known.update(saved.plan["subjects"] if saved else ())
        if not known.issuperset(subjects := state["plan"]["subjects"]):
            question = turn.texts("tutors_will_see", subjects=turn.texts.series(subjects))
            prompt = new_prompt(
                turn, question, [turn.texts.option("send_it"), turn.texts.option("cancel")]
            )
            return Command(goto="await_consent", update=PlanState(prompt=prompt))
    number = max([saved.version if saved else 0, *(each.version for each in earlier)]) + 1
    chat_key = saved.chat_key if saved else turn.chat.key
    proposed = SavedPlan(
        plan_id, turn.student.id, class_id, chat_key, "waiting", number, state["plan"]
    )
    for old in earlier[-1:]:
        turn.write(supersede, turn, old.prompt_id or "")
    card.nudge_later(turn, plan_id, number)
    if turn.event.chat.key == turn.chat.key:
        turn.replies.preface += state.get("remarks", [])
    elif remarks := state.get("remarks"):
        tell_sender(turn, "\n".join(remarks))
    shown = await card.show(turn, state, proposed, state["changes"], is_new=True)
    return Command(goto=shown.goto, update=shown.update)


async def take_consent(state: PlanState, runtime: Run) -> Command[Literal["submit", "__end__"]]:
    if state["answer"]["value"] == "send_it":
        return Command(goto="submit", update=PlanState(consented=True))
    runtime.context.say(runtime.context.texts("plan_cancelled"))
    return Command(goto="__end__")


async def take_decision(
    state: PlanState, runtime: Run
) -> Command[Literal["await_changes", "await_decision", "submit", "__end__"]]:
    turn, answer, texts = runtime.context, state["answer"], runtime.context.texts
    value = answer["value"]
    saved, earlier = await turn.services.database.read(versions.with_plan, state["plan_id"])
    latest = earlier[-1] if earlier else None
    if value == "full_plan":
        document = await DOCUMENTS.run(
            plan_export.plan_docx, state["plan"], texts, turn.student.name
        )
        reply = turn.replies.to_sender(texts("full_plan_is", version=state["version"]))
        turn.send(replace(reply, files=(File.of("file", "plan.docx", document),)))
    elif not saved or not saved.live:
        if value != EXPIRED:
            tell_sender(turn, texts("plan_withdrawn"))
    elif latest and (latest.version != state["version"] or latest.status != "waiting"):
        if value != EXPIRED:
            tell_sender(turn, texts("older_version"))
    elif value == "request_changes":
        name = texts.plain("whole_class") if state.get("for_class") else turn.student.name
        question = texts("which_changes", name=name)
        prompt = new_prompt(turn, question, [turn.texts.option("back")], "text", CHANGES_SECONDS)
        prompt["answerer"], prompt["resumes_on_expiry"] = answer["by"], True
        if saved.class_id and answer["by"] != turn.student.id:
            prompt["as_tutor_of"] = saved.class_id
        return Command(goto="await_changes", update=PlanState(prompt=prompt))
    elif value in (FEEDBACK, TYPED):
        taken = await _take_feedback(turn, state, saved)
        return Command(goto=taken.goto, update=taken.update)
    elif value == EDIT:
        return Command(goto="submit", update=tutor_changes.edited(turn, state))
    elif value == EDIT_AND_APPROVE:
        state = state | tutor_changes.edited(turn, state) | PlanState(version=state["version"] + 1)
        edited = replace(saved, status="waiting", version=state["version"], plan=state["plan"])
        turn.write(versions.propose, edited, state["changes"], None, turn.now)
        await verdicts.approve(turn, state, edited if saved.status == "waiting" else saved)
    elif value == "reject":
        await verdicts.reject(turn, state, saved)
    elif value == EXPIRED:
        await verdicts.expire(turn, state, saved)
    else:
        await verdicts.approve(turn, state, saved)
    return Command(goto="__end__")


async def take_changes(
    state: PlanState, runtime: Run
) -> Command[Literal["submit", "await_decision", "__end__"]]:
    turn = runtime.context
    saved, earlier = await turn.services.database.read(versions.with_plan, state["plan_id"])
    if not saved or (earlier and earlier[-1].version != state["version"]):
        if state["answer"]["value"] != EXPIRED:
            turn.send(
                turn.replies.to_sender(turn.texts("older_version" if saved else "plan_withdrawn"))
            )
        return Command(goto="__end__")
    if state["answer"]["value"] != TYPED:
        shown = await _show_again(turn, state, saved)
        return Command(goto=shown.goto, update=shown.update)
    taken = await _take_feedback(turn, state, saved)
    return Command(goto=taken.goto, update=taken.update)


async def _take_feedback(
    turn: Turn, state: PlanState, saved: SavedPlan
) -> Command[Literal["submit", "await_decision"]]:
    if revised := await tutor_changes.revised(turn, state, saved):
        return Command(goto="submit", update=revised)
    shown = await _show_again(turn, state, saved)
    return Command(goto=shown.goto, update=shown.update)


async def _show_again(turn: Turn, state: PlanState, saved: SavedPlan) -> card.Card:
    same = replace(saved, status="waiting", version=state["version"], plan=state["plan"])
    return await card.show(turn, state, same, state["changes"], is_new=False)


FLOW = Flow(
    nodes={
        "submit": submit,
        "take_consent": take_consent,
        "take_decision": take_decision,
        "take_changes": take_changes,
    },
    pauses={
        "await_consent": "take_consent",
        "await_decision": "take_decision",
        "await_changes": "take_changes",
    },
    state=PlanState,
)
