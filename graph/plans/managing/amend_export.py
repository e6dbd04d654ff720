"""What else /plan does: change a plan, export it, stop it, or draft one for the whole class."""

import re
from dataclasses import replace
from typing import Literal

from langgraph.types import Command

from adapters.messages import File
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.documents import plan_export, plan_summary
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.plans.drafting.corrections import is_for_class
from graph.plans.managing import tutor_orders
from graph.plans.revising.revise import rework
from graph.plans.running import activate
from graph.plans.state import PlanState
from graph.plans.subcommands import FOR_CLASS, after_subcommand
from graph.state import TYPED
from graph.texts import shorten
from knowledge.threads import DOCUMENTS
from memory.people import roster
from schedules.study_plans import class_plans, plan_store, versions
from schedules.study_plans.plan_store import SavedPlan

_LEAD_IN = re.compile(
    r"^(?:.{0,20}\b(?:change|adjust|edit|update)\s+my\s+(?:\w+\s+)?plan(?:\s+to\b)?|(?:change|edit|adjust)\b"
    r"|.{0,6}?(?:修改|调整|改一?下)(?:.{0,8}?计划)?|把.{0,6}计划改[成为到]?)[\s:：,，]*",
    re.I,
)
_FORMATS = {"docx": r"word|docx", "md": r"markdown|\bmd\b", "ics": r"ics\b|calendar|日历"}


async def plan_class(state: PlanState, runtime: Run) -> Command[Literal["plan"]]:
    """From a student, "for my class" only says what the plan is about."""
    text = FOR_CLASS.sub(" ", state["text"]).strip()
    return Command(goto="plan", update=PlanState(text=text, for_class=bool(runtime.context.taught)))


async def amend(
    state: PlanState, runtime: Run
) -> Command[Literal["await_amendment", "submit", "__end__"]]:
    """Change the plan given by "plan_id" or, without one, the plan that the text names."""
    turn = runtime.context
    if "plan_id" in state:
        for saved in await _mine(turn, ""):
            if saved.id == state["plan_id"]:
                return await _amend(turn, saved, state.get("text", "").strip())
        turn.say(turn.texts("plan_withdrawn"))
        return Command(goto="__end__")
    feedback = _LEAD_IN.sub("", state["text"]).strip()
    found = await _mine(turn, state["text"])
    words = after_subcommand(state["text"])
    if await tutor_orders.handed_on(turn, "change", words, has_own=bool(found)):
        return Command(goto="__end__")
    if not found:
        turn.say(turn.texts("today_no_plan"))
        return Command(goto="__end__")
    if len(found) == 1:
        return await _amend(turn, found[0], feedback)
    options = [
        (saved.id, shorten(turn.texts.series(saved.plan["subjects"]), 40)) for saved in found
    ]
    prompt = new_prompt(turn, turn.texts("which_plan"), [*options, turn.texts.option("cancel")])
    return Command(goto="await_amendment", update=PlanState(prompt=prompt, text=feedback))


async def take_amendment(
    state: PlanState, runtime: Run
) -> Command[Literal["await_amendment", "submit", "__end__"]]:
    turn, answer = runtime.context, state["answer"]
    typed = answer["value"] == TYPED
    wanted = state["plan_id"] if typed else answer["value"]
    for saved in await _mine(turn, ""):
        if saved.id == wanted:
            return await _amend(turn, saved, answer["text"] if typed else state["text"])
    turn.say(turn.texts("plan_kept" if wanted == "cancel" else "plan_withdrawn"))
    return Command(goto="__end__")


async def show_plan(state: PlanState, runtime: Run) -> None:
    turn, words = runtime.context, after_subcommand(state["text"])
    found = await _mine(turn, words)
    if await tutor_orders.handed_on(turn, "export", words, has_own=bool(found)):
        return
    await export(turn, found, words)
    if not found:
        turn.say(turn.texts("today_no_plan"))


