"""/excuse and /back: days off for illness, for oneself or, from a tutor, for a student."""

from dataclasses import asdict, replace
from typing import Literal

from langgraph.types import Command

from adapters.messages import MessageReceived
from graph.context.acknowledge import acknowledge
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.daily import tally
from graph.daily.excused_students import Whom, by_name, in_words, may_excuse
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.roster import which
from graph.school_year import wording
from graph.state import CommonState
from graph.texts import Markdown
from memory.messaging import inbox
from memory.people import roster
from schedules.parsing.excuse_request import read_excuse
from schedules.school_year import excuses
from schedules.school_year.changes import Unfit
from schedules.school_year.class_calendar import dates, shifted
from schedules.study_plans import plan_store

CONFIRM_SECONDS = 3600


class ExcuseState(CommonState, total=False):
    # The first and last day. With only one, it is the day on which they are back.
    excuse_days: list[str]
    # Set if a tutor asks: the students, or those among whom the tutor must choose one.
    excuse_whom: list[Whom]
    excuse_choice: bool
    # They gave its last day, so an excuse of theirs that runs on past that ends there.
    excuse_ends: bool


Exit = Command[Literal["await_excuse", "__end__"]]


async def excuse(state: ExcuseState, runtime: Run) -> Exit:
    return await _start(runtime.context, state, back=False)


async def end_excuse(state: ExcuseState, runtime: Run) -> Exit:
    return await _start(runtime.context, state, back=True)


async def _start(turn: Turn, state: ExcuseState, *, back: bool) -> Exit:
    _forget_the_reason(turn)
    today, checks_in = turn.local_now.date(), "excuse_days" in state
    if not checks_in:
        whom, choice, text = await in_words(turn, state["text"])
        if not (asked := read_excuse(text, today)):
            turn.say(turn.texts("excuse_whom" if turn.taught else "excuse_when"))
            return Command(goto="__end__")
        state = ExcuseState(excuse_days=[str(asked.first), str(asked.last)][: 2 - back])
        if turn.taught and asked.rest and not whom:
            whom, choice = await by_name(turn, asked.rest[0])
        # A tutor who names nobody may have a plan of their own.
        if turn.taught and (whom or asked.rest or not await _has_plan(turn)):
            state["excuse_whom"], state["excuse_choice"] = whom, choice
    days = state["excuse_days"]
    try:
        excuses.check(days[0], days[-1], str(today))
    except Unfit as why:
        turn.say(turn.texts(why.key, **why.values))
        return Command(goto="__end__")
    if "excuse_whom" in state:
        return _ask_tutor(turn, state)
    if len(days) == 1:
        await _come_back(turn, max(days[0], str(today)))
    else:
        await _own(turn, *days, ends=state.get("excuse_ends", False), checks_in=checks_in)
    return Command(goto="__end__")


def _forget_the_reason(turn: Turn) -> None:
    """The message may say what the illness is, so neither the history nor the inbox keeps it."""
    turn.log.unlogged, event = True, turn.event
    if isinstance(event, MessageReceived):
        turn.write(inbox.merge, [event.key], asdict(replace(event, text="")))


async def _has_plan(turn: Turn) -> bool:
    live = await turn.services.database.read(plan_store.live, turn.student.id)
    return any(may_show(turn.chat, saved.chat_key) for saved in live)


async def _own(turn: Turn, first: str, last: str, *, ends: bool, checks_in: bool) -> None:
    texts, today, me = turn.texts, str(turn.local_now.date()), turn.student.id
    known = excuses.excused_days(turn.student.options) | set(dates(first, last))
    if ends and last >= today and shifted(last, 1) in known:
        turn.write(excuses.come_back, me, excuses.OWN, shifted(last, 1))
        known = {day for day in known if day <= last}
    turn.write(excuses.excuse, me, excuses.OWN, first, last, today, turn.now)
    if first <= today <= last:
        tally.refresh(turn)
    last = (excuses.span_on(known, last) or [last])[-1]
    lines = [texts("excused", days=wording.days(texts, first, last))]
    if not await _has_plan(turn):
        lines = [texts("excused_no_plan", days=wording.days(texts, first, last))]
    if last > today:
        lines.append(texts("excused_back_early"))
    # One day off is a check-in like any other. Longer ones are read back, as they may be misheard.
    if checks_in and first == last <= today and await _has_plan(turn):
        acknowledge(turn, " ".join(lines))
    else:
        turn.say("\n".join(lines))


async def _come_back(turn: Turn, day: str) -> None:
    if not (over := excuses.ending(turn.student.options, excuses.OWN, day)):
        turn.say(turn.texts("not_excused"))
        return
    turn.write(excuses.come_back, turn.student.id, excuses.OWN, day)
    tally.refresh(turn)
    turn.say(turn.texts("excuse_ended", days=wording.days(turn.texts, min(over), max(over))))


def _ask_tutor(turn: Turn, state: ExcuseState) -> Exit:
    texts, whom = turn.texts, state["excuse_whom"]
    if not whom:
        turn.say(texts("excuse_whom"))
        return Command(goto="__end__")
    if state.get("excuse_choice"):
        if which.moved_to_private(turn, state, "excuse"):
            return Command(goto="__end__")
        question = texts("excuse_choose", change=_change(turn, state, texts.plain("excuse_who")))
        options = [(str(number), each["label"]) for number, each in enumerate(whom)]
    else:
        change = _change(turn, state, texts.series(each["label"] for each in whom))
        question = texts("confirm_these", changes=change)
        options = [(CONFIRM, texts.plain("confirm_action"))]
    prompt = new_prompt(turn, question, [*options, texts.option("cancel")], "", CONFIRM_SECONDS)
    return Command(
        goto="await_excuse", update=ExcuseState(**state) | {"prompt": prompt, "text": ""}
    )


def _change(turn: Turn, state: ExcuseState, names: str, tense: str = "will") -> Markdown:
    texts, days = turn.texts, state["excuse_days"]
    key = f"{tense}_excuse" if len(days) == 2 else f"{tense}_end_excuse"
    return texts(key, names=names, days=wording.days(texts, days[0], days[-1]))


async def take_excuse(state: ExcuseState, runtime: Run) -> None:
    turn, value, days = runtime.context, state["answer"]["value"], state["excuse_days"]
    whom, today = state["excuse_whom"], str(turn.local_now.date())
    if value != CONFIRM and not value.isdecimal():
        turn.say(turn.texts("not_confirmed"))
        return
    whom = whom if value == CONFIRM else [whom[int(value)]]
    if absent := [each["label"] for each in whom if not each["id"]]:
        turn.replies.close_with(turn.texts("student_no_account", name=turn.texts.series(absent)))
    whom = await may_excuse(turn, whom)
    if len(days) == 1:
        options = await turn.services.database.read(roster.options_of, [e["id"] for e in whom])
        day = max(days[0], today)
        whom = [e for e in whom if excuses.ending(options[e["id"]], e["class_id"], day)]
    if whom and days[0] <= today:
        tally.refresh(turn)
    for each in whom:
        if len(days) == 1:
            turn.write(excuses.come_back, each["id"], each["class_id"], day)
        else:
            scope = each["class_id"]
            turn.write(excuses.excuse, each["id"], scope, days[0], days[1], today, turn.now)
    names = turn.texts.series(each["label"] for each in whom)
    turn.say(_change(turn, state, names, "did") if whom else turn.texts("excuse_nobody"))


FLOW = Flow(
    nodes={"excuse": excuse, "end_excuse": end_excuse, "take_excuse": take_excuse},
    pauses={"await_excuse": "take_excuse"},
    state=ExcuseState,
    secret=True,
)
