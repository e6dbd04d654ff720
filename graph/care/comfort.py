"""A student who is having a hard time: a kind reply, and the offer of a lighter week."""

import re
from typing import Literal

from langgraph.types import Command
from pydantic import BaseModel
from sqlalchemy import Connection

from graph.care import helplines, model_check
from graph.checks import without_forged_notes
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.retrieval import recall
from graph.retrieval.recent import recent_messages
from graph.state import CommonState
from schedules.study_plans import lighter_week, plan_store

# The first theme that matches is used, so the more specific ones come first.
_THEMES = {
    "loss": r"passed away|funeral|\b(?:grand\w+|dog|cat|mum|mom|dad) (?:just )?died|去世|过世|离世",
    "sleep": r"\b(?:a?sleep|slept|insomnia|awake)|睡不|没睡|失眠|熬夜",
    "family": r"\b(?:parents?|m[ou]m|dad|mother|father|family)\b|爸|妈|父母|家里|家人|家长",
    "friends": r"\b(?:friends?|lonely|classmates?|left out|likes? me)\b|朋友|同学|孤[单独立]|室友",
    "marks": r"\b(?:failed|grades?|marks?|scores?|results?|stupid)\b|成绩|考砸|没考好|排名|分数|笨",
    "exams": r"\b(?:exams?|tests?|finals|midterms?|gaokao)\b|[高中月模联]考|考试|期[中末]",
    "tired": r"\b(?:tired|exhausted|burn\w* ?out|homework|too much)\b|累|疲惫|作业|[做写]不完",
}


class ComfortState(CommonState, total=False):
    # `care["plans"]` holds the ids of the plans for which a lighter week is offered.
    care: dict[str, list[str]]


class Comfort(BaseModel):
    danger: bool
    reply: str = ""


async def comfort(
    state: ComfortState, runtime: Run
) -> Command[Literal["crisis", "await_lighter", "__end__"]]:
    turn, text = runtime.context, state["text"]
    found = await _ask_model(turn, text)
    if found and found.danger:
        return Command(goto="crisis")
    written = without_forged_notes(found.reply).strip() if found else ""
    blocks = [written or turn.texts(f"comfort_{_theme(text)}")]
    if not found:
        blocks.append(turn.texts("comfort_unread", why=turn.why_no_model))
        if (turn.model_off or turn.models.has("main")) and not turn.incoming.gentle_line:
            blocks.append(helplines.for_student(turn))
    plan_ids = await turn.services.database.read(_can_lighten, turn)
    if not plan_ids:
        turn.say("\n\n".join(blocks))
        return Command(goto="__end__")
    blocks.append(turn.texts("lighten_offer"))
    prompt = new_prompt(turn, "\n\n".join(blocks), [turn.texts.option("lighten_week")])
    prompt["optional"] = True
    return Command(
        goto="await_lighter", update=ComfortState(prompt=prompt, care={"plans": plan_ids})
    )


async def _ask_model(turn: Turn, text: str) -> Comfort | None:
    if not turn.models.has("main"):
        return None
    watch, notes = model_check.in_a_field(turn.models), await recall.notes(turn, text)
    system = f"{turn.instructions('answer')}\n{turn.instructions('comfort')}\n{watch}\n{notes}"
    messages = [("system", system), *recent_messages(turn.history), ("user", text)]
    return await turn.models.structured("main", messages, Comfort)


def _theme(text: str) -> str:
    return next((name for name, cue in _THEMES.items() if re.search(cue, text, re.I)), "other")


def _can_lighten(sql: Connection, turn: Turn) -> list[str]:
    return [
        saved.id
        for saved in plan_store.live(sql, turn.student.id)
        if may_show(turn.chat, saved.chat_key)
        and lighter_week.preview(sql, saved.id, str(turn.local_now.date()))
    ]


async def lighten_week(state: ComfortState, runtime: Run) -> None:
    turn = runtime.context
    today, before, after = str(turn.local_now.date()), 0, 0
    for plan_id in state["care"]["plans"]:
        if found := await turn.services.database.read(lighter_week.preview, plan_id, today):
            turn.write(lighter_week.apply, plan_id, today)
            before, after = before + found[1], after + found[2]
    turn.say(turn.texts("lightened" if before else "not_lightened", before=before, after=after))


FLOW = Flow(
    nodes={"comfort": comfort, "take_lighter": lighten_week},
    pauses={"await_lighter": "take_lighter"},
    state=ComfortState,
)
