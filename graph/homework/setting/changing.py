"""Changes an assignment that is set, closes or cancels it, or reminds its students now."""

from dataclasses import replace
from typing import Any, Literal

from langgraph.types import Command

from graph.actions.arguments import Refusal
from graph.context.turn import Run, Turn
from graph.daily.work_due import deadline
from graph.flow import Flow
from graph.homework.setting import (
    attached,
    drafts,
    finding,
    news,
    preview,
    reminding,
    saving,
    timers,
)
from graph.homework.setting.drafts import Change, SettingState
from graph.interrupts.console_replies import tell_sender
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.practice.question_text import literal
from graph.roster import which
from graph.state import EXPIRED
from graph.texts import shorten
from memory.people.roster import Class
from schedules.assignments import assignment_store, marks_store
from schedules.assignments.types import Assignment
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import HOUR

NODE = "propose_work_change"
MAX_OFFERED = 8
_SEEN_BY_STUDENTS = {"title", "instructions", "due_at"}
_USED_IN_MARKING = {"rubric", "total", "questions"}

Exit = Command[Literal["await_work_change", "__end__"]]


async def propose(state: SettingState, runtime: Run) -> Exit:
    """Asks which one if `work_ids` are different pieces of work, and then for a confirmation."""
    turn, texts, change = runtime.context, runtime.context.texts, state["work_change"]
    several = await turn.services.database.read(assignment_store.get_all, state["work_ids"])
    turn.incoming.keeps_uploads |= bool(change.get("files"))
    secret = drafts.has_key(change) or not all(each.for_everyone for each in several)
    if secret and which.moved_to_private(turn, state, NODE, "assign_in_private"):
        return Command(goto="__end__")
    try:
        drafts.check(texts, change, turn.now)
        groups = await saving.taught(turn, [each.class_id for each in several])
    except Refusal as refusal:
        turn.say(refusal.args[0])
        attached.discard(turn, [change])
        return Command(goto="__end__")
    pieces, lines = finding.alike(several), list[str]()
    if len(pieces) > 1 and not change.get("remind"):
        options = [
            (" ".join(each.id for each in same), _label(turn, same[0]))
            for same in pieces[::-1][:MAX_OFFERED]
        ]
        lines.append(texts("assign_which"))
    else:
        options = [(CONFIRM, texts.plain("confirm_action"))]
        what = "remind" if change.get("remind") else change.get("status", "changed")
        lines.append(texts(f"assign_confirm_{what}"))
        for same in pieces:
            where = preview.class_names(texts, [groups[each.class_id] for each in same])
            due = deadline(texts, same[0].due_at, turn.zone)
            lines.append(texts("assign_named", title=literal(same[0].title), groups=where, due=due))
        lines += ["", *preview.of_change(turn, change)]
    prompt = new_prompt(
        turn, "\n".join(lines).strip(), [*options, texts.option("assign_leave")], "", HOUR
    )
    prompt["resumes_on_expiry"] = bool(change.get("files"))
    return Command(goto="await_work_change", update=SettingState(prompt=prompt))


def _label(turn: Turn, work: Assignment) -> str:
    return f"{shorten(work.title, 30)} · {deadline(turn.texts, work.due_at, turn.zone)[5:]}"


async def take_answer(state: SettingState, runtime: Run) -> None:
    turn, value, change = runtime.context, state["answer"]["value"], state["work_change"]
    if value in ("assign_leave", EXPIRED):
        attached.discard(turn, [change])
        turn.say(turn.texts("not_confirmed"))
        return
    flow, ids = ("change_work", state["work_ids"]) if value == CONFIRM else (NODE, value.split())
    turn.later.insert(0, SettingState(flow=flow, work_ids=ids, work_change=change))


async def change_work(state: SettingState, runtime: Run) -> None:
    turn, texts, change = runtime.context, runtime.context.texts, state["work_change"]
    found = await turn.services.database.read(assignment_store.get_all, state["work_ids"])
    several = [each for each in found if each.status != "cancelled"]
    try:
        drafts.check(texts, change, turn.now)
        groups = await saving.taught(turn, [each.class_id for each in several])
        if not several:
            raise Refusal(texts("assign_gone"))
    except Refusal as refusal:
        tell_sender(turn, refusal.args[0])
    else:
        if change.get("remind"):
            count = await reminding.remind(turn, several, turn.now)
            tell_sender(turn, texts("assign_reminding" if count else "assign_nobody", count=count))
            return
        told = [await _change(turn, each, groups[each.class_id], change) for each in several]
        if not (all(told) and {each.class_id for each in several} == {turn.chat.key}):
            done = texts(f"assign_done_{change.get('status', 'changed')}")
            tell_sender(turn, f"{done} {texts('assign_students_told') * any(told)}".strip())
    attached.discard(turn, [change])


async def _change(turn: Turn, old: Assignment, group: Class, change: Change) -> bool:
    """Returns whether its students are told."""
    stored = (name for name in change if name not in ("files", "remind"))
    given: dict[str, Any] = dict(change)
    values = {name: given[name] for name in stored if given[name] != getattr(old, name)}
    if "due_at" in values:
        values |= {"status": change.get("status", "open"), "reminded_at": None}
    work = replace(old, **values)
    if values:
        turn.write(assignment_store.change, work.id, **values)
    if values.keys() & {"due_at", "status"}:
        turn.write(timers.reset, work, group, turn.now)
    sheets = await attached.store(turn, work.id, change.get("files", ()))
    if values.keys() & _USED_IN_MARKING or len(sheets) < len(change.get("files", ())):
        turn.write(marks_store.mark_again, work.id)
    if work.status == "open":
        is_news = bool(sheets or values.keys() & _SEEN_BY_STUDENTS)
    else:
        # After the deadline, closing matters to too few for a message.
        is_news = "status" in values and (work.status == "cancelled" or turn.now < work.due_at)
    if is_news:
        read, tutors = turn.services.database.read, turn.services.tutors
        chosen = [] if work.for_everyone else await read(assignment_store.students_of, work, tutors)
        ids = [each.person_id for each in chosen]
        if work.for_everyone or ids:
            await news.tell(turn, group, work, ids, f"assign_news_{work.status}", sheets)
    return is_news


async def close(state: SettingState, runtime: Run) -> None:
    """Close all of a class's work that has taken late work for long enough."""
    turn = runtime.context
    for work in await turn.services.database.read(assignment_store.open_in, [turn.chat.key]):
        if timers.closing_time(work) <= turn.now:
            turn.write(assignment_store.close_if_still_due, work.id, work.due_at)


FLOW = Flow(
    nodes={
        NODE: propose,
        "take_work_change": take_answer,
        "change_work": change_work,
        "close_old_work": close,
    },
    pauses={"await_work_change": "take_work_change"},
    timers={Purpose.WORK_CLOSES: "close_old_work"},
    state=SettingState,
)
