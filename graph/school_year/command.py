"""/calendar: anyone in a class reads it, and a tutor changes it after confirming."""

from typing import Literal

from langgraph.types import Command

from adapters.messages import Chat, Outgoing, escape
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.school_year import changing, wording
from graph.state import CommonState
from memory.people import roster
from schedules.parsing.calendar_change import read_change
from schedules.school_year.changes import Change, Unfit
from schedules.school_year.class_refit import Outcome
from schedules.timers.push_policy import local_day

CONFIRM_SECONDS = 3600


class CalendarState(CommonState, total=False):
    calendar_of: str
    calendar_change: Change


Exit = Command[Literal["await_calendar", "__end__"]]


async def calendar(state: CalendarState, runtime: Run) -> Exit:
    turn, texts = runtime.context, runtime.context.texts
    if "calendar_change" in state:
        return await _ask(turn, state["calendar_of"], state["calendar_change"])
    if not turn.classes:
        turn.say(texts("calendar_no_class"))
    elif not (state["text"] and turn.taught):
        _show(turn, asked_for_more=bool(state["text"]))
    elif len(turn.taught) > 1:
        turn.say(texts("calendar_which_class"))
    elif change := read_change(state["text"], turn.local_now.date()):
        return await _ask(turn, turn.taught[0].id, change)
    else:
        turn.say(f"{texts('calendar_unread')}\n{texts('calendar_examples')}")
    return Command(goto="__end__")


def _show(turn: Turn, *, asked_for_more: bool) -> None:
    texts = turn.texts
    parts = [wording.listing(texts, g, local_day(turn.now, g.timezone)) for g in turn.classes]
    if turn.taught:
        parts.append(f"{texts('calendar_how')}\n{texts('calendar_examples')}")
    elif asked_for_more:
        parts.append(texts("calendar_tutors_only"))
    turn.say("\n\n".join(parts))


async def _ask(turn: Turn, class_id: str, change: Change) -> Exit:
    if not (outcome := await _worked_out(turn, class_id, change)):
        return Command(goto="__end__")
    texts = turn.texts
    question = texts("calendar_confirm", title=outcome.new.title or class_id)
    notes = wording.meaning(texts, outcome)
    notes += wording.effect(texts, outcome, with_names=turn.chat.private)
    lines = wording.bullets(texts, wording.change_lines(texts, outcome))
    text = f"{question}\n{lines}\n\n{wording.as_lines(notes)}".strip()
    options = [(CONFIRM, texts.plain("confirm_action")), texts.option("cancel")]
    prompt = new_prompt(turn, text, options, "", CONFIRM_SECONDS)
    update = CalendarState(prompt=prompt, calendar_of=class_id, calendar_change=outcome.change)
    return Command(goto="await_calendar", update=update)


async def take_calendar(state: CalendarState, runtime: Run) -> None:
    turn, texts = runtime.context, runtime.context.texts
    if state["answer"]["value"] != CONFIRM:
        turn.say(texts("not_confirmed"))
    elif outcome := await _worked_out(turn, state["calendar_of"], state["calendar_change"]):
        turn.write(changing.save, outcome, turn.now, announce=turn.chat.private)
        turn.replies.chats.add(outcome.new.id)
        if turn.chat.private:
            lines = [
                texts.plain("calendar_saved"),
                *wording.effect(texts, outcome, with_names=True),
            ]
            turn.say(wording.as_lines(lines))
        else:
            await _tell_the_group(turn, outcome)


async def _tell_the_group(turn: Turn, outcome: Outcome) -> None:
    """One message is both the answer and the news. Students are named only in private."""
    turn.send(Outgoing(turn.chat, wording.announcement(turn.texts, outcome)))
    for line in wording.short_of_room(turn.texts, outcome, with_names=True):
        own = await turn.services.database.read(roster.private_ids, outcome.new.id)
        private = Chat.private_with(own.get(turn.student.id, turn.student.id))
        instead = turn.to_student(turn.texts("calendar_short_unreached"))
        turn.send(Outgoing(private, escape(line)), instead)


async def _worked_out(turn: Turn, class_id: str, change: Change) -> Outcome | None:
    """None, once the tutor has been told why, if the change cannot or need not be made."""
    if not turn.services.teaches(turn.student, class_id):
        turn.say(turn.texts("calendar_tutors_only"))
        return None
    try:
        outcome = await changing.work_out(turn.services, class_id, change)
    except Unfit as why:
        turn.say(turn.texts(why.key, **why.values))
        return None
    if not changing.is_news(outcome):
        turn.say(turn.texts("calendar_same"))
        return None
    return outcome


FLOW = Flow(
    nodes={"calendar": calendar, "take_calendar": take_calendar},
    pauses={"await_calendar": "take_calendar"},
    state=CalendarState,
)
