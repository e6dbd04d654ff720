"""/notice: asks for whatever a notice lacks, and then has its tutor confirm all of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from langgraph.types import Command

from adapters.messages import MessageReceived
from graph.context import uploaded
from graph.context.announcing import can_mention
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.notices import wording
from graph.notices.state import NoticeState, Reading
from graph.roster.which import named_classes
from graph.state import EXPIRED, TYPED, Accepts
from graph.texts import moment, shorten
from memory.messaging import uploads
from memory.people.roster import Class
from schedules.notices import notice_store
from schedules.notices.types import MAX_MEGABYTES, Draft, new_draft, schedule_of
from schedules.parsing.notice_request import read_notice
from schedules.parsing.reminder import (
    ReminderRequest,
    complete_reminder,
    read_new_time,
    read_reminder,
)
from schedules.parsing.reminder_times import When

WAIT_SECONDS = 3600
_Exit = Command[Literal["await_notice", "save_notice", "__end__"]]
_END: _Exit = Command(goto="__end__")


async def notice(state: NoticeState, runtime: Run) -> _Exit:
    """Starts from a sentence or the words after /notice, or from a draft.

    Beside a draft that has no classes, `text` may name them.
    """
    turn, event = runtime.context, runtime.context.event
    if not turn.taught:
        turn.say(turn.texts("tutors_command", command="notice"))
        return _END
    state = state.copy() if "notice" in state else _read(turn, state["text"])
    draft = state["notice"] = state["notice"].copy()
    if not draft["class_ids"]:
        named = classes_named(turn, state.get("text", ""))
        draft["class_ids"] = [each.id for each in named or turn.taught * (len(turn.taught) == 1)]
    if draft["class_ids"] == [turn.chat.key]:
        draft["topic"] = draft["topic"] or turn.chat.topic
    if isinstance(event, MessageReceived) and event.attachments:
        files = [each for each in await uploaded.received(turn) if each.kind != "voice"]
        # For a model, they were read once already.
        turn.replies.preface[:] = dict.fromkeys(turn.replies.preface)
        if sum(len(each.data) for each in files) > MAX_MEGABYTES * 2**20:
            turn.say(turn.texts("notice_files_too_large", limit=MAX_MEGABYTES))
            return _END
        if files:
            turn.incoming.keeps_uploads = True
            draft["uploads"] = [each.key for each in files]
            draft["attached"] = [uploaded.upload_name(turn, each) for each in files]
    return await _ask_next(turn, state)


def classes_named(turn: Turn, words: str) -> list[Class]:
    """In a group, they may name their other classes too."""
    return named_classes(_own_classes(turn), words) if words else []


def _own_classes(turn: Turn) -> list[Class]:
    return [each for each in turn.student.classes if turn.services.teaches(turn.student, each.id)]


def _read(turn: Turn, text: str) -> NoticeState:
    event = turn.event
    typed, quoted = (event.text, event.quoted) if isinstance(event, MessageReceived) else ("", "")
    command = turn.services.commands.split(typed)[0] == "notice"
    asked = read_notice(text, turn.local_now, command=command)
    draft = new_draft(asked.text or quoted, turn.zone)
    draft["everyone"] = asked.everyone
    state = NoticeState(notice=draft, text=asked.classes)
    if asked.later:
        timed = read_reminder(asked.later, turn.local_now)
        state["notice_readings"] = _readings(timed, draft["text"] if asked.is_whole else "")
        state["notice_when"] = asked.later if asked.is_later else ""
        if asked.is_later and len(timed.times) == 1:
            _choose(state, state["notice_readings"][0])
            if not asked.is_whole:
                state["notice_readings"] = [Reading(at=0, repeat=None, text=asked.text)]
    return state


def _readings(timed: ReminderRequest, text: str) -> list[Reading]:
    return [
        Reading(at=when.at.timestamp(), repeat=when.repeat, text=text or timed.text_at(when))
        for when in timed.times or timed.guesses
    ]


def _choose(state: NoticeState, reading: Reading) -> None:
    draft = state["notice"]
    draft["text"], draft["at"] = reading["text"], reading["at"] or None
    draft["schedule"] = schedule_of(reading["repeat"], draft["schedule"])
    state["notice_readings"], state["notice_when"] = [], ""


async def take_notice(state: NoticeState, runtime: Run) -> _Exit:
    turn, value, typed = runtime.context, state["answer"]["value"], state["answer"]["text"]
    state = state.copy()
    draft = state["notice"] = state["notice"].copy()
    if value == CONFIRM:
        return Command(goto="save_notice")
    if value in ("cancel", EXPIRED):
        turn.write(uploads.discard, draft["uploads"])
        key = "notice_unchanged" if draft["replaces"] else "notice_not_sent"
        gist = shorten(draft["text"] or turn.texts.series(draft["attached"]), 40)
        turn.say(turn.texts(key, text=gist) if gist else turn.texts("not_confirmed"))
        return _END
    if state["notice_asking"] == "classes":
        named = classes_named(turn, typed) if value == TYPED else turn.taught
        draft["class_ids"] = [each.id for each in named if value in (TYPED, "all", each.id)]
    elif value == TYPED and state["notice_asking"] == "words":
        draft["text"], state["notice_readings"] = typed, []
    elif value == TYPED:
        return await _take_time(turn, state, typed)
    elif value.isdecimal():
        _choose(state, state["notice_readings"][int(value)])
    elif value == "notice_send_now":
        _choose(state, Reading(at=0, repeat=None, text=draft["text"]))
    elif value == "notice_change_time":
        return _ask_time(turn, {**state, "notice_readings": []}, "")
    elif value == "notice_change_words":
        return _ask_words(turn, state)
    elif value.startswith("notice_everyone"):
        draft["everyone"] = not draft["everyone"]
    elif value.startswith("notice_got_it"):
        draft["got_it"] = not draft["got_it"]
    elif schedule := draft["schedule"]:
        draft["schedule"] = {**schedule, "on_holidays": not schedule["on_holidays"]}
    return await _ask_next(turn, state)


async def _take_time(turn: Turn, state: NoticeState, typed: str) -> _Exit:
    now, draft = turn.local_now, state["notice"]
    if said := state.get("notice_when"):
        timed = complete_reminder([(said, now), (typed, now)], now)
    elif at := draft["at"]:
        repeat = draft["schedule"]["repeat"] if draft["schedule"] else None
        timed = read_new_time(typed, now, When(datetime.fromtimestamp(at, now.tzinfo), repeat))
    else:
        timed = read_reminder(typed, now)
    state["notice_readings"], draft["timezone"] = _readings(timed, draft["text"]), turn.zone
    if len(timed.times) != 1:
        return _ask_time(turn, state, _why_unclear(turn, timed, typed))
    _choose(state, state["notice_readings"][0])
    return await _ask_next(turn, state)


def _why_unclear(turn: Turn, timed: ReminderRequest, said: str) -> str:
    if timed.problem == "past":
        return turn.texts("remind_past", now=moment(turn.now, turn.zone))
    if timed.problem == "unsupported":
        return turn.texts("notice_repeats")
    return turn.texts("remind_unsure", text=shorten(timed.doubt or said, 60))


async def _ask_next(turn: Turn, state: NoticeState) -> _Exit:
    texts, draft = turn.texts, state["notice"]
    groups = [each for each in _own_classes(turn) if each.id in draft["class_ids"]]
    if not (draft["text"] or draft["attached"]):
        return _ask_words(turn, state)
    if not groups:
        options = [("all", texts.plain("which_all_classes", count=len(turn.taught)))]
        options += [(each.id, each.title or each.id) for each in turn.taught]
        return _ask(turn, state, "classes", texts("notice_which_classes"), options, "phrase")
    if said := state.get("notice_when"):
        why = _why_unclear(
            turn, read_reminder(said, turn.local_now), said.removeprefix("remind me")
        )
        return _ask_time(turn, state, why)
    waiting = await turn.services.database.read(notice_store.waiting, draft["class_ids"])
    if problem := wording.problem(texts, draft, groups, waiting, turn.now):
        why = texts("verbatim", text=problem)
        if wording.problem(texts, {**draft, "at": None}, groups, waiting, turn.now):
            return _ask_words(turn, state, why)
        return _ask_time(turn, {**state, "notice_readings": []}, why)
    blocks: list[str] = [texts("notice_confirm_change" if draft["replaces"] else "notice_confirm")]
    blocks += [texts("notice_words", text=draft["text"])] * bool(draft["text"])
    blocks.append("\n".join(wording.details(texts, draft, groups)))
    if state.get("notice_readings"):
        blocks.append(texts("notice_or_now" if draft["at"] else "notice_or_later"))
    options = [(CONFIRM, texts.plain("confirm_action")), *_times(turn, state)]
    options += map(texts.option, _changes(draft, any(map(can_mention, groups))))
    return _ask(turn, state, "confirmation", "\n\n".join(blocks), options, "")


def _changes(draft: Draft, may_mention: bool) -> list[str]:
    keys = ["notice_change_words"] * bool(draft["replaces"]) + ["notice_change_time"]
    keys += ["notice_everyone_off" if draft["everyone"] else "notice_everyone_on"] * may_mention
    keys.append("notice_got_it_off" if draft["got_it"] else "notice_got_it_on")
    if schedule := draft["schedule"]:
        keys.append("notice_holidays_off" if schedule["on_holidays"] else "notice_holidays_on")
    return keys


def _times(turn: Turn, state: NoticeState) -> list[tuple[str, str]]:
    def label(reading: Reading) -> str:
        at = datetime.fromtimestamp(reading["at"], turn.local_now.tzinfo)
        key = "notice_send_from" if reading["repeat"] else "notice_send_at"
        return turn.texts.plain(key if reading["at"] else "notice_send_now", at=f"{at:%m-%d %H:%M}")

    return [(str(n), label(each)) for n, each in enumerate(state.get("notice_readings", []))]


def _ask_words(turn: Turn, state: NoticeState, why: str = "") -> _Exit:
    text = f"{why}\n{turn.texts('notice_ask_words')}".strip()
    return _ask(turn, state, "words", text, [], "text")


def _ask_time(turn: Turn, state: NoticeState, why: str) -> _Exit:
    text = f"{why}\n{turn.texts('notice_ask_time', zone=turn.zone)}".strip()
    options = [*_times(turn, state), turn.texts.option("notice_send_now")]
    return _ask(turn, state, "time", text, options, "when")


def _ask(
    turn: Turn,
    state: NoticeState,
    asking: Literal["words", "classes", "time", "confirmation"],
    text: str,
    options: Sequence[tuple[str, str]],
    accepts: Accepts,
) -> _Exit:
    prompt = new_prompt(turn, text, [*options, turn.texts.option("cancel")], accepts, WAIT_SECONDS)
    prompt["resumes_on_expiry"], prompt["notice"] = True, dict(state["notice"])
    update = NoticeState(
        prompt=prompt,
        notice=state["notice"],
        notice_asking=asking,
        notice_readings=state.get("notice_readings", []),
        notice_when=state.get("notice_when", ""),
    )
    return Command(goto="await_notice", update=update)


FLOW = Flow(
    nodes={"notice": notice, "take_notice": take_notice},
    pauses={"await_notice": "take_notice"},
    state=NoticeState,
)
