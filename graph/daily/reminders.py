"""Setting, listing, moving and cancelling reminders."""

from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from langgraph.types import Command

from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.daily.reminder_list import MAX_REMINDERS, MAX_TEXT, describe, name_of, visible
from graph.daily.state import Occasion, ReminderState
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.state import TYPED
from graph.texts import Texts, moment, shorten
from schedules.parsing.notice_request import is_for_the_class
from schedules.parsing.reminder import (
    ReminderRequest,
    complete_reminder,
    is_a_time,
    read_new_time,
    read_reminder,
)
from schedules.parsing.reminder_edit import read_edit
from schedules.parsing.reminder_times import When
from schedules.study_plans import plan_store
from schedules.timers import timer_store as store
from schedules.timers.purposes import Purpose
from schedules.timers.recurrence import next_time
from schedules.timers.timer_store import Addressee, Reminder

PAGE = 8
# Prompts about the list close soon, since a stray "1" in the group would cancel a reminder.
_BRIEFLY = 600
_ANSWERS_KEPT = 4
_QUOTED = 60  # characters


_ListExit = Command[
    Literal["await_cancel", "await_which", "await_new_time", "await_time", "await_stop", "__end__"]
]


async def remind(state: ReminderState, runtime: Run) -> _ListExit:
    turn = runtime.context
    # After /remind, the verb is in the command.
    if turn.taught and is_for_the_class(whole := f"remind {state['text']}"):
        words = state["text"] if is_for_the_class(state["text"]) else whole
        turn.later.append(ReminderState(flow="notice", text=words))
        return Command(goto="__end__")
    edit = read_edit(state["text"])
    if edit and edit.when and any(edit.names(item.text) for item in await _here(turn)):
        return await reminders(state, runtime)  # "reschedule my gym reminder" is an edit
    request = read_reminder(state["text"], turn.local_now)
    said = ReminderState(reminder_id="", reminder_said=[state["text"]], reminder_said_at=[turn.now])
    return await _set_or_ask(turn, request, said)


async def take_time(
    state: ReminderState, runtime: Run
) -> Command[Literal["await_new_time", "await_time", "__end__"]]:
    turn, picked, moving = runtime.context, state["answer"]["value"], state.get("reminder_id")
    if picked == TYPED:
        return await (take_new_time(state, runtime) if moving else _complete(turn, state))
    if not picked:
        turn.say(turn.texts("reminder_unchanged" if moving else "remind_not_set"))
        return Command(goto="__end__")
    if not moving and (tasks := state.get("reminder_texts")):
        state = {**state, "reminder_text": tasks[int(picked)]}
    await _save(turn, state, state["occasions"][int(picked)])
    return Command(goto="__end__")


async def _complete(turn: Turn, state: ReminderState) -> Command[Any]:
    """Joins a typed answer to the request that it was asked about."""
    answer, now = state["answer"]["text"], turn.local_now
    if not is_a_time(answer, now.date()):
        prompt = state["prompt"].copy()
        prompt["text"] = turn.texts("remind_answer_unread", text=shorten(answer, _QUOTED))
        return Command(goto="await_time", update=ReminderState(prompt=prompt))
    said = list(zip(state["reminder_said"], state["reminder_said_at"], strict=True))
    said = [said[0], *said[1:][-_ANSWERS_KEPT:], (answer, turn.now)]
    dated = [(text, datetime.fromtimestamp(at, now.tzinfo)) for text, at in said]
    update = ReminderState(
        reminder_said=[text for text, _ in said], reminder_said_at=[at for _, at in said]
    )
    return await _set_or_ask(turn, complete_reminder(dated, now), update)


async def _set_or_ask(turn: Turn, request: ReminderRequest, said: ReminderState) -> Command[Any]:
    texts = turn.texts
    if len(request.text) > MAX_TEXT:
        turn.say(texts("too_long", length=len(request.text), limit=MAX_TEXT))
    elif len(await turn.services.database.read(store.upcoming, turn.student.id)) >= MAX_REMINDERS:
        turn.say(texts("too_many_reminders", limit=MAX_REMINDERS))
    elif len(request.times) == 1:
        _set(turn, request.text, _occasions(request)[0])
    elif request.times or request.text or request.doubt or request.problem:
        return _ask_which_time(turn, request, {**said, "reminder_text": request.text})
    else:
        turn.say(texts("remind_when"))
    return Command(goto="__end__")


