"""What else /plan does: change a plan, export it, or draft one for the whole class."""

import re
from typing import Literal

from langgraph.types import Command

from adapters.messages import File
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.documents import plan_export, plan_summary
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.plans import activate
from graph.plans.corrections import is_for_class
from graph.plans.revise import rework
from graph.plans.state import PlanState
from graph.plans.subcommands import FOR_CLASS
from graph.state import TYPED
from graph.texts import shorten
from knowledge.threads import DOCUMENTS
from schedules.study_plans import plan_store, versions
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
    turn, texts = runtime.context, runtime.context.texts
    found = await _mine(turn, state["text"])
    kinds = [kind for kind, cue in _FORMATS.items() if re.search(cue, state["text"], re.I)]
    for saved in found:
        turn.replies.files = await DOCUMENTS.run(_exports, turn, saved, kinds or list(_FORMATS))
        turn.say(plan_summary.summary(texts, saved.plan, turn.zone))
    if not found:
        turn.say(texts("today_no_plan"))


def _exports(turn: Turn, saved: SavedPlan, kinds: list[str]) -> list[File]:
    plan, texts, name = saved.plan, turn.texts, turn.student.name
    writers = {
        "docx": lambda: plan_export.plan_docx(plan, texts, name),
        "md": lambda: plan_export.plan_markdown(plan, texts, name).encode(),
        "ics": lambda: plan_export.plan_ics(plan, texts, saved.id, turn.zone),
    }
    return [File.of("file", f"plan.{kind}", writers[kind]()) for kind in kinds]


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
    waiting = [
        v for v in await turn.services.database.read(versions.of, saved.id) if v.status == "waiting"
    ]
    for_class = await turn.services.database.read(is_for_class, saved.id)
    old = waiting[-1].plan if waiting else saved.plan
    if not for_class:
        old = await activate.up_to_date(turn, saved, old)
    private = turn.chat.private and saved.class_id is not None and not for_class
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
        return Command(goto="__end__")
    update = PlanState(
        plan_id=saved.id,
        plan=revision.plan,
        changes=revision.lines,
        remarks=revision.remarks,
        for_class=for_class,
    )
    return Command(goto="submit", update=update)


FLOW = Flow(
    nodes={
        "plan_class": plan_class,
        "amend": amend,
        "show_plan": show_plan,
        "take_amendment": take_amendment,
    },
    pauses={"await_amendment": "take_amendment"},
    state=PlanState,
)