async def export(turn: Turn, found: list[SavedPlan], words: str) -> None:
    """Send each plan in the forms that the words name, or else in all."""
    texts, read = turn.texts, turn.services.database.read
    kinds = [kind for kind, cue in _FORMATS.items() if re.search(cue, words, re.I)]
    for saved in found:
        name = (await read(roster.profile, saved.person_id)).name
        if saved.is_class_plan:
            plan = class_plans.as_of(saved.plan, str(turn.local_now.date()))
            saved, name = replace(saved, plan=plan), texts.plain("whole_class")
        turn.replies.files = await DOCUMENTS.run(_exports, turn, saved, name, kinds or [*_FORMATS])
        turn.say(plan_summary.summary(texts, saved.plan, turn.zone))


def _exports(turn: Turn, saved: SavedPlan, name: str, kinds: list[str]) -> list[File]:
    plan, texts = saved.plan, turn.texts
    writers = {
        "docx": lambda: plan_export.plan_docx(plan, texts, name),
        "md": lambda: plan_export.plan_markdown(plan, texts, name).encode(),
        "ics": lambda: plan_export.plan_ics(plan, texts, saved.id, turn.zone),
    }
    return [File.of("file", f"plan.{kind}", writers[kind]()) for kind in kinds]


async def end_plan(state: PlanState, runtime: Run) -> None:
    turn, words = runtime.context, after_subcommand(state["text"])
    found = await _mine(turn, words)
    if await tutor_orders.handed_on(turn, "stop", words, has_own=bool(found)):
        return
    if len(found) == 1:
        turn.later.append(PlanState(flow="stop_plan", plan_id=found[0].id))
    elif found:
        subjects = turn.texts.series(name for each in found for name in each.plan["subjects"])
        turn.say(turn.texts("stop_which", subjects=subjects))
    else:
        turn.say(turn.texts("today_no_plan"))


async def _mine(turn: Turn, words: str) -> list[SavedPlan]:
    """The student's plans that may be shown here. If `words` name a subject, only its plans."""
    live = await turn.services.database.read(plan_store.live, turn.student.id)
    here = [saved for saved in live if may_show(turn.chat, saved.chat_key)]
    named = [
        saved
        for saved in here
        if any(subject.casefold() in words.casefold() for subject in saved.plan["subjects"])
    ]
    return named or here


async def _amend(
    turn: Turn, saved: SavedPlan, feedback: str
) -> Command[Literal["await_amendment", "submit", "__end__"]]:
    if not feedback:
        prompt = new_prompt(
            turn, turn.texts("amend_how"), [turn.texts.option("cancel")], "text", 3600
        )
        return Command(goto="await_amendment", update=PlanState(prompt=prompt, plan_id=saved.id))
    version = await changed(turn, saved, feedback)
    return Command(goto="submit", update=version) if version else Command(goto="__end__")


async def changed(turn: Turn, saved: SavedPlan, feedback: str) -> PlanState | None:
    """What `submit` needs for the plan with these changes. If there are none, it says so."""
    read = turn.services.database.read
    waiting = [each for each in await read(versions.of, saved.id) if each.status == "waiting"]
    for_class = saved.is_class_plan or await read(is_for_class, saved.id)
    old = waiting[-1].plan if waiting else saved.plan
    if saved.is_class_plan or not for_class:
        old = await activate.up_to_date(turn, saved, old)
    private = turn.chat.private and saved.class_id is not None and not for_class
    # A tutor's words may go on a card, unless it is of a plan that the group can read.
    private &= saved.person_id == turn.student.id or saved.chat_key == saved.class_id
    revision = await rework(
        turn,
        old,
        feedback,
        saved.class_id,
        private=private,
        in_group=saved.chat_key == saved.class_id,
    )
    if not revision.changed:
        turn.say("\n".join([*revision.lines, *revision.remarks, turn.texts("amend_how")]))
        return None
    return PlanState(
        plan_id=saved.id,
        plan=revision.plan,
        changes=revision.lines,
        remarks=revision.remarks,
        for_class=for_class,
    )


FLOW = Flow(
    nodes={
        "plan_class": plan_class,
        "amend": amend,
        "show_plan": show_plan,
        "end_plan": end_plan,
        "take_amendment": take_amendment,
    },
    pauses={"await_amendment": "take_amendment"},
    state=PlanState,
)
