"""A student who is having a hard time, or is in danger; and /privacy."""

import re
from typing import Literal

from langgraph.types import Command
from pydantic import BaseModel
from sqlalchemy import Connection

from adapters.messages import ReminderDue
from graph.care import concern, helplines
from graph.care import model_check as asking
from graph.care import tutor_alerts as alerting
from graph.learner import privacy_notice as notice
from graph.retrieval import recall
from graph.state import State
from graph.turn import FOOTERS, Run, Turn
from schedules.study_plans import lighter_week as lightening
from schedules.study_plans import plan_store as plans
from schedules.timers import timer_store as reminders

# The first that fits is taken, so the more particular come first.
_THEMES = {
    "loss": r"passed away|funeral|\b(?:grand\w+|dog|cat|mum|mom|dad) (?:just )?died|去世|过世|离世",
    "sleep": r"\b(?:a?sleep|slept|insomnia|awake)|睡不|没睡|失眠|熬夜",
    "family": r"\b(?:parents?|m[ou]m|dad|mother|father|family)\b|爸|妈|父母|家里|家人|家长",
    "friends": r"\b(?:friends?|lonely|classmates?|left out|likes? me)\b|朋友|同学|孤[单独立]|室友",
    "marks": r"\b(?:failed|grades?|marks?|scores?|results?|stupid)\b|成绩|考砸|没考好|排名|分数|笨",
    "exams": r"\b(?:exams?|tests?|finals|midterms?|gaokao)\b|[高中月模联]考|考试|期[中末]",
    "tired": r"\b(?:tired|exhausted|burn\w* ?out|homework|too much)\b|累|疲惫|作业|[做写]不完",
}


class Comfort(BaseModel):
    danger: bool
    reply: str = ""


async def crisis(state: State, runtime: Run) -> None:
    turn = runtime.context
    kind = concern(state["text"])
    # Another flow may have begun, if it was a model that saw the danger.
    turn.intent, turn.preface, turn.postscript = "emotional", [], []
    # Classmates read a group, so the reply there does not say what kind of trouble it is.
    opening = f"crisis_{kind or 'unclear'}" if turn.chat.private else "crisis_in_group"
    tutors = await alerting.raise_alert(turn, kind, state["text"])
    turn.say("\n\n".join([turn.texts(opening), helplines.for_student(turn), tutors]))


async def follow_up_alert(state: State, runtime: Run) -> None:
    turn = runtime.context
    assert isinstance(turn.event, ReminderDue)
    if reminder := await turn.services.database.read(reminders.get, turn.event.reminder_id):
        await alerting.follow_up(turn, reminder)


async def comfort(
    state: State, runtime: Run
) -> Command[Literal["crisis", "await_lighter", "__end__"]]:
    turn, text = runtime.context, state["text"]
    found = await _ask_model(turn, text)
    if found and found.danger:
        return Command(goto="crisis")
    written = FOOTERS.sub("", found.reply).strip() if found else ""
    blocks = [written or turn.texts(f"comfort_{_theme(text)}")]
    if not found:
        blocks.append(turn.texts("comfort_unread", why=turn.why_no_model))
        if turn.rationed or turn.model_fault or turn.services.models.has("main"):
            blocks.append(helplines.for_student(turn))
    plan_ids = await turn.services.database.read(_can_lighten, turn)
    if not plan_ids:
        turn.say("\n\n".join(blocks))
        return Command(goto="__end__")
    blocks.append(turn.texts("lighten_offer"))
    prompt = turn.prompt("\n\n".join(blocks), [turn.option("lighten_week")])
    prompt["optional"] = True
    return Command(goto="await_lighter", update=State(prompt=prompt, care={"plans": plan_ids}))


async def _ask_model(turn: Turn, text: str) -> Comfort | None:
    if not turn.services.models.has("main"):
        return None
    watch, notes = asking.in_a_field(turn.services.models), await recall.notes(turn, text)
    system = f"{turn.instructions('answer')}\n{turn.instructions('comfort')}\n{watch}\n{notes}"
    messages = [("system", system), *turn.so_far(), ("user", text)]
    return await turn.services.models.structured("main", messages, Comfort)


def _theme(text: str) -> str:
    return next((name for name, cue in _THEMES.items() if re.search(cue, text, re.I)), "other")


def _can_lighten(sql: Connection, turn: Turn) -> list[str]:
    """A group hears only of the plans that were made in it."""
    return [
        saved.id
        for saved in plans.live(sql, turn.student.id)
        if turn.may_show(saved.chat_key)
        and lightening.preview(sql, saved.id, str(turn.local_now.date()))
    ]


async def take_lighter(state: State, runtime: Run) -> None:
    turn = runtime.context
    today, before, after = str(turn.local_now.date()), 0, 0
    for plan_id in state["care"]["plans"]:
        if found := await turn.services.database.read(lightening.preview, plan_id, today):
            turn.write(lightening.apply, plan_id, today)
            before, after = before + found[1], after + found[2]
    turn.say(turn.texts("lightened" if before else "not_lightened", before=before, after=after))


async def privacy(state: State, runtime: Run) -> None:
    runtime.context.say(notice.in_full(runtime.context))


NODES = (crisis, comfort, follow_up_alert, privacy)
PAUSES = {"await_lighter": take_lighter}