async def save_reminder(state: ReminderState, runtime: Run) -> None:
    """Sets or moves a reminder whose time and text are known already."""
    await _save(runtime.context, state, state["occasions"][0], state["reminder_text"])


async def cancel_reminder(
    state: ReminderState, runtime: Run
) -> Command[Literal["await_stop", "__end__"]]:
    item = await _still_due(runtime.context, state["reminder_id"])
    return _cancel(runtime.context, item) if item else Command(goto="__end__")


async def stop_plan(
    state: ReminderState, runtime: Run
) -> Command[Literal["await_stop", "__end__"]]:
    turn = runtime.context
    if saved := await turn.services.database.read(plan_store.get, state["plan_id"]):
        return _ask_to_stop(turn, turn.texts.series(saved.plan["subjects"]), saved.id)
    return Command(goto="__end__")


async def _save(turn: Turn, state: ReminderState, occasion: Occasion, new_words: str = "") -> None:
    """The time is checked again, as the sender may have taken a while to choose or confirm."""
    if repeat := occasion["repeat"]:
        after = max(turn.now, occasion["at"] - 1)
        occasion = Occasion(at=next_time(repeat, turn.zone, after), repeat=repeat)
    if occasion["at"] <= turn.now:
        turn.say(turn.texts("remind_past", now=moment(turn.now, turn.zone)))
    elif not state.get("reminder_id"):
        _set(turn, state["reminder_text"], occasion)
    elif item := await _still_due(turn, state["reminder_id"]):
        _move(turn, replace(item, text=new_words or item.text), occasion)


async def reminders(state: ReminderState, runtime: Run) -> _ListExit:
    """Lists the reminders, unless the message names one to move or cancel."""
    turn, text = runtime.context, state["text"]
    here = await _here(turn)
    edit = read_edit(text)
    named = [item for item in here if edit and edit.names(item.text)]
    if edit and len(named) == 1 and (edit.words or not edit.cancel):
        return _cancel(turn, named[0]) if edit.cancel else _change(turn, named[0], edit.when)
    if edit and named and not edit.cancel:
        return _ask_which(turn, named[:PAGE], edit.when)
    # A longer list is paged by /reminders N, which counts from the whole list.
    items = named if 0 < len(named) <= PAGE else here
    paused = [] if edit and edit.words else await _paused(turn, here)
    if not items and not paused:
        turn.say(turn.texts("reminders_none"))
        return Command(goto="__end__")
    page = int(text) if text.isdecimal() and len(text) < 4 else 1
    return _list(turn, items, paused, page, missed=bool(edit and not named))


async def take_cancel(
    state: ReminderState, runtime: Run
) -> Command[Literal["await_which", "await_new_time", "await_stop", "__end__"]]:
    turn = runtime.context
    kind, _, value = state["answer"]["value"].rpartition(":")
    if kind == "change":
        items = [item for item in await _here(turn) if item.id in value.split()]
        if items:
            return _change(turn, items[0], "") if len(items) == 1 else _ask_which(turn, items, "")
        turn.say(turn.texts("reminder_gone"))
    elif kind == "plan":
        if saved := await turn.services.database.read(plan_store.get, value):
            return _ask_to_stop(turn, turn.texts.series(saved.plan["subjects"]), saved.id)
    elif item := await _still_due(turn, value):
        return _cancel(turn, item)
    return Command(goto="__end__")


async def take_which(
    state: ReminderState, runtime: Run
) -> Command[Literal["await_new_time", "await_time", "__end__"]]:
    turn = runtime.context
    item = await _still_due(turn, state["answer"]["value"])
    return _change(turn, item, state["reminder_text"]) if item else Command(goto="__end__")


async def take_new_time(
    state: ReminderState, runtime: Run
) -> Command[Literal["await_new_time", "await_time", "__end__"]]:
    turn, answer = runtime.context, state["answer"]
    if answer["value"] != TYPED:
        turn.say(turn.texts("reminder_unchanged"))
    elif item := await _still_due(turn, state["reminder_id"]):
        return _change(turn, item, answer["text"], ask_again=False)
    return Command(goto="__end__")


async def take_stop(state: ReminderState, runtime: Run) -> Command[Literal["__end__"]]:
    turn = runtime.context
    stop = state["answer"]["value"] == "stop"
    if stop:
        for item in await turn.services.database.read(store.upcoming, turn.student.id):
            if item.plan_id == state["plan_id"]:
                turn.write(store.cancel, item.id)
        turn.write(plan_store.end, state["plan_id"], "stopped")
    turn.say(turn.texts("plan_stopped" if stop else "plan_kept"))
    return Command(goto="__end__")


