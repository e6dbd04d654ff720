"""What else /plan does: change a plan, export it, or draft one for the whole class."""

import asyncio
import re
from typing import Literal

from langgraph.types import Command

from adapters.messages import File
from graph.documents import plan_summary as cards
from graph.documents.plan_export import plan_docx, plan_ics, plan_markdown
from graph.plans import activate as adopting
from graph.plans.corrections import is_for_class
from graph.plans.revise import rework
from graph.plans.subcommands import FOR_CLASS
from graph.plans.subcommands import node_for as node_for
from graph.state import TYPED, State
from graph.texts import shorten
from graph.turn import Run, Turn
from schedules.study_plans import plan_store as plans
from schedules.study_plans import versions
from schedules.study_plans.plan_store import Saved

_LEAD_IN = re.compile(
    r"^(?:.{0,20}\b(?:change|adjust|edit|update)\s+my\s+(?:\w+\s+)?plan(?:\s+to\b)?|(?:change|edit|adjust)\b"
    r"|.{0,6}?(?:修改|调整|改一?下)(?:.{0,8}?计划)?|把.{0,6}计划改[成为到]?)[\s:：,，]*",
    re.I,
)
_FORMATS = {"docx": r"word|docx", "md": r"markdown|\bmd\b", "ics": r"ics\b|calendar|日历"}


async def plan_class(state: State, runtime: Run) -> Command[Literal["plan"]]:
    """From a student, "for my class" only says what the plan is about."""
    text = FOR_CLASS.sub(" ", state["text"]).strip()
    return Command(goto="plan", update=State(text=text, for_class=bool(runtime.context.taught)))


async def amend(
    state: State, runtime: Run
) -> Command[Literal["await_amendment", "submit", "__end__"]]:
    """With a "plan_id", the text is all about that plan. Without one, it may name the plan."""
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
    prompt = turn.prompt(turn.texts("which_plan"), [*options, turn.option("cancel")])
    return Command(goto="await_amendment", update=State(prompt=prompt, text=feedback))


async def take_amendment(
    state: State, runtime: Run
) -> Command[Literal["await_amendment", "submit", "__end__"]]:
    turn, answer = runtime.context, state["answer"]
    typed = answer["value"] == TYPED
    wanted = state["plan_id"] if typed else answer["value"]
    for saved in await _mine(turn, ""):
        if saved.id == wanted:
            return await _amend(turn, saved, answer["text"] if typed else state["text"])
    turn.say(turn.texts("plan_kept" if wanted == "cancel" else "plan_withdrawn"))
    return Command(goto="__end__")


async def show_plan(state: State, runtime: Run) -> None:
    turn, texts = runtime.context, runtime.context.texts
    found = await _mine(turn, state["text"])
    kinds = [kind for kind, cue in _FORMATS.items() if re.search(cue, state["text"], re.I)]
    for saved in found:
        turn.files = await asyncio.to_thread(_exports, turn, saved, kinds or list(_FORMATS))
        turn.say(cards.summary(texts, saved.plan, turn.zone))
    if not found:
        turn.say(texts("today_no_plan"))


def _exports(turn: Turn, saved: Saved, kinds: list[str]) -> list[File]:
    plan, texts, name = saved.plan, turn.texts, turn.student.name
    writers = {
        "docx": lambda: plan_docx(plan, texts, name),
        "md": lambda: plan_markdown(plan, texts, name).encode(),
        "ics": lambda: plan_ics(plan, texts, saved.id, turn.zone),
    }
    return [File.of("file", f"plan.{kind}", writers[kind]()) for kind in kinds]


async def _mine(turn: Turn, words: str) -> list[Saved]:
    """The plans that may be shown here, or those of them whose subject the words name."""
    live = await turn.services.database.read(plans.live, turn.student.id)
    here = [saved for saved in live if turn.may_show(saved.chat_key)]
    named = [
        saved
        for saved in here
        if any(subject.casefold() in words.casefold() for subject in saved.plan["subjects"])
    ]
    return named or here


async def _amend(
    turn: Turn, saved: Saved, feedback: str
) -> Command[Literal["await_amendment", "submit", "__end__"]]:
    if not feedback:
        prompt = turn.prompt(turn.texts("amend_how"), [turn.option("cancel")], "text", 3600)
        return Command(goto="await_amendment", update=State(prompt=prompt, plan_id=saved.id))
    waiting = [
        v for v in await turn.services.database.read(versions.of, saved.id) if v.status == "waiting"
    ]
    for_class = await turn.services.database.read(is_for_class, saved.id)
    old = waiting[-1].plan if waiting else saved.plan
    if not for_class:
        old = await adopting.up_to_date(turn, saved, old)
    private = turn.chat.private and saved.class_id is not None and not for_class
    revision = await rework(turn, old, feedback, saved.class_id, private=private)
    if not revision.changed:
        turn.say("\n".join([*revision.lines, *revision.remarks, turn.texts("amend_how")]))
        return Command(goto="__end__")
    update = State(
        plan_id=saved.id,
        plan=revision.plan,
        changes=revision.lines,
        remarks=revision.remarks,
        for_class=for_class,
    )
    return Command(goto="submit", update=update)


NODES = (plan_class, amend, show_plan)
PAUSES = {"await_amendment": take_amendment}