async def _here(turn: Turn) -> list[Reminder]:
    return await turn.services.database.read(visible, turn)


async def _paused(turn: Turn, listed: list[Reminder]) -> list[plan_store.SavedPlan]:
    return [
        saved
        for saved in await turn.services.database.read(plan_store.live, turn.student.id)
        if saved.status == "paused"
        and may_show(turn.chat, saved.chat_key)
        and all(item.plan_id != saved.id for item in listed)
    ]


async def _still_due(turn: Turn, reminder_id: str) -> Reminder | None:
    """The reminder, or None after saying that it is gone."""
    item = await turn.services.database.read(store.get, reminder_id)
    if item is None or item.due_at is None:
        turn.say(turn.texts("reminder_gone"))
        return None
    return item


def _list(
    turn: Turn,
    items: list[Reminder],
    paused: list[plan_store.SavedPlan],
    page: int,
    *,
    missed: bool,
) -> Command[Any]:
    texts = turn.texts
    page = max(min(page, (len(items) - 1) // PAGE + 1), 1)
    shown = items[(page - 1) * PAGE : page * PAGE]
    lines, values = _lines(texts, shown), [item.id for item in shown]
    for saved in paused if page == 1 else ():
        values.append(f"plan:{saved.id}")
        subjects = texts.series(saved.plan["subjects"])
        lines.append(texts("reminders_paused", number=len(values), text=subjects))
    blocks: list[str] = [texts("reminder_no_match")] if missed else []
    blocks += [texts("reminders_title"), "\n".join(lines)]
    if len(items) > page * PAGE:
        blocks.append(texts("reminders_more", count=len(items) - page * PAGE, page=page + 1))
    options = [(value, texts.plain("cancel_number", number=n)) for n, value in enumerate(values, 1)]
    if shown:
        ids = " ".join(item.id for item in shown)
        options.append((f"change:{ids}", texts.plain("reminder_change")))
    prompt = new_prompt(turn, "\n\n".join(blocks), options, lasts=_BRIEFLY)
    return Command(goto="await_cancel", update=ReminderState(prompt=prompt))


def _lines(texts: Texts, items: list[Reminder]) -> list[str]:
    return [
        texts(
            "reminders_plan" if item.plan_id else "reminders_line",
            number=number,
            when=describe(texts, item.due_at or 0, item.repeat, item.timezone),
            text=name_of(texts, item),
        )
        for number, item in enumerate(items, 1)
    ]


def _cancel(turn: Turn, item: Reminder) -> Command[Any]:
    if item.plan_id:
        return _ask_to_stop(turn, item.text, item.plan_id)
    turn.write(store.cancel, item.id)
    turn.say(turn.texts("reminder_cancelled", text=name_of(turn.texts, item)))
    return Command(goto="__end__")


def _ask_to_stop(turn: Turn, subjects: str, plan_id: str) -> Command[Any]:
    texts = turn.texts
    options = [("stop", texts.plain("stop_plan")), ("keep", texts.plain("keep_plan"))]
    prompt = new_prompt(turn, texts("confirm_stop", subjects=subjects), options, lasts=_BRIEFLY)
    return Command(goto="await_stop", update=ReminderState(prompt=prompt, plan_id=plan_id))


def _ask_which(turn: Turn, items: list[Reminder], when: str) -> Command[Any]:
    texts = turn.texts
    text = "\n\n".join([texts("reminder_which"), "\n".join(_lines(texts, items))])
    options = [
        (item.id, texts.plain("reminder_change_number", number=n))
        for n, item in enumerate(items, 1)
    ]
    prompt = new_prompt(turn, text, options, lasts=_BRIEFLY)
    return Command(goto="await_which", update=ReminderState(prompt=prompt, reminder_text=when))


def _ask_which_time(turn: Turn, request: ReminderRequest, update: ReminderState) -> Command[Any]:
    """Offers the times that the words may mean, if any, and takes a typed one too."""
    texts, offered = turn.texts, request.times or request.guesses
    if request.times or (offered and not request.doubt):
        text: str = texts("which_time", zone=turn.zone)
    elif request.doubt:
        key = "remind_doubt_or" if offered else "remind_doubt"
        text = texts(key, text=shorten(request.doubt, _QUOTED), zone=turn.zone)
    elif request.problem:
        reason = texts(f"remind_{request.problem}", now=moment(turn.now, turn.zone))
        text = f"{reason}\n{texts('remind_ask')}"
    else:
        text = texts("remind_ask")
    times = [(str(n), f"{when.at:%Y-%m-%d %H:%M}") for n, when in enumerate(offered)]
    update["prompt"] = new_prompt(turn, text, [*times, ("", texts.plain("cancel"))], "when")
    update["occasions"] = _occasions(replace(request, times=offered))
    update["reminder_texts"] = [request.text_at(when) for when in offered]
    return Command(goto="await_time", update=update)


def _change(turn: Turn, item: Reminder, when: str, *, ask_again: bool = True) -> Command[Any]:
    """Moves the reminder to the time typed, or asks for a time."""
    texts, due = turn.texts, item.due_at or 0
    old = When(datetime.fromtimestamp(due, turn.local_now.tzinfo), item.repeat)
    request = read_new_time(when, turn.local_now, old)
    if not when or (ask_again and not (request.times or request.problem)):
        now = describe(texts, due, item.repeat, item.timezone)
        text: str = texts("reminder_new_time", text=name_of(texts, item), when=now)
        if when:
            text = f"{texts('remind_unsure', text=shorten(when, _QUOTED))}\n{text}"
        prompt = new_prompt(turn, text, [("", texts.plain("cancel"))], "phrase", lasts=_BRIEFLY)
        return Command(
            goto="await_new_time", update=ReminderState(prompt=prompt, reminder_id=item.id)
        )
    if request.problem:
        turn.say(texts(f"remind_{request.problem}", now=moment(turn.now, turn.zone)))
    elif not request.times:
        turn.say(texts("reminder_time_unread"))
    elif len(request.times) > 1:
        return _ask_which_time(turn, request, ReminderState(reminder_id=item.id))
    else:
        _move(turn, item, _occasions(request)[0])
    return Command(goto="__end__")


def _move(turn: Turn, item: Reminder, occasion: Occasion) -> None:
    at, repeat = occasion["at"], occasion["repeat"]
    if not item.plan_id:
        turn.write(store.cancel, item.id)
        turn.write(
            store.add, replace(item, id=new_id(), repeat=repeat, timezone=turn.zone, due_at=at)
        )
    elif repeat and item.repeat and repeat["weekdays"] == item.repeat["weekdays"]:
        # Count from the start of the day that it is next due, so today's push is not sent twice.
        day = datetime.fromtimestamp(item.due_at or 0, turn.local_now.tzinfo)
        after = max(turn.now, day.replace(hour=0, minute=0, second=0).timestamp() - 1)
        at = next_time(repeat, turn.zone, after)
        turn.write(store.move, item.id, repeat, turn.zone, after)
        turn.write(plan_store.amend, item.plan_id, {"remind_at": repeat["time"], "own_time": True})
    else:
        turn.say(turn.texts("reminder_plan_hour"))
        return
    when = describe(turn.texts, at, repeat, turn.zone)
    turn.say(turn.texts("reminder_moved", when=when, text=name_of(turn.texts, item)))


def _occasions(request: ReminderRequest) -> list[Occasion]:
    return [Occasion(at=when.at.timestamp(), repeat=when.repeat) for when in request.times]


def _set(turn: Turn, text: str, occasion: Occasion) -> None:
    reminder = store.new(
        Purpose.REGULAR,
        Addressee(turn.student.id, turn.chat.key, turn.origin, turn.zone),
        id=new_id(),
        due_at=occasion["at"],
        created_at=turn.now,
        text=text,
        repeat=occasion["repeat"],
    )
    turn.write(store.add, reminder)
    when = describe(turn.texts, occasion["at"], occasion["repeat"], turn.zone)
    turn.say(turn.texts("remind_set" if text else "remind_set_bare", when=when, text=text))


FLOW = Flow(
    nodes={
        "remind": remind,
        "reminders": reminders,
        "save_reminder": save_reminder,
        "cancel_reminder": cancel_reminder,
        "stop_plan": stop_plan,
        "take_time": take_time,
        "take_cancel": take_cancel,
        "take_stop": take_stop,
        "take_which": take_which,
        "take_new_time": take_new_time,
    },
    pauses={
        "await_time": "take_time",
        "await_cancel": "take_cancel",
        "await_stop": "take_stop",
        "await_which": "take_which",
        "await_new_time": "take_new_time",
    },
    state=ReminderState,
)
